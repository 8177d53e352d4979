import { sql } from "kysely";
import { rowsIn } from "../rows.ts";
import type { Store } from "../store.ts";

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
