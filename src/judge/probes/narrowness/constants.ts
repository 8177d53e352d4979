import { unique } from "../../../base/lists.ts";
import type { TextChange } from "../../../repo/trees.ts";
import { valuesOfPatch } from "../../values/added.ts";
import { isBoundary } from "../../values/common.ts";
import { changesToTrace } from "../../values/files.ts";
import { isTruth, partsOf, type Value } from "../../values/literals.ts";

/** Without their signs. */
export function numbersIn(text: string): number[] {
  return (text.match(/\d+(?:\.\d+)?/g) ?? []).map(Number);
}

/** The constants that a patch adds, less boundary values. To single out an input, a patch has to describe it. */
export class AddedConstants {
  readonly all: Value[];
  readonly #old: Set<Value>;
  readonly #parts: Set<Value>;

  constructor(changes: readonly TextChange[]) {
    const { clusters, old } = valuesOfPatch(changesToTrace(changes));
    const added = clusters
      .flat()
      .filter(({ value, isAdded }) => isAdded && value !== "" && !isBoundary(value) && !isTruth(value));
    this.all = unique(added.map(({ value }) => value));
    this.#old = old;
    this.#parts = new Set(this.all.flatMap(partsOf));
  }

  /** Whether the changed files held this constant before the patch. */
  wasThere(value: Value): boolean {
    return this.#old.has(value);
  }

  has(value: Value): boolean {
    const parts = partsOf(typeof value === "number" ? Math.abs(value) : value).filter((part) => !isBoundary(part));
    return parts.length > 0 && parts.every((part) => this.#parts.has(part));
  }
}
