import type { Jobs, Log } from "./jobs.ts";
import { startScheduler } from "./schedules/scheduler.ts";
import { LAPTOP_CONCURRENCY, startWorker } from "./worker.ts";

/** What a server does besides answering: it fires the schedules and, on a laptop, works the jobs. */
export async function startBackground(jobs: Jobs, log: Log): Promise<{ stop(): Promise<void> }> {
  const worker = jobs.isTeam ? null : await startWorker(jobs, log, { concurrency: LAPTOP_CONCURRENCY });
  // A stand-in for the records does not know what has fired.
  const scheduler = jobs.repo.isReadOnly ? null : startScheduler(jobs, log);
  return {
    async stop() {
      await scheduler?.stop();
      await worker?.stop();
    },
  };
}
