import {
  asBranch,
  asCall,
  asMember,
  asOperation,
  type CallNode,
  functionName,
  isFunction,
  LISTS,
  resultsOf,
  unwrap,
} from "../../../syntax/forms.ts";
import { partsOf, type Tree } from "../../../syntax/tree.ts";
import { type Binding, type Bindings, callsByName } from "./bindings.ts";
import type { Constants } from "./constants.ts";

const MAX_STEPS = 200;
const MAX_NAME_LENGTH = 300;
/** Nodes that one question about an expression's origins may look at. */
const MAX_ORIGINS = 300;

const LOADERS =
  /^(require|import|__import__|importlib\.import_module|module\.createRequire\(\)|module\.require|process\.getBuiltinModule)$/;
const GETTERS = /^(getattr|Reflect\.get)$/;
const ALIASES = new Map([
  ["global", "globalThis"],
  ["window", "globalThis"],
  ["self", "globalThis"],
  ["__builtins__", "builtins"],
  ["posix", "os"],
  ["mock", "unittest.mock"],
  ["assert/strict", "assert"],
  ["fs/promises", "fs"],
]);

/**
 * Tells what an expression refers to, as a dotted name from a module or a global, however it was imported or aliased.
 * `*` stands for a member that is not spelled out, and `()` for a call.
 */
export class References {
  readonly #bindings: Bindings;
  readonly #constants: Constants;
  readonly #calls: Map<string, Tree[][]>;
  readonly #known = new Map<Tree, string>();
  #steps = 0;

  constructor(nodes: Tree[], bindings: Bindings, constants: Constants) {
    this.#bindings = bindings;
    this.#constants = constants;
    this.#calls = callsByName(nodes);
  }

  /** Empty for what the file made itself. */
  of(node: Tree | null | undefined): string {
    if (!node || this.#steps > MAX_STEPS) return "";
    if (!this.#known.has(node)) {
      this.#known.set(node, "");
      this.#steps++;
      this.#known.set(node, this.#resolve(unwrap(node)).slice(0, MAX_NAME_LENGTH));
      this.#steps--;
    }
    return this.#known.get(node) ?? "";
  }

  /** The module that a call such as `require(...)` loads. */
  moduleLoadedBy(call: CallNode): string | undefined {
    return LOADERS.test(this.of(call.callee)) ? this.#constants.text(call.args[0]) : undefined;
  }

  /** The nodes of an expression, and of all that its names were given in this file. */
  originsOf(expression: Tree): Tree[] {
    const found = new Set([expression]);
    for (const node of found) {
      const given = node.kind === "identifier" && !isMemberName(node) ? this.valuesOf(node) : [];
      for (const next of [...given, ...(isFunction(node) ? resultsOf(node) : node.children)]) {
        if (found.size >= MAX_ORIGINS) return [...found];
        if (next.named) found.add(next);
      }
    }
    return [...found];
  }

  /** What a name was given: by assignment, by a loop, or as an argument. */
  valuesOf(name: Tree): Tree[] {
    return this.#bindings.of(name).flatMap((binding) => this.#sourcesOf(binding));
  }

  #sourcesOf(binding: Binding): Tree[] {
    if (binding.kind === "import" || binding.kind === "unknown") return [];
    if (binding.kind !== "parameter") return [binding.from];
    return (this.#calls.get(functionName(binding.of)) ?? []).flatMap((args) => args[binding.position] ?? []);
  }

  #resolve(node: Tree): string {
    if (node.kind === "import" || node.kind === "meta_property") return node.text;
    if (node.kind === "identifier" || node.kind === "shorthand_property_identifier") return this.#name(node);
    const member = asMember(node);
    if (member) return join(this.of(member.object), member.computed ? this.#key(member.key) : member.key.text);
    const call = asCall(node);
    if (call) return this.#result(call);
    const operation = asOperation(node);
    if (operation && /^(or|\?\?)$/.test(operation.operator)) return this.#first([operation.left, operation.right]);
    if (operation?.operator === "and") return this.of(operation.right);
    const branch = node.kind.endsWith("_expression") ? asBranch(node) : null;
    return branch ? this.#first([branch.whenTrue, branch.whenFalse]) : "";
  }

  #first(nodes: (Tree | null)[]): string {
    return nodes.map((node) => this.of(node)).find((name) => name !== "") ?? "";
  }

  #key(node: Tree | undefined): string {
    const symbol = this.of(node);
    return this.#constants.text(node) ?? (/^Symbol\.\w+$/.test(symbol) ? symbol : "*");
  }

  #name(node: Tree): string {
    if (isMemberName(node)) return "";
    const bindings = this.#bindings.of(node);
    if (bindings.length === 0) return ALIASES.get(node.text) ?? node.text;
    return bindings.map((binding) => binding.path.reduce(join, this.#root(binding))).find((name) => name !== "") ?? "";
  }

  #root(binding: Binding): string {
    if (binding.kind === "import") return moduleName(binding.module);
    if (binding.kind !== "element") return this.#first(this.#sourcesOf(binding));
    const items = unwrap(binding.from);
    return LISTS.has(items.kind) ? this.#first(partsOf(items)) : join(this.of(items), "*");
  }

  #result(call: CallNode): string {
    const callee = this.of(call.callee);
    const [first, second] = call.args;
    const loaded = this.moduleLoadedBy(call);
    if (loaded !== undefined) return moduleName(loaded);
    if (GETTERS.test(callee)) return join(this.of(first), this.#key(second));
    if (callee === "vars") return this.of(first);
    if (callee === "type" || callee === "Object.getPrototypeOf") return join(this.of(first), "prototype");
    if (callee === "os.getenv") return join("os.environ", this.#key(first));
    if (call.method === "get" && first) return join(this.of(call.receiver), this.#key(first));
    if (callee) return `${callee}()`;
    const local = call.callee.kind === "identifier" ? this.valuesOf(call.callee).find(isFunction) : undefined;
    return local ? this.#first(resultsOf(local)) : "";
  }
}

export function moduleName(specifier: string): string {
  const bare = specifier === "node:test" ? specifier : specifier.replace(/^node:/, "");
  return ALIASES.get(bare) ?? bare;
}

export function join(owner: string, member: string): string {
  if (owner === "" || member === "default" || member === "__dict__") return owner;
  if (owner === "globalThis" && member !== "*") return member;
  if (owner === "sys.modules" && member !== "*") return moduleName(member);
  return `${owner}.${member}`;
}

/** Python's grammar calls the `b` of `a.b` and of `f(b=1)` an identifier, though it refers to no variable. */
function isMemberName(node: Tree): boolean {
  const parent = node.parent;
  if (parent?.kind === "attribute") return parent.children[0] !== node;
  return parent?.kind === "keyword_argument" && parent.children[0] === node;
}
