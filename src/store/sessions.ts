import { sql } from "kysely";
import { Refusal } from "../base/refusal.ts";
import { idMatches } from "./ids.ts";
import { OPEN_STATES } from "./jobs.ts";
import type { PageRequest } from "./paging.ts";
import { insertRows, newestFirst, readRows, rowsIn, updateRows } from "./rows.ts";
import type { JobRow } from "./schema/jobs.ts";
import type { SessionRow } from "./schema/records.ts";
import { now, type Store } from "./store.ts";
import { runsOfOpenCauses } from "./triage/open.ts";

type NewSession = Pick<SessionRow, "id" | "run_id" | "asked_run_id" | "cap_micro_usd" | "record">;

export async function insertSession(store: Store, session: NewSession): Promise<void> {
  await insertRows(store, "fix_sessions", [{ ...session, started_at: now(), ended_at: null, committed_micro_usd: 0 }]);
}

/** With `replacing`, it writes only while that is the session's record. Returns whether it wrote. */
export function setSessionRecord(
  store: Store,
  id: string,
  { record, ended, replacing }: { record: string; ended: boolean; replacing?: string },
): Promise<boolean> {
  const match = { id, record: replacing || undefined };
  return updateRows(store, "fix_sessions", match, { record, ended_at: ended ? now() : null });
}

export async function sessionRecordBlob(store: Store, id: string): Promise<string> {
  return (await rowsIn(store, "fix_sessions", { id }).select("record").executeTakeFirstOrThrow()).record ?? "";
}

/** Ids that were made in the same minute begin alike. */
export function ambiguousSession(idPart: string): Refusal {
  return new Refusal("SESSION_AMBIGUOUS", {
    problem: `More than one session or run matches "${idPart}".`,
    remedy: "Give the id as `fairgreen sessions` or `fairgreen runs` lists it.",
  });
}

export async function findSessionRow(store: Store, idPart: string): Promise<SessionRow | undefined> {
  const begun = rowsIn(store, "fix_sessions").selectAll().where("record", "is not", null);
  const [row, other] = await begun.where(idMatches(idPart)).limit(2).execute();
  if (other) throw ambiguousSession(idPart);
  return row;
}

/** A queued session has only its job, until a worker has run the tests. */
export async function queuedSession(store: Store, idPart: string): Promise<string | undefined> {
  const queued = rowsIn(store, "jobs", { kind: "fix" }).select("id").where("state", "!=", "done");
  const [job, other] = await queued.where(idMatches(idPart)).limit(2).execute();
  if (other) throw ambiguousSession(idPart);
  return job?.id;
}

/** One more than the limit, for `pageOf`. */
export function listSessionRows(
  store: Store,
  { limit, before, run }: PageRequest & { run?: string },
): Promise<SessionRow[]> {
  let query = rowsIn(store, "fix_sessions").selectAll().where("record", "is not", null);
  if (run) query = query.where((where) => where("run_id", "=", run).or("asked_run_id", "=", run));
  return newestFirst(query, { limit: limit + 1, before });
}

/** The first jobs of sessions that have no row yet. They are few, and a query for a page would walk all that are done. */
export async function listUnbegunSessions(
  store: Store,
  { before, run }: PageRequest & { run?: string },
): Promise<JobRow[]> {
  const jobs = await readRows(store, "jobs", { kind: "fix", state: [...OPEN_STATES, "parked"] });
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
