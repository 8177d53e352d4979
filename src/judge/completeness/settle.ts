import { plural } from "../../base/text.ts";
import type { Suite } from "../../config/suite-schema.ts";
import { isJudgedByExitCode } from "../../runners/facts.ts";
import type { SuiteRun, TestResult } from "../../runners/results.ts";
import type { JudgeContext } from "../context.ts";
import { countsAsFailure, excusesIn, withExcuse } from "../quarantine.ts";
import { hasFailed } from "../test-inventory.ts";
import { brokeDown, hidesSubtests, isPlainlyComplete, reachedEveryTest, wentOnPast } from "./evidence.ts";
import { type Located, leaveOut, locate } from "./leave-out.ts";

const WHY = {
  exitCode: "A command that is judged by its exit code does not tell what else it would have found.",
  brokeDown: "The run broke down before its end.",
  subtests: "A test in quarantine holds subtests, which are not shown to have run.",
  stillFails: "Without it the command still fails, so a later step may be at fault.",
  table: "Other cases of the same declaration did not run, and cannot be run without it.",
  unknown: "No way was found to run the suite without it, and the command is not seen to go on past a failure.",
};

/** One run of one suite, and the means to run it again in another form. */
interface RepeatableRun {
  tree: string;
  suite: Suite;
  run: SuiteRun;
  rerun(tree: string, suite: Suite): Promise<SuiteRun[]>;
}

/** The run, with any results that the failures had kept from it. `gap` says why it is not shown to be complete. */
interface SettledRun {
  run: SuiteRun;
  gap: string | null;
}

/** The results of the second run for which the first has none. Go lists a parent only when no subtest of it fails. */
function newResults(first: SuiteRun, second: SuiteRun, located: readonly Located[]): TestResult[] {
  const known = new Map(first.tests.map(({ id, status }) => [id, status]));
  const isParent = ({ name, status }: TestResult): boolean =>
    status === "passed" && located.some(({ test }) => test.name.startsWith(`${name} > `));
  const isNew = ({ id, status }: TestResult): boolean =>
    !known.has(id) || (known.get(id) === "skipped" && status !== "skipped");
  return second.tests.filter((test) => isNew(test) && !isParent(test));
}

/** An edit takes a whole declaration out, so what its other cases then report says nothing about them. */
function isOurDoing(found: TestResult, located: readonly Located[]): boolean {
  return located.some(({ own }) => own.some(({ edit, fits }) => edit?.makesIt === found.status && fits(found.name)));
}

const cameAfterTests = ({ file, failure }: TestResult): boolean => file === null && failure?.kind === "error";

/** A failure is still there, or a file did not take the edit, as when its runner has no `skip`. */
function isSpoilt(first: SuiteRun, second: SuiteRun, failed: readonly TestResult[]): boolean {
  // A hang bears the name of its test.
  const known = new Map(first.tests.map((test) => [test.id, test]));
  const news = second.tests.filter(({ id, standIn }) => !known.has(id) || known.get(id)?.standIn !== standIn);
  const stillFails = second.tests.some((test) => hasFailed(test) && failed.some(({ id }) => id === test.id));
  return stillFails || (news.length > 0 && news.every((test) => test.standIn && !cameAfterTests(test)));
}

function endsCleanly({ exitCode, tests, doubt, brokeOff }: SuiteRun): boolean {
  // The quarantined test may have been the only one.
  return exitCode === 0 && !tests.some(hasFailed) && (doubt ? doubt.cause === "no-tests" : !brokeOff);
}

function joined(first: SuiteRun, second: SuiteRun, added: readonly TestResult[]): SuiteRun {
  if (added.length === 0) return { ...first, durationMs: first.durationMs + second.durationMs };
  const replaced = new Set(added.map(({ id }) => id));
  return {
    ...first,
    tests: [...first.tests.filter(({ id }) => !replaced.has(id)), ...added],
    commands: [...first.commands, ...second.commands],
    output: `${first.output}\nAgain, without the tests in quarantine:\n${second.output}`,
    files: new Map([...(second.files ?? []), ...(first.files ?? [])]),
    durationMs: first.durationMs + second.durationMs,
  };
}

/**
 * The proof that holds for any runner, and for any command around it: with the quarantined failures left out, the suite
 * runs to a clean end. What runs only then is added to the results, and may bring the next quarantined failure to light.
 */
async function prove(
  context: JudgeContext,
  subject: RepeatableRun,
  failedIn: (run: SuiteRun) => TestResult[],
): Promise<SettledRun> {
  const { tree, suite, run } = subject;
  const failed = failedIn(run);
  if (isJudgedByExitCode(suite)) return { run, gap: WHY.exitCode };
  if (brokeDown(run, failed)) return { run, gap: WHY.brokeDown };
  const located = await Promise.all(failed.map((test) => locate(context, tree, test)));
  if (located.some((each) => hidesSubtests(each, run))) return { run, gap: WHY.subtests };
  if (isPlainlyComplete(suite, run)) return { run, gap: null };

  const byOwnReport = (gap: string): SettledRun => ({
    run,
    gap: failed.every((test) => wentOnPast(suite, run, test)) ? null : gap,
  });
  const without = await leaveOut(context, subject, located);
  if (!without) return byOwnReport(WHY.unknown);
  context.progress(`running ${suite.name} without the tests in quarantine`);
  const [second] = await subject.rerun(without.tree, without.suite);
  if (!second || isSpoilt(run, second, failed)) return byOwnReport(WHY.unknown);

  const found = newResults(run, second, located);
  const added = found.filter((test) => !isOurDoing(test, located));
  const whole = joined(run, second, added);
  if (added.length < found.length) return { run: whole, gap: WHY.table };
  if (failedIn(whole).length > failed.length) return prove(context, { ...subject, run: whole }, failedIn);
  // Another failure makes the verdict red anyway, and may be what ended the second run.
  const isRedAnyway = whole.tests.some((test) => hasFailed(test) && !failed.includes(test));
  if (endsCleanly(second) || isRedAnyway) return { run: whole, gap: null };
  // Some plugins object to the edit itself, as to a snapshot that no test uses.
  const speaksForItself = added.length === 0 && reachedEveryTest(suite, run);
  return speaksForItself ? byOwnReport(WHY.stillFails) : { run: whole, gap: WHY.stillFails };
}

/** Excuses the failures that are in quarantine, if the run can be shown to be complete. Else they count, and say why. */
export async function settleQuarantines(context: JudgeContext, subject: RepeatableRun): Promise<SuiteRun> {
  const excuses = excusesIn(subject.run, context.excuses);
  const excused = (test: TestResult): TestResult => withExcuse(test, subject.run.suite, excuses);
  const failedIn = ({ tests }: SuiteRun): TestResult[] =>
    tests.filter((test) => hasFailed(test) && !countsAsFailure(excused(test)));
  const { run, gap } =
    failedIn(subject.run).length > 0 ? await prove(context, subject, failedIn) : { ...subject, gap: null };
  const first = new Set(subject.run.tests);
  const late = run.tests.filter((test) => !first.has(test) && test.status !== "skipped").length;
  const behindIt =
    gap ?? (late > 0 ? `${plural(late, "test")} did not run behind it, and had a run without it.` : null);
  const failed = new Set(failedIn(run));
  const settled = (test: TestResult): TestResult => {
    if (failed.has(test)) return { ...(gap ? test : excused(test)), ...(behindIt && { behindIt }) };
    return hasFailed(test) ? test : excused(test);
  };
  return { ...run, tests: run.tests.map(settled) };
}

/** The tree and the suite for a probe, in which no excused failure stops the tests that the probe runs or adds. */
export async function clearOfQuarantines(
  context: JudgeContext,
  { tree, suite, run }: Omit<RepeatableRun, "rerun">,
): Promise<Pick<RepeatableRun, "tree" | "suite">> {
  const inTheWay = run.tests.filter(
    (test) => hasFailed(test) && test.quarantinedUntil && (test.behindIt || !wentOnPast(suite, run, test)),
  );
  const located = await Promise.all(inTheWay.map((test) => locate(context, tree, test)));
  return (await leaveOut(context, { tree, suite }, located)) ?? { tree, suite };
}
