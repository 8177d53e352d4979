import { globMatcher, type PathTest, parentsOf } from "../base/globs.ts";
import { unique } from "../base/lists.ts";
import type { Config } from "../config/schema.ts";
import { type Suite, suiteSchema } from "../config/suite-schema.ts";
import type { Repo } from "../repo/repo.ts";
import { listTree, readTextsSync } from "../repo/trees.ts";
import { Cache } from "../store/cache.ts";
import { adapterOf } from "../suites/adapters.ts";
import { PYTHON_START_UP, TEST_NAME } from "./naming.ts";

export function testFileMatcher(suites: readonly Suite[]): PathTest {
  const isRun = globMatcher(suites.flatMap((suite) => adapterOf(suite).testFiles(suite)));
  return (file) => TEST_NAME.test(file) || isRun(file);
}

export function steeringNames(suites: readonly Suite[]): string[] {
  return unique(suites.flatMap((suite) => adapterOf(suite).steering));
}

/** Whether a file at this path would be loaded by a runner without being asked for. */
export function steeringMatcher(suites: readonly Suite[], governing: ReadonlySet<string>): PathTest {
  const hasSteeringName = globMatcher(steeringNames(suites));
  return (file) =>
    PYTHON_START_UP.test(file) ||
    [...parentsOf(file), "."].some(
      (folder) => governing.has(folder) && hasSteeringName(folder === "." ? file : file.slice(folder.length + 1)),
    );
}

/** Detection reads a tree, not the disk, so that an edited `test` script cannot change which suites run. */
export async function detectSuitesIn(repo: Repo, tree: string): Promise<Record<string, object>> {
  const [{ detectSuites }, entries] = await Promise.all([import("../suites/detect.ts"), listTree(repo, tree)]);
  const read = (file: string): string | null =>
    (entries.has(file) ? readTextsSync(repo, tree, [file]).get(file) : null) ?? null;
  return detectSuites({ root: repo.root, paths: [...entries.keys()], read });
}

export async function suitesOf(repo: Repo, tree: string, config: Config): Promise<Suite[]> {
  const configured = Object.entries(config.suites).map(([name, suite]) => ({ ...suite, name }));
  if (configured.length > 0) return configured;
  const cache = new Cache<Record<string, object>>(repo.stateDir, "suites");
  const known = cache.get(tree);
  const detected = known ?? (await detectSuitesIn(repo, tree));
  // Finding none may only mean that the runner is not installed yet.
  if (!known && Object.keys(detected).length > 0) cache.set(tree, detected);
  return Object.entries(detected).map(([name, suite]) => ({ ...suiteSchema.parse(suite), name }));
}
