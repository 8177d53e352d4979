import { startScheduler } from "../schedules/scheduler.ts";
import type { Jobs, Log } from "./jobs.ts";

/** What a server does besides answering: it fires the schedules and, on a laptop, works the jobs. */
export async function startBackground(jobs: Jobs, log: Log): Promise<{ stop(): Promise<void> }> {
  return startScheduler(jobs, log);
}
