import type { Suite } from "../config/suite-schema.ts";
import type { Command, ProcessResult } from "../sandbox/process.ts";
import type { Room } from "../sandbox/room.ts";
import type { Doubt, Failure, Frame, TestResult } from "./results.ts";

/** An error as a runner tells it. Paths are absolute, file URLs, or from the suite's folder. */
export interface ReportedError {
  kind: Failure["kind"];
  message: string;
  /** A printed stack, or frames with the innermost first. */
  stack?: string | Frame[];
  expected?: string;
  actual?: string;
}

export interface ReportedAttachment {
  name: string;
  contentType: string;
  /** Where the runner left it. */
  path: string;
}

export interface ReportedCase {
  file: string | null;
  name: string;
  /** Tells apart the runs of one test under several of the runner's own projects. */
  project?: string;
  status: TestResult["status"];
  /** Counts only for a skipped test. */
  skipReason?: string;
  durationMs?: number;
  flaky?: boolean;
  standIn?: boolean;
  error?: ReportedError;
  attachments?: ReportedAttachment[];
}

/** A test file that began and did not end. */
export interface OpenFile {
  file: string | null;
  /** The test that was running, where the runner tells. */
  test?: string;
  /** When it last gave a sign of life, as from `Date.now()`. */
  lastSeenAt: number;
}

/** How far a run has come. Files are as the runner names them. */
export interface Activity {
  done: number;
  open: string[];
  /** Since the runner last reported anything. */
  silentMs: number;
}

export interface Report {
  cases: ReportedCase[];
  openFiles: OpenFile[];
  /** When the first test file began; null if none did. */
  firstSeenAt: number | null;
  /** Whether the runner reached its own end. */
  complete: boolean;
  doubt?: Doubt;
  /** By file, the longest time in which it was open and nothing was reported. */
  silences?: Map<string, number>;
}

export interface Selection {
  /** From the suite's folder. */
  files: string[];
  /** Null to run the files whole. */
  tests: { file: string; name: string }[] | null;
  /** Changed files. A runner that can tell which tests import them runs those too. */
  related?: string[];
}

export interface RunRequest {
  suite: Suite;
  room: Room;
  /** An empty folder for this run's reports, at the same path inside and outside the room. */
  folder: string;
  /** The environment that the runner will get, before the plan's own. */
  env: NodeJS.ProcessEnv;
  /** Null to run the whole suite. */
  selection: Selection | null;
  /** The whole suite, as the project's own command runs it. Only then does a floor on coverage count. */
  isFull: boolean;
  bail: boolean;
  once?: boolean;
  updateSnapshots: boolean;
  signal?: AbortSignal;
  /** Runs a command of this suite in the room, such as a build that comes before the tests. */
  exec(step: Step): Promise<ProcessResult>;
}

/** The results of a suite are held in memory. */
export const MAX_TESTS = 500_000;

export const TOO_MANY_TESTS = `The suite reported over ${MAX_TESTS} tests. Split it.`;

export interface Step {
  argv: string[];
  env?: NodeJS.ProcessEnv;
  /** Sees standard output as it comes. Returns true to stop the run there. */
  onStdout?(chunk: Buffer): boolean;
  /** Its output is for the adapter, and is kept out of the run's. */
  isQuiet?: boolean;
  /** Cuts it off from the machine's network, whatever the suite says. */
  hasOwnNetwork?: boolean;
  findOverflow?: Command["findOverflow"];
  /** For a runner that reports as it goes. Each call of the answer is told how much time has passed since the last. */
  follow?(): (elapsedMs: number) => Activity;
}

export interface RunPlan extends Step {
  read(result: ProcessResult): Promise<Report>;
}

/** A run that ended in one of the adapter's own steps. */
export interface Finished {
  result: ProcessResult;
  report: Report;
}

/** The name of a result that stands for a whole file. */
export const WHOLE_FILE = "(whole file)";

/** The name of a result that stands for a failure which no file answers for. */
const WHOLE_SUITE = "(whole suite)";

export function standIn(file: string | null, error: ReportedError): ReportedCase {
  return { file, name: file === null ? WHOLE_SUITE : WHOLE_FILE, status: "failed", standIn: true, error };
}

/** The plan, with a second look at its report. */
export function amending(plan: RunPlan, amend: (report: Report, result: ProcessResult) => Report): RunPlan {
  return { ...plan, read: async (result) => amend(await plan.read(result), result) };
}
