import type { TextChange } from "../../repo/trees.ts";
import { changedLines } from "../../syntax/changed-lines.ts";
import { type Replacement, replaceRanges } from "../../syntax/replacements.ts";
import { descendantsOf, fieldOf, partsOf, type Tree } from "../../syntax/tree.ts";
import { type Binding, bindingOf, checksNothing } from "./harmless.ts";
import { bindersIn } from "./meanings.ts";
import { withOldCases } from "./old-cases.ts";
import { outlineOf } from "./outline.ts";
import { replacedWords } from "./renames.ts";
import { MEMBER_ACCESS, TestCodeSource } from "./source.ts";

// Rewrites of one version of a file that keep its meaning. So if the rewritten versions check the same, the real ones do.

/** Of replaced words, and of variables on changed lines. Each costs a walk of its function or file. */
const MAX_CANDIDATES = 200;

const CONSTANT = /^(string|number|integer|float|true|false|(int|float|\w+_string)_literal)$/;
const OPERATION = /operator$|^(binary|unary|ternary|conditional|await|as)(_expression)?$|function|lambda|_list$/;
const WHOLE_SLOT = /^(arguments|argument_list|(return|assert)_statement|expression_list)$/;
const RUNS_LATER_OR_AGAIN = /^(for|while|do)_|comprehension$|^generator_expression$/;
/** What follows one of these in a statement may not be worked out at all: a second condition, or a macro's message. */
const MAY_STOP_SHORT = /&&|\|\||\?|\b(and|or|else|debug_assert\w*)\b|"[^"]*\{[^"]*",/;
const OPENS_A_SCOPE =
  /^(for|if|catch|enhanced_for|\w+_switch)_(statement|expression|clause)$|comprehension$|^generator_/;

const holds = (outer: Tree, inner: Tree): boolean => outer.start <= inner.start && inner.end <= outer.end;

/** Null if the name is also a key or a class's member there, which must keep its spelling. */
function mentionsOf(source: TestCodeSource, scope: Tree, name: string): Tree[] | null {
  const mentions = descendantsOf(scope).filter((node) => node.text === name && source.forms.nameOf(node) !== null);
  const isKey = ({ kind, parent }: Tree): boolean =>
    kind.startsWith("shorthand") ||
    (parent?.parent?.kind === "keyed_element" && parent.parent.children[0] === parent) ||
    [parent?.parent?.parent, parent?.parent?.parent?.parent].some((outer) => outer?.kind === "class_definition");
  return mentions.some(isKey) ? null : mentions;
}

/** Whether this binder declares the variable that the mention means. A mere write may be to one from outside. */
function declaresFor({ forms }: TestCodeSource, binder: Tree, mention: Tree): boolean {
  const declares = ({ kind }: Tree): boolean => kind in forms.binders || forms.deferred.includes(kind);
  let declaration = binder.parent;
  while (declaration && !declares(declaration) && !(declaration.kind in forms.writes)) declaration = declaration.parent;
  if (!declaration || !declares(declaration)) return false;
  const value = fieldOf(declaration, "right") ?? fieldOf(declaration, "value");
  const isDefault =
    binder.parent && [fieldOf(binder.parent, "value"), fieldOf(binder.parent, "right")].includes(binder);
  if (isDefault || (value && holds(value, mention))) return false;
  const isScope = ({ kind }: Tree): boolean =>
    forms.deferred.includes(kind) ||
    (OPENS_A_SCOPE.test(kind) && (forms.hasBlockScope || !/_(statement|clause)$/.test(kind))) ||
    (forms.hasBlockScope && forms.blocks.includes(kind));
  let scope = (fieldOf(declaration, "name") === binder && declaration.parent) || declaration;
  while (scope.parent && !isScope(scope)) scope = scope.parent;
  return holds(scope, mention);
}

/** The function that declares the variable at this mention, or the file if it keeps it to itself. */
function scopeOf(old: TestCodeSource, now: TestCodeSource, mention: Tree, to: string): Tree | null {
  for (let scope = old.ownerOf(mention); scope !== old.root; scope = old.ownerOf(scope)) {
    const own = bindersIn(old, scope).filter((name) => name.text === mention.text && name.parent !== scope);
    const isNamedFromOutside = (name: Tree): boolean =>
      /import|global|nonlocal/.test(name.parent?.kind ?? "") ||
      (old.language.reaches === "dotted-names" && /parameter/.test(name.parent?.kind ?? ""));
    if (own.length === 0) continue;
    const isOwn = (each: Tree): boolean => own.some((binder) => declaresFor(old, binder, each));
    if (own.some(isNamedFromOutside)) return null;
    if (mentionsOf(old, scope, mention.text)?.every(isOwn)) return scope;
  }
  const isPrivate = (source: TestCodeSource, name: string): boolean => {
    const { root, tests } = outlineOf(source);
    const bindings = root.bindings.get(name);
    return tests.length > 0 && bindings?.every(({ origin, isShared }) => origin === null && !isShared) === true;
  };
  return isPrivate(old, mention.text) && isPrivate(now, to) ? old.root : null;
}

/** Gives the old file's own variables and helpers the names that the new one has in their places. */
function withOwnRenames(old: TestCodeSource, now: TestCodeSource): string {
  const names = descendantsOf(old.root).filter((node) => old.forms.nameOf(node) === node.text);
  const nameAt = new Map(names.map((node) => [node.start, node]));
  const renamed = new Map<Tree, string>();
  const given: { scope: Tree; to: string }[] = [];
  const swaps = replacedWords({ path: now.path, before: old.text, after: now.text });
  for (const { from, to, start } of swaps.filter((swap) => nameAt.has(swap.start)).slice(0, MAX_CANDIDATES)) {
    const mention = nameAt.get(start);
    const scope = mention && !renamed.has(mention) ? scopeOf(old, now, mention, to) : null;
    if (!scope || to === "_" || old.namesIn(scope).includes(to)) continue;
    const mentions = mentionsOf(old, scope, from) ?? [];
    const overlaps = given.some((it) => it.to === to && it.scope.start < scope.end && scope.start < it.scope.end);
    if (overlaps || mentions.some((each) => renamed.has(each))) continue;
    given.push({ scope, to });
    for (const each of mentions) renamed.set(each, to);
  }
  return replaceRanges(
    old.text,
    [...renamed].map(([{ start, end }, text]) => ({ start, end, text })),
  );
}

/** Whether a value, worked out at `use` and not just before its statement, is worked out once and comes out the same. */
function canWait(source: TestCodeSource, value: Tree, use: Tree, statement: Tree, inlined: Map<Tree, Tree>): boolean {
  const { forms } = source;
  if (!holds(statement, use)) return false;
  for (let outer = use.parent; outer && outer !== statement.parent; outer = outer.parent) {
    if ([...forms.blocks, ...forms.deferred].includes(outer.kind) || RUNS_LATER_OR_AGAIN.test(outer.kind)) return false;
  }
  const readsState = ({ kind, parent }: Tree): boolean =>
    MEMBER_ACCESS.test(kind) && !!parent && !MEMBER_ACCESS.test(parent.kind) && forms.calleeOf(parent) === null;
  const runsFirst = (node: Tree): boolean =>
    node.end <= use.start &&
    (forms.calleeOf(node) !== null || node.kind in forms.writes || inlined.has(node) || readsState(node));
  return source.namesIn(value).length === 0 || !descendantsOf(statement).some(runsFirst);
}

/** Whether the statement always works out this part, and before it reads nothing that a callback may set. */
function alwaysReaches(source: TestCodeSource, statement: Tree, use: Tree): boolean {
  const { forms, root, text } = source;
  const parts = descendantsOf(statement);
  const isOptional = (node: Tree): boolean =>
    holds(node, use) &&
    (node.kind === "conditional_expression" ||
      (node.kind === "comparison_operator" && partsOf(node).length > 2) ||
      (statement.kind === "assert_statement" && partsOf(statement)[1] === node));
  if (MAY_STOP_SHORT.test(text.slice(statement.start, use.start)) || parts.some(isOptional)) return false;
  const read = parts.filter(({ end }) => end <= use.start).map(forms.nameOf);
  const isSetFromAfar = (node: Tree): boolean => {
    const name = node.kind in forms.writes ? fieldOf(node, forms.writes[node.kind] ?? "")?.text : undefined;
    return name !== undefined && read.includes(name) && source.usedBy(source.ownerOf(node)).has(name);
  };
  return !descendantsOf(root).some(isSetFromAfar);
}

/** What is to stand in place of a variable's uses, and of other nodes. */
interface Inlining {
  source: TestCodeSource;
  isNew: boolean;
  values: Map<Tree, Tree>;
  texts: Map<Tree, string>;
}

/** The uses of a variable that gets its only value in this statement. None for any other. */
function usesOf(source: TestCodeSource, statement: Tree, name: string): Tree[] {
  const scope = source.ownerOf(statement);
  const [, ...uses] = mentionsOf(source, scope, name) ?? [];
  const isInReach = ({ start, end }: Tree): boolean => start >= statement.end && end <= (statement.parent?.end ?? 0);
  const isSetOnce = bindersIn(source, scope).filter(({ text }) => text === name).length === 1;
  const isImported = uses.some(({ parent }) => /import|dotted_name/.test(parent?.kind ?? ""));
  return isSetOnce && !isImported && uses.every(isInReach) ? uses : [];
}

/** In the new file, later assertions may use the variable too. They get a name that no old assertion has. */
function inline(inlining: Inlining, statement: Tree, { name, value }: Binding): void {
  const { source, isNew, values, texts } = inlining;
  const [first, ...later] = usesOf(source, statement, name);
  const block = statement.parent?.kind === "statement_list" ? statement.parent.parent : statement.parent;
  if (!first || !block) return;
  // What a file declares may be used by others, so it stays.
  const isLocal = source.ownerOf(statement) !== source.root;
  if (CONSTANT.test(value.kind) && source.namesIn(value).length === 0) {
    for (const use of [first, ...later]) values.set(use, value);
  } else {
    const following = source.statementsOf(block).filter((it) => it.start >= statement.end);
    const next = following.find((it, at) => (at === 0 && holds(it, first)) || !texts.has(it));
    const isChecked = (use: Tree): boolean => following.some((it) => holds(it, use) && isOneAssertion(source, it));
    if (!isLocal || !next || !later.every((use) => isNew && isChecked(use))) return;
    if (!canWait(source, value, first, next, values)) return;
    // A method that is called through a variable has lost its object, and a print may be dropped.
    const isDetached = first.parent?.children[0] === first && source.forms.calleeOf(first.parent) !== null;
    if (isDetached && /member|attribute/.test(value.kind)) return;
    if (checksNothing({ old: source, now: source }, next) || !alwaysReaches(source, next, first)) return;
    values.set(first, value);
    for (const use of later) texts.set(use, `${name}__kept`);
  }
  if (isLocal) texts.set(statement, source.forms.hasBlockScope ? "" : "pass");
}

function printed(inlining: Inlining, node: Tree): string {
  const value = inlining.values.get(node);
  if (value) {
    const isWhole = WHOLE_SLOT.test(node.parent?.kind ?? "") && !value.kind.endsWith("_list");
    return OPERATION.test(value.kind) && !isWhole ? `(${printed(inlining, value)})` : printed(inlining, value);
  }
  const inner = (child: Tree): Replacement => ({
    start: child.start - node.start,
    end: child.end - node.start,
    text: printed(inlining, child),
  });
  return inlining.texts.get(node) ?? replaceRanges(node.text, node.children.map(inner));
}

/** Puts the value of each variable that is declared on these lines where it is used. */
function withValuesInlined(source: TestCodeSource, lines: ReadonlySet<number>, isNew: boolean): string {
  const { forms, root, text } = source;
  const inlining: Inlining = { source, isNew, values: new Map(), texts: new Map() };
  const declarations = descendantsOf(root)
    .filter((node) => node === root || forms.blocks.includes(node.kind))
    .flatMap((block) => source.statementsOf(block).toReversed())
    .filter(({ startLine }) => lines.has(startLine))
    .map((statement) => ({ statement, binding: bindingOf(source, statement) }))
    .filter(({ binding }) => binding);
  for (const { statement, binding } of declarations.slice(0, MAX_CANDIDATES))
    if (binding) inline(inlining, statement, binding);
  return inlining.values.size > 0 ? text.slice(0, root.start) + printed(inlining, root) + text.slice(root.end) : text;
}

function isOneAssertion(source: TestCodeSource, statement: Tree): boolean {
  const parts = descendantsOf(statement);
  return (
    source.asserts(statement) &&
    !parts.some(({ kind }) => source.forms.blocks.includes(kind) || kind in source.forms.writes)
  );
}

/** Both versions of a file without the new cases, the renames and the variables by which they differ. */
export function withoutRefactors({ path, before, after }: TextChange): Pick<TextChange, "before" | "after"> {
  const [old, given] = [before, after].map((text) => (text === null ? null : TestCodeSource.read(path, text)));
  const now = old && given && TestCodeSource.read(path, withOldCases(old, given));
  const renamed = old && now && TestCodeSource.read(path, withOwnRenames(old, now));
  if (!renamed || !now) return { before, after };
  return {
    before: withValuesInlined(renamed, changedLines(now.text, renamed.text), false),
    after: withValuesInlined(now, changedLines(renamed.text, now.text), true),
  };
}
