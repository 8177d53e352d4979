import path from "node:path";
import { isAtOrBelow } from "../../base/globs.ts";
import { unique } from "../../base/lists.ts";
import type { Suite } from "../../config/suite-schema.ts";
import { CODE } from "../../contract/naming.ts";
import { affectedTestFiles } from "../../judge/affected.ts";
import { grepTree, listTree } from "../../repo/trees.ts";
import { isJudgedByExitCode } from "../../runners/facts.ts";
import { ownTestFiles } from "../../runners/own-files.ts";
import type { Judging } from "../../runs/judging/open.ts";
import { suitesOfPart } from "../../runs/part.ts";
import type { TestName } from "../../store/shapes.ts";

/** A suite that would run all of its files anyway stays whole, and its run then speaks for all of it. */
async function cutDown({ state }: Judging, suite: Suite, files: readonly (string | null)[]): Promise<Suite[]> {
  if (files.length === 0) return [];
  const named = unique(files.filter((file) => file !== null));
  const paths = [...(await listTree(state.repo, state.tree)).keys()];
  const all = paths.filter(ownTestFiles(suite, paths));
  const isWhole = files.includes(null) || isJudgedByExitCode(suite) || all.every((file) => named.includes(file));
  return [isWhole ? suite : { ...suite, part: { files: named, name: null } }];
}

export const isConfigured = ({ context }: Judging, { suite }: TestName): boolean =>
  context.contract.suites.some(({ name }) => name === suite);

/** The suites, cut down to the files of these tests. One that only a report has named is sought by its file or title. */
export async function suitesHolding(judging: Judging, tests: readonly TestName[]): Promise<Suite[]> {
  const { suites } = judging.context.contract;
  const places: Pick<TestName, "suite" | "file">[] = tests.filter((test) => isConfigured(judging, test));
  for (const { file, name } of tests.filter((test) => !isConfigured(judging, test))) {
    const byFile = file ? await suitesOfPart(judging, { place: file, name: null }) : [];
    const found = byFile.length > 0 ? byFile : await suitesOfPart(judging, { place: null, name });
    if (found.length === 0) return [...suites];
    places.push(...found.flatMap(({ name: suite, part }) => part?.files.map((each) => ({ suite, file: each })) ?? []));
  }
  const filesOf = ({ name }: Suite): (string | null)[] =>
    places.filter(({ suite }) => suite === name).map(({ file }) => file);
  return (await Promise.all(suites.map((suite) => cutDown(judging, suite, filesOf(suite))))).flat();
}

/** The test files that use these files. Null if that cannot be traced, and any test may. */
export async function testFilesUsing(
  { state, context }: Judging,
  changed: readonly string[],
  healed: readonly TestName[],
): Promise<string[] | null> {
  const { repo, tree } = state;
  const own = healed.flatMap(({ file }) => file ?? []);
  const code = changed.filter((file) => CODE.test(file));
  for (const file of changed.filter((each) => !CODE.test(each))) {
    if (context.contract.steers(file)) return null;
    // A runner keeps a test's baselines under the name of its file. Other data is named by the code that reads it.
    const naming = (await grepTree(repo, tree, "-F", [path.posix.basename(file)])).filter((each) => CODE.test(each));
    if (naming.length === 0 && !own.some((test) => file.includes(path.posix.basename(test)))) return null;
    code.push(...naming);
  }
  return code.length > 0 ? affectedTestFiles(context, { tree, changed: unique(code) }) : [];
}

/** The healed tests, and those that use what the heals changed. */
export async function suitesToVerify(
  judging: Judging,
  changed: readonly string[],
  healed: readonly TestName[],
): Promise<Suite[]> {
  const { suites, frozen } = judging.context.contract;
  const using = await testFilesUsing(judging, changed, healed);
  const shared = changed.filter((each) => CODE.test(each) && !healed.some(({ file }) => file === each));
  const select = async (suite: Suite): Promise<Suite[]> => {
    const own = healed.filter((test) => test.suite === suite.name).map(({ file }) => file);
    if (using) return cutDown(judging, suite, [...own, ...using.filter(ownTestFiles(suite, frozen.keys()))]);
    return own.length > 0 || shared.some((file) => suite.cwd === "." || isAtOrBelow(suite.cwd, file)) ? [suite] : [];
  };
  return (await Promise.all(suites.map(select))).flat();
}

/** How a run of these suites is described, if it is of only a part of them. */
export function partOf(suites: readonly Suite[]): string | undefined {
  return suites.some(({ part }) => part) ? "the tests that a heal concerns" : undefined;
}
