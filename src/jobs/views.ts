import { findJob, type JobFilter, latestJob, listJobRows, readFamily } from "../store/jobs.ts";
import { isLeaseHeld } from "../store/lease.ts";
import { type Page, readPage } from "../store/paging.ts";
import type { JobRow } from "../store/schema/jobs.ts";
import type { Store } from "../store/store.ts";
import { readWorkers } from "../store/workers.ts";
import type { JobKind, JobView, WorkerView } from "./shapes.ts";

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
