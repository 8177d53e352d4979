import { OPEN_STATES } from "./jobs.ts";
import { rowsIn, updateRows } from "./rows.ts";
import type { JobRow } from "./schema/jobs.ts";
import { inTransaction, now, type Store } from "./store.ts";

type FamilyJob = Pick<JobRow, "id" | "state" | "lane" | "width">;

/** Which of a family's open jobs, oldest first, may stop waiting. */
export function nextToRelease(open: readonly FamilyJob[]): FamilyJob[] {
  const active = open.filter(({ state }) => state !== "waiting");
  const waiting = open.filter(({ state }) => state === "waiting");
  const lanes = new Set(active.map(({ lane }) => lane));
  const released: FamilyJob[] = [];
  for (const job of waiting) {
    if (job.lane === null || lanes.has(job.lane) || lanes.size >= job.width) continue;
    lanes.add(job.lane);
    released.push(job);
  }
  return lanes.size === 0 ? waiting.slice(0, 1) : released;
}

async function releaseWaiting(store: Store, familyId: string): Promise<string[]> {
  const open = rowsIn(store, "jobs", { family_id: familyId, state: OPEN_STATES }).orderBy("id");
  const ids = nextToRelease(await open.select(["id", "state", "lane", "width"]).execute()).map(({ id }) => id);
  if (ids.length > 0) await updateRows(store, "jobs", { id: ids }, { state: "queued", due_at: now() });
  return ids;
}

/**
 * Changes a family while no other machine can, then queues the jobs whose turn has come and returns them. So a width
 * holds across machines, and no crash falls between a job's end and the start of the next.
 */
export function changeFamily(
  store: Store,
  familyId: string,
  change: (store: Store) => Promise<void>,
): Promise<string[]> {
  return inTransaction(store, async (locked) => {
    await updateRows(locked, "jobs", { id: familyId }, { family_id: familyId });
    await change(locked);
    return releaseWaiting(locked, familyId);
  });
}
