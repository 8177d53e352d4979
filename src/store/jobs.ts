import type { Selectable } from "kysely";
import { Refusal } from "../base/refusal.ts";
import type { PageRequest } from "./paging.ts";
import { idMatches } from "./runs.ts";
import type { JobRow, JobState } from "./schema/jobs.ts";
import { newId, now, type Store } from "./store.ts";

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

/** The first job of a queued session that was asked to fix this run, or began with it, and has not ended. */
export function openFixOfRun({ db, projectId }: Store, runId: string): Promise<JobRow | undefined> {
  const open = db.selectFrom("jobs").where("project_id", "=", projectId).where("state", "in", OPEN_STATES);
  const asked = db.selectFrom("fix_sessions").select("id").where("asked_run_id", "=", runId);
  return db
    .selectFrom("jobs")
    .selectAll()
    .where("id", "in", open.where("kind", "in", ["fix", "issue", "close"]).select("session_id").$castTo<string>())
    .where((where) => where("run_id", "=", runId).or("id", "in", asked))
    .executeTakeFirst();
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

export interface JobFilter extends PageRequest {
  state?: JobState;
  /** The firings of this schedule. */
  schedule?: string;
}

/** `idPart` is a whole id, its start or its end. */
export async function findJob({ db, projectId }: Store, idPart: string): Promise<JobRow> {
  const own = db.selectFrom("jobs").selectAll().where("project_id", "=", projectId);
  const exact = await own.where("id", "=", idPart).execute();
  const [row, other] = exact.length > 0 ? exact : await own.where(idMatches(idPart)).limit(2).execute();
  if (row && !other) return row;
  throw new Refusal(other ? "JOB_AMBIGUOUS" : "JOB_NOT_FOUND", {
    problem: other ? `More than one job matches "${idPart}".` : `There is no job "${idPart}".`,
    remedy: "`fairgreen jobs` lists them.",
  });
}

/** Those that are done are not counted, since there is no end to them. */
export async function countJobs({
  db,
  projectId,
}: Store): Promise<Record<Exclude<JobState, "done" | "dismissed">, number>> {
  const counts = { waiting: 0, queued: 0, running: 0, parked: 0 };
  const rows = await db
    .selectFrom("jobs")
    .select(({ fn }) => ["state", fn.countAll().as("count")])
    .where("project_id", "=", projectId)
    .where("state", "in", Object.keys(counts) as JobState[])
    .groupBy("state")
    .execute();
  return { ...counts, ...Object.fromEntries(rows.map(({ state, count }) => [state, Number(count)])) };
}

/** One more than the limit, for `pageOf`. */
export async function listJobRows({ db, projectId }: Store, filter: JobFilter): Promise<JobRow[]> {
  const { state, schedule, before, limit } = filter;
  let query = db.selectFrom("jobs").selectAll().where("project_id", "=", projectId);
  if (state) query = query.where("state", "=", state);
  if (schedule) query = query.where("schedule", "=", schedule).whereRef("id", "=", "family_id");
  if (before) query = query.where("id", "<", before);
  return query
    .orderBy("id", "desc")
    .limit(limit + 1)
    .execute();
}

export function latestJob({ db, projectId }: Store, of: Partial<JobRow>): Promise<JobRow | undefined> {
  return db
    .selectFrom("jobs")
    .selectAll()
    .where((where) => where.and({ project_id: projectId, ...of }))
    .orderBy("id", "desc")
    .executeTakeFirst();
}

/** The jobs that are not done, and the closes of sessions that ended since. */
export function readUsableJobs(
  { db, projectId }: Store,
  since: string,
): Promise<[Pick<JobRow, "payload">[], Pick<JobRow, "result">[]]> {
  const own = db.selectFrom("jobs").where("project_id", "=", projectId);
  return Promise.all([
    own
      .select("payload")
      .where("state", "in", [...OPEN_STATES, "parked"])
      .execute(),
    own.select("result").where("kind", "=", "close").where("ended_at", ">", since).execute(),
  ]);
}

/** An issue's session is closed again after it. */
export async function reopenJob(
  { db }: Store,
  { id, family_id, kind }: Pick<JobRow, "id" | "family_id" | "kind">,
): Promise<void> {
  const afresh = { state: "waiting", failures: 0, error_code: null, reason: null, ended_at: null } as const;
  const update = db.updateTable("jobs").set(afresh).where("family_id", "=", family_id);
  // A notice notes that it may have gone out. Who retries it wants it sent all the same.
  await update
    .set(kind === "notify" ? { result: null } : {})
    .where("id", "=", id)
    .execute();
  if (kind === "issue") await update.where("kind", "=", "close").execute();
}

export async function dismissParkedJob({ db }: Store, id: string): Promise<void> {
  await db.updateTable("jobs").set({ state: "dismissed" }).where("id", "=", id).execute();
}

/** Not one whose work was asked for again since. */
export async function parkedJobOfCampaign(store: Store, id: string): Promise<JobRow | undefined> {
  const parked = await latestJob(store, { campaign_id: id, state: "parked" });
  const latest = parked && (await latestJob(store, { campaign_id: id, kind: parked.kind }));
  return latest?.id === parked?.id ? parked : undefined;
}
