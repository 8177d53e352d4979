import { OPEN_STATES } from "./jobs.ts";
import { hasRows, rowsIn, updateRows, upsertRow } from "./rows.ts";
import type { ScheduleMarkRow } from "./schema/jobs.ts";
import type { Store } from "./store.ts";

/** Holds the schedule's mark, as a firing does, so that none can start meanwhile. */
export async function hasOtherFiring(store: Store, schedule: string, family: string): Promise<boolean> {
  await updateRows(store, "schedule_marks", { name: schedule }, { name: schedule });
  return hasRows(rowsIn(store, "jobs", { schedule, state: OPEN_STATES }).where("family_id", "<>", family));
}

/** Reads a schedule's mark, and keeps every other server from it until the transaction ends. */
export function lockMark(store: Store, name: string, timing: string, at: Date): Promise<ScheduleMarkRow> {
  return upsertRow(store, "schedule_marks", ["name"], { name, timing, handled_until: at.toISOString() }, { name });
}

export async function moveMark(store: Store, name: string, timing: string, at: Date): Promise<void> {
  await updateRows(store, "schedule_marks", { name }, { timing, handled_until: at.toISOString() });
}
