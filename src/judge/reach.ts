import path from "node:path";
import { globMatcher } from "../base/globs.ts";
import { groupBy, unique } from "../base/lists.ts";
import type { Suite } from "../config/suite-schema.ts";
import { CODE } from "../contract/naming.ts";
import { factsOf, runsOnlyWhole } from "../runners/facts.ts";
import type { SuiteRun } from "../runners/results.ts";
import { runnerOf } from "../runners/runners.ts";
import { isLoadedForAll, isTraceable, type Traced } from "./affected.ts";
import { callersByName } from "./callers/by-name.ts";
import { changedCode } from "./callers/changed-code.ts";
import { callersSeen } from "./callers/seen.ts";
import type { Calls } from "./callers/watch.ts";
import { reachesOut } from "./reaching-out.ts";

/** The test files that need another run; or why they all do. `isByCalls`: others may import the change, but not run it. */
export type Reach = { files: string[]; isByCalls?: boolean } | { whole: string };

/** Code that loads or starts other code by a name that it works out, which no graph can follow. */
const LOADS_BLINDLY =
  /\b(require|import)\s*\(\s*(?!["'][^"'\n]*["']\s*[,)])[^\s)"]|\b(require|import)\s*\(\s*"[^"\n]*"\s*\+|import\.meta\.glob|require\.context|createRequire|importlib|__import__|pkgutil|runpy|entry_points|child_process|execa|worker_threads|subprocess|os\.system|pytester|os\/exec|readdir|new Function|\bvm\.|\bglob(Sync)?\(|(?<!\.)\b(eval|exec)\(/;

/** Of all that, what a watched run does not show. */
const RUNS_A_FILE_AS_TEXT = /^(?=.*\breadFile)(?=.*(new Function|\bvm\.|\beval\())/s;

const READS_A_FILE = /\b[rR]eadFile|createReadStream|\?raw\b/;
const FINDS_FILES = /readdir|\bglob|(require|meta)\.resolve/;
const PLAIN_IMPORT = /\b(from|require\(|import\(?)\s*["'][^"'?\n]*["']/g;

const PROSE = /\.(md|mdx|rst|adoc)$|(^|\/)(CHANGE\w*|HISTORY|NEWS|LICEN[CS]E|AUTHORS)(\.txt)?$/;

const DECLARES_TEST = /^[ \t]*((it|test|specify)\(|(async )?def test|func Test(?!Main\b))/gm;

const filesOf = ({ tests }: SuiteRun): Map<string | null, unknown[]> => groupBy(tests, ({ file }) => file);

/** Why a suite's files cannot be run apart from one another; null if they can. */
export function whyOnlyWhole(suite: Suite, run: SuiteRun): string | null {
  if (runsOnlyWhole(suite) || suite.part) return "its command takes no list of files";
  return run.doubt || filesOf(run).has(null) ? "its results do not name every file" : null;
}

/** Why the tests that a change to the source affects cannot be told from the others; null if they can. */
export function whyUntraceable(suite: Suite, run: SuiteRun): string | null {
  if (run.tests.some(({ status }) => status === "failed")) return "a test fails";
  return whyOnlyWhole(suite, run) ?? (isTraceable(suite) ? null : "its imports cannot be followed");
}

function isolatesFiles({ contract, texts }: Traced, suite: Suite): boolean {
  const configs = [...texts].filter(([file]) => isLoadedForAll(contract, file) || contract.manifests.includes(file));
  const settings = [suite.command, ...suite.args, ...configs.map(([, text]) => text)].join(" ");
  return factsOf(suite).isolatesFiles && !/isolat(e|ion)\b/.test(settings);
}

/** Lists the contract's tests from their text: the files that declare more tests than were reported. */
function shortOfTests({ contract, texts }: Traced, suite: Suite, run: SuiteRun): string[] {
  const [isOwn, reported] = [globMatcher(runnerOf(suite).testFiles(suite)), filesOf(run)];
  return [...contract.frozen.keys()].filter(
    (file) =>
      (reported.has(file) || isOwn(file)) &&
      (texts.get(file)?.match(DECLARES_TEST)?.length ?? 0) > (reported.get(file)?.length ?? 0),
  );
}

/** The files from which imports lead to the tests that a changed file can affect. */
function rootsByImports({ graph, texts }: Traced, file: string, sharesModules: boolean): string[] {
  // In one process, a file can leave any module that it loads changed for that module's other users.
  return [file, ...(sharesModules ? [...graph.dependenciesOf(file)].filter((used) => texts.get(used)?.trim()) : [])];
}

/** The test files that may do otherwise on the old source than they did in this run. */
export function reachOfSource(traced: Traced, suite: Suite, run: SuiteRun, calls?: Calls): Reach {
  const { contract, changes, graph, texts } = traced;
  const [isOwn, reported] = [globMatcher(runnerOf(suite).testFiles(suite)), filesOf(run)];
  const isTest = (file: string): boolean => reported.has(file) || contract.isTest(file);
  const holding = (holds: (text: string) => boolean): string[] =>
    [...texts].filter(([file, text]) => CODE.test(file) && holds(text)).map(([file]) => file);
  const isIsolated = isolatesFiles(traced, suite);
  // A toolchain builds a program for each package's tests.
  const isBuilt = factsOf(suite).environment === "toolchain";
  const sharesModules = !isIsolated && !isBuilt;
  const callers = isBuilt ? callersByName(traced, run) : calls && callersSeen(traced, calls, isIsolated);
  if (callers && "whole" in callers) return callers;
  const explained = callers?.explained ?? [];
  // A new test file may be a caller, and is not in the old form.
  const roots = callers?.roots.filter((file) => texts.has(file)) ?? [];
  const code = changes.filter((change) => !PROSE.test(change.path));
  for (const change of code) {
    const file = change.path;
    if (!CODE.test(file)) return { whole: `any test could read ${file}` };
    if (reachesOut(change, isIsolated) || (sharesModules && changedCode(change)?.actsOnLoad))
      return { whole: `the change in ${file} may reach tests that do not import it` };
    if (explained.includes(file)) continue;
    if (![...graph.dependentsOf(file)].some(isTest)) return { whole: `no import leads from a test to ${file}` };
    roots.push(...rootsByImports(traced, file, sharesModules));
  }
  for (const { path: file } of changes.filter((change) => !code.includes(change)))
    roots.push(file, ...holding((text) => text.includes(path.posix.basename(file))));
  const isByCalls = code.length > 0 && code.length === explained.length;
  const isWatched = isByCalls && !isBuilt;
  roots.push(...holding((text) => (isWatched ? RUNS_A_FILE_AS_TEXT : LOADS_BLINDLY).test(text)));
  // A test that reads the source notices a change without a call.
  const readsChange = (text: string): boolean =>
    READS_A_FILE.test(text) &&
    explained.some(
      (file) => FINDS_FILES.test(text) || text.replace(PLAIN_IMPORT, "").includes(path.posix.basename(file)),
    );
  roots.push(...holding(readsChange).filter((file) => contract.frozen.has(file)));
  const reached = [...graph.dependentsOf(...roots)];
  // A file that the runner loads and that holds no test is there to set the others up.
  const setsUp = (file: string): boolean =>
    isOwn(file) && !reported.has(file) && !texts.get(file)?.match(DECLARES_TEST) && graph.dependentsOf(file).size === 1;
  const forAll = reached.find((file) => isLoadedForAll(contract, file) || setsUp(file));
  if (forAll) return { whole: `${forAll} is loaded for all tests, and may load the change` };
  // A source file may hold tests too, such as doctests.
  const files = [...reached, ...explained].filter((file) => reported.has(file));
  // The old file may not even compile, which any one of its users shows.
  const witnesses = explained.flatMap((file) => {
    const users = [...graph.dependentsOf(file)].filter((user) => reported.has(user));
    return users.some((user) => files.includes(user)) ? [] : users.slice(0, 1);
  });
  return { files: unique([...files, ...witnesses, ...shortOfTests(traced, suite, run)]), isByCalls };
}

/** The old test files that may do otherwise without these changes to the tests. `run` has the changes. */
export function reachOfTests(traced: Traced, suite: Suite, run: SuiteRun): Reach {
  const { contract, changes, graph } = traced;
  const isIsolated = isolatesFiles(traced, suite);
  const reported = filesOf(run);
  const isOwn = globMatcher(runnerOf(suite).testFiles(suite));
  const tests = changes.map((change) => change.path).filter((file) => reported.has(file) || contract.isTest(file));
  const isSnapshot = (file: string): boolean =>
    tests.some((test) => path.posix.basename(file).startsWith(`${path.posix.basename(test)}.`));
  for (const change of changes) {
    const file = change.path;
    if (!CODE.test(file) && !isSnapshot(file)) return { whole: `any test could read ${file}` };
    if (!CODE.test(file)) continue;
    const isFollowed = tests.includes(file) || (isTraceable(suite) && graph.dependentsOf(file).size > 1);
    if (!isFollowed || isLoadedForAll(contract, file)) return { whole: `any test could load ${file}` };
    // Another suite's test file is loaded here only by an import.
    const isForeign = !reported.has(file) && !isOwn(file) && graph.dependentsOf(file).size === 1;
    if (!isForeign && reachesOut(change, isIsolated)) return { whole: `the new code in ${file} may reach other tests` };
  }
  const reached = [...graph.dependentsOf(...changes.map((change) => change.path))];
  const forAll = reached.find((file) => isLoadedForAll(contract, file));
  if (forAll) return { whole: `${forAll} is loaded for all tests` };
  const isOld = (file: string): boolean => contract.frozen.has(file) || contract.regions.has(file);
  const changed = reached.filter(
    (file) => isOld(file) && (reported.has(file) || (tests.includes(file) && isOwn(file))),
  );
  return { files: unique([...changed, ...shortOfTests(traced, suite, run)]) };
}
