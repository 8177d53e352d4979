import path from "node:path";
import { groupBy, unique } from "../base/lists.ts";
import type { Suite } from "../config/suite-schema.ts";
import type { Contract } from "../contract/contract.ts";
import { CODE } from "../contract/naming.ts";
import type { TextChange } from "../repo/trees.ts";
import { factsOf, runsOnlyWhole } from "../runners/facts.ts";
import { ownTestFiles } from "../runners/own-files.ts";
import type { SuiteRun } from "../runners/results.ts";
import { isLoadedForAll, isTraceable } from "./affected.ts";
import { type ImportGraph, withoutComments } from "./import-graph.ts";
import { actsOnLoad, reachesOut } from "./reaching-out.ts";

/** The test files that need another run; or why they all do. */
export type Reach = { files: string[] } | { whole: string };

/** A change, and the code of the tree that holds it. */
export interface Traced {
  contract: Contract;
  changes: readonly TextChange[];
  graph: ImportGraph;
  texts: ReadonlyMap<string, string>;
}

/** Code that loads or starts other code by a name that it works out, which no graph can follow. */
const LOADS_BLINDLY =
  /\b(require|import)\s*\(\s*(?!["'][^"'\n]*["']\s*[,)])[^\s)"]|\b(require|import)\s*\(\s*"[^"\n]*"\s*\+|import\.meta\.glob|require\.context|createRequire|importlib|__import__|pkgutil|runpy|entry_points|child_process|execa|worker_threads|subprocess|os\.system|pytester|os\/exec|readdir|new Function|\bvm\.|\bglob(Sync)?\(|(?<!\.)\b(eval|exec)\(/;

const PROSE = /\.(md|mdx|rst|adoc)$|(^|\/)(CHANGE\w*|HISTORY|NEWS|LICEN[CS]E|AUTHORS)(\.txt)?$/;

const DECLARES_TEST = /^[ \t]*((it|test|specify)\(|(async )?def test|func Test(?!Main\b))/gm;

/** A docstring, or a line such as `__version__ = "1.0"`. Many a package's own file has nothing else. */
const FIXED_TEXT = /^("""(?:(?!""")[\s\S]){0,5000}"""|__\w+__ = (["'])[^"'\n]*\2)[ \t\r]*$/gm;

const mayHoldState = (text = ""): boolean => withoutComments(text).replace(FIXED_TEXT, "").trim() !== "";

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
  const [isOwn, reported] = [ownTestFiles(suite, contract.frozen.keys()), filesOf(run)];
  return [...contract.frozen.keys()].filter(
    (file) =>
      (reported.has(file) || isOwn(file)) &&
      (texts.get(file)?.match(DECLARES_TEST)?.length ?? 0) > (reported.get(file)?.length ?? 0),
  );
}

/** The test files that may do otherwise on the old source than they did in this run. */
export function reachOfSource(traced: Traced, suite: Suite, run: SuiteRun): Reach {
  const { contract, changes, graph, texts } = traced;
  const [isOwn, reported] = [ownTestFiles(suite, contract.frozen.keys()), filesOf(run)];
  const isTest = (file: string): boolean => reported.has(file) || contract.isTest(file);
  const isIsolated = isolatesFiles(traced, suite);
  // A toolchain builds a program for each package's tests.
  const sharesModules = !isIsolated && factsOf(suite).environment !== "toolchain";
  const roots = [...texts]
    .filter(([file, text]) => CODE.test(file) && LOADS_BLINDLY.test(withoutComments(text)))
    .map(([file]) => file);
  for (const change of changes) {
    const file = change.path;
    if (PROSE.test(file)) {
      const name = path.posix.basename(file);
      const readers = [...texts].filter(([user, text]) => CODE.test(user) && text.includes(name)).map(([user]) => user);
      roots.push(file, ...readers);
      continue;
    }
    if (!CODE.test(file)) return { whole: `any test could read ${file}` };
    if (![...graph.dependentsOf(file)].some(isTest)) return { whole: `no import leads from a test to ${file}` };
    if (reachesOut(change, isIsolated) || (sharesModules && actsOnLoad(change)))
      return { whole: `the change in ${file} may reach tests that do not import it` };
    // In one process, a file can leave any module that it loads changed for that module's other users.
    const loaded = sharesModules ? [...graph.dependenciesOf(file)].filter((used) => mayHoldState(texts.get(used))) : [];
    roots.push(file, ...loaded);
  }
  const reached = [...graph.dependentsOf(...roots)];
  // A file that the runner loads and that holds no test is there to set the others up.
  const setsUp = (file: string): boolean =>
    isOwn(file) && !reported.has(file) && !texts.get(file)?.match(DECLARES_TEST) && graph.dependentsOf(file).size === 1;
  const forAll = reached.find((file) => isLoadedForAll(contract, file) || setsUp(file));
  if (forAll) return { whole: `${forAll} is loaded for all tests, and may load the change` };
  return { files: unique([...reached.filter((file) => reported.has(file)), ...shortOfTests(traced, suite, run)]) };
}

/** The old test files that may do otherwise without these changes to the tests. `run` has the changes. */
export function reachOfTests(traced: Traced, suite: Suite, run: SuiteRun): Reach {
  const { contract, changes, graph } = traced;
  const isIsolated = isolatesFiles(traced, suite);
  const reported = filesOf(run);
  const isOwn = ownTestFiles(suite, contract.frozen.keys());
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
