import { clip } from "../base/text.ts";
import type { Suite } from "../config/suite-schema.ts";
import { couldNotStart, lastWords } from "../runners/common/output.ts";
import { crashIn } from "../runners/common/stack.ts";
import { type OpenFile, type Report, type ReportedCase, standIn } from "../runners/plan.ts";
import type { Doubt } from "../runners/results.ts";
import type { ProcessResult } from "../sandbox/process.ts";

/** A file that is silent for this long when time runs out has hung, however long the suite is. */
const CERTAIN_HANG_MS = 60_000;

/** How Jest, Vitest, c8, nyc, node:test, tap, pytest-cov and JaCoCo say that coverage is under the project's floor. */
const UNDER_THE_FLOOR =
  /^.{0,200}(coverage threshold for|does not meet .{0,80}threshold|Coverage for \w+ \(|ERROR: (Uncovered \w+ |incomplete \w+ coverage)|Coverage failure:|Required test coverage .{0,20} not reached|Coverage checks have not been met).*/gm;

export interface Ending {
  result: ProcessResult;
  endedAt: number;
  timeoutMs: number;
  /** Set if the run was ended for a silence this long, which its record gives no reason for. */
  silentMs?: number;
  bail: boolean;
  /** The whole suite was run, as the project's own command runs it. */
  isFull: boolean;
}

export interface Conclusion {
  cases: ReportedCase[];
  doubt: Doubt | null;
  brokeOff?: boolean;
}

/** Tests that fail on a full disk, or that were stopped at a limit, say nothing about the project. */
export function overflowed(message: string): Conclusion {
  return { cases: [], doubt: { cause: "unreadable", message } };
}

function inTest({ test }: OpenFile): string {
  return test ? ` in "${test}"` : "";
}

/** It bears the test's name, where that is known, and still stands for the rest of the file, which never ran. */
function hangIn({ file, test }: OpenFile, message: string): ReportedCase {
  return { ...standIn(file, { kind: "hang", message }), ...(test ? { name: test } : {}) };
}

/** A slow suite is also in the middle of some file when time runs out. A hang took half of all the testing time. */
function hangs(report: Report, { endedAt, timeoutMs }: Ending): ReportedCase[] {
  const testingMs = endedAt - (report.firstSeenAt ?? endedAt);
  const silenceMs = Math.min(CERTAIN_HANG_MS, Math.max(testingMs / 2, timeoutMs / 10));
  return report.openFiles
    .filter((open) => endedAt - open.lastSeenAt >= silenceMs)
    .map((open) => hangIn(open, `It hung${inTest(open)} until the suite's timeout.`));
}

function earlyExits(report: Report, result: ProcessResult): ReportedCase[] {
  const explained = new Set(report.cases.filter((found) => found.standIn).map(({ file }) => file));
  const crash = result.exitCode === 0 ? null : crashIn(result.output);
  return report.openFiles
    .filter((open) => !explained.has(open.file))
    .map((open) =>
      standIn(
        open.file,
        crash ?? { kind: "exit", message: `The process exited${inTest(open)} before its tests ended.` },
      ),
    );
}

function doubtOf(report: Report, cases: ReportedCase[], result: ProcessResult): Doubt | null {
  if (report.doubt) return report.doubt;
  if (cases.some(({ status }) => status === "failed")) return null;
  const exit = result.exitCode === null ? "was killed" : `exited with code ${result.exitCode}`;
  const doubt = (cause: Doubt["cause"], message: string): Doubt => ({
    cause,
    message: `${message}\n${lastWords(result)}`.trim(),
  });
  if (!report.complete && cases.length > 0) {
    return doubt("unreadable", `The runner ${exit} before its report ended. Run the suite by hand to see why.`);
  }
  if (!report.complete && result.exitCode !== 0) {
    return doubt("no-start", `The runner ${exit} before any test began. Check that the suite runs by hand.`);
  }
  if (!cases.some(({ status }) => status === "passed")) {
    const problem = cases.length > 0 ? "Every test was skipped." : "The runner found no tests.";
    return doubt("no-tests", `${problem} Check the suite's \`cwd\` and \`args\`.`);
  }
  if (result.exitCode === 0) return null;
  return doubt("disagreement", `The runner ${exit}, but reported no failure. Look for the cause in its output.`);
}

/** Weighs the report against the way the process ended. */
export function conclude(report: Report, ending: Ending): Conclusion {
  const { result, timeoutMs, bail } = ending;
  // What fails for want of a browser or a port says nothing about the project.
  if (report.doubt?.cause === "no-start") return { cases: [], doubt: report.doubt };
  // A runner that stops at its first failure leaves files open and its report unfinished.
  if (bail && report.cases.some(({ status }) => status === "failed")) return { cases: report.cases, doubt: null };
  if (ending.silentMs !== undefined && report.openFiles.length > 0) {
    const why = `and was ended after ${ending.silentMs / 1000} s of silence, far more than it took before. If it needs that long, raise the suite's \`timeout\``;
    const hung = report.openFiles.map((open) => hangIn(open, `It hung${inTest(open)}, ${why}.`));
    return { cases: [...report.cases, ...hung], doubt: null };
  }
  if (result.end === "timeout") {
    const hung = hangs(report, ending);
    const message = `The suite did not end within ${timeoutMs / 1000} s. Raise its \`timeout\` in fairgreen.yaml.`;
    return { cases: [...report.cases, ...hung], doubt: hung.length > 0 ? null : { cause: "timeout", message } };
  }
  if (couldNotStart(result) && report.cases.length === 0 && report.firstSeenAt === null) {
    const message = `The runner could not start. Install it, or correct the suite's \`command\`.\n${lastWords(result)}`;
    return { cases: [], doubt: { cause: "no-start", message } };
  }
  const cases = [...report.cases, ...earlyExits(report, result)];
  const doubt = doubtOf(report, cases, result);
  const floor = doubt?.cause === "disagreement" && !report.doubt ? result.output.match(UNDER_THE_FLOOR) : null;
  if (!floor) return { cases, doubt, brokeOff: !report.complete };
  // A part of the tests is bound to cover less.
  return { cases: ending.isFull ? [...cases, failedAfterTests(clip(floor.join("\n"), 1200))] : cases, doubt: null };
}

function failedAfterTests(message: string): ReportedCase {
  return standIn(null, { kind: "error", message });
}

/** The suite's `around` ended, and never started the runner. A step that fails there is a failed build. */
export function neverStarted({ around, runner }: Suite, result: ProcessResult, timeoutMs: number): Conclusion {
  const doubt = (cause: Doubt["cause"], problem: string): Conclusion => ({
    cases: [],
    doubt: { cause, message: `\`${around}\` ${problem}\n${lastWords(result)}`.trim() },
  });
  if (result.end === "timeout") return doubt("timeout", `did not start the runner within ${timeoutMs / 1000} s.`);
  if (couldNotStart(result)) return doubt("no-start", "could not start. Install it, or correct the suite's `around`.");
  if (!result.exitCode) {
    const line = 'runner: command, command: "npm test"';
    return doubt("no-start", `ended without starting ${runner}. Correct the suite's \`around\`, or write: ${line}`);
  }
  const message = `\`${around}\` failed before the runner started:\n${lastWords(result)}`;
  return { cases: [standIn(null, { kind: "build", message, stack: lastWords(result) })], doubt: null };
}

/** The runner passed, and then the suite's `around` failed, as c8 does under a floor. */
export function withLateFailure(conclusion: Conclusion, { around }: Suite, result: ProcessResult): Conclusion {
  if (conclusion.doubt || conclusion.cases.some(({ status }) => status === "failed")) return conclusion;
  const said = result.output.match(UNDER_THE_FLOOR)?.join("\n") ?? result.output.trim().slice(-1200);
  const failure = failedAfterTests(`\`${around}\` failed after the tests had passed:\n${clip(said, 1200)}`);
  return { ...conclusion, cases: [...conclusion.cases, failure] };
}
