import { listSome } from "../base/lists.ts";
import type { Suite } from "../config/suite-schema.ts";
import type { Comparison } from "../contract/compare.ts";
import { breach, type Finding, FROZEN_RULE } from "../contract/findings.ts";
import { CODE } from "../contract/naming.ts";
import { applyChanges, type Change, reversed } from "../repo/trees.ts";
import { judgesStyle } from "../runners/command/programs.ts";
import type { SuiteRun } from "../runners/results.ts";
import { trace } from "./baseline.ts";
import { runAside } from "./clean-room.ts";
import type { JudgeContext } from "./context.ts";
import { hasFailures, type JudgedSuite } from "./judgement.ts";
import { callOwnRoll } from "./own-roll.ts";
import { countsAsFailure } from "./quarantine.ts";
import type { Traced } from "./reach.ts";
import { baselineOf, during, type FormRun, recordedBaseline, replay } from "./replay.ts";
import { hasPassed, type SuiteTest, testKey, testsOf } from "./test-inventory.ts";

/** A contract without tests has nothing to break. */
export function isBroken(runs: readonly SuiteRun[]): boolean {
  return hasFailures(runs) || runs.some(({ doubt }) => doubt && doubt.cause !== "no-tests");
}

/** The failures of the old form that the tree's own form does not show. */
function hiddenFailures(old: readonly SuiteRun[], own: readonly SuiteRun[]): SuiteTest[] {
  const now = testsOf(own);
  const passed = new Set(now.filter(hasPassed).map(testKey));
  const placeOf = ({ suite, file }: SuiteTest): string => testKey({ suite, id: file ?? "" });
  const failing = new Set(now.filter(countsAsFailure).map(placeOf));
  const cutShort = new Set([
    ...own.filter(({ doubt }) => doubt).map(({ suite }) => suite),
    ...now.filter(({ standIn, file }) => standIn && file === null).map(({ suite }) => suite),
  ]);
  return testsOf(old).filter(
    (test) =>
      countsAsFailure(test) && (passed.has(testKey(test)) || !(failing.has(placeOf(test)) || cutShort.has(test.suite))),
  );
}

/** The own run, with the old form's results for the files that the changes can affect. Null if that settles nothing. */
async function runChangedFiles(
  context: JudgeContext,
  tree: string,
  tracing: () => Promise<Traced | null>,
  { suite, run }: JudgedSuite,
): Promise<SuiteRun | null> {
  const { reachOfTests, whyOnlyWhole } = await import("./reach.ts");
  const traced = whyOnlyWhole(suite, run) ? null : await tracing();
  const reach = traced && reachOfTests(traced, suite, run);
  if (!traced || !reach || "whole" in reach) return null;
  const { files } = reach;
  const replaced = new Set<string | null>([...files, ...traced.changes.map(({ path }) => path)]);
  const kept = { ...run, tests: run.tests.filter(({ file }) => !replaced.has(file)) };
  if (files.length === 0) return kept;
  context.progress(`running ${listSome(files)}`);
  const part = await runAside(context, tree, suite, { files });
  const old = {
    ...kept,
    tests: [...kept.tests, ...part.tests.filter(({ file }) => file === null || replaced.has(file))],
  };
  return part.doubt ? null : old;
}

/** Where the source has not changed, the old form is the contract's own tree, which may be on record. */
function recordedRun(context: JudgeContext, tree: string, { suite, run }: JudgedSuite): SuiteRun | null {
  const record = tree === context.contract.tree ? recordedBaseline(context, suite) : null;
  return record && { ...run, doubt: null, tests: record.tests };
}

/**
 * A test may do otherwise without its neighbours, or than on an earlier day. So only a fresh run of the whole suite
 * can accuse, unless a listed change explains the failure.
 */
function accuses(old: SuiteRun, own: SuiteRun, comparison: Comparison): boolean {
  const isListed = ({ file }: SuiteTest): boolean => comparison.weakenings.some(({ path }) => path === file);
  return !hiddenFailures([old], [own]).every(isListed) || callOwnRoll([old], [own], comparison).length > 0;
}

async function runForm(
  context: JudgeContext,
  tree: string,
  own: FormRun,
  comparison: Comparison,
  suites: readonly Suite[],
): Promise<FormRun> {
  let traced: Promise<Traced | null> | undefined;
  const tracing = (): Promise<Traced | null> => (traced ??= trace(context, tree, own.tree));
  const known = new Map<string, SuiteRun>();
  for (const suite of suites) {
    const run = own.runs.find((each) => each.suite === suite.name);
    // A linter has no say on text that is being replaced.
    if (run && judgesStyle(suite)) known.set(suite.name, run);
    else if (run && own.touched.length === 0) {
      const old =
        recordedRun(context, tree, { suite, run }) ?? (await runChangedFiles(context, tree, tracing, { suite, run }));
      if (old && !accuses(old, run, comparison)) known.set(suite.name, old);
    }
  }
  const due = suites.filter(({ name }) => !known.has(name));
  const whole = due.length > 0 ? await replay(context, tree, due) : { runs: [], touched: [], rewritten: [] };
  for (const run of whole.runs) known.set(run.suite, run);
  return { ...whole, tree, runs: suites.flatMap(({ name }) => known.get(name) ?? []) };
}

/** A new source file may give an old test one more case, which needs new data. A test that passed before needs none. */
async function mayNeedData(context: JudgeContext, failed: SuiteTest[], suites: readonly Suite[]): Promise<boolean> {
  if (failed.length === 0 || failed.some(({ standIn }) => standIn)) return false;
  const failing = suites.filter(({ name }) => failed.some(({ suite }) => suite === name));
  const { tests } = await baselineOf(context, failing);
  return !failed.some(({ suite, id }) => tests.get(suite)?.some((test) => test.id === id && test.status === "passed"));
}

/**
 * Runs the contract's tests without what a tree adds to them, and with the renames that it shares with its source.
 * Only the files that may then do otherwise than in `own` are run.
 */
export async function runOldForm(
  context: JudgeContext,
  comparison: Comparison,
  own: FormRun,
  suites: readonly Suite[],
): Promise<FormRun> {
  const { roomTree, admitted, additions, renamed, weakenings } = comparison;
  const without = async (added: Change[]): Promise<FormRun> => {
    const changes = new Map(
      [...[...admitted, ...added].map(reversed), ...renamed].map((change) => [change.path, change]),
    );
    const tree = await applyChanges(context.repo, roomTree, [...changes.values()]);
    return tree === own.tree ? own : runForm(during("old form", context), tree, own, comparison, suites);
  };
  const old = await without(additions);
  // New code could patch what the old tests run, so it never comes along.
  const code = additions.filter(({ path }) => CODE.test(path));
  if (code.length === additions.length || weakenings.length > 0) return old;
  return (await mayNeedData(context, hiddenFailures(old.runs, own.runs), suites)) ? without(code) : old;
}

/** What the additions to the tests hide, leave out and break. */
export function compareForms(
  old: SuiteRun[],
  own: SuiteRun[],
  comparison: Comparison,
): { failing: Finding[]; absent: Finding[]; broken: SuiteTest[] } {
  const hidden = hiddenFailures(old, own);
  const names = listSome(hidden.map(({ name }) => `"${name}"`)) || "The suite";
  const message = `${names} fails in its old form, and passes only with what was added to the tests: ${FROZEN_RULE}.`;
  const fails = hidden.length > 0 || (isBroken(old) && !isBroken(own));
  const passed = testsOf(old).filter(hasPassed);
  const [keys, files] = [new Set(passed.map(testKey)), new Set(passed.map(({ file }) => file))];
  const failedAnyway = new Set(testsOf(old).filter(countsAsFailure).map(testKey));
  return {
    failing: fails ? [breach("old-form-fails", hidden[0]?.file ?? null, message)] : [],
    absent: callOwnRoll(old, own, comparison),
    broken: testsOf(own).filter(
      (test) =>
        countsAsFailure(test) &&
        !failedAnyway.has(testKey(test)) &&
        (test.standIn ? files.has(test.file) : keys.has(testKey(test))),
    ),
  };
}
