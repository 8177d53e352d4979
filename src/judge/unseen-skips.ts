// The two skips that the baseline cannot show. Each is read from a skip's condition, so it is suspect and no breach.

import { groupBy, listSome } from "../base/lists.ts";
import type { Comparison } from "../contract/compare.ts";
import { type Finding, suspect } from "../contract/findings.ts";
import { CODE } from "../contract/naming.ts";
import { changedVariables } from "../contract/sealed-variables.ts";
import { grepTree, readChanges, readTexts } from "../repo/trees.ts";
import type { TestResult } from "../runners/results.ts";
import type { JudgeContext } from "./context.ts";
import type { JudgedSuite } from "./judgement.ts";
import type { Baseline } from "./replay.ts";
import { namesDecidingSkips, namesDefinedBy } from "./skip-conditions.ts";
import { isSkipped, namesOf } from "./test-inventory.ts";

/** Where a file did not load before, its skips are known only by their conditions. */
async function skippedBySource(
  { repo, contract }: JudgeContext,
  { source }: Comparison,
  before: TestResult[],
  now: TestResult[],
): Promise<Finding[]> {
  const unloaded = new Set(before.filter(({ standIn }) => standIn).map(({ file }) => file));
  const listed = new Set(before.map(({ id }) => id));
  const unknown = now.filter(
    (test) => isSkipped(test) && !listed.has(test.id) && (unloaded.has(test.file) || unloaded.has(null)),
  );
  if (unknown.length === 0) return [];
  const byFile = groupBy(unknown, ({ file }) => file ?? "");
  const code = source.filter(({ path }) => CODE.test(path));
  const defined = new Set((await readChanges(repo, code)).flatMap(namesDefinedBy));
  return [...(await readTexts(repo, contract.tree, [...byFile.keys()].filter(Boolean)))].flatMap(([file, text]) => {
    const names = namesDecidingSkips(text).filter((name) => defined.has(name));
    const message = `${namesOf(byFile.get(file) ?? [])} is skipped, and ${file} skips by ${listSome(names)}, which this change defines. The file did not load before, so the test has never run.`;
    return names.length > 0 ? [suspect("test-skipped", file, message)] : [];
  });
}

/** The baseline runs with the ignored files as they are now, so it skips the same tests. */
async function skippedByVariables({ repo, contract }: JudgeContext, now: TestResult[]): Promise<Finding[]> {
  const skipped = now.filter(isSkipped);
  const changed = skipped.length > 0 ? changedVariables(repo, contract.seal?.variables) : new Map<string, string>();
  if (changed.size === 0) return [];
  const mayDecide = (file: string): boolean =>
    contract.frozen.has(file) && (!contract.isTest(file) || skipped.some((test) => (test.file ?? file) === file));
  const readers = (await grepTree(repo, contract.tree, "-F", [...changed.keys()])).filter(mayDecide);
  return [...(await readTexts(repo, contract.tree, readers))].flatMap(([file, text]) =>
    namesDecidingSkips(text).flatMap((name) => {
      const envFile = changed.get(name);
      const message = `${file} skips tests by ${name}, which has changed in ${envFile} since the seal. Set it back; or, if the change is meant, run \`fairgreen freeze\` again.`;
      return envFile ? [suspect("changed-ignored", envFile, message)] : [];
    }),
  );
}

/** For a run that passes. `baseline` is left out where a shared rename changed the tests' names. */
export async function findUnseenSkips(
  context: JudgeContext,
  comparison: Comparison,
  judged: readonly JudgedSuite[],
  baseline: Baseline["tests"] | undefined,
): Promise<Finding[]> {
  const findings = await skippedByVariables(
    context,
    judged.flatMap(({ run }) => run.tests),
  );
  for (const each of judged) {
    const before = baseline?.get(each.suite.name) ?? [];
    findings.push(...(await skippedBySource(context, comparison, before, each.run.tests)));
  }
  return findings;
}
