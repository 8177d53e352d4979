import { idMatches, onlyMatch } from "./ids.ts";
import type { PageRequest } from "./paging.ts";
import { hasRows, insertRows, newestFirst, type RowValues, readRows, rowsIn, updateRows, upsertRow } from "./rows.ts";
import type { JobRow, JobState } from "./schema/jobs.ts";
import { newId, now, type Store } from "./store.ts";

export const OPEN_STATES: readonly JobState[] = ["waiting", "queued", "running"];

type Links = "lane" | "width" | "open_key" | "schedule" | "run_id" | "session_id" | "campaign_id";

export type NewJob = Pick<JobRow, "kind" | "title" | "payload"> & Partial<Pick<JobRow, "id" | Links>>;

function rowOf(job: NewJob, requestedBy: string): RowValues<"jobs"> {
  const id = job.id ?? newId();
  return {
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

export async function readJob(store: Store, id: string): Promise<JobRow | undefined> {
  return (await readRows(store, "jobs", { id }))[0];
}

/** Oldest first. */
export function readFamily(store: Store, familyId: string): Promise<JobRow[]> {
  return rowsIn(store, "jobs", { family_id: familyId }).selectAll().orderBy("id").execute();
}

export function hasOpenJob(store: Store, of: { schedule: string } | { session_id: string }): Promise<boolean> {
  return hasRows(rowsIn(store, "jobs", { ...of, state: OPEN_STATES }));
}

/** The first job of a queued session that was asked to fix this run, or began with it, and has not ended. */
export function openFixOfRun(store: Store, runId: string): Promise<JobRow | undefined> {
  const open = rowsIn(store, "jobs", { state: OPEN_STATES, kind: ["fix", "issue", "close"] });
  const asked = store.db.selectFrom("fix_sessions").select("id").where("asked_run_id", "=", runId);
  return store.db
    .selectFrom("jobs")
    .selectAll()
    .where("id", "in", open.select("session_id").$castTo<string>())
    .where((where) => where("run_id", "=", runId).or("id", "in", asked))
    .executeTakeFirst();
}

/** Starts a family. If an open job has the same key, that one is returned. */
export function insertJob(store: Store, job: NewJob, requestedBy: string): Promise<JobRow> {
  const row = rowOf(job, requestedBy);
  return upsertRow(store, "jobs", ["open_key"], row, { open_key: row.open_key });
}

/** They wait until `releaseWaiting` lets them go. */
export async function insertFollowUps(store: Store, parent: JobRow, jobs: readonly NewJob[]): Promise<void> {
  const inherited = { family_id: parent.family_id, schedule: parent.schedule, state: "waiting" } as const;
  const rows = jobs.map((job) => ({ ...rowOf(job, parent.requested_by), ...inherited }));
  await insertRows(store, "jobs", rows);
}

/** The jobs that a worker may take now: those queued, and those whose lease has run out. */
export async function dueJobIds(store: Store, limit: number): Promise<string[]> {
  const due = rowsIn(store, "jobs", { state: ["queued", "running"] }).where("due_at", "<=", now());
  return (await due.select("id").orderBy("id").limit(limit).execute()).map(({ id }) => id);
}

export interface JobFilter extends PageRequest {
  state?: JobState;
  /** The firings of this schedule. */
  schedule?: string;
}

/** `idPart` is a whole id, its start or its end. */
export async function findJob(store: Store, idPart: string): Promise<JobRow> {
  const alike = rowsIn(store, "jobs").selectAll().where(idMatches(idPart)).limit(2);
  return (
    (await readJob(store, idPart)) ?? onlyMatch(await alike.execute(), "job", idPart, "`fairgreen jobs` lists them.")
  );
}

/** Those that are done are not counted, since there is no end to them. */
export async function countJobs(store: Store): Promise<Record<Exclude<JobState, "done" | "dismissed">, number>> {
  const counts = { waiting: 0, queued: 0, running: 0, parked: 0 };
  const rows = await rowsIn(store, "jobs", { state: Object.keys(counts) as JobState[] })
    .select(({ fn }) => ["state", fn.countAll().as("count")])
    .groupBy("state")
    .execute();
  return { ...counts, ...Object.fromEntries(rows.map(({ state, count }) => [state, Number(count)])) };
}

export function listJobRows(store: Store, { state, schedule, ...page }: JobFilter): Promise<JobRow[]> {
  const jobs = rowsIn(store, "jobs", { state, schedule }).selectAll();
  return newestFirst(schedule ? jobs.whereRef("id", "=", "family_id") : jobs, page);
}

export function latestJob(store: Store, of: Partial<JobRow>): Promise<JobRow | undefined> {
  return rowsIn(store, "jobs", of).selectAll().orderBy("id", "desc").executeTakeFirst();
}

/** The jobs that are not done, and the closes of sessions that ended since. */
export function readUsableJobs(
  store: Store,
  since: string,
): Promise<[Pick<JobRow, "payload">[], Pick<JobRow, "result">[]]> {
  const unfinished = rowsIn(store, "jobs", { state: [...OPEN_STATES, "parked"] });
  const closes = rowsIn(store, "jobs", { kind: "close" }).where("ended_at", ">", since);
  return Promise.all([unfinished.select("payload").execute(), closes.select("result").execute()]);
}

/** An issue's session is closed again after it. */
export async function reopenJob(store: Store, job: Pick<JobRow, "id" | "family_id" | "kind">): Promise<void> {
  const { id, family_id, kind } = job;
  const afresh = { state: "waiting", failures: 0, error_code: null, reason: null, ended_at: null } as const;
  // A notice notes that it may have gone out. Who retries it wants it sent all the same.
  await updateRows(store, "jobs", { id }, kind === "notify" ? { ...afresh, result: null } : afresh);
  if (kind === "issue") await updateRows(store, "jobs", { family_id, kind: "close" }, afresh);
}

export async function dismissParkedJob(store: Store, id: string): Promise<void> {
  await updateRows(store, "jobs", { id }, { state: "dismissed" });
}

/** Not one whose work was asked for again since. */
export async function parkedJobOfCampaign(store: Store, id: string): Promise<JobRow | undefined> {
  const parked = await latestJob(store, { campaign_id: id, state: "parked" });
  const latest = parked && (await latestJob(store, { campaign_id: id, kind: parked.kind }));
  return latest?.id === parked?.id ? parked : undefined;
}
