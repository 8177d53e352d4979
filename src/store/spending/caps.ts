import { sql } from "kysely";
import { readRows, rowsIn } from "../rows.ts";
import { now, type Store } from "../store.ts";

/** What a call costs, or may cost, in both of the units that caps are set in. */
export interface Amount {
  microUsd: number;
  tokens: number;
}

/** The limit on what one fix session or one campaign spends. */
export interface Cap {
  lane: "fix" | "heal";
  /** Its key in the config. */
  setting: string;
  /** One conditional write. False if the amount does not fit. */
  take(store: Store, id: string, amount: Amount): Promise<boolean>;
  correct(store: Store, id: string, by: Amount): Promise<void>;
  /** The micro-dollars that are left. */
  free(store: Store, id: string): Promise<number>;
}

/** A cap that a row keeps in two columns: `cap_UNIT`, and `committed_UNIT`. */
function inRow(table: "fix_sessions" | "campaigns", unit: "micro_usd" | "tokens"): Pick<Cap, "take" | "correct"> {
  const [committed, cap] = [sql.ref(`committed_${unit}`), sql.ref(`cap_${unit}`)];
  const add = async ({ db }: Store, id: string, amount: Amount, mustFit: boolean): Promise<boolean> => {
    const total = sql`${committed} + ${unit === "tokens" ? amount.tokens : amount.microUsd}`;
    const fits = mustFit ? sql`and ${total} <= ${cap}` : sql``;
    const update = sql`update ${sql.table(table)} set ${committed} = ${total} where id = ${id} ${fits}`;
    return Boolean((await update.execute(db)).numAffectedRows);
  };
  return {
    take: (store, id, amount) => add(store, id, amount, true),
    correct: async (store, id, by) => void (await add(store, id, by, false)),
  };
}

export const SESSION_CAP: Cap = {
  lane: "fix",
  setting: "agent.fix.maxBudgetUsd",
  ...inRow("fix_sessions", "micro_usd"),
  async free(store, id) {
    const row = await rowsIn(store, "fix_sessions", { id }).selectAll().executeTakeFirstOrThrow();
    return row.cap_micro_usd - row.committed_micro_usd;
  },
};

export const CAMPAIGN_CAP: Cap = {
  lane: "heal",
  setting: "agent.heal.maxTokensPerTask",
  ...inRow("campaigns", "tokens"),
  free: async () => Number.POSITIVE_INFINITY,
};

/** The limit on one reading outside a fix session. No other process shares it, so it needs no row. */
export function readingCap(capMicroUsd: number): Cap {
  let left = capMicroUsd;
  return {
    lane: "fix",
    setting: "agent.reader.maxUsd",
    async take(_store, _id, { microUsd }) {
      if (microUsd > left) return false;
      left -= microUsd;
      return true;
    },
    async correct(_store, _id, { microUsd }) {
      left -= microUsd;
    },
    free: async () => left,
  };
}

/** In UTC, so that every machine means the same one. */
export const today = (): string => now().slice(0, 10);

/** One conditional write. It counts without a cap too, so that one set at noon knows the morning. */
export async function takeFromDay(
  { db, projectId }: Store,
  day: string,
  microUsd: number,
  cap: number | undefined,
): Promise<boolean> {
  if (cap !== undefined && microUsd > cap) return false;
  const total = sql<number>`daily_spend.committed_micro_usd + excluded.committed_micro_usd`;
  const taken = await db
    .insertInto("daily_spend")
    .values({ project_id: projectId, day, committed_micro_usd: microUsd })
    .onConflict((conflict) => {
      const update = conflict.columns(["project_id", "day"]).doUpdateSet({ committed_micro_usd: total });
      return cap === undefined ? update : update.where(total, "<=", cap);
    })
    .returning("day")
    .executeTakeFirst();
  return taken !== undefined;
}

export async function committedOn(store: Store, day: string): Promise<number> {
  return (await readRows(store, "daily_spend", { day }))[0]?.committed_micro_usd ?? 0;
}
