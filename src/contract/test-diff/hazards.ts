import { descendantsOf, fieldOf, partsOf, type Tree } from "../../syntax/tree.ts";
import { SCRIPT } from "../naming.ts";
import type { EditKind } from "./edit.ts";
import { meaningOf } from "./meanings.ts";
import type { TestCodeSource } from "./source.ts";
import { iteratedNames } from "./tables.ts";
import * as words from "./words.ts";

/** Where new code was put. */
export interface Surroundings {
  source: TestCodeSource;
  /** Whether old code that runs later reads this name. */
  isRead(name: string): boolean;
  /** The declarations of a name that the old file did not have. */
  newHelpers(name: string): Tree[];
}

/** JavaScript's lists have no `extend`: there it hands a library a plugin. One that the file writes may fake anything. */
function addsPlugin(source: TestCodeSource, call: Tree): boolean {
  const isImported = ({ text }: Tree): boolean => !/^(built-in |$)/.test(meaningOf(source, text) ?? "");
  const given = partsOf(call.children.at(-1) ?? call);
  return SCRIPT.test(source.path) && /^\w+\.extend\(/.test(call.text) && given.length === 1 && given.every(isImported);
}

/** What a node writes to, deletes or empties. */
export function targetOf(source: TestCodeSource, node: Tree): Tree | null {
  const { forms } = source;
  const field = forms.writes[node.kind];
  if (field) return fieldOf(node, field);
  if (/^(delete_statement|unary_expression)$/.test(node.kind) && /^del(ete)?\b/.test(node.text)) {
    return partsOf(node)[0] ?? null;
  }
  const callee = forms.calleeOf(node) ?? "";
  if (words.WRITES_TO_ARGUMENT.test(callee)) return partsOf(node.children.at(-1) ?? node)[0] ?? null;
  const grows =
    words.GROWS.test(callee) && !iteratedNames(source).has(callee.split(".")[0] ?? "") && !addsPlugin(source, node);
  return (grows || words.MUTATES.test(callee)) && node.parent?.kind === "expression_statement" ? node : null;
}

/** What a node does to every test of its file, even from inside a new test. */
export function leakOf(source: TestCodeSource, node: Tree): EditKind | null {
  const callee = source.forms.calleeOf(node) ?? "";
  if (words.FOCUSES.test(callee)) return "skipped";
  if (words.MOCKS_THE_FILE.test(callee)) return "mocked";
  if (/^expect\.|\.overwrite/.test(callee) && words.REPLACES_A_MATCHER.test(node.text)) return "shadowed";
  const replacesMember = words.REPLACES_A_MEMBER.test(callee) || /\bmock\.method$/.test(callee);
  const target = replacesMember ? partsOf(node.children.at(-1) ?? node)[0] : targetOf(source, node);
  const isLocalVariable = target?.children.length === 0 && node.kind in source.forms.binders;
  if (!target || isLocalVariable) return null;
  const written =
    target.children.length > 0 || callee ? target.text.replace(/^[\w$]+/, (name) => source.aliasOf(name)) : target.text;
  return words.ASSERTION_LIBRARY.test(written) ? "shadowed" : null;
}

interface Walk extends Surroundings {
  /** Names that the new code declares for itself. */
  own: ReadonlySet<string>;
  followed: Set<string>;
}

function isCaught(jump: Tree, top: Tree, { forms }: TestCodeSource): boolean {
  if (jump !== top && jump.parent?.children.some(({ end, text }) => end <= jump.start && words.FAILS.test(text)))
    return true;
  const leavesLoop = /^(break|continue)/.test(jump.kind) && jump.children.every(({ named }) => !named);
  for (let node = jump; node !== top && node.parent; node = node.parent) {
    const { kind } = node.parent;
    if (forms.deferred.includes(kind) || (leavesLoop && /^(for|while|do|loop|switch)|_switch_/.test(kind))) return true;
  }
  return false;
}

function ownHazard(node: Tree, top: Tree, walk: Walk): EditKind | null {
  const { source, own, isRead } = walk;
  if (source.forms.jumps.includes(node.kind) && node.named && !isCaught(node, top, source)) return "skipped";
  if (node.kind === "raise_statement" && /Skip/.test(node.text)) return "skipped";
  const callee = source.forms.calleeOf(node) ?? "";
  const isOwn = own.has(/^\w*/.exec(callee)?.[0] ?? "");
  const isKeptMark = callee.includes("mark.") && node.parent?.kind === "assignment";
  if (words.SKIPS.test(callee) && !isOwn && !isKeptMark) return "skipped";
  if (words.EXITS.test(callee) && !isOwn && !(callee === "done" && partsOf(node.children[1] ?? node).length > 0)) {
    return "skipped";
  }
  if (!isOwn && node.children.length > 1 && words.EXCUSES_FAILURES.test(node.text)) return "loosened";
  // A patch in a `with` ends with its block, and a new mock function replaces nothing.
  const isContained = /^(with_item|as_pattern)$/.test(node.parent?.kind ?? "") || /^(vi|jest)\.fn\(/.test(callee);
  if (words.MOCKS.test(callee) && !isContained && !(isOwn && callee.includes(".mock"))) return "mocked";
  // A variable is emptied or sorted even where the result is checked. A module's function only has such a name.
  const [, receiver] = (words.MUTATES.test(callee) && /^(\w+)\.\w+$/.exec(callee)) || [];
  const target = receiver && meaningOf(source, receiver) === null ? node : targetOf(source, node);
  const names = target ? source.namesIn(target) : [];
  const name = names[0] === "self" ? names[1] : names[0];
  const original = name !== undefined && target?.children.length ? source.aliasOf(name).split(".")[0] : name;
  const isShared = (each: string | undefined): boolean => each !== undefined && !own.has(each) && isRead(each);
  if (!isShared(name) && !isShared(original)) return null;
  return target?.children.length === 0 ? "shadowed" : "mocked";
}

function outsideBrackets(node: Tree): Tree {
  const parent = node.parent ?? node;
  return parent.kind === "parenthesized_expression" ? outsideBrackets(parent) : parent;
}

function search(node: Tree, top: Tree, walk: Walk, entersFunctions: boolean): EditKind | null {
  const { source, followed } = walk;
  const isFunction = source.forms.deferred.includes(node.kind);
  const isCalledAtOnce = isFunction && source.forms.calleeOf(outsideBrackets(node)) !== null;
  if (isFunction && !entersFunctions && !isCalledAtOnce) return null;
  if (node.kind === "expression_statement" && /^(test|group)$/.test(source.memberOf(node).is)) return null;
  const locals = isFunction ? localsOf(source, node) : membersOf(source, node);
  const inner = locals.length > 0 ? { ...walk, own: new Set([...walk.own, ...locals]) } : walk;
  const hazard = ownHazard(node, top, isFunction ? walk : inner);
  if (hazard) return hazard;
  const name = source.forms.nameOf(node);
  if (name && !followed.has(name)) {
    followed.add(name);
    for (const helper of walk.newHelpers(name)) {
      const found = search(helper, helper, { ...walk, own: new Set([name]) }, true);
      if (found) return found;
    }
  }
  for (const child of node.children) {
    const found = search(child, top, inner, entersFunctions);
    if (found) return found;
  }
  return null;
}

function localsOf(source: TestCodeSource, callable: Tree): string[] {
  const used = source.usedBy(callable);
  return source.namesIn(callable).filter((name) => !used.has(name));
}

/** What a Python class's body assigns is the class's own. */
function membersOf(source: TestCodeSource, node: Tree): string[] {
  const isMember = node.kind === "assignment" && node.parent?.parent?.parent?.kind === "class_definition";
  return isMember && !/\bglobal /.test(node.parent?.parent?.text ?? "") ? source.declaredBy(node) : [];
}

/** How new code could weaken the old code that runs after it. A function that is only declared does nothing yet. */
export function hazardOf(statement: Tree, surroundings: Surroundings): EditKind | null {
  const { source, isRead } = surroundings;
  if (descendantsOf(statement).some(({ kind }) => kind === "ERROR")) return "changed";
  const own = new Set(source.declaredBy(statement).filter((name) => !isRead(name)));
  const isDeclaration = source.memberOf(statement).is === "declaration";
  return search(statement, statement, { ...surroundings, own, followed: new Set(own) }, !isDeclaration);
}

/** What a new modifier, decorator or option does to an old test. */
export function hazardOfMark(mark: Tree): EditKind | null {
  // Strings and tables may hold any word.
  const text = mark.kind === "object" ? mark.text : mark.text.replace(/[(`][\s\S]*/, "");
  if (words.SKIPPING_MARK.test(text)) return "skipped";
  if (words.LOOSENING_MARK.test(text)) return "loosened";
  if (/patch|mock|usefixtures/i.test(text)) return "mocked";
  const isPlainValue = mark.kind === "number" || mark.kind === "object" || /\.(concurrent|sequential)$/.test(text);
  return isPlainValue || words.HARMLESS_DECORATOR.test(text) ? null : "changed";
}
