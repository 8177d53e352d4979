import type { TextChange } from "../../repo/trees.ts";
import { changedLines } from "../../syntax/changed-lines.ts";
import { type Replacement, replaceRanges } from "../../syntax/replacements.ts";
import { descendantsOf, type Tree } from "../../syntax/tree.ts";
import { bindingOf } from "./harmless.ts";
import { bindersIn } from "./meanings.ts";
import { outlineOf } from "./outline.ts";
import { replacedWords } from "./renames.ts";
import { TestCodeSource } from "./source.ts";

// Rewrites of one version of a file that keep its meaning. So if the rewritten versions check the same, the real ones do.

const CONSTANT = /^(string|number|integer|float|true|false|(int|float|\w+_string)_literal)$/;
const OPERATION = /operator$|^(binary|unary|ternary|conditional|await|as)(_expression)?$|function|lambda|_list$/;
const WHOLE_SLOT = /^(arguments|argument_list|(return|assert)_statement|expression_list)$/;
const RUNS_LATER_OR_AGAIN = /^(for|while|do)_|comprehension$|^generator_expression$/;

function ownerOf({ forms, root }: TestCodeSource, node: Tree): Tree {
  let owner = node.parent;
  while (owner && !forms.deferred.includes(owner.kind)) owner = owner.parent;
  return owner ?? root;
}

/** Null if the name is also a key or a class's member there, which must keep its spelling. */
function mentionsOf(source: TestCodeSource, scope: Tree, name: string): Tree[] | null {
  const mentions = descendantsOf(scope).filter((node) => node.text === name && source.forms.nameOf(node) !== null);
  const isKey = ({ kind, parent }: Tree): boolean =>
    kind.startsWith("shorthand") ||
    (parent?.parent?.kind === "keyed_element" && parent.parent.children[0] === parent) ||
    parent?.parent?.parent?.parent?.kind === "class_definition";
  return mentions.some(isKey) ? null : mentions;
}

/** The function that declares the variable at this mention, or the file if it keeps it to itself. */
function scopeOf(old: TestCodeSource, now: TestCodeSource, mention: Tree, to: string): Tree | null {
  for (let scope = ownerOf(old, mention); scope !== old.root; scope = ownerOf(old, scope)) {
    const own = bindersIn(old, scope).filter((name) => name.text === mention.text && name.parent !== scope);
    const isNamedFromOutside = (name: Tree): boolean =>
      /import/.test(name.parent?.kind ?? "") ||
      (old.language.reaches === "dotted-names" && /parameter/.test(name.parent?.kind ?? ""));
    if (own.length > 0) return own.some(isNamedFromOutside) ? null : scope;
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
  for (const { from, to, start } of replacedWords({ path: now.path, before: old.text, after: now.text })) {
    const mention = nameAt.get(start);
    const scope = mention && !renamed.has(mention) ? scopeOf(old, now, mention, to) : null;
    if (!scope || old.namesIn(scope).includes(to)) continue;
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
  if (use.start < statement.start || use.end > statement.end) return false;
  for (let outer = use.parent; outer && outer !== statement.parent; outer = outer.parent) {
    if ([...forms.blocks, ...forms.deferred].includes(outer.kind) || RUNS_LATER_OR_AGAIN.test(outer.kind)) return false;
  }
  const runsFirst = (node: Tree): boolean =>
    node.end <= use.start && (forms.calleeOf(node) !== null || node.kind in forms.writes || inlined.has(node));
  return source.namesIn(value).length === 0 || !descendantsOf(statement).some(runsFirst);
}

/**
 * Puts the value of each variable that is declared on these lines where it is used. In the new file, later assertions
 * may use it too. They get a name that no old assertion has.
 */
function withValuesInlined(source: TestCodeSource, lines: ReadonlySet<number>, isNew: boolean): string {
  const { forms, root } = source;
  const inlined = new Map<Tree, Tree>();
  const spelled = new Map<Tree, string>();
  for (const block of descendantsOf(root).filter((node) => node === root || forms.blocks.includes(node.kind))) {
    const following: Tree[] = [];
    for (const statement of source.statementsOf(block).toReversed()) {
      const binding = lines.has(statement.startLine) ? bindingOf(source, statement) : null;
      const scope = ownerOf(source, statement);
      const [declared, first, ...later] = (binding && mentionsOf(source, scope, binding.name)) ?? [];
      const isSetOnce =
        binding &&
        declared &&
        declared.start >= statement.start &&
        (later.at(-1) ?? first ?? root).end <= block.end &&
        bindersIn(source, scope).filter(({ text }) => text === binding.name).length === 1;
      if (binding && first && isSetOnce && first.start >= statement.end) {
        const { value, name } = binding;
        const isConstant = CONSTANT.test(value.kind) && source.namesIn(value).length === 0;
        const isChecked = (use: Tree): boolean =>
          following.some((next) => next.start <= use.start && use.end <= next.end && isOneAssertion(source, next));
        const isPassedOn =
          scope !== root &&
          later.every((use) => isNew && isChecked(use)) &&
          following.some((next, at) => {
            const isNext = following.slice(0, at).every((between) => spelled.has(between));
            return isNext && canWait(source, value, first, next, inlined);
          });
        for (const use of isConstant ? [first, ...later] : isPassedOn ? [first] : []) inlined.set(use, value);
        if (!isConstant && isPassedOn) for (const use of later) spelled.set(use, `${name}__kept`);
        // What a file declares may be used by others.
        if ((isConstant || isPassedOn) && scope !== root) spelled.set(statement, forms.hasBlockScope ? "" : "pass");
      }
      following.unshift(statement);
    }
  }
  const places = [...inlined.keys(), ...spelled.keys()];
  const print = (node: Tree): string => {
    const inside = places.filter((place) => node.start <= place.start && place.end <= node.end);
    const outermost = inside.filter((place) => !inside.some((it) => it.start <= place.start && place.end < it.end));
    const edits = outermost.map((place): Replacement => {
      const value = inlined.get(place);
      const text = value ? print(value) : (spelled.get(place) ?? "");
      const isLoose =
        value &&
        OPERATION.test(value.kind) &&
        !(WHOLE_SLOT.test(place.parent?.kind ?? "") && !/_list$/.test(value.kind));
      return { start: place.start - node.start, end: place.end - node.start, text: isLoose ? `(${text})` : text };
    });
    return replaceRanges(node.text, edits);
  };
  return source.text.slice(0, root.start) + print(root) + source.text.slice(root.end);
}

function isOneAssertion(source: TestCodeSource, statement: Tree): boolean {
  const parts = descendantsOf(statement);
  return (
    source.asserts(statement) &&
    !parts.some(({ kind }) => source.forms.blocks.includes(kind) || kind in source.forms.writes)
  );
}

/** Both versions of a file without the renames, and the variables, by which they differ. */
export function withoutRefactors({ path, before, after }: TextChange): Pick<TextChange, "before" | "after"> {
  const [old, now] = [before, after].map((text) => (text === null ? null : TestCodeSource.read(path, text)));
  const renamed = old && now && TestCodeSource.read(path, withOwnRenames(old, now));
  if (!renamed || !now) return { before, after };
  return {
    before: withValuesInlined(renamed, changedLines(now.text, renamed.text), false),
    after: withValuesInlined(now, changedLines(renamed.text, now.text), true),
  };
}
