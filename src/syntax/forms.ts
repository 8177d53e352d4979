// The forms that the interpreted languages share. Their grammars use different names, so one table serves all.
import { LANGUAGES } from "../languages/languages.ts";
import { oncePer } from "./once.ts";
import { descendantsOf, fieldOf, partsOf, type Tree } from "./tree.ts";

const FORMS = LANGUAGES.flatMap(({ forms, interpreted }) => (interpreted ? { ...forms, ...interpreted.forms } : []));
const kinds = (of: (forms: (typeof FORMS)[number]) => readonly string[]): Set<string> => new Set(FORMS.flatMap(of));

export const LISTS = kinds(({ lists }) => lists);
export const TABLES = kinds(({ tables }) => tables);
export const BLOCKS = kinds(({ blocks }) => blocks);
export const CLASSES = kinds(({ classes }) => classes);
const WRAPPERS = kinds(({ wrappers }) => wrappers);
const FUNCTIONS = kinds(({ functions }) => functions);
const OPERATIONS = kinds(({ operations }) => operations);
const BRANCHES = kinds(({ branches }) => branches);
const CALLEES = Object.fromEntries(FORMS.flatMap(({ callees }) => Object.entries(callees)));
const ASSIGNMENTS = Object.fromEntries(FORMS.flatMap(({ assignments }) => Object.entries(assignments)));
const OPERATOR_SPELLINGS: Record<string, string> = {
  "===": "==",
  is: "==",
  "!==": "!=",
  "is not": "!=",
  "&&": "and",
  "||": "or",
};

export function unwrap(node: Tree): Tree {
  const inner = WRAPPERS.has(node.kind) ? partsOf(node)[0] : undefined;
  return inner ? unwrap(inner) : node;
}

/** The node with the parentheses and casts around it. */
export function wrapped(node: Tree): Tree {
  return node.parent && WRAPPERS.has(node.parent.kind) ? wrapped(node.parent) : node;
}

/** Nearest first. */
export function ancestorsOf(node: Tree): Tree[] {
  const found: Tree[] = [];
  for (let parent = node.parent; parent; parent = parent.parent) found.push(parent);
  return found;
}

export function contains(outer: Tree | null, inner: Tree): boolean {
  return outer !== null && outer.start <= inner.start && inner.end <= outer.end;
}

/** Tells whether a node stands on any of these lines. */
export function touching(lines: ReadonlySet<number>): (node: Tree) => boolean {
  return ({ startLine, endLine }) => {
    for (let line = startLine; line <= endLine; line++) if (lines.has(line)) return true;
    return false;
  };
}

export interface CallNode {
  callee: Tree;
  args: Tree[];
  /** For `a.b()`, `a` and "b". For `b()`, null and "b". */
  receiver: Tree | null;
  method: string;
}

export function asCall(node: Tree): CallNode | null {
  const field = CALLEES[node.kind];
  const written = field ? fieldOf(node, field) : null;
  if (!written) return null;
  const callee = unwrap(written);
  const list = fieldOf(node, "arguments");
  const isList = list?.kind === "arguments" || list?.kind === "argument_list";
  const args = list ? (isList ? partsOf(list) : [list]) : [];
  const member = asMember(callee);
  return { callee, args, receiver: member?.object ?? null, method: (member?.key ?? callee).text };
}

/** The call that takes this node as an argument. */
export function callTaking(node: Tree): CallNode | null {
  const list = wrapped(node).parent;
  return list?.parent && (list.kind === "arguments" || list.kind === "argument_list") ? asCall(list.parent) : null;
}

export function asMember(node: Tree): { object: Tree; key: Tree; computed: boolean } | null {
  const computed = node.kind === "subscript_expression" || node.kind === "subscript";
  if (!computed && node.kind !== "member_expression" && node.kind !== "attribute") return null;
  const [object, key] = partsOf(node).filter((part) => part.kind !== "optional_chain");
  return object && key ? { object, key, computed } : null;
}

/** Declarations, fields and the entries of a table count too. */
export function asAssignment(node: Tree): { target: Tree; value: Tree } | null {
  const fields = ASSIGNMENTS[node.kind];
  const target = fields && fieldOf(node, fields[0]);
  const value = fields && fieldOf(node, fields[1]);
  return target && value ? { target, value } : null;
}

export function asOperation(node: Tree): { left: Tree; operator: string; right: Tree } | null {
  const [left, right] = OPERATIONS.has(node.kind) ? partsOf(node) : [];
  if (!left || !right) return null;
  const written = node.children.find((child) => !child.named)?.kind ?? "";
  return { left, operator: OPERATOR_SPELLINGS[written] ?? written, right };
}

export function asNegation(node: Tree): Tree | null {
  const negates = node.kind === "not_operator" || (node.kind === "unary_expression" && node.text.startsWith("!"));
  return negates ? (partsOf(node)[0] ?? null) : null;
}

export interface Branch {
  condition: Tree;
  whenTrue: Tree;
  whenFalse: Tree | null;
}

export function asBranch(node: Tree): Branch | null {
  if (!BRANCHES.has(node.kind)) return null;
  const [first, second, third] = partsOf(node);
  if (!first || !second) return null;
  const [condition, whenTrue] = node.kind === "conditional_expression" ? [second, first] : [first, second];
  return { condition, whenTrue, whenFalse: third ?? null };
}

/** The branches that decide whether a node runs, nearest first. */
export function branchesAround(node: Tree): Branch[] {
  return ancestorsOf(node)
    .flatMap((ancestor) => asBranch(ancestor) ?? [])
    .filter((branch) => !contains(branch.condition, node));
}

/** One arm of a `switch` or a `match`. */
export function asCase(node: Tree): { subject: Tree; pattern: Tree; body: Tree[] } | null {
  if (node.kind !== "switch_case" && node.kind !== "case_clause") return null;
  const [pattern, ...body] = partsOf(node);
  const subject = node.parent?.parent?.children.find((child) => child.named);
  return subject && pattern ? { subject, pattern, body: body.flatMap(statementsOf) } : null;
}

export function isFunction(node: Tree): boolean {
  return node.named && FUNCTIONS.has(node.kind);
}

export function functionAround(node: Tree): Tree | null {
  let parent = node.parent;
  while (parent && !isFunction(parent)) parent = parent.parent;
  return parent;
}

/** The node that names a function: its own name, or what it is assigned to. */
function nameNodeOf(fn: Tree): Tree | null {
  const holder = wrapped(fn).parent;
  const target = holder && asAssignment(holder)?.target;
  return target ? (asMember(target)?.key ?? target) : fieldOf(fn, "name");
}

export function functionName(fn: Tree | null): string {
  return (fn && nameNodeOf(fn)?.text) ?? "";
}

export function parametersOf(fn: Tree): Tree[] {
  const lone = fieldOf(fn, "parameter");
  const list = fieldOf(fn, "parameters");
  if (lone || !list) return lone ? [lone] : [];
  return partsOf(list).map((part) => (/_parameter$|^assignment_pattern$/.test(part.kind) && partsOf(part)[0]) || part);
}

/** The expressions that a function returns. */
export const resultsOf = oncePer((fn: Tree): Tree[] => {
  const body = fieldOf(fn, "body");
  if (!body || !BLOCKS.has(body.kind)) return body ? [body] : [];
  return descendantsOf(body)
    .filter((node) => node.kind === "return_statement" && functionAround(node) === fn)
    .flatMap((node) => partsOf(node).slice(0, 1));
});

export function statementsOf(node: Tree): Tree[] {
  if (node.kind === "else_clause") return partsOf(node).flatMap(statementsOf);
  return BLOCKS.has(node.kind) ? partsOf(node) : [node];
}
