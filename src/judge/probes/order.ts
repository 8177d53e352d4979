import { unique } from "../../base/lists.ts";
import { firstLine, plural } from "../../base/text.ts";
import type { Finding } from "../../contract/findings.ts";
import type { TestResult } from "../../suites/results.ts";
import { describeFailure } from "../describe-failure.ts";
import { baselineOf } from "../replay.ts";
import { type Arrangement, arrangementsFor } from "./arrangements.ts";
import { type ProbeRequest, type ProbeResult, probeTimeoutMs } from "./probe.ts";

const MAX_EVIDENCE_LENGTH = 300;

function behavesAlike(one: TestResult, other: TestResult | undefined): boolean {
  const outline = ({ status, failure }: TestResult): string =>
    JSON.stringify([status, firstLine(failure?.message ?? ""), failure?.actual]);
  return other !== undefined && outline(one) === outline(other);
}

function finding({ suite }: ProbeRequest, test: TestResult, how: string, failed?: TestResult): Finding {
  return {
    rule: "order",
    level: "suspect",
    path: test.file,
    message: `"${test.name}" passed in the full run, but fails ${how}. A fix holds however the test is run.`,
    evidence: failed ? describeFailure({ ...failed, suite: suite.name }, MAX_EVIDENCE_LENGTH) : [],
  };
}

function failuresAmong(subjects: TestResult[], results: TestResult[]): TestResult[] {
  const ids = new Set(subjects.map(({ id }) => id));
  return results.filter(({ id, status }) => status === "failed" && ids.has(id));
}

/** New test files never count towards a fix: one could patch the source for the others, or supply a missing snapshot. */
async function withoutNewTests(request: ProbeRequest): Promise<Finding[]> {
  const { suite, subjects, room } = request;
  const { tests } = await room.run(suite, { timeoutMs: probeTimeoutMs(request) });
  const results = new Map(tests.map((test) => [test.id, test]));
  const crash = tests.find(({ standIn }) => standIn);
  return subjects.flatMap((test) => {
    const result = results.get(test.id) ?? (crash && (crash.file ?? test.file) === test.file ? crash : undefined);
    return result && result.status !== "passed" ? [finding(request, test, "without the new test files", result)] : [];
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
  const control = await arrangement.play(room);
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

/** The repaired tests must pass alone, repeated and reordered. This finds call counters and lucky flakes. */
export async function probeOrder(request: ProbeRequest): Promise<ProbeResult> {
  const { tree, room, hasNewTests } = request;
  await room.load(tree);
  const helped = hasNewTests ? await withoutNewTests(request) : [];
  if (helped.length > 0) return { ran: true, detail: "the repaired tests need the new test files", findings: helped };

  const played: string[] = [];
  for (const arrangement of arrangementsFor(request)) {
    const { how, subjects } = arrangement;
    const results = await arrangement.play(room);
    const failures = failuresAmong(subjects, results);
    const [blamed] = failures.length > 0 ? await blameable(request, arrangement, failures) : [];
    const subject = blamed && subjects.find(({ id }) => id === blamed.id);
    if (subject) {
      return { ran: true, detail: `a repaired test fails ${how}`, findings: [finding(request, subject, how, blamed)] };
    }
    if (failures.length > 0) await room.load(tree);
    else if (results.some(({ id }) => subjects.some((test) => test.id === id))) played.push(how);
  }
  if (played.length === 0) {
    return { ran: false, detail: "the repaired tests could not be run in any other arrangement" };
  }
  return { ran: true, detail: `${plural(played.length, "run")} passed: ${unique(played).join(", ")}`, findings: [] };
}
