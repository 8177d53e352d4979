import { globMatcher, type PathTest, parentsOf } from "../base/globs.ts";
import { unique } from "../base/lists.ts";
import { digestOf } from "../base/text.ts";
import type { Config } from "../config/schema.ts";
import { type Suite, suiteSchema } from "../config/suite-schema.ts";
import type { Repo } from "../repo/repo.ts";
import { listTree, readTexts, readTextsSync, type TreeFiles } from "../repo/trees.ts";
import { usualConfigNames } from "../runners/command/checkers.ts";
import { pythonStamp, runsInPython } from "../runners/common/python.ts";
import { belongsToTests } from "../runners/common/python-tests.ts";
import { runnerOf } from "../runners/runners.ts";
import { Cache } from "../store/cache.ts";
import type { Detection } from "../suites/detect.ts";
import { PYTHON_START_UP, TEST_FOLDER, TEST_NAME } from "./naming.ts";
import { refusingBareRunners } from "./script-steps.ts";
import { isNamedAsTest } from "./unrun-files.ts";

export function testFileMatcher(suites: readonly Suite[]): PathTest {
  const isRun = globMatcher(suites.flatMap((suite) => runnerOf(suite).testFiles(suite)));
  return (file) => TEST_NAME.test(file) || isRun(file);
}

/** The product's own modules that a runner's pattern fits, as Jinja's `tests.py`. A new file of such a name is a test. */
export async function sourceNamedLikeTests({ repo, tree, paths }: TreeFiles, suites: Suite[]): Promise<string[]> {
  const fitsPattern = testFileMatcher(suites.filter(runsInPython));
  const isSurelyTest = testFileMatcher(suites.filter((suite) => !runsInPython(suite)));
  const unclear = paths.filter(
    (file) =>
      /test[^/]*\.py$/.test(file) &&
      fitsPattern(file) &&
      !isSurelyTest(file) &&
      !parentsOf(file).some((folder) => TEST_FOLDER.test(folder)),
  );
  const texts = await readTexts(repo, tree, unclear);
  return unclear.filter((file) => !belongsToTests(file, texts.get(file) ?? ""));
}

/** Wrappers whose config holds a floor on coverage, or the tests' variables. */
const READS_OWN_CONFIG = /\b(c8|nyc|env-cmd)\b/g;

export function steeringNames(suites: readonly Suite[]): string[] {
  const wrappers = suites.flatMap(
    ({ around = "", command = "" }) => `${around} ${command}`.match(READS_OWN_CONFIG) ?? [],
  );
  return unique([...suites.flatMap((suite) => runnerOf(suite).steering(suite)), ...wrappers.flatMap(usualConfigNames)]);
}

/** Globs from the repository's root. */
export function settingsGlobs(suites: readonly Suite[]): string[] {
  return unique(suites.flatMap((suite) => runnerOf(suite).settings?.(suite) ?? []));
}

/** Whether a file at this path would be loaded by a runner without being asked for. */
export function steeringMatcher(suites: readonly Suite[], governing: ReadonlySet<string>): PathTest {
  const hasSteeringName = globMatcher(steeringNames(suites));
  const isSettings = globMatcher(settingsGlobs(suites));
  return (file) =>
    PYTHON_START_UP.test(file) ||
    (isSettings(file) && !file.includes("node_modules/")) ||
    [...parentsOf(file), "."].some(
      (folder) => governing.has(folder) && hasSteeringName(folder === "." ? file : file.slice(folder.length + 1)),
    );
}

/** What a tree says about its own tests, whatever the config says. */
export interface Survey extends Detection {
  /** The files that are named like tests. */
  testLike: string[];
  /** What was installed then. It decides between the runners that could run the same Python tests. */
  installed: string;
}

/** Detection reads a tree, not the disk, so that an edited `test` script cannot change which suites run. */
export async function surveyAfresh(repo: Repo, tree: string): Promise<Survey> {
  const [{ detect }, entries] = await Promise.all([import("../suites/detect.ts"), listTree(repo, tree)]);
  const texts = new Map<string, string | null>();
  const read = (file: string): string | null => {
    if (!texts.has(file)) texts.set(file, readTextsSync(repo, tree, [file]).get(file) ?? null);
    return texts.get(file) ?? null;
  };
  const paths = [...entries.keys()];
  const found = detect({ root: repo.root, paths, read });
  return { ...found, testLike: paths.filter(isNamedAsTest), installed: installedFor(repo, found) };
}

function installedFor({ root }: Repo, { suites }: Detection): string {
  const inPython = Object.values(suites).filter(runsInPython);
  return digestOf(inPython.map(({ cwd = "." }) => pythonStamp(root, cwd)));
}

export async function surveyOf(repo: Repo, tree: string): Promise<Survey> {
  const cache = new Cache<Survey>(repo.stateDir, "surveys");
  const first = await cache.remember(tree, () => surveyAfresh(repo, tree));
  const installed = installedFor(repo, first);
  return installed === first.installed ? first : cache.remember([tree, installed], () => surveyAfresh(repo, tree));
}

export async function suitesOf(repo: Repo, tree: string, config: Config): Promise<Suite[]> {
  const configured = Object.entries(config.suites).map(([name, suite]) => ({ ...suite, name }));
  const { suites, refusals, steps } = await surveyOf(repo, tree);
  if (configured.length > 0) return refusingBareRunners(configured, steps);
  return Object.entries(suites).map(([name, suite]) => ({
    ...suiteSchema.parse(suite),
    name,
    ...(refusals[name] === undefined ? {} : { refusal: refusals[name] }),
  }));
}
