import { Refusal } from "../base/refusal.ts";
import { shortId } from "../runs/run-record.ts";
import { appendAudit, DISMISS } from "../store/audit.ts";
import { changeFamily } from "../store/job-families.ts";
import { dismissParkedJob, findJob, reopenJob } from "../store/jobs.ts";
import { hasOtherFiring } from "../store/schedule-marks.ts";
import type { JobRow } from "../store/schema/jobs.ts";
import type { Store } from "../store/store.ts";
import { offer, underWay } from "./enqueue.ts";
import type { Jobs } from "./jobs.ts";
import type { JobView } from "./shapes.ts";
import { jobView } from "./views.ts";

function requireParked({ id, state }: JobRow, verb: string): void {
  if (state === "parked") return;
  throw new Refusal("JOB_STATE", {
    problem: `Job ${shortId(id)} is ${state}.`,
    remedy: `Only a parked job can be ${verb}.`,
  });
}

/** A session that had ended without this job is closed again after it. */
export async function retryJob(jobs: Jobs, id: string, by: string): Promise<JobView> {
  const { family_id, kind, schedule, id: whole } = await findJob(jobs.store, id);
  const released = await changeFamily(jobs.store, family_id, async (locked) => {
    requireParked(await findJob(locked, whole), "tried again");
    if (schedule && (await hasOtherFiring(locked, schedule, family_id))) throw underWay(schedule);
    await reopenJob(locked, { id: whole, family_id, kind });
    await appendAudit(locked, { actor: by, action: "retry job", subject: whole, reason: null });
  });
  await offer(jobs, released);
  return jobView(await findJob(jobs.store, whole));
}

/** It keeps its reason, and never runs again. */
export async function dismissJob(store: Store, id: string, by: string, reason?: string): Promise<JobView> {
  const { family_id, id: whole } = await findJob(store, id);
  await changeFamily(store, family_id, async (locked) => {
    requireParked(await findJob(locked, whole), "dismissed");
    await dismissParkedJob(locked, whole);
    await appendAudit(locked, { actor: by, action: DISMISS.job, subject: whole, reason: reason?.trim() || null });
  });
  return jobView(await findJob(store, whole));
}
