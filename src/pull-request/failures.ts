import { groupBy, unique } from "../base/lists.ts";
import { plural } from "../base/text.ts";
import type { Suite } from "../config/suite-schema.ts";
import { type Finding, note } from "../contract/findings.ts";
import { runAside } from "../judge/clean-room.ts";
import type { JudgeContext } from "../judge/context.ts";
import { countsAsFailure } from "../judge/quarantine.ts";
import { baselineOf, during, recordedBaseline } from "../judge/replay.ts";
import { type SuiteTest, testKey, testsOf } from "../judge/test-inventory.ts";
import { listTree } from "../repo/trees.ts";
import { runsOnlyWhole } from "../runners/facts.ts";
import type { SuiteRun, TestResult } from "../runners/results.ts";
import type { BranchRecord } from "../runs/branch-record.ts";

const MAX_NAMED = 50;
const MAX_RECORDED = 1000;

/** From the base's record, or else from a run of the files that fail. */
async function resultsOnBase(context: JudgeContext, suite: Suite, failed: SuiteTest[]): Promise<TestResult[]> {
  const { contract } = context;
  const files = unique(failed.flatMap(({ file }) => file ?? []));
  if (recordedBaseline(context, suite) || runsOnlyWhole(suite) || failed.some(({ file }) => file === null))
    return (await baselineOf(context, [suite])).tests.get(suite.name) ?? [];
  const onBase = await listTree(context.repo, contract.tree);
  const old = files.filter((file) => onBase.has(file));
  if (old.length === 0) return [];
  return (await runAside(during("baseline", context), contract.tree, suite, { files: old })).tests;
}

async function failingOnBase(context: JudgeContext, failed: SuiteTest[]): Promise<SuiteTest[]> {
  const keys = new Set<string>();
  for (const suite of context.contract.suites) {
    const own = failed.filter((test) => test.suite === suite.name);
    for (const { id, status } of own.length > 0 ? await resultsOnBase(context, suite, own) : [])
      if (status === "failed") keys.add(testKey({ suite: suite.name, id }));
  }
  return failed.filter((test) => keys.has(testKey(test)));
}

function noteOn(rule: string, tests: SuiteTest[], describe: (some: string) => string): Finding[] {
  return [...groupBy(tests, ({ file }) => file)].map(([file, own]) => {
    const names = own.slice(0, MAX_NAMED).map(({ name }) => name);
    const evidence = own.length > MAX_NAMED ? [...names, `... and ${own.length - MAX_NAMED} more`] : names;
    return { ...note(rule, file, describe(plural(own.length, "failing test"))), evidence };
  });
}

/** Tells the failures that the branch did not simply cause. It changes no verdict. */
export async function explainFailures(
  context: JudgeContext,
  runs: readonly SuiteRun[],
  { form }: BranchRecord,
): Promise<{ notes: Finding[]; failOnBase: NonNullable<BranchRecord["failOnBase"]> }> {
  const failed = testsOf(runs).filter(countsAsFailure);
  const onBase = await failingOnBase(context, failed);
  const asOld = (some: string): string =>
    `${some} ran in the old form, as the base wrote it. With the branch's changes to the tests, none fails.`;
  const asOnBase = (some: string): string => `${some} also failed on the base, with the dependencies installed here.`;
  return {
    notes: [...noteOn("old-form", form === "old" ? failed : [], asOld), ...noteOn("fails-on-base", onBase, asOnBase)],
    failOnBase: onBase.slice(0, MAX_RECORDED).map(({ suite, id }) => ({ suite, id })),
  };
}
