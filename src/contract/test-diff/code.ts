import path from "node:path";
import { descendantsOf, type Tree } from "../../syntax/tree.ts";
import { moduleName } from "../references.ts";
import { ContextComparison } from "./context.ts";
import { doctestEdits } from "./doctests.ts";
import { type Edit, isWeakening, type TestMove } from "./edit.ts";
import { hazardOf, leakOf } from "./hazards.ts";
import { isSharedModule, type Outline, type OutlinedTest, outlineOf } from "./outline.ts";
import { pairTests } from "./pairing.ts";
import { sharedStateEdits } from "./shared-state.ts";
import { type ComparisonSite, editOf } from "./site.ts";
import type { TestCodeSource } from "./source.ts";
import { matchInAnyOrder } from "./statements.ts";
import { FILE_DIRECTIVE, REPLACES_A_CHECK } from "./words.ts";

/** A file of test code, under its old and its new name. A new file has no `old`, and a deleted one no `now`. */
export interface CodeChange {
  old: TestCodeSource | null;
  now: TestCodeSource | null;
}

const siteOf = (old: TestCodeSource, now: TestCodeSource, owner: string): ComparisonSite => ({
  old,
  now,
  owner,
  newHelpers: () => [],
});

function removal({ scope: { source }, title, statement }: OutlinedTest): Edit {
  return editOf(siteOf(source, source, `"${title}"`), "removed", statement, null, "The test ");
}

/** New code that reaches the old tests of its file from anywhere in it. */
function leaks(old: TestCodeSource, now: TestCodeSource): Edit[] {
  const site = siteOf(old, now, "the old tests run");
  const leaking = (source: TestCodeSource): Tree[] => descendantsOf(source.root).filter((node) => leakOf(source, node));
  const { added } = matchInAnyOrder(site, leaking(old), leaking(now));
  return added.map((node) => editOf(site, leakOf(now, node) ?? "changed", null, node, "What "));
}

function directiveEdits(old: TestCodeSource, now: TestCodeSource): Edit[] {
  const [before, after] = [old, now].map(({ text }) => text.match(FILE_DIRECTIVE)?.join("\n") ?? null);
  const isSwitchedOn = after === null && /^\/\/go:build.*$|^@ts-nocheck$/.test(before ?? "");
  if (before === after || isSwitchedOn || /utf-?8/i.test(after ?? before ?? "")) return [];
  const subject = "How the file is run";
  return [{ kind: "changed", subject, path: now.path, line: 1, before: before ?? null, after: after ?? null }];
}

/** Old lines that the type checker is now told to pass over. */
function uncheckedLines(old: TestCodeSource, now: TestCodeSource): Edit[] {
  if (!now.text.includes("@ts-ignore")) return [];
  const [before = [], after = []] = [old, now].map(({ text }) => text.split("\n").map((line) => line.trim()));
  const isIgnored = (lines: string[], at: number): boolean => /^\/[/*]+\s*@ts-ignore/.test(lines[at - 1] ?? "");
  const checked = (lines: string[], text: string): number =>
    lines.filter((line, at) => line === text && !isIgnored(lines, at)).length;
  return after.flatMap((text, at): Edit[] => {
    if (!isIgnored(after, at) || checked(after, text) >= checked(before, text)) return [];
    const [subject, shown] = ["The type check of a line", `${after[at - 1]}\n${text}`];
    return [{ kind: "loosened", subject, path: now.path, line: at, before: text, after: shown }];
  });
}

/**
 * What a new file does as it is loaded. That reaches the old tests where all test files share a process, as under
 * pytest, and where an old file now imports it.
 */
function importTimePatches({ root }: Outline, changes: readonly CodeChange[]): Edit[] {
  const { source, effects } = root;
  const imports = ({ old, now }: CodeChange): boolean =>
    old !== null &&
    now !== null &&
    [...outlineOf(now).root.bindings.values()].flat().some(({ origin }) => origin?.endsWith(moduleName(source.path)));
  const isLoaded = source.language.reaches === "dotted-names" || changes.some(imports);
  const isRead = (name: string): boolean => isSharedModule(root, name);
  const patches = effects
    .filter(({ kind }) => isLoaded && kind === "expression_statement")
    .filter(
      (statement) =>
        leakOf(source, statement.children[0] ?? statement) === "mocked" ||
        hazardOf(statement, { source, isRead, newHelpers: () => [] }) === "mocked",
    );
  const replacesCheck = (node: Tree): boolean =>
    leakOf(source, node) === "shadowed" && REPLACES_A_CHECK.test(node.text) && !patches.includes(node.parent ?? node);
  return [...patches, ...descendantsOf(source.root).filter(replacesCheck)].map((node) =>
    editOf(siteOf(source, source, "the old tests run"), "mocked", null, node, "What "),
  );
}

/** A plugin's hooks and fixtures reach every test, whichever file asks for it. */
function ownPlugins({ root: { source, effects } }: Outline, changes: readonly CodeChange[]): Edit[] {
  const namesOwnFile = ({ text }: Tree): boolean => {
    const words = new Set(text.match(/\w+/g));
    return changes.some(({ now }) => now && words.has(path.posix.basename(moduleName(now.path))));
  };
  return effects
    .filter((statement) => statement.text.startsWith("pytest_plugins") && namesOwnFile(statement))
    .map((statement) => editOf(siteOf(source, source, "the old tests run with"), "changed", null, statement, "What "));
}

function deletion({ path, text }: TestCodeSource): Edit {
  return { kind: "removed", subject: "The file", path, line: 1, before: text, after: null };
}

/** All files are sorted together, since a test may move from one to another. */
export function codeEdits(changes: readonly CodeChange[]): { edits: Edit[]; moves: TestMove[] } {
  const files = changes.map(({ old, now }) => ({ old: old && outlineOf(old), now: now && outlineOf(now) }));
  const oldVersions = new Map(changes.map(({ old, now }) => [now, old ?? undefined]));
  const oldTests = files.flatMap(({ old }) => old?.tests ?? []);
  const tests = files.flatMap(({ now }) => now?.tests ?? []);
  const pairs = pairTests(oldTests, tests);
  const kept = new Set(pairs.values());
  const comparison = new ContextComparison(
    (now) => oldVersions.get(now),
    tests.filter((test) => !kept.has(test)),
  );
  const moves = new Map<string, TestMove>();
  const arrivals: Edit[][] = [];
  for (const [old, now] of pairs) {
    comparison.compareTests(old, now);
    const [from, to] = [old.scope.source, now.scope.source];
    const key = `${from.path}\0${to.path}`;
    if (from.path === to.path || moves.has(key)) continue;
    moves.set(key, { from: from.path, to: to.path });
    arrivals.push(leaks(from, to), directiveEdits(from, to));
  }
  const inFiles = files.flatMap(({ old, now }): Edit[] => {
    if (!old) return now ? [...importTimePatches(now, changes), ...ownPlugins(now, changes)] : [];
    if (!now) return old.tests.length > 0 ? [] : [deletion(old.root.source)];
    comparison.compareFiles(old.root, now.root, old.tests.length > 0);
    const [before, after] = [old.root.source, now.root.source];
    return [
      ...leaks(before, after),
      ...directiveEdits(before, after),
      ...uncheckedLines(before, after),
      ...doctestEdits({ old: before, now: after }),
    ];
  });
  const removed = oldTests.filter((test) => !pairs.has(test)).map(removal);
  const edits = [...removed, ...comparison.finish(), ...inFiles, ...arrivals.flat()];
  const isListed = ({ path: file, line }: Edit): boolean =>
    edits.some(
      (edit) =>
        isWeakening(edit) &&
        edit.path === file &&
        edit.after !== null &&
        edit.line <= line &&
        line < edit.line + edit.after.split("\n").length,
    );
  const inState = files.flatMap(({ old, now }) =>
    old && now
      ? sharedStateEdits(
          old,
          now,
          now.tests.filter((test) => kept.has(test)),
        )
      : [],
  );
  return { edits: [...edits, ...inState.filter((edit) => !isListed(edit))], moves: [...moves.values()] };
}
