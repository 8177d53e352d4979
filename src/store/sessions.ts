import { sql } from "kysely";
import { now, type Store } from "./store.ts";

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
