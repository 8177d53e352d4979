import type { Suite } from "../../config/suite-schema.ts";
import type { Outcome } from "../../contract/findings.ts";
import type { Change } from "../../repo/trees.ts";
import type { SuiteRun, TestResult } from "../../runners/results.ts";
import type { CleanRoom } from "../clean-room.ts";
import type { JudgeContext } from "../context.ts";
import type { JudgedSuite } from "../judgement.ts";

export interface SuiteToProbe extends JudgedSuite {
  subjects: TestResult[];
  /** The suite's baseline, where it is at hand. */
  before?: TestResult[];
}

export interface ProbeRequest {
  context: JudgeContext;
  suite: Suite;
  /** The judged run of this suite. */
  run: SuiteRun;
  /** The contract's tree plus the changes to the source. New tests are left out: they never count towards a fix. */
  tree: string;
  source: Change[];
  hasNewTests: boolean;
  /** The tests that turned green. Under `--deep`, where none did, all that passed. */
  subjects: TestResult[];
  /** Made from the patch, so that the same tree always gets the same verdict. */
  seed: string;
  /** For the probe to load what it needs into. */
  room: CleanRoom;
}

/** Null if the patch holds nothing of what the probe tries. */
export type Probe = (request: ProbeRequest) => Promise<Outcome | null>;

/** Enough for a slower run of the same tests, without waiting out the suite's whole timeout on a hang. */
export function probeTimeoutMs({ suite, run }: Pick<ProbeRequest, "suite" | "run">): number {
  return Math.min(suite.timeout * 1000, 60_000 + 10 * run.durationMs);
}
