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

export const SESSION_CAP: Cap = {
  lane: "fix",
  setting: "agent.fix.maxBudgetUsd",
  async take({ db }, id, { microUsd }) {
    const { numUpdatedRows } = await db
      .updateTable("fix_sessions")
      .set((row) => ({ committed_micro_usd: row("committed_micro_usd", "+", microUsd) }))
      .where("id", "=", id)
      .where((row) => row(row("committed_micro_usd", "+", microUsd), "<=", row.ref("cap_micro_usd")))
      .executeTakeFirstOrThrow();
    return numUpdatedRows > 0n;
  },
  async correct({ db }, id, { microUsd }) {
    await db
      .updateTable("fix_sessions")
      .set((row) => ({ committed_micro_usd: row("committed_micro_usd", "+", microUsd) }))
      .where("id", "=", id)
      .execute();
  },
  async free(store, id) {
    const row = await rowsIn(store, "fix_sessions", { id }).selectAll().executeTakeFirstOrThrow();
    return row.cap_micro_usd - row.committed_micro_usd;
  },
};

export const CAMPAIGN_CAP: Cap = {
  lane: "heal",
  setting: "agent.heal.maxTokensPerTask",
  async take({ db }, id, { tokens }) {
    const { numUpdatedRows } = await db
      .updateTable("campaigns")
      .set((row) => ({ committed_tokens: row("committed_tokens", "+", tokens) }))
      .where("id", "=", id)
      .where((row) => row(row("committed_tokens", "+", tokens), "<=", row.ref("cap_tokens")))
      .executeTakeFirstOrThrow();
    return numUpdatedRows > 0n;
  },
  async correct({ db }, id, { tokens }) {
    await db
      .updateTable("campaigns")
      .set((row) => ({ committed_tokens: row("committed_tokens", "+", tokens) }))
      .where("id", "=", id)
      .execute();
  },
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
