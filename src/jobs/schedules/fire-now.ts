import type { SessionRecord } from "../../fix/session-record.ts";
import { currentPerson } from "../../repo/repo.ts";
import { loadRun } from "../../runs/history.ts";
import type { Invocation } from "../../runs/invocation.ts";
import type { RunRecord } from "../../runs/run-record.ts";
import { hasLiveWorker } from "../../store/workers.ts";
import { type Collected, collectSession } from "../fix/collect.ts";
import { withJobs } from "../jobs.ts";
import type { JobView } from "../shapes.ts";
import { awaitFamily, NO_WORKER, requireNotParked } from "../wait.ts";
import { fireSchedule } from "./schedules.ts";

/** What a firing led to is known only if it was waited for. */
export interface Firing {
  job: JobView;
  run: RunRecord | null;
  session: SessionRecord | null;
  results: Collected["results"];
  parked: JobView[];
}

export function fireNow(from: Invocation, name: string, wait: boolean): Promise<Firing> {
  return withJobs(from.cwd, async (jobs) => {
    const queued = await fireSchedule(jobs, name, await currentPerson(jobs.repo));
    const hasWorker = await hasLiveWorker(jobs.store);
    if (!wait && (hasWorker || jobs.isTeam)) {
      if (!hasWorker) from.say(NO_WORKER);
      return { job: queued, run: null, session: null, results: [], parked: [] };
    }
    const family = await awaitFamily(jobs, from, queued.id);
    requireNotParked(family);
    const job = family.find(({ id }) => id === queued.id) ?? queued;
    const fix = family.find(({ kind }) => kind === "fix");
    return {
      job,
      run: (await loadRun(jobs.store, job.run ?? "")).record,
      parked: family.filter(({ state }) => state === "parked"),
      ...(fix ? await collectSession(jobs, fix.id) : { session: null, results: [] }),
    };
  });
}
