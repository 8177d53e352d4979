import type { Queue } from "../base/queue.ts";
import { Refusal } from "../base/refusal.ts";
import { Postponed } from "../queue/postponed.ts";
import type { Invocation } from "../runs/invocation.ts";
import type { Sandbox } from "../sandbox/isolation.ts";
import type { JobEnding } from "../store/job-lease.ts";
import type { JobRow } from "../store/schema/jobs.ts";
import type { Jobs, Log } from "./jobs.ts";

/** One start of one job. It may be cut off at any point, and started again elsewhere. */
export interface Task extends Jobs {
  job: JobRow;
  from: Invocation;
  sandbox: Sandbox;
  log: Log;
  /** A worker runs one suite at a time, whatever its jobs: a suite may own a port or a database. */
  inTurn: Queue;
  /** Leaves a note for the next start, in the job's result. */
  checkpoint(note: object): Promise<void>;
  /** Refuses if another worker has taken the job over. */
  requireLease(): Promise<void>;
}

export interface Done extends Partial<Pick<JobEnding, "followUps" | "effects" | "run_id">> {
  result?: object;
}

const TRANSIENT_CODES = ["DATABASE_UNREACHABLE", "GIT_FAILED", "INSTALL_FAILED"];

/** Whether another start could fare better. Any other refusal would only be repeated. */
export function isTransient(error: unknown): boolean {
  return !(error instanceof Refusal) || error instanceof Postponed || TRANSIENT_CODES.includes(error.code);
}
