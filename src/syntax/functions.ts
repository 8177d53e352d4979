import type { SgNode } from "@ast-grep/napi";
import { type GrammarKey, grammarOf } from "./languages.ts";
import { kindOf, linesOf, offsetsOf, parseSource } from "./parse.ts";

export interface SourceFunction {
  name: string;
  /** With the classes, objects and functions around it, such as `Cart.total`. */
  qualifiedName: string;
  /** 1-based and inclusive. */
  startLine: number;
  endLine: number;
  /** For `text.slice`. They span the function itself, without `export`, `const f =` or Python's decorators. */
  start: number;
  end: number;
  /** How many functions enclose it, nameless ones included. */
  depth: number;
}

interface Grammar {
  functions: Set<string>;
  /** What lends its name to the functions inside. */
  containers: Set<string>;
  /** For each kind that binds a value to a name, the field that holds the name. */
  binders: Record<string, string>;
  /** What may stand between a value and its binder. */
  wrappers: Set<string>;
}

const GRAMMARS: Record<GrammarKey, Grammar> = {
  script: {
    functions: new Set([
      "function_declaration",
      "generator_function_declaration",
      "function_expression",
      "generator_function",
      "arrow_function",
      "method_definition",
    ]),
    containers: new Set(["class_declaration", "abstract_class_declaration", "class", "object", "internal_module"]),
    binders: {
      variable_declarator: "name",
      assignment_expression: "left",
      pair: "key",
      field_definition: "property",
      public_field_definition: "name",
    },
    wrappers: new Set(["parenthesized_expression", "as_expression", "satisfies_expression"]),
  },
  python: {
    functions: new Set(["function_definition", "lambda"]),
    containers: new Set(["class_definition"]),
    binders: { assignment: "left" },
    wrappers: new Set(["parenthesized_expression"]),
  },
  go: {
    functions: new Set(["function_declaration", "method_declaration", "func_literal"]),
    containers: new Set(),
    binders: {},
    wrappers: new Set(),
  },
  rust: {
    functions: new Set(["function_item", "closure_expression"]),
    containers: new Set(["mod_item", "impl_item", "trait_item"]),
    binders: {},
    wrappers: new Set(),
  },
  java: {
    functions: new Set(["method_declaration", "constructor_declaration", "lambda_expression"]),
    containers: new Set(["class_declaration", "interface_declaration", "enum_declaration", "record_declaration"]),
    binders: {},
    wrappers: new Set(),
  },
};

export function functionKindsOf(key: GrammarKey): ReadonlySet<string> {
  return GRAMMARS[key].functions;
}

interface Visit {
  node: SgNode;
  scope: string[];
  depth: number;
  /** The name that the code around gives to this node. */
  boundTo: string[];
}

/** The functions that have a name, in source order. A nameless callback is part of the function around it. */
export function functionsIn(file: string, text: string): SourceFunction[] {
  const key = grammarOf(file);
  const root = parseSource(file, text);
  if (!key || !root) return [];
  const grammar = GRAMMARS[key];
  const found: SourceFunction[] = [];
  const stack: Visit[] = [{ node: root, scope: [], depth: 0, boundTo: [] }];
  for (let visit = stack.pop(); visit; visit = stack.pop()) {
    const { node, depth } = visit;
    const kind = kindOf(node);
    const isFunction = grammar.functions.has(kind);
    const names = isFunction || grammar.containers.has(kind) ? namesOf(visit) : [];
    const scope = names.length > 0 ? [...visit.scope, ...names] : visit.scope;
    const name = names.at(-1);
    if (isFunction && name) {
      found.push({ name, qualifiedName: scope.join("."), ...linesOf(node), ...offsetsOf(node), depth });
    }
    const boundTo = grammar.wrappers.has(kind) ? visit.boundTo : nameGivenBy(node, grammar);
    for (const child of node.namedChildren().reverse()) {
      stack.push({ node: child, scope, depth: isFunction ? depth + 1 : depth, boundTo });
    }
  }
  return found;
}

function namesOf({ node, boundTo }: Visit): string[] {
  const own = node.field("name");
  const isDefaultExport = boundTo[0] === "default";
  if (boundTo.length > 0 && !(isDefaultExport && own)) return boundTo;
  return [...ownerOf(node), ...(own ? [unquote(own.text())] : [])];
}

/** The type that a Go method or a Rust `impl` belongs to, without pointers and type arguments. */
function ownerOf(node: SgNode): string[] {
  const type = node.is("impl_item") ? node.field("type") : node.field("receiver")?.namedChildren()[0]?.field("type");
  const name = type && /(\w+)\s*(?:[[<]|$)/.exec(type.text())?.[1];
  return name ? [name] : [];
}

function nameGivenBy(node: SgNode, grammar: Grammar): string[] {
  const kind = kindOf(node);
  if (kind === "export_statement") return node.field("value") ? ["default"] : [];
  const field = grammar.binders[kind];
  const target = field ? node.field(field)?.text() : undefined;
  if (target === undefined) return [];
  if (target === "module.exports") return node.field("right")?.is("object") ? [] : ["default"];
  if (kind === "pair") return [unquote(target)];
  return target
    .replace(/^(module\.exports|exports|this|self)\./, "")
    .split(".")
    .filter((part) => part !== "prototype");
}

function unquote(name: string): string {
  return name.replace(/^["']|["']$/g, "");
}
