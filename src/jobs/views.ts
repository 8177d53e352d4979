import { findJob, type JobFilter, latestJob, listJobRows, readFamily } from "../store/jobs.ts";
import { isLeaseHeld } from "../store/lease.ts";
import { type Page, readPage } from "../store/paging.ts";
import type { JobRow, JobState } from "../store/schema/jobs.ts";
import type { Store } from "../store/store.ts";
import { readWorkers } from "../store/workers.ts";

export const JOB_KINDS = [
  "run",
  "fix",
  "issue",
  "close",
  "apply",
  "propose",
  "verify",
  "publish",
  "withdraw",
  "notify",
] as const;

export type JobKind = (typeof JOB_KINDS)[number];

export interface JobView {
  id: string;
  kind: JobKind;
  title: string;
  state: JobState;
  /** The first job of those that one request led to. */
  family: string;
  requestedBy: string;
  schedule: string | null;
  /** What it made, or works on. */
  run: string | null;
  session: string | null;
  campaign: string | null;
  worker: string | null;
  /** Starts that ended in a crash or an error. */
  failures: number;
  /** Why it is parked, or why its last start failed. */
  error: { code: string; message: string } | null;
  createdAt: string;
  startedAt: string | null;
  endedAt: string | null;
}

interface WorkerView {
  id: string;
  name: string;
  version: string;
  isolation: string;
  concurrency: number;
  /** `lost`: it stopped answering. */
  state: "working" | "draining" | "lost";
  startedAt: string;
  jobs: JobView[];
}

export function jobView(row: JobRow): JobView {
  return {
    id: row.id,
    kind: row.kind as JobKind,
    title: row.title,
    state: row.state,
    family: row.family_id,
    requestedBy: row.requested_by,
    schedule: row.schedule,
    run: row.run_id,
    session: row.session_id,
    campaign: row.campaign_id,
    worker: row.worker_id,
    failures: row.failures,
    error: row.error_code ? { code: row.error_code, message: row.reason ?? "" } : null,
    createdAt: row.created_at,
    startedAt: row.started_at,
    endedAt: row.ended_at,
  };
}

export async function listJobs(store: Store, filter: JobFilter): Promise<Page<JobView>> {
  const page = await readPage(filter, async (wanted) => (await listJobRows(store, wanted)).map(jobView));
  // A firing is shown with the fix that it led to.
  for (const firing of filter.schedule ? page.items : [])
    firing.session = (await latestJob(store, { family_id: firing.id, kind: "fix" }))?.id ?? null;
  return page;
}

/** A job with all that its request led to, oldest first. */
export async function showJob(store: Store, id: string): Promise<JobView & { related: JobView[] }> {
  const row = await findJob(store, id);
  const family = await readFamily(store, row.family_id);
  return { ...jobView(row), related: family.filter((other) => other.id !== row.id).map(jobView) };
}

export async function listWorkers(store: Store): Promise<WorkerView[]> {
  const workers = await readWorkers(store);
  const limit = workers.reduce((sum, { concurrency }) => sum + concurrency, 0);
  const { items: running } = await listJobs(store, { state: "running", limit });
  return workers.map(({ id, name, version, isolation, concurrency, state, started_at, alive_until }) => ({
    id,
    name,
    version,
    isolation,
    concurrency,
    startedAt: started_at,
    state: isLeaseHeld(id, alive_until) ? state : "lost",
    jobs: running.filter(({ worker }) => worker === id),
  }));
}
