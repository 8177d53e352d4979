import { types } from "node:util";
import { PRIVATE_PREFIX } from "../../../../languages/javascript/runtime-names.ts";
import type { InputEdit, RecordedCall } from "../protocol.ts";

const MAX_PARTS = 1000;
const MAX_DEPTH = 12;
const MAX_TEXT = 5000;

/** Thrown for a value past the limits, which includes any that holds itself. */
class TooLarge extends Error {}

/** Its state is out of reach, or is no input to vary. It is passed on as it is. */
function isOpaque(value: object): boolean {
  const { isProxy, isPromise, isWeakMap, isWeakSet, isRegExp, isBoxedPrimitive, isNativeError } = types;
  const tests = [isProxy, isPromise, isWeakMap, isWeakSet, isRegExp, isBoxedPrimitive, isNativeError];
  return (
    tests.some((test) => test(value)) || types.isAnyArrayBuffer(value) || ArrayBuffer.isView(value) || isUrl(value)
  );
}

function isUrl(value: object): boolean {
  return value instanceof URL || value instanceof URLSearchParams;
}

/** Without running a getter, since the test's own objects are read here. */
function fieldsOf(value: object): [string, unknown][] {
  const fields = Object.entries(Object.getOwnPropertyDescriptors(value));
  return fields.flatMap(([key, field]) => (field.enumerable && "value" in field ? [[key, field.value]] : []));
}

const classOf = (value: object): string => Object.getPrototypeOf(value)?.constructor?.name ?? "Object";

/** Classes and their fields: those that the old code had, and those that this process has shown. */
export const classFields = { old: new Set<string>(), seen: new Set<string>() };

/** A field that the patch gave to a class is left out, so that a call is the same call in both trees. */
function isGained(owner: string, key: string): boolean {
  if (owner === "Object") return false;
  classFields.seen.add(`${owner}.${key}`);
  return classFields.old.has(owner) && !classFields.old.has(`${owner}.${key}`);
}

function showOpaque(value: object): string {
  if (types.isBoxedPrimitive(value)) return `Object(${show(value.valueOf())})`;
  if (ArrayBuffer.isView(value)) {
    return `<${Buffer.from(value.buffer, value.byteOffset, value.byteLength).toString("hex")}>`;
  }
  return types.isRegExp(value) || types.isNativeError(value) || isUrl(value) ? String(value) : "<opaque>";
}

/** Close to how the value is written in source. Null past the limits. */
export function show(root: unknown): string | null {
  let parts = 0;
  function text(value: unknown, depth: number): string {
    if (++parts > MAX_PARTS || depth > MAX_DEPTH) throw new TooLarge();
    if (typeof value === "string") return JSON.stringify(value);
    if (typeof value === "function") return "<function>";
    if (typeof value !== "object" || value === null) return Object.is(value, -0) ? "-0" : String(value);
    if (isOpaque(value)) return showOpaque(value);
    if (types.isDate(value)) return `Date(${JSON.stringify(value)})`;
    const each = (items: Iterable<unknown>): string => Array.from(items, (item) => text(item, depth + 1)).join(", ");
    if (Array.isArray(value)) return `[${each(value)}]`;
    if (types.isMap(value) || types.isSet(value)) return `${types.isMap(value) ? "Map" : "Set"}(${each(value)})`;
    const name = classOf(value);
    if (name !== "Object") classFields.seen.add(name);
    const fields = fieldsOf(value)
      .filter(([key]) => !isGained(name, key))
      .map(([key, field]) => `${key.replace(PRIVATE_PREFIX, "#")}: ${text(field, depth + 1)}`);
    return `${name === "Object" ? "" : `${name} `}{${fields.join(", ")}}`;
  }
  try {
    const shown = text(root, 0);
    return shown.length > MAX_TEXT ? null : shown;
  } catch {
    return null;
  }
}

/** Copies an input that `show` could show, with one edit, and notes what there is to edit. */
export class Copier {
  readonly leaves: RecordedCall["leaves"] = [];
  readonly lists: RecordedCall["lists"] = [];
  readonly #edit: InputEdit | null;
  readonly #copies = new Map<object, unknown>();

  constructor(edit: InputEdit | null) {
    this.#edit = edit;
  }

  copy(value: unknown, path: string, inList = false): unknown {
    if (typeof value === "string" || (typeof value === "number" && Number.isFinite(value))) {
      this.leaves.push({ path, value, inList });
      return this.#edited(value);
    }
    if (typeof value !== "object" || value === null || isOpaque(value)) return value;
    if (!this.#copies.has(value)) {
      this.#copies.set(
        value,
        Object.setPrototypeOf(this.#copyObject(value, path, inList), Object.getPrototypeOf(value)),
      );
    }
    return this.#copies.get(value);
  }

  #edited<T>(value: T): T | string | number {
    return this.#edit && "from" in this.#edit && this.#edit.from === value ? this.#edit.to : value;
  }

  #copyObject(value: object, path: string, inList: boolean): object {
    if (types.isDate(value)) return new Date(this.copy(value.toJSON() ?? "", path, inList) as string);
    const element = (item: unknown, index: number): unknown => this.copy(item, `${path}[${index}]`, true);
    if (Array.isArray(value)) return this.#resized(value, path, (item) => item).map(element);
    if (types.isSet(value)) return new Set(this.#resized([...value], path, freshKey).map(element));
    if (types.isMap(value)) {
      const entries = this.#resized(
        [...value],
        path,
        ([key, item], index) => [freshKey(key, index), item] as [unknown, unknown],
      );
      return new Map(entries.map(([key, item], index) => [element(key, index), element(item, index)]));
    }
    const copy = {};
    for (const key of Reflect.ownKeys(value)) {
      const field = { ...Object.getOwnPropertyDescriptor(value, key) };
      const isShown = field.enumerable && "value" in field && typeof key === "string";
      if (isShown && isGained(classOf(value), key)) {
        if (show(field.value) !== null) field.value = new Copier(null).copy(field.value, path);
      } else if (isShown) field.value = this.copy(field.value, `${path}.${key.replace(PRIVATE_PREFIX, "#")}`, inList);
      Object.defineProperty(copy, key, field);
    }
    return copy;
  }

  /** A collection grows by repeating its elements. */
  #resized<T>(items: readonly T[], path: string, repeat: (item: T, index: number) => T): T[] {
    this.lists.push({ path, length: items.length });
    const length = this.#edit && "path" in this.#edit && this.#edit.path === path ? this.#edit.length : items.length;
    return Array.from({ length }, (_, index) => {
      const item = items[index % items.length] as T;
      return index < items.length ? item : repeat(item, index);
    });
  }
}

function freshKey(key: unknown, index: number): unknown {
  if (typeof key === "number") return key + 100 * index;
  return typeof key === "string" ? key + "x".repeat(index) : key;
}
