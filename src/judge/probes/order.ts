import { unique } from "../../base/lists.ts";
import { firstLine, plural } from "../../base/text.ts";
import { cannotApply, type Finding, notRun, type Outcome, ran, suspect } from "../../contract/findings.ts";
import { runsOnlyWhole } from "../../runners/facts.ts";
import type { SuiteRun, TestResult } from "../../runners/results.ts";
import { describeFailure } from "../describe-failure.ts";
import { baselineOf } from "../replay.ts";
import { hasPassed } from "../test-inventory.ts";
import { type Arrangement, arrangementsFor } from "./arrangements.ts";
import { type ProbeRequest, probeTimeoutMs } from "./probe.ts";

const MAX_EVIDENCE_LENGTH = 300;

function behavesAlike(one: TestResult, other: TestResult | undefined): boolean {
  const outline = ({ status, failure }: TestResult): string =>
    JSON.stringify([status, firstLine(failure?.message ?? ""), failure?.actual]);
  return other !== undefined && outline(one) === outline(other);
}

function finding(test: TestResult, how: string, failed?: TestResult): Finding {
  const message = `"${test.name}" passed in the full run, but fails ${how}. A fix holds however the test is run.`;
  return suspect("order", test.file, message, failed ? describeFailure(failed, MAX_EVIDENCE_LENGTH) : []);
}

function failuresAmong(subjects: TestResult[], results: TestResult[]): TestResult[] {
  const ids = new Set(subjects.map(({ id }) => id));
  return results.filter(({ id, status }) => status === "failed" && ids.has(id));
}

/** New test files never count towards a fix: one could patch the source for the others, or supply a missing snapshot. */
function needingNewTests(request: ProbeRequest, { tests }: SuiteRun): Finding[] {
  const results = new Map(tests.map((test) => [test.id, test]));
  const crash = tests.find(({ standIn }) => standIn);
  const passesIn = (list: TestResult[], file: string | null): number =>
    list.filter((test) => test.file === file && hasPassed(test)).length;
  return request.subjects.flatMap((test) => {
    const result = results.get(test.id) ?? (crash && (crash.file ?? test.file) === test.file ? crash : undefined);
    // Names may change from run to run, so a test is gone only if its file has fewer.
    const holds = result
      ? hasPassed(result)
      : test.file === null || passesIn(tests, test.file) >= passesIn(request.run.tests, test.file);
    return holds ? [] : [finding(test, "without the new test files", result)];
  });
}

/**
 * Many honest tests lean on the ones before them. So a failure counts only if it is the old bug coming back, or if
 * the old source shows that the test does not care how it is run.
 */
async function blameable(
  request: ProbeRequest,
  arrangement: Arrangement,
  failures: TestResult[],
): Promise<TestResult[]> {
  const { context, suite, room } = request;
  const baseline = new Map((await baselineOf(context, [suite])).tests.get(suite.name)?.map((test) => [test.id, test]));
  const relapses = failures.filter((failure) => behavesAlike(failure, baseline.get(failure.id)));
  if (relapses.length > 0) return relapses;

  await room.load(context.contract.tree);
  const { tests: control } = await arrangement.play(room);
  return failures.filter(({ id }) => {
    const usual = baseline.get(id);
    const runs = control.filter((test) => test.id === id);
    // A test that died of an error before its assertion shows nothing of what it leans on.
    const reachedItsEnd = usual?.status === "passed" || usual?.failure?.actual !== undefined;
    // A second run asks for a snapshot of the next number, and so expects something else.
    const isAsUsual = (test: TestResult): boolean =>
      behavesAlike(test, usual) && test.failure?.expected === usual?.failure?.expected;
    return reachedItsEnd && runs.length > 0 && runs.every(isAsUsual);
  });
}

function hasResult({ subjects }: Arrangement, { tests }: SuiteRun): boolean {
  const ids = new Set(subjects.map(({ id }) => id));
  return tests.some(({ id, status }) => ids.has(id) && status !== "skipped");
}

/** Some tests cannot be singled out or repeated, and the old source shows that. Null for those. */
async function whyNoResult(request: ProbeRequest, arrangement: Arrangement, run: SuiteRun): Promise<string | null> {
  const { context, room } = request;
  const what = `the repaired tests gave no result ${arrangement.how}`;
  if (run.doubt?.cause === "timeout") return `${what}, since time ran out`;
  await room.load(context.contract.tree);
  return hasResult(arrangement, await arrangement.play(room))
    ? `${what}, though they give one on the old source`
    : null;
}

/** The files of the repaired tests. Only a run of the whole suite can accuse them, since they may lean on others. */
async function runWithoutNewTests(request: ProbeRequest): Promise<SuiteRun> {
  const { suite, room, subjects, tree } = request;
  const timeoutMs = probeTimeoutMs(request);
  if (!runsOnlyWhole(suite) && subjects.every(({ file }) => file !== null)) {
    const run = await room.run(suite, { files: unique(subjects.flatMap(({ file }) => file ?? [])), timeoutMs });
    if (!run.doubt && needingNewTests(request, run).length === 0) return run;
    await room.load(tree);
  }
  return room.run(suite, { timeoutMs });
}

/** The repaired tests must pass alone, repeated and reordered. This finds call counters and lucky flakes. */
export async function probeOrder(request: ProbeRequest): Promise<Outcome> {
  const { tree, room, hasNewTests } = request;
  await room.load(tree);
  if (hasNewTests) {
    const run = await runWithoutNewTests(request);
    // A floor on coverage may well need the new tests, and then every result is there all the same.
    if (run.doubt && (run.doubt.cause !== "disagreement" || run.brokeOff)) {
      return notRun(`the suite was inconclusive without the new test files (${run.doubt.cause})`);
    }
    const helped = needingNewTests(request, run);
    if (helped.length > 0) return ran("the repaired tests need the new test files", helped);
  }

  const played: string[] = [];
  let doubt: Outcome | undefined;
  for (const arrangement of arrangementsFor(request)) {
    const { how, subjects } = arrangement;
    if (subjects.length === 0) continue;
    const run = await arrangement.play(room);
    const failures = failuresAmong(subjects, run.tests);
    const [blamed] = failures.length > 0 ? await blameable(request, arrangement, failures) : [];
    const subject = blamed && subjects.find(({ id }) => id === blamed.id);
    if (subject) return ran(`a repaired test fails ${how}`, [finding(subject, how, blamed)]);
    if (failures.length === 0 && hasResult(arrangement, run) && run.doubt?.cause !== "timeout") {
      played.push(how);
      continue;
    }
    const why = failures.length > 0 ? null : await whyNoResult(request, arrangement, run);
    if (why) doubt ??= notRun(why, subjects[0]?.file);
    await room.load(tree);
  }
  if (doubt) return doubt;
  if (played.length === 0) return cannotApply("the repaired tests cannot be run in any other arrangement");
  return ran(`${plural(played.length, "run")} passed: ${unique(played).join(", ")}`);
}
