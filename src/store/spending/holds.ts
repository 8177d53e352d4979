import { inMs } from "../../base/time.ts";
import { isLeaseHeld, keepLease } from "../lease.ts";
import { rowsIn, updateRows } from "../rows.ts";
import { now, type Store } from "../store.ts";

const HOLD_MS = 12_000;

export const holdEnd = (): string => inMs(HOLD_MS);

/** Shows other processes that a reservation's call is still in flight, and so may give money back. */
export function keepHolding(store: Store, id: string): () => Promise<void> {
  return keepLease(id, HOLD_MS, (held_until) => updateRows(store, "ledger", { id, state: "reserved" }, { held_until }))
    .stop;
}

/** Whether a live process has money reserved: in this session, or with null in any. */
export async function isAnyHeld(store: Store, sessionId: string | null): Promise<boolean> {
  const held = rowsIn(store, "ledger", { session_id: sessionId || undefined })
    .select(["id", "held_until"])
    .where("held_until", ">", now())
    .where("reserved_micro_usd", ">", 0);
  return (await held.execute()).some(({ id, held_until }) => isLeaseHeld(id, held_until ?? ""));
}
