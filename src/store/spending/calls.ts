import { sql } from "kysely";
import type { Store } from "../store.ts";

/** What a campaign has been charged, with the reservations that are not settled. */
export async function committedIn({ db }: Store, sessionId: string): Promise<number> {
  const { total } = await db
    .selectFrom("ledger")
    .select(sql`sum(case when state = 'reserved' then reserved_micro_usd else charged_micro_usd end)`.as("total"))
    .where("session_id", "=", sessionId)
    .executeTakeFirstOrThrow();
  return Number(total);
}

/** Is in the reason of a call that the provider did not answer. */
export const TURNED_AWAY = "no answer from the provider";

/** The issues whose last call the provider did not answer, in the session that started from this run. */
export async function issuesTurnedAway({ db }: Store, runId: string): Promise<Set<string>> {
  const lastCalls = db
    .selectFrom("ledger")
    .innerJoin("fix_sessions", "fix_sessions.id", "ledger.session_id")
    .select(({ fn }) => fn.max("ledger.id").as("id"))
    .where("fix_sessions.run_id", "=", runId)
    .where("ledger.state", "=", "charged")
    .groupBy("ledger.issue_id");
  const rows = await db
    .selectFrom("ledger")
    .select("issue_id")
    .where("id", "in", lastCalls)
    .where("reason", "like", `%${TURNED_AWAY}%`)
    .execute();
  return new Set(rows.map(({ issue_id }) => issue_id));
}
