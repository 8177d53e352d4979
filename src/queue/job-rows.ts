import type { Selectable } from "kysely";
import type { JobRow, JobState } from "../store/schema/jobs.ts";
import { newId, now, type Store } from "../store/store.ts";

export const OPEN_STATES: readonly JobState[] = ["waiting", "queued", "running"];

type Links = "lane" | "width" | "open_key" | "schedule" | "run_id" | "session_id" | "campaign_id";

export type NewJob = Pick<JobRow, "kind" | "title" | "payload"> & Partial<Pick<JobRow, "id" | Links>>;

function rowOf({ projectId }: Store, job: NewJob, requestedBy: string): JobRow {
  const id = job.id ?? newId();
  return {
    project_id: projectId,
    family_id: id,
    state: "queued",
    requested_by: requestedBy,
    lane: null,
    width: 1,
    open_key: null,
    schedule: null,
    run_id: null,
    session_id: null,
    campaign_id: null,
    claims: 0,
    failures: 0,
    worker_id: null,
    result: null,
    error_code: null,
    reason: null,
    due_at: now(),
    created_at: now(),
    started_at: null,
    ended_at: null,
    ...job,
    id,
  };
}

export function readJob({ db, projectId }: Store, id: string): Promise<Selectable<JobRow> | undefined> {
  return db.selectFrom("jobs").selectAll().where("project_id", "=", projectId).where("id", "=", id).executeTakeFirst();
}

/** Oldest first. */
export function readFamily({ db, projectId }: Store, familyId: string): Promise<JobRow[]> {
  return db
    .selectFrom("jobs")
    .selectAll()
    .where((where) => where.and({ project_id: projectId, family_id: familyId }))
    .orderBy("id")
    .execute();
}

export async function hasOpenJob(
  { db, projectId }: Store,
  of: { schedule: string } | { session_id: string },
): Promise<boolean> {
  const open = db
    .selectFrom("jobs")
    .select("id")
    .where((where) => where.and({ project_id: projectId, ...of }))
    .where("state", "in", OPEN_STATES);
  return (await open.limit(1).executeTakeFirst()) !== undefined;
}

/** Starts a family. If an open job has the same key, that one is returned. */
export async function insertJob(store: Store, job: NewJob, requestedBy: string): Promise<JobRow> {
  const row = rowOf(store, job, requestedBy);
  return store.db
    .insertInto("jobs")
    .values(row)
    .onConflict((conflict) => conflict.columns(["project_id", "open_key"]).doUpdateSet({ open_key: row.open_key }))
    .returningAll()
    .executeTakeFirstOrThrow();
}

/** They wait until `releaseWaiting` lets them go. */
export async function insertFollowUps(store: Store, parent: JobRow, jobs: readonly NewJob[]): Promise<void> {
  const inherited = { family_id: parent.family_id, schedule: parent.schedule, state: "waiting" } as const;
  for (const job of jobs) {
    await store.db
      .insertInto("jobs")
      .values({ ...rowOf(store, job, parent.requested_by), ...inherited })
      .execute();
  }
}

/** The jobs that a worker may take now: those queued, and those whose lease has run out. */
export async function dueJobIds({ db, projectId }: Store, limit: number): Promise<string[]> {
  const rows = await db
    .selectFrom("jobs")
    .select("id")
    .where("project_id", "=", projectId)
    .where("state", "in", ["queued", "running"])
    .where("due_at", "<=", now())
    .orderBy("id")
    .limit(limit)
    .execute();
  return rows.map(({ id }) => id);
}
