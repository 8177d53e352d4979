import { messageOf } from "../base/refusal.ts";
import { type Repeating, repeat } from "../base/repeat.ts";
import { nextFiring } from "../config/timing.ts";
import { readConfig } from "../runs/project.ts";
import type { Jobs, Log } from "./jobs.ts";
import { fireIfDue } from "./schedules/schedules.ts";
import { LAPTOP_CONCURRENCY, startWorker } from "./worker.ts";

const TICK_MS = 1000;

/** Follows edits to the config, and looks at the clock, so that a machine that slept catches up. */
function startScheduler(jobs: Jobs, log: Log): Repeating {
  let quietUntil = new Map<string, number>();
  let lastProblem = "";
  const tick = async (): Promise<void> => {
    const at = new Date();
    const known = new Map<string, number>();
    for (const [name, schedule] of Object.entries(readConfig(jobs.repo).schedules)) {
      const key = JSON.stringify([name, schedule]);
      let until = quietUntil.get(key) ?? 0;
      if (until <= at.getTime()) {
        const job = await fireIfDue(jobs, name, schedule, at);
        if (job) log.info({ schedule: name, job: job.id }, "schedule fired");
        until = nextFiring(schedule, at)?.getTime() ?? Number.POSITIVE_INFINITY;
      }
      known.set(key, until);
    }
    quietUntil = known;
    lastProblem = "";
  };
  return repeat(TICK_MS, tick, (error) => {
    if (messageOf(error) !== lastProblem) log.error({ reason: messageOf(error) }, "no schedule fires");
    lastProblem = messageOf(error);
  });
}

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
