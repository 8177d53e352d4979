import { distance } from "fastest-levenshtein";
import { groupBy, unique } from "../../base/lists.ts";
import type { Interpreted } from "../../languages/language.ts";
import {
  ancestorsOf,
  asAssignment,
  asCall,
  asMember,
  contains,
  functionAround,
  functionName,
  isFunction,
  parametersOf,
} from "../../syntax/forms.ts";
import type { Replacement } from "../../syntax/replacements.ts";
import { descendantsOf, fieldOf, type Tree } from "../../syntax/tree.ts";
import { replacing } from "./proposer.ts";

/** The most names that are tried in place of one. */
const MAX_SIBLINGS = 4;
const MAX_VARIABLES = 6;

/** Words that give two names the same role. */
const COUNTERPARTS = [
  "min max",
  "start end",
  "first last",
  "left right",
  "low high",
  "lo hi",
  "lower upper",
  "prev next",
  "old new",
  "width height",
  "row col column",
  "x y z",
  "i j k",
  "key value",
  "top bottom",
  "source target",
];

interface DeclaredName {
  name: string;
  role: "function" | "parameter" | "variable";
  at: Tree;
}

interface Names {
  /** By the function that declares them; null is the file. */
  declared: Map<Tree | null, DeclaredName[]>;
  /** By the text of the object that they are read from. */
  members: Map<string, string[]>;
}

const namesByFile = new WeakMap<Tree, Names>();

function declaredBy(node: Tree): (DeclaredName & { scope: Tree | null })[] {
  if (isFunction(node)) {
    const own = node.kind === "method_definition" ? null : fieldOf(node, "name");
    return [
      ...(own ? [{ scope: functionAround(node), name: own.text, role: "function" as const, at: own }] : []),
      ...parametersOf(node)
        .filter(({ kind }) => !kind.endsWith("modifier"))
        .map((at) => ({ scope: node, name: at.text, role: "parameter" as const, at })),
    ];
  }
  const assignment = /^(variable_declarator|assignment)$/.test(node.kind) ? asAssignment(node) : null;
  const target = assignment?.target ?? (node.kind.startsWith("for_") ? fieldOf(node, "left") : null);
  const role = assignment && isFunction(assignment.value) ? "function" : "variable";
  const names = !target || asMember(target) ? [] : descendantsOf(target).filter(({ kind }) => /identifier/.test(kind));
  return names.map((at) => ({ scope: functionAround(node), name: at.text, role, at }));
}

function namesAround(node: Tree): Names {
  const root = ancestorsOf(node).at(-1) ?? node;
  const known = namesByFile.get(root);
  if (known) return known;
  const nodes = descendantsOf(root);
  const accesses = nodes.flatMap((candidate) => asMember(candidate) ?? []).filter(({ computed }) => !computed);
  const byObject = groupBy(accesses, ({ object }) => object.text);
  const names = {
    declared: groupBy(nodes.flatMap(declaredBy), ({ scope }) => scope),
    members: new Map([...byObject].map(([object, found]) => [object, unique(found.map(({ key }) => key.text))])),
  };
  namesByFile.set(root, names);
  return names;
}

export function othersOf(groups: string[], word: string): string[] {
  const own = groups.map((words) => words.split(" ")).filter((words) => words.includes(word));
  return own.flat().filter((other) => other !== word);
}

function wordsOf(name: string): string[] {
  return name.split(/[_#$]+|(?<=[a-z])(?=[A-Z\d])/).flatMap((word) => word.toLowerCase() || []);
}

/** A slip of a letter or two, one word more or less, or one word swapped for its counterpart or in a longer name. */
function areAlike(one: string, other: string): boolean {
  if (distance(one, other) <= Math.min(2, Math.min(one.length, other.length) / 4)) return true;
  const [ours, theirs] = [wordsOf(one), wordsOf(other)];
  const onlyOurs = ours.filter((word) => !theirs.includes(word));
  const onlyTheirs = theirs.filter((word) => !ours.includes(word));
  if (onlyOurs.length > 1 || onlyTheirs.length > 1) return false;
  return onlyOurs.length < ours.length || othersOf(COUNTERPARTS, onlyOurs[0] ?? "").includes(onlyTheirs[0] ?? "");
}

function variablesLike(node: Tree, isCalled: boolean): string[] {
  const scopes = [...ancestorsOf(node).filter(isFunction), null];
  const visible = scopes.map((scope) => namesAround(node).declared.get(scope) ?? []);
  const home = visible.find((declared) => declared.some(({ name }) => name === node.text));
  const role = home?.find(({ name }) => name === node.text)?.role ?? (isCalled ? "function" : null);
  const isAlike = (other: DeclaredName): boolean =>
    (!role || (role === "function") === (other.role === "function")) && areAlike(node.text, other.name);
  const isFellow = (other: DeclaredName): boolean => role === "parameter" && other.role === "parameter";
  // A function that calls itself by mistake for its sibling is rare, and the trial would only overflow the stack.
  const unwanted = ["self", "cls", ...scopes.map(functionName)];
  const siblings = [...visible.flat().filter(isAlike), ...(home ?? []).filter(isFellow)].map(({ name }) => name);
  return /^(self|cls)$/.test(node.text)
    ? []
    : siblings.filter((name) => /^[\w$]+$/.test(name) && !unwanted.includes(name));
}

/** False where the name is being given: in a declaration, a pattern, a parameter list or a keyword argument. */
export function isUse(node: Tree): boolean {
  const { parent } = node;
  if (!parent || /pattern|parameter|import|export_specifier|dotted_name|^(global|nonlocal)_/.test(parent.kind))
    return false;
  const isTarget = /^(assignment|for_.*)$/.test(parent.kind) && fieldOf(parent, "left") === node;
  return !isTarget && fieldOf(parent, "name") !== node;
}

/** Another name for a variable, function or property: a similar one in scope, or one with the same role. */
export function siblingNames(node: Tree, { builtIns }: Interpreted): Replacement[] {
  if (!/^((private_)?property_)?identifier$/.test(node.kind) || !node.parent || !isUse(node)) return [];
  const member = asMember(node.parent);
  const object = member?.key === node && !member.computed ? member.object : null;
  if (!object && node.kind !== "identifier") return [];
  const callee = object ? node.parent : node;
  const isCalled = callee.parent !== null && asCall(callee.parent)?.callee === callee;
  const own = object
    ? (namesAround(node).members.get(object.text) ?? []).filter((name) => areAlike(node.text, name))
    : variablesLike(node, isCalled);
  const nearestFirst = unique([...(isCalled ? othersOf(builtIns, node.text) : []), ...own])
    .filter((name) => name !== node.text)
    .sort((one, other) => distance(node.text, one) - distance(node.text, other));
  return replacing(node, nearestFirst.slice(0, MAX_SIBLINGS));
}

function isInComprehension(declared: Tree, use: Tree): boolean {
  return ancestorsOf(declared).some(({ kind, parent }) => kind === "for_in_clause" && contains(parent, use));
}

function declaredAround(node: Tree): DeclaredName[] {
  return ancestorsOf(node)
    .filter(isFunction)
    .flatMap((around) => namesAround(node).declared.get(around) ?? [])
    .filter(({ name, role }) => role !== "function" && /^[\w$]+$/.test(name) && !/^(self|cls|_)$/.test(name));
}

/** A use of a function's variable or parameter. */
export function isVariable(node: Tree): boolean {
  if (node.kind !== "identifier" || !isUse(node)) return false;
  const member = node.parent && asMember(node.parent);
  return !(member?.key === node && !member.computed) && declaredAround(node).some(({ name }) => name === node.text);
}

/** The other variables of a node's function, nearest first. One that is declared later has no value yet. */
export function variablesAt(node: Tree): string[] {
  const names = declaredAround(node)
    .filter(({ at }) => at.start < node.start || isInComprehension(at, node))
    .sort((one, other) => Math.abs(node.start - one.at.start) - Math.abs(node.start - other.at.start))
    .map(({ name }) => name);
  return unique(names).filter((name) => name !== node.text);
}

export function otherVariables(node: Tree): Replacement[] {
  return isVariable(node) ? replacing(node, variablesAt(node).slice(0, MAX_VARIABLES)) : [];
}

/** The nearest of the file's own functions that a node could call, other than those that it is in. */
export function functionsAt(node: Tree): string[] {
  const scopes = [...ancestorsOf(node).filter(isFunction), null];
  return scopes
    .flatMap((scope) => namesAround(node).declared.get(scope) ?? [])
    .filter(({ name, role }) => role === "function" && !scopes.map(functionName).includes(name))
    .sort((one, other) => Math.abs(node.start - one.at.start) - Math.abs(node.start - other.at.start))
    .map(({ name }) => name)
    .slice(0, MAX_SIBLINGS);
}
