import { type SelectQueryBuilder, sql } from "kysely";
import type { TokenUsage } from "../../base/token-usage.ts";
import { hasRows, insertRows, type RowValues, updateRows } from "../rows.ts";
import type { LedgerRow } from "../schema/records.ts";
import { now, type Store } from "../store.ts";
import type { Tables } from "../tables.ts";

/** The sum of some calls. One that was never settled counts at its reservation. */
export const COST = sql`sum(case when entry.state = 'reserved' then reserved_micro_usd else charged_micro_usd end)`;

/** `entry` is a call that was never settled, or was charged its whole reservation for want of a count of its tokens. */
export const IS_ESTIMATE = sql<boolean>`(entry.reserved_micro_usd > 0 and (entry.state = 'reserved'
  or (entry.state = 'charged' and entry.charged_micro_usd = entry.reserved_micro_usd)))`;

/** Starts the reason of a charge that holds only the known part of a cost. */
export const COST_UNKNOWN = "cost unknown";

type NewCall = Omit<
  RowValues<"ledger">,
  "at" | "charged_micro_usd" | "input_tokens" | "cached_tokens" | "output_tokens"
>;

export async function insertCall(store: Store, call: NewCall): Promise<void> {
  const unspent = { charged_micro_usd: 0, input_tokens: 0, cached_tokens: 0, output_tokens: 0 };
  await insertRows(store, "ledger", [{ ...call, ...unspent, at: now() }]);
}

/** False if it has been charged already. */
export function chargeCall(
  store: Store,
  id: string,
  microUsd: number,
  usage: TokenUsage,
  reason: string | null,
): Promise<boolean> {
  const tokens = { input_tokens: usage.input, cached_tokens: usage.cacheRead, output_tokens: usage.output };
  const charged = { ...tokens, state: "charged", charged_micro_usd: microUsd, reason, held_until: null } as const;
  return updateRows(store, "ledger", { id, state: "reserved" }, charged);
}

/** Of a session or a campaign. */
const callsOf = ({ db }: Store, id: string): SelectQueryBuilder<Tables & { entry: LedgerRow }, "entry", object> =>
  db.selectFrom("ledger as entry").where("session_id", "=", id);

/** Micro-dollars by issue. */
export async function spendByIssue(store: Store, id: string): Promise<Map<string, number>> {
  const rows = await callsOf(store, id)
    .select(["issue_id", COST.as("cost")])
    .groupBy("issue_id")
    .execute();
  return new Map(rows.map((row) => [row.issue_id, Number(row.cost)]));
}

/** In micro-dollars. */
export async function chargedTo(store: Store, id: string): Promise<number> {
  const spent = sql`sum(charged_micro_usd)`.as("spent");
  return Number((await callsOf(store, id).select(spent).executeTakeFirstOrThrow()).spent);
}

/** Whether a call counts at the most that it could cost, since its real cost is not known. */
export function hasEstimates(store: Store, id: string): Promise<boolean> {
  return hasRows(callsOf(store, id).where(IS_ESTIMATE));
}

/** What a campaign has been charged, with the reservations that are not settled. */
export async function committedIn(store: Store, id: string): Promise<number> {
  return Number((await callsOf(store, id).select(COST.as("total")).executeTakeFirstOrThrow()).total);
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
