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
