import { Refusal } from "../../base/refusal.ts";
import { CONFIG_FILE } from "../../config/file-name.ts";
import type { Config } from "../../config/schema.ts";
import { nextFiring } from "../../config/timing.ts";
import { readConfig } from "../../runs/project.ts";
import type { Records } from "../../runs/records.ts";
import { hasOpenJob, insertJob } from "../../store/jobs.ts";
import { lockMark, moveMark } from "../../store/schedule-marks.ts";
import type { JobRow } from "../../store/schema/jobs.ts";
import { inTransaction, type Store } from "../../store/store.ts";
import { offer, underWay } from "../enqueue.ts";
import type { Jobs } from "../jobs.ts";
import { newJob } from "../payloads.ts";
import type { JobView, ScheduleView } from "../shapes.ts";
import { jobView, listJobs } from "../views.ts";

type Schedule = Config["schedules"][string];

const FIRINGS_SHOWN = 3;

function firingsAfter(schedule: Schedule, time: Date, count: number): string[] {
  const next = count > 0 && nextFiring(schedule, time);
  return next ? [next.toISOString(), ...firingsAfter(schedule, next, count - 1)] : [];
}

export function listSchedules({ repo, store }: Records): Promise<ScheduleView[]> {
  const view = async ([name, schedule]: [string, Schedule]): Promise<ScheduleView> => ({
    name,
    ...schedule,
    suite: schedule.suite ?? null,
    branch: schedule.branch ?? null,
    next: firingsAfter(schedule, new Date(), FIRINGS_SHOWN),
    isRunning: await hasOpenJob(store, { schedule: name }),
    last: (await listJobs(store, { schedule: name, limit: 1 })).items[0] ?? null,
  });
  return Promise.all(Object.entries(readConfig(repo).schedules).map(view));
}

const timingOf = ({ cron, timezone }: Schedule): string => `${cron} ${timezone}`;

async function fireUnlessUnderWay(locked: Store, name: string, schedule: Schedule, by: string): Promise<JobRow | null> {
  if (await hasOpenJob(locked, { schedule: name })) return null;
  const { branch = null, suite, args, autofix } = schedule;
  const job = newJob("run", { source: { branch }, suite, args, autofix }, { title: `Run ${name}`, schedule: name });
  return insertJob(locked, job, by);
}

export async function fireSchedule(jobs: Jobs, name: string, by: string): Promise<JobView> {
  const schedules = new Map(Object.entries(readConfig(jobs.repo).schedules));
  const schedule = schedules.get(name);
  if (!schedule) {
    throw new Refusal("SCHEDULE_NOT_FOUND", {
      problem: `${CONFIG_FILE} has no schedule "${name}".`,
      remedy: schedules.size > 0 ? `It has: ${[...schedules.keys()].join(", ")}.` : "Add one under `schedules`.",
    });
  }
  const job = await inTransaction(jobs.store, async (locked) => {
    await lockMark(locked, name, timingOf(schedule), new Date());
    return fireUnlessUnderWay(locked, name, schedule, by);
  });
  if (!job) throw underWay(name);
  await offer(jobs, [job.id]);
  return jobView(job);
}

/**
 * Fires once, however many firings fell due since the mark. One that falls due while the last is under way is passed
 * over. A new schedule, or one whose times were changed, starts from now.
 */
export async function fireIfDue(jobs: Jobs, name: string, schedule: Schedule, at: Date): Promise<JobView | null> {
  const job = await inTransaction(jobs.store, async (locked) => {
    const mark = await lockMark(locked, name, timingOf(schedule), at);
    const isRetimed = mark.timing !== timingOf(schedule);
    const due = nextFiring(schedule, new Date(mark.handled_until));
    if (!isRetimed && (!due || due > at)) return null;
    await moveMark(locked, name, timingOf(schedule), at);
    return isRetimed ? null : fireUnlessUnderWay(locked, name, schedule, `schedule ${name}`);
  });
  if (job) await offer(jobs, [job.id]);
  return job && jobView(job);
}
