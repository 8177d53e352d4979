import { groupBy } from "../base/lists.ts";
import { plural } from "../base/text.ts";
import { type Finding, note } from "../contract/findings.ts";
import type { JudgeContext } from "../judge/context.ts";
import { countsAsFailure } from "../judge/quarantine.ts";
import { baselineOf } from "../judge/replay.ts";
import { type SuiteTest, testKey, testsOf } from "../judge/test-inventory.ts";
import type { SuiteRun } from "../runners/results.ts";
import type { BranchRecord } from "../runs/branch-record.ts";

const MAX_NAMED = 50;
const MAX_RECORDED = 1000;

/** The base is run only if something failed, and then only those suites. */
async function failingOnBase(context: JudgeContext, failed: SuiteTest[]): Promise<SuiteTest[]> {
  const suites = context.contract.suites.filter(({ name }) => failed.some(({ suite }) => suite === name));
  const { tests } = await baselineOf(context, suites);
  const there = [...tests].flatMap(([suite, list]) => list.map((test) => ({ ...test, suite })));
  const keys = new Set(there.filter(({ status }) => status === "failed").map(testKey));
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
