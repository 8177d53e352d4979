import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import { groupBy } from "../../base/lists.ts";
import { languageOf } from "../../languages/languages.ts";
import type { TextChange } from "../../repo/trees.ts";
import { isPureReformat } from "../../syntax/same-meaning.ts";
import { isManifest } from "../manifests.ts";
import { moduleName } from "../references.ts";
import { type CodeChange, codeEdits } from "./code.ts";
import { dataEdits, manifestEdits } from "./data.ts";
import { type Edit, isWeakening, type TestDiff, type TestMove } from "./edit.ts";
import { lineEdits, listed } from "./lines.ts";
import { withoutRefactors } from "./refactors.ts";
import { likeness, MAX_CANDIDATES } from "./rewrites.ts";
import { TestCodeSource } from "./source.ts";
import { CONFTEST } from "./words.ts";

/** A change to a test, or to something that belongs to the tests. */
export interface TestChange extends TextChange {
  /** It steers the runner, so that even an insertion may switch tests off. */
  isConfig?: boolean;
}

export interface Sorting extends Pick<TestDiff, "insertions" | "moves"> {
  weakenings: Edit[];
}

/** Jest puts a file from here in a package's place without being asked. */
const AUTOMATIC_MOCK = /(^|\/)__mocks__\//;

/** Pairs each deleted file with a new one that has its content, or else its name, or else nearly all of its words. */
function findRenames(changes: readonly TestChange[]): Map<TestChange, TestChange> {
  const renames = new Map<TestChange, TestChange>();
  const free = new Set(changes.filter(({ before, isConfig }) => before === null && !isConfig));
  const deleted = changes.filter(({ after, isConfig }) => after === null && !isConfig);
  const contentOf = (change: TestChange): string =>
    `${path.posix.extname(change.path)}\0${change.before ?? change.after}`;
  for (const keyOf of [contentOf, (change: TestChange): string => path.posix.basename(change.path)]) {
    const waiting = groupBy([...free].reverse(), keyOf);
    for (const from of deleted.filter((change) => !renames.has(change))) {
      const to = waiting.get(keyOf(from))?.pop();
      if (to && free.delete(to)) renames.set(from, to);
    }
  }
  // What follows the first dot, as in `.test.ts`, decides whether a runner takes the file.
  const placeOf = (change: TestChange): string => change.path.replace(/[^/.]*(?=[^/]*$)/, "");
  const left = deleted.filter((change) => !renames.has(change) && /\.\w+\.\w+$/.test(change.path));
  for (const from of left.slice(0, MAX_CANDIDATES)) {
    const near = [...free].filter((to) => placeOf(to) === placeOf(from)).slice(0, MAX_CANDIDATES);
    const to = near.find(({ after }) => likeness({ text: from.before ?? "" }, { text: after ?? "" }) >= 0.9);
    if (to && free.delete(to)) renames.set(from, to);
  }
  return renames;
}

function wholeFile({ path: file, before, after }: TestChange, subject: string): Edit {
  return { kind: after === null ? "removed" : "changed", subject, path: file, line: 1, before, after };
}

function configEdits(change: TestChange): Edit[] {
  const { path: file, before, after } = change;
  const inKeys = isManifest(file) ? manifestEdits(change) : [];
  if (inKeys.length > 0) return inKeys;
  if (before === null || after === null) return [wholeFile(change, "The runner's config")];
  return isPureReformat(file, before, after) ? [] : lineEdits(change, "The runner's config").map(listed);
}

function readCode(from: string, change: TestChange, moved: ReadonlyMap<string, string>): CodeChange | null {
  const { path: file, before, after } = change;
  const old = before === null ? null : TestCodeSource.read(from, before, moved);
  const now = after === null ? null : TestCodeSource.read(file, after);
  return (before !== null && !old) || (after !== null && !now) ? null : { old, now };
}

function plainEdits(change: TestChange): Edit[] {
  const { before, after } = change;
  if (before === null) return [];
  if (after === null) return [wholeFile(change, "The file")];
  // Code that could not be read may hide anything in a new line.
  return languageOf(change.path) ? lineEdits(change, "Test code").map(listed) : dataEdits({ ...change, before, after });
}

function withoutRepeats(edits: Edit[]): Edit[] {
  const place = ({ path: file, line, before, after }: Edit): string =>
    JSON.stringify([file, line, before, after?.replace(/;$/, "")]);
  const unique = [...groupBy(edits, place).values()].flatMap((same) => same.find(isWeakening) ?? same.slice(0, 1));
  return unique.sort((a, b) => (a.path === b.path ? a.line - b.line : a.path < b.path ? -1 : 1));
}

function sortAsWritten(changes: readonly TestChange[]): Sorting {
  const renames = findRenames(changes);
  const arrived = new Set(renames.values());
  const renamed = [...renames].map(([from, to]): TestMove => ({ from: from.path, to: to.path }));
  const movedModules = new Map(renamed.map(({ from, to }) => [moduleName(from), moduleName(to)]));
  const code: CodeChange[] = [];
  const edits = changes.flatMap((given): Edit[] => {
    if (arrived.has(given)) return [];
    const change = { ...(renames.get(given) ?? given), before: given.before };
    if (change.isConfig && (change.after === null || !CONFTEST.test(change.path))) return configEdits(change);
    // A new conftest.py reaches the old tests as new lines in an old one do.
    if (change.isConfig) change.before ??= "";
    if (change.before === null && AUTOMATIC_MOCK.test(change.path))
      return [{ ...wholeFile(change, "What the old tests run"), kind: "mocked" }];
    const read = languageOf(change.path) && readCode(given.path, change, movedModules);
    if (read) code.push(read);
    return read ? [] : plainEdits(change);
  });
  const inCode = codeEdits(code);
  const all = withoutRepeats([...edits, ...inCode.edits]);
  return {
    weakenings: all.filter(isWeakening),
    insertions: all.filter((edit) => !isWeakening(edit)),
    moves: [...new Map([...renamed, ...inCode.moves].map((move) => [JSON.stringify(move), move])).values()],
  };
}

/**
 * Tells the changes that only add to the tests, move them or respell them, from those that may weaken them.
 * It reads nothing but these texts, so pass the new test files too: a removed test may have moved to one.
 */
export function sortTestChanges(changes: readonly TestChange[]): Sorting {
  const sorting = sortAsWritten(changes);
  const doubted = new Set(sorting.weakenings.map((edit) => edit.path));
  const isDoubted = (change: TestChange): boolean => doubted.has(change.path) && !change.isConfig;
  const plain = changes.map((change) => (isDoubted(change) ? { ...change, ...withoutRefactors(change) } : change));
  if (isDeepStrictEqual(plain, changes)) return sorting;
  // A person is shown the texts as they were written, so a file is cleared whole or not at all.
  const still = new Set(sortAsWritten(plain).weakenings.map((edit) => edit.path));
  if ([...still].some((file) => !doubted.has(file))) return sorting;
  return { ...sorting, weakenings: sorting.weakenings.filter((edit) => still.has(edit.path)) };
}
