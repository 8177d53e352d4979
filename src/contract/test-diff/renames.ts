import path from "node:path";
import { groupBy } from "../../base/lists.ts";
import { languageOf } from "../../languages/languages.ts";
import type { TextChange } from "../../repo/trees.ts";
import { type Replacement, replaceRanges } from "../../syntax/replacements.ts";
import { descendantsOf, fieldOf, type Tree } from "../../syntax/tree.ts";
import { CODE } from "../naming.ts";
import { moduleName } from "../references.ts";
import { gapsBetween } from "./lines.ts";
import { bindersIn, importsIn } from "./meanings.ts";
import { chainOf, outlineOf } from "./outline.ts";
import { mayMissMember } from "./renamed-members.ts";
import { likeness } from "./rewrites.ts";
import { TestCodeSource } from "./source.ts";
import { NAMES_A_MEMBER, SKIPPING_MARK } from "./words.ts";

/** Each from the old to the new. A module leads to its new path, without the ending. */
export interface Renames {
  names: ReadonlyMap<string, string>;
  modules: ReadonlyMap<string, string>;
}

/** One word of the old text, and the one that stands in its place. */
interface Swap {
  from: string;
  to: string;
  start: number;
}

const WORD = /[A-Za-z_$][\w$]*/g;
const TOKEN = /[A-Za-z_$][\w$]*|\d+|[^\s"',;]/g;
const ENDING = /(\.d)?\.\w+$/;
const RELATIVE = /^\.\.?(\/|$)/;
const isWord = (token: string): boolean => /^[A-Za-z_$]/.test(token);
const withPlainBreaks = (text: string): string => text.replaceAll("\r\n", "\n");

/** The places where a change puts one word for another. */
export function replacedWords({ path: file, before, after }: TextChange): Swap[] {
  if (before === null || after === null || !languageOf(file)) return [];
  const [old = [], now = []] = [before, after].map((text) => withPlainBreaks(text).split("\n"));
  const starts = [0];
  for (const line of old) starts.push((starts.at(-1) ?? 0) + line.length + 1);
  return gapsBetween(old, now).flatMap((lines) => {
    const was = [...old.slice(lines.oldStart, lines.oldEnd).join("\n").matchAll(TOKEN)];
    const is = now.slice(lines.newStart, lines.newEnd).join("\n").match(TOKEN) ?? [];
    if (was.length === 0 || is.length === 0) return [];
    return gapsBetween(was.map(String), [...is]).flatMap(({ oldStart, oldEnd, newStart, newEnd }) =>
      was.slice(oldStart, oldEnd).flatMap((token, at): Swap[] => {
        const [from, to = ""] = [token[0], is.slice(newStart, newEnd)[at]];
        return isWord(from) && isWord(to) ? [{ from, to, start: (starts[lines.oldStart] ?? 0) + token.index }] : [];
      }),
    );
  });
}

/** The words of a file outside its comments; all of them, if it cannot be read. */
export function codeWords(file: string, text: string): Set<string> {
  const source = TestCodeSource.read(file, text);
  if (!source) return new Set(text.match(WORD));
  const isProse = ({ kind, parent }: Tree): boolean =>
    kind.endsWith("comment") || (kind === "string" && parent?.kind === "expression_statement");
  const prose = (node: Tree): Tree[] => (isProse(node) ? [node] : node.children.flatMap(prose));
  const struck = prose(source.root).map(({ start, end }) => ({ start, end, text: " " }));
  return new Set(replaceRanges(source.text, struck).match(WORD));
}

/** Whether the file gives the name its meaning, and does not merely use one of a library's. */
function declares(source: TestCodeSource, name: string): boolean {
  return descendantsOf(source.root).some((node) => {
    const { parent } = node;
    if (node.text !== name || !parent) return false;
    if (/parameter|_pattern$/.test(parent.kind) || node.kind === "shorthand_property_identifier") return true;
    if (/call|invocation|import|keyword_argument/.test(parent.kind)) return false;
    const isWrittenMember = parent.children.at(-1) === node && (parent.parent?.kind ?? "") in source.forms.writes;
    if (isWrittenMember) return parent.parent?.children[0] === parent;
    return parent.kind !== "binary_expression" && ["name", "key", "left"].some((key) => fieldOf(parent, key) === node);
  });
}

/** The swaps of the tests that the source makes too, of a name that it declares, and always to the same new name. */
export function renamedNames(source: readonly TextChange[], inTests: readonly Swap[]): Map<string, string> {
  const holds = (text: string | null, word: string): boolean =>
    text?.includes(word) === true && new Set(text.match(WORD)).has(word);
  const renames = new Map<string, string>();
  const swaps = new Map<TextChange, Swap[]>();
  for (const [from, own] of groupBy(inTests, (swap) => swap.from)) {
    const users = source.filter(({ before }) => holds(before, from));
    const wanted = own.filter(({ to }) => users.some(({ before, after }) => holds(after, to) && !holds(before, to)));
    if (wanted.length === 0) continue;
    for (const change of users) if (!swaps.has(change)) swaps.set(change, replacedWords(change));
    const inSource = users.flatMap((change) => swaps.get(change) ?? []).filter((swap) => swap.from === from);
    const [commonest] = [...groupBy(inSource, ({ to }) => to)].sort(([, a], [, b]) => b.length - a.length)[0] ?? [];
    if (commonest === undefined || !wanted.some(({ to }) => to === commonest)) continue;
    const isDeclared = users.some(({ path: file, before }) => {
      const read = TestCodeSource.read(file, before ?? "");
      return read !== null && declares(read, from);
    });
    if (isDeclared && ![...renames.values()].includes(commonest)) renames.set(from, commonest);
  }
  return renames;
}

/** Joins each deleted source file with the new one that holds most of its words. */
export function movedModules(source: readonly TextChange[]): { changes: TextChange[]; modules: Map<string, string> } {
  const free = new Set(source.filter(({ before }) => before === null));
  const modules = new Map<string, string>();
  const changes = source.flatMap((change): TextChange[] => {
    if (change.before === null) return [];
    if (change.after !== null) return [change];
    const [best] = [...free]
      .map((to) => ({ to, score: likeness({ text: change.before ?? "" }, { text: to.after ?? "" }) }))
      .sort((a, b) => b.score - a.score);
    if (!best || best.score < 0.5) return [change];
    free.delete(best.to);
    modules.set(moduleName(change.path.replace(".d.", ".")), best.to.path.replace(ENDING, ""));
    return [{ ...change, after: best.to.after }];
  });
  return { changes, modules };
}

/** The text of a string that says what to load, patch or spy on. Any other is an input or an expected value. */
function namesCode({ forms }: TestCodeSource, text: Tree): boolean {
  const user = text.parent?.parent;
  if (!user) return false;
  return (
    /^(im|ex)port_statement$/.test(user.kind) || NAMES_A_MEMBER.test((user.parent && forms.calleeOf(user.parent)) ?? "")
  );
}

/** Any function may load a file by its path. Without an ending that may be a folder's, unless a loader takes it. */
function mayBeLoaded(source: TestCodeSource, text: Tree): boolean {
  const call = text.parent?.parent?.parent;
  const callee = call && !source.isAssertion(call) ? source.forms.calleeOf(call) : null;
  return callee !== null && RELATIVE.test(text.text) && (CODE.test(text.text) || /quire|rewire|mock/i.test(callee));
}

/** A member that picks the check or the way to run, such as `equal` or `skip`, is never the source's. */
function isTheFrameworks(source: TestCodeSource, name: Tree): boolean {
  if (SKIPPING_MARK.test(name.text)) return true;
  for (let link = name; link.parent; link = link.parent) {
    if (source.forms.blocks.includes(link.parent.kind) || /argument/.test(link.parent.kind)) return false;
    if (source.forms.calleeOf(link.parent) !== null && source.isAssertion(link.parent)) return true;
  }
  return false;
}

/** A variable is renamed everywhere. A member or a string may be a library's, so it is renamed only at `swapped`. */
function nameEdits(source: TestCodeSource, names: Renames["names"], swapped: readonly Swap[]): Replacement[] {
  const places = new Set(swapped.filter(({ from, to }) => names.get(from) === to).map(({ start }) => start));
  return descendantsOf(source.root).flatMap((node) => {
    if (node.children.length > 0 || node.kind.endsWith("comment")) return [];
    return [...node.text.matchAll(WORD)].flatMap(({ 0: word, index }): Replacement[] => {
      const [text, start] = [names.get(word), node.start + index];
      if (text === undefined || isTheFrameworks(source, node)) return [];
      const isName = node.kind.endsWith("identifier") || node.kind.endsWith("identifier_pattern");
      const follows = source.forms.nameOf(node) !== null || (places.has(start) && (isName || namesCode(source, node)));
      return follows ? [{ start, end: start + word.length, text }] : [];
    });
  });
}

/** Where a path or a dotted name leads after the move; null if it leads to no moved module. */
function movedSpecifier(source: TestCodeSource, specifier: string, modules: Renames["modules"]): string | null {
  if (RELATIVE.test(specifier)) {
    const located = source.locate(specifier);
    const target = modules.get(located === "." ? "index" : located);
    if (target === undefined) return null;
    const relative = path.posix.relative(path.posix.dirname(source.path), target);
    return `${relative.startsWith(".") ? "" : "./"}${relative}${CODE.exec(specifier)?.[0] ?? ""}`;
  }
  const [, lead = "", rest = ""] = /^([.@~#/]*)(.*)$/s.exec(specifier) ?? [];
  const separator = specifier.includes("/") ? "/" : ".";
  const parts = rest.split(separator);
  for (const [from, file] of modules) {
    const to = moduleName(file);
    for (let length = parts.length; length > 0; length--) {
      const named = parts.slice(0, length).join("/");
      const base = from.slice(0, -named.length);
      if (`/${from}`.endsWith(`/${named}`) && to.startsWith(base))
        return lead + [...to.slice(base.length).split("/"), ...parts.slice(length)].join(separator);
    }
  }
  return null;
}

function moduleEdits(source: TestCodeSource, modules: Renames["modules"]): Replacement[] {
  return descendantsOf(source.root).flatMap((node): Replacement[] => {
    const isModule = node.kind === "dotted_name" && node.parent?.children.find(({ named }) => named) === node;
    const isText = /^string_(fragment|content)$/.test(node.kind);
    const isSpecifier = isModule || (isText && (namesCode(source, node) || mayBeLoaded(source, node)));
    const text = isSpecifier ? movedSpecifier(source, node.text, modules) : null;
    return text === null ? [] : [{ start: node.start, end: node.end, text }];
  });
}

function rewritten(file: string, text: string, { names, modules }: Renames, swapped: readonly Swap[]): string {
  const source = TestCodeSource.read(file, text);
  if (!source) return text;
  const inModules = moduleEdits(source, modules);
  const isClear = ({ start }: Replacement): boolean =>
    !inModules.some((edit) => edit.start <= start && start < edit.end);
  const edits = [...inModules, ...nameEdits(source, names, swapped).filter(isClear)];
  return edits.length > 0 ? replaceRanges(source.text, edits) : text;
}

/** How many tests and hooks a runner finds in a file, many of them by their names. */
function countRun(source: TestCodeSource | null): number {
  const tests = source ? outlineOf(source).tests : [];
  return tests.length + new Set(tests.flatMap(({ scope }) => chainOf(scope).flatMap(({ effects }) => effects))).size;
}

function boundIn(source: TestCodeSource | null): Set<string> {
  if (!source) return new Set();
  const imported = descendantsOf(source.root).flatMap((node) => importsIn(source, node).map(([name]) => name));
  return new Set([...imported, ...bindersIn(source, source.root).map(({ text }) => text)]);
}

/** Both forms of a test file, renamed. The new one too, since an agent renames line by line. */
export function withRenames(change: TextChange, renames: Renames): TextChange {
  const { path: file, before, after } = change;
  if (before === null || !languageOf(file)) return change;
  // A new name that the old file uses for something else would join two things into one.
  const old = TestCodeSource.read(file, before);
  const taken = new Set(old?.namesIn(old.root));
  const bound = boundIn(after && renames.names.size > 0 ? TestCodeSource.read(file, after) : null);
  const swapped = replacedWords(change);
  const placesOf = (from: string): number[] => swapped.filter((swap) => swap.from === from).map(({ start }) => start);
  const apart = [...renames.names]
    .filter(([from, to]) => !taken.has(to) && !(bound.has(from) && bound.has(to)))
    .filter(([from, to]) => !old || !mayMissMember(old, from, to, placesOf(from)));
  const own = { ...renames, names: new Map(apart) };
  const renamed = rewritten(file, before, own, swapped);
  if (renamed !== before && countRun(TestCodeSource.read(file, renamed)) < countRun(old)) return change;
  return { path: file, before: renamed, after: after && rewritten(file, after, own, []) };
}
