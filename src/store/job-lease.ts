import { Refusal } from "../base/refusal.ts";
import { inMs } from "../base/time.ts";
import { changeFamily } from "./job-families.ts";
import { insertFollowUps, type NewJob } from "./jobs.ts";
import { isLeaseHeld } from "./lease.ts";
import { rowsIn, updateRows } from "./rows.ts";
import type { JobRow } from "./schema/jobs.ts";
import { now, type Store } from "./store.ts";

export const LEASE_LOST = "LEASE_LOST";

export interface JobEnding {
  state: "done" | "parked";
  result?: string;
  error_code?: string;
  reason?: string;
  run_id?: string;
  followUps: readonly NewJob[];
  /** Writes that happen once, together with the end. It must use the store that it is given. */
  effects?(locked: Store): Promise<void>;
}

/** One worker's right to one job. Every write through it fails once another worker has taken the job over. */
export class JobLease {
  private constructor(
    private readonly store: Store,
    readonly job: JobRow,
    private readonly lengthMs: number,
  ) {}

  /** Null if the job has ended, is not due, or went to another worker since it was read. */
  static async take(store: Store, seen: JobRow, workerId: string, lengthMs: number): Promise<JobLease | null> {
    const crashed = { failures: seen.failures + 1, error_code: "WORKER_LOST", reason: "Its worker stopped answering." };
    const job = await store.db
      .updateTable("jobs")
      .set({
        state: "running",
        claims: seen.claims + 1,
        worker_id: workerId,
        due_at: inMs(lengthMs),
        started_at: now(),
      })
      .$if(seen.state === "running", (update) => update.set(crashed))
      .where((where) => where.and({ id: seen.id, claims: seen.claims, state: seen.state }))
      .where("state", "in", ["queued", "running"])
      .where("due_at", "<=", now())
      .returningAll()
      .executeTakeFirst();
    return job ? new JobLease(store, job, lengthMs) : null;
  }

  async write(values: Partial<JobRow>, store = this.store): Promise<void> {
    if (await updateRows(store, "jobs", { id: this.job.id, claims: this.job.claims, state: "running" }, values)) return;
    throw new Refusal(LEASE_LOST, { problem: "Another worker has taken this job.", remedy: "It goes on there." });
  }

  renew(): Promise<void> {
    return this.write({ due_at: inMs(this.lengthMs) });
  }

  /** Puts the job back in the queue. A `failure` counts towards parking it. */
  giveBack(pauseMs: number, failure?: Pick<JobRow, "error_code" | "reason">): Promise<void> {
    const failures = this.job.failures + (failure ? 1 : 0);
    return this.write({ state: "queued", worker_id: null, due_at: inMs(pauseMs), failures, ...failure });
  }

  /** Returns the jobs that are queued because of it. */
  end({ followUps, effects, ...ending }: JobEnding): Promise<string[]> {
    return changeFamily(this.store, this.job.family_id, async (locked) => {
      await this.write({ error_code: null, reason: null, ...ending, open_key: null, ended_at: now() }, locked);
      await effects?.(locked);
      await insertFollowUps(locked, this.job, followUps);
    });
  }
}

/** A job lasts as long as its worker's lease, whose end shows at once on the worker's own machine. */
export async function freeJobsOfDeadWorkers(store: Store): Promise<void> {
  const running = rowsIn(store, "jobs", { state: "running" }).select(["worker_id", "due_at"]);
  for (const { worker_id, due_at } of await running.where("due_at", ">", now()).execute()) {
    if (isLeaseHeld(worker_id ?? "", due_at)) continue;
    await updateRows(store, "jobs", { state: "running", worker_id }, { due_at: now() });
  }
}
