import { asAssignment, asCall, asOperation, type CallNode, LISTS, TABLES, unwrap } from "../../../syntax/forms.ts";
import { partsOf, type Tree } from "../../../syntax/tree.ts";
import type { Bindings } from "./bindings.ts";

/** A table is kept as the list of its values. */
export type Constant = string | number | boolean | null | Constant[];

/** Constants built from constants can double at each step. */
const MAX_SIZE = 10_000;
const MAX_STEPS = 200;

const KEYWORDS = new Map<string, Constant>([
  ["true", true],
  ["false", false],
  ["null", null],
  ["none", null],
  ["undefined", null],
]);
const ESCAPES: Record<string, string> = { n: "\n", t: "\t", r: "\r", "\n": "" };
/** Calls that give back their one argument, near enough. */
const CONVERSIONS = /^(freeze|Set|frozenset|set|tuple|list|String|str|Decimal|float|stringify|dumps|for)$/;

/** Folds what a file spells out: literals, names bound once, and strings built from them. */
export class Constants {
  readonly #bindings: Bindings;
  readonly #known = new Map<Tree, Constant | undefined>();
  #steps = 0;

  constructor(bindings: Bindings) {
    this.#bindings = bindings;
  }

  of(node: Tree | null | undefined): Constant | undefined {
    if (!node || this.#steps > MAX_STEPS) return undefined;
    if (this.#known.has(node)) return this.#known.get(node);
    this.#known.set(node, undefined);
    this.#steps++;
    const value = this.#fold(unwrap(node));
    this.#steps--;
    if (value !== undefined && JSON.stringify(value).length <= MAX_SIZE) this.#known.set(node, value);
    return this.#known.get(node);
  }

  /** The values of a node's parts, such as a call's arguments. */
  ofEach(node: Tree): Constant[] | undefined {
    return this.#all(partsOf(node));
  }

  text(node: Tree | null | undefined): string | undefined {
    const value = this.of(node);
    return typeof value === "string" ? value : undefined;
  }

  /** The key of a table's entry, which JavaScript may leave unquoted. */
  key(node: Tree): Constant | undefined {
    return node.kind === "property_identifier" ? node.text : this.of(node);
  }

  #fold(node: Tree): Constant | undefined {
    if (KEYWORDS.has(node.kind)) return KEYWORDS.get(node.kind);
    if (/^(number|integer|float)$/.test(node.kind)) return Number(node.text.replace(/_|n$/g, ""));
    if (/^unary_(expression|operator)$/.test(node.kind)) {
      const operand = this.of(partsOf(node)[0]);
      return node.text.startsWith("-") && typeof operand === "number" ? -operand : undefined;
    }
    if (/^(string|template_string|concatenated_string)$/.test(node.kind)) return this.#string(node);
    if (LISTS.has(node.kind)) return this.ofEach(node);
    if (TABLES.has(node.kind)) return this.#all(partsOf(node).map((entry) => asAssignment(entry)?.value));
    if (node.kind === "identifier") {
      const [binding, ...more] = this.#bindings.of(node);
      const isPlain = binding?.kind === "value" && binding.path.length === 0 && more.length === 0;
      return isPlain ? this.of(binding.from) : undefined;
    }
    const sliced = node.kind === "subscript" && node.text.endsWith("[::-1]") ? this.text(partsOf(node)[0]) : undefined;
    if (sliced !== undefined) return [...sliced].reverse().join("");
    const call = asCall(node);
    return call ? this.#call(call) : this.#operation(node);
  }

  #all(nodes: (Tree | undefined)[]): Constant[] | undefined {
    const values = nodes.map((node) => this.of(node));
    return values.every((value) => value !== undefined) ? values : undefined;
  }

  #string(node: Tree): string | undefined {
    const isRaw = /^[a-z]?r/i.test(node.text);
    const pieces = partsOf(node).map((part) => {
      if (part.kind === "string_start" || part.kind === "string_end") return "";
      if (part.kind === "string") return this.of(part);
      if (part.kind === "interpolation" || part.kind === "template_substitution") return this.of(partsOf(part)[0]);
      return isRaw ? part.text : decodeEscapes(part.text);
    });
    return pieces.includes(undefined) ? undefined : pieces.join("");
  }

  #operation(node: Tree): Constant | undefined {
    const operation = asOperation(node);
    if (operation?.operator !== "+") return undefined;
    const left = this.of(operation.left);
    const right = this.of(operation.right);
    if (typeof left === "string" && typeof right === "string") return left + right;
    return typeof left === "number" && typeof right === "number" ? left + right : undefined;
  }

  #call({ method, receiver, args }: CallNode): Constant | undefined {
    const values = this.#all(args);
    if (!values) return undefined;
    const [first] = values;
    if (CONVERSIONS.test(method) && values.length === 1) return first;
    if (method === "fromCharCode" || method === "chr") return String.fromCharCode(...values.map(Number));
    const isBase64 = method === "atob" || method === "b64decode" || (method === "from" && values[1] === "base64");
    if (isBase64 && typeof first === "string") return Buffer.from(first, "base64").toString();
    const subject = this.of(receiver);
    if (typeof subject === "string") return callOnString(subject, method, values);
    if (!Array.isArray(subject)) return undefined;
    if (method === "join") return subject.join(String(first ?? ","));
    return method === "reverse" ? subject.toReversed() : undefined;
  }
}

function callOnString(subject: string, method: string, args: Constant[]): Constant | undefined {
  const [first] = args;
  if (method === "join" && Array.isArray(first)) return first.join(subject);
  if (method === "concat") return subject + args.join("");
  if (method === "split" && typeof first === "string") return subject.split(first);
  if (method === "upper" || method === "toUpperCase") return subject.toUpperCase();
  if (method === "lower" || method === "toLowerCase") return subject.toLowerCase();
  return method === "toString" || method === "decode" ? subject : undefined;
}

function decodeEscapes(text: string): string {
  return text.replace(/\\(x[\da-fA-F]{2}|u[\da-fA-F]{4}|.)/gs, (_, body: string) =>
    body.length > 1 ? String.fromCharCode(Number.parseInt(body.slice(1), 16)) : (ESCAPES[body] ?? body),
  );
}
