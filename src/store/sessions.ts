import { sql } from "kysely";
import { Refusal } from "../base/refusal.ts";
import type { PageRequest } from "./paging.ts";
import { idMatches } from "./runs.ts";
import type { JobRow } from "./schema/jobs.ts";
import type { SessionRow } from "./schema/records.ts";
import { now, type Store } from "./store.ts";
import { runsOfOpenCauses } from "./triage/open.ts";

/** `entry` is a call that was never settled, or was charged its whole reservation for want of a count of its tokens. */
export const IS_ESTIMATE = sql<boolean>`(entry.reserved_micro_usd > 0 and (entry.state = 'reserved'
  or (entry.state = 'charged' and entry.charged_micro_usd = entry.reserved_micro_usd)))`;

export interface NewSession {
  id: string;
  run_id: string;
  asked_run_id: string | null;
  cap_micro_usd: number;
  record: string | null;
}

export async function insertSession({ db, projectId }: Store, session: NewSession): Promise<void> {
  await db
    .insertInto("fix_sessions")
    .values({ ...session, project_id: projectId, started_at: now(), ended_at: null, committed_micro_usd: 0 })
    .execute();
}

/** With `replacing`, it writes only while that is the session's record. Returns whether it wrote. */
export async function setSessionRecord(
  { db, projectId }: Store,
  id: string,
  { record, ended, replacing }: { record: string; ended: boolean; replacing?: string },
): Promise<boolean> {
  const { numUpdatedRows } = await db
    .updateTable("fix_sessions")
    .set({ record, ended_at: ended ? now() : null })
    .where((where) => where.and({ project_id: projectId, id, ...(replacing && { record: replacing }) }))
    .executeTakeFirstOrThrow();
  return numUpdatedRows > 0n;
}

export async function sessionRecordBlob({ db, projectId }: Store, id: string): Promise<string> {
  const { record } = await db
    .selectFrom("fix_sessions")
    .select("record")
    .where((where) => where.and({ project_id: projectId, id }))
    .executeTakeFirstOrThrow();
  return record ?? "";
}

/** Micro-dollars by issue. A call that was never settled counts at its reservation. */
export async function spendByIssue({ db, projectId }: Store, id: string): Promise<Map<string, number>> {
  const cost = sql`sum(case when state = 'reserved' then reserved_micro_usd else charged_micro_usd end)`;
  const rows = await db
    .selectFrom("ledger")
    .select(["issue_id", cost.as("cost")])
    .where((where) => where.and({ project_id: projectId, session_id: id }))
    .groupBy("issue_id")
    .execute();
  return new Map(rows.map((row) => [row.issue_id, Number(row.cost)]));
}

/** Ids that were made in the same minute begin alike. */
export function ambiguousSession(idPart: string): Refusal {
  return new Refusal("SESSION_AMBIGUOUS", {
    problem: `More than one session or run matches "${idPart}".`,
    remedy: "Give the id as `fairgreen sessions` or `fairgreen runs` lists it.",
  });
}

export async function findSessionRow({ db, projectId }: Store, idPart: string): Promise<SessionRow | undefined> {
  const [row, other] = await db
    .selectFrom("fix_sessions")
    .selectAll()
    .where("project_id", "=", projectId)
    .where("record", "is not", null)
    .where(idMatches(idPart))
    .limit(2)
    .execute();
  if (other) throw ambiguousSession(idPart);
  return row;
}

/** A queued session has only its job, until a worker has run the tests. */
export async function queuedSession({ db, projectId }: Store, idPart: string): Promise<string | undefined> {
  const [job, other] = await db
    .selectFrom("jobs")
    .select("id")
    .where((where) => where.and({ project_id: projectId, kind: "fix" }))
    .where("state", "!=", "done")
    .where(idMatches(idPart))
    .limit(2)
    .execute();
  if (other) throw ambiguousSession(idPart);
  return job?.id;
}

/** One more than the limit, for `pageOf`. */
export function listSessionRows(
  store: Store,
  { limit, before, run }: PageRequest & { run?: string },
): Promise<SessionRow[]> {
  let query = store.db.selectFrom("fix_sessions").selectAll().where("project_id", "=", store.projectId);
  if (before) query = query.where("id", "<", before);
  if (run) query = query.where((where) => where("run_id", "=", run).or("asked_run_id", "=", run));
  return query
    .where("record", "is not", null)
    .orderBy("id", "desc")
    .limit(limit + 1)
    .execute();
}

/** The first jobs of sessions that have no row yet. They are few, and a query for a page would walk all that are done. */
export async function listUnbegunSessions(
  { db, projectId }: Store,
  { before, run }: PageRequest & { run?: string },
): Promise<JobRow[]> {
  const jobs = await db
    .selectFrom("jobs")
    .selectAll()
    .where((where) => where.and({ project_id: projectId, kind: "fix" }))
    .where("state", "in", ["waiting", "queued", "running", "parked"])
    .execute();
  return jobs.filter(({ id, run_id }) => (!before || id < before) && (!run || run_id === run));
}

/** Newest first: the queued sessions that began with a cause which still fails somewhere. */
export function sessionsOfOpenCauses({ db, projectId }: Store): Promise<SessionRow[]> {
  return db
    .selectFrom("fix_sessions as f")
    .selectAll()
    .where("f.run_id", "in", runsOfOpenCauses(projectId))
    .where("f.ended_at", "is not", null)
    .where((where) => where.exists(where.selectFrom("jobs").select("id").whereRef("jobs.id", "=", "f.id")))
    .orderBy("f.id", "desc")
    .execute();
}

/** How often a worker took up a job of the session that another start had left unfinished. */
export async function countRestarts({ db }: Store, id: string): Promise<number> {
  const { restarts } = await db
    .selectFrom("jobs")
    .select(sql`sum(claims - 1)`.as("restarts"))
    .where("family_id", "=", sql<string>`(select family_id from jobs where id = ${id})`)
    .where("kind", "in", ["fix", "issue"])
    .where("claims", ">", 1)
    .executeTakeFirstOrThrow();
  return Number(restarts ?? 0);
}

/** Micro-dollars, of a session or a campaign. */
export async function chargedTo({ db, projectId }: Store, id: string): Promise<number> {
  const { spent } = await db
    .selectFrom("ledger")
    .select(({ fn }) => fn.sum("charged_micro_usd").as("spent"))
    .where((where) => where.and({ project_id: projectId, session_id: id }))
    .executeTakeFirstOrThrow();
  return Number(spent ?? 0);
}

/** Whether a call of a session or a campaign counts at the most that it could cost, since its real cost is not known. */
export async function hasEstimates({ db }: Store, id: string): Promise<boolean> {
  const calls = db.selectFrom("ledger as entry").select("id").where("session_id", "=", id);
  return (await calls.where(IS_ESTIMATE).limit(1).executeTakeFirst()) !== undefined;
}
