import { sql } from "kysely";
import { readRows } from "../rows.ts";
import { now, type Store } from "../store.ts";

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
