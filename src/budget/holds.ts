import { inMs } from "../base/time.ts";
import { now, type Store } from "../store/store.ts";

const HOLD_MS = 12_000;

export const holdEnd = (): string => inMs(HOLD_MS);

/** Shows other processes that a reservation's call is still in flight, and so may give money back. */
export function keepHolding({ db }: Store, id: string): () => void {
  const renew = async (): Promise<void> => {
    await db
      .updateTable("ledger")
      .set({ held_until: holdEnd() })
      .where((where) => where.and({ id, state: "reserved" }))
      .execute();
  };
  // The row was written with its first hold. One that cannot be renewed runs out by itself.
  const timer = setInterval(() => renew().catch(() => {}), HOLD_MS / 3).unref();
  return () => clearInterval(timer);
}

/** Whether a live process has money reserved: in this session, or with null in any. */
export async function isAnyHeld({ db, projectId }: Store, sessionId: string | null): Promise<boolean> {
  const held = db
    .selectFrom("ledger")
    .select("id")
    .where((where) => where.and({ project_id: projectId, ...(sessionId && { session_id: sessionId }) }))
    .where("held_until", ">", now())
    .where("reserved_micro_usd", ">", 0);
  return (await held.limit(1).executeTakeFirst()) !== undefined;
}
