import path from "node:path";
import { globMatcher, isAtOrBelow, type PathTest, parentsOf } from "../base/globs.ts";
import { groupBy, unique } from "../base/lists.ts";
import type { Suite } from "../config/suite-schema.ts";
import { readTexts, type TreeFiles } from "../repo/trees.ts";
import { checksTypes } from "../runners/command/checkers.ts";
import { checkersOf, isStaticCheck } from "../runners/command/programs.ts";
import { underFolder } from "../runners/common/arguments.ts";
import { namedByCommand } from "../runners/common/command-files.ts";
import { FOREIGN } from "../runners/common/project-tree.ts";
import { factsOf, isJudgedByExitCode, runsOnlyWhole } from "../runners/facts.ts";
import type { SuiteRun } from "../runners/results.ts";
import { runnerOf } from "../runners/runners.ts";

const TYPE_TEST = /\.(test-d|spec-d|tst)\.[cm]?tsx?$|(^|\/)test-d\/.*\.[cm]?tsx?$/;

/** The names that tests have in each language, and what a file of that name holds if it is one. */
const KINDS: [name: RegExp, content: RegExp][] = [
  [TYPE_TEST, /\S/],
  [/[._-](test|spec|cy|e2e)\.[cm]?[jt]sx?$|(^|\/)test\.[cm]?[jt]s$/, /\b(test|it|describe|expect|assert)\b/],
  [/(^|\/)(tests?(_[^/]*)?|[^/]*_tests?)\.py$/, /^\s*(async )?def test|\(.*TestCase\):/m],
  // Often it holds only mixins, whose tests run in the files beside it.
  [/(^|\/)tests\/__init__\.py$/, /^(async )?def test|\(.*TestCase\):/m],
  [/_test\.go$/, /^func Test(?!Main\()/m],
  [/(^|\/)tests\/[^/]+\.rs$/, /#\[(\w+::)?test\b/],
  [/(Tests?|IT)\.(java|kt)$/, /^(?![\s\S]*\babstract class)[\s\S]*@(Parameterized)?Test\b/],
  [/_(spec|test)\.(rb|exs)$|Test\.php$|Tests\.cs$|\.bats$/, /\S/],
];

/** A file's text is read only if no suite accounts for it. Past this many, its name alone decides. */
const MAX_READ = 200;

export function isNamedAsTest(file: string): boolean {
  return KINDS.some(([name]) => name.test(file)) && !FOREIGN.test(file);
}

/** Where a report does not name the files, the command tells which were run, or that any may have been. */
function mayRun(suite: Suite, run: SuiteRun | undefined): PathTest {
  const inFolder = (file: string): boolean => isAtOrBelow(suite.cwd, file);
  const hasTypes = isJudgedByExitCode(suite)
    ? checkersOf(suite).some(checksTypes)
    : suite.args.some((word) => word.startsWith("--typecheck"));
  const isTypeTest = (file: string): boolean => hasTypes && TYPE_TEST.test(file) && inFolder(file);
  if (isStaticCheck(suite)) return isTypeTest;
  if (isJudgedByExitCode(suite) || factsOf(suite).needs.includes("reports") || run?.doubt || run?.brokeOff)
    return inFolder;
  if (run?.tests.some(({ standIn, file }) => standIn && file === null)) return inFolder;
  if (run && !runsOnlyWhole(suite)) {
    const reported = new Set(run.tests.flatMap(({ file, failure }) => [file, failure?.file]));
    return (file) => reported.has(file);
  }
  // A script that a TAP suite names may load all the others.
  const named = runsOnlyWhole(suite) && !/^(node|tsx)\b/.test(suite.command ?? "") ? namedByCommand(suite) : [];
  const isRun = globMatcher(named.length > 0 ? underFolder(suite.cwd, named) : runnerOf(suite).testFiles(suite));
  return (file) => isTypeTest(file) || (isRun(file) && !TYPE_TEST.test(file));
}

/** An import or a `require` that starts its line, and so is neither in a comment nor under a condition. */
const LOADS = /^(?:import\s+|(?:await import|require)\()["'](\.\.?\/[^"'\n]+)["']/gm;
const ENDINGS = [".js", ".ts", "/index.js", "/index.ts"];

/** The files that these load for their effect, at any depth, as one test file that gathers the others does. */
export async function loadedBy(
  files: string[],
  read: (files: string[]) => Promise<ReadonlyMap<string, string>>,
): Promise<Set<string>> {
  const seen = new Set(files);
  for (let next = files; next.length > 0; ) {
    const texts = [...(await read(next.slice(0, MAX_READ)))];
    const named = texts.flatMap(([file, text]) =>
      [...text.matchAll(LOADS)].map(([, wanted = ""]) => path.posix.join(path.posix.dirname(file), wanted)),
    );
    const endingsOf = (file: string): string[] => (/\.[cm]?[jt]sx?$/.test(file) ? [""] : ENDINGS);
    next = unique(named.flatMap((file) => endingsOf(file).map((end) => file + end))).filter(
      (file) => !seen.has(file) && !file.startsWith("../"),
    );
    for (const file of next) seen.add(file);
  }
  return seen;
}

/** Of these files, the tests that no suite ran; with no runs, those that no suite looks for. */
export async function unrunFiles(
  { repo, tree, paths }: TreeFiles,
  suites: readonly Suite[],
  runs: readonly SuiteRun[] = [],
): Promise<string[]> {
  const runOf = ({ name }: Suite): SuiteRun | undefined => runs.find((run) => run.suite === name);
  const tests = suites.map((suite) => mayRun(suite, runOf(suite)));
  const named = groupBy(paths.filter(isNamedAsTest), (file) => tests.some((isRun) => isRun(file)));
  const unnamed = named.get(false) ?? [];
  const folders = new Set(unnamed.flatMap((file) => [".", ...parentsOf(file)]));
  const above = (named.get(true) ?? []).filter((file) => folders.has(path.posix.dirname(file)));
  const loaded = await loadedBy(above, (files) => readTexts(repo, tree, files));
  const left = unnamed.filter((file) => !loaded.has(file));
  const texts = await readTexts(repo, tree, left.slice(0, MAX_READ));
  const holdsTests = (file: string): boolean =>
    KINDS.find(([name]) => name.test(file))?.[1].test(texts.get(file) ?? "") ?? false;
  return left.filter((file, index) => index >= MAX_READ || holdsTests(file)).sort((a, b) => depthOf(a) - depthOf(b));
}

const depthOf = (file: string): number => file.split(path.posix.sep).length;
