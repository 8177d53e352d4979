import { inMs } from "../base/time.ts";
import { isLeaseHeld } from "./lease.ts";
import { rowsIn } from "./rows.ts";
import type { WorkerRow } from "./schema/jobs.ts";
import type { Store } from "./store.ts";

/** A worker that died stays on the list this long. */
const LOST_FOR_MS = 24 * 3600 * 1000;

export async function noteWorker({ db, projectId }: Store, worker: Omit<WorkerRow, "project_id">): Promise<void> {
  const { state, alive_until } = worker;
  await db
    .insertInto("workers")
    .values({ ...worker, project_id: projectId })
    .onConflict((conflict) => conflict.column("id").doUpdateSet({ state, alive_until }))
    .execute();
}

export async function removeWorker({ db, projectId }: Store, id: string): Promise<void> {
  await db
    .deleteFrom("workers")
    .where("project_id", "=", projectId)
    .where((where) => where("id", "=", id).or("alive_until", "<", inMs(-LOST_FOR_MS)))
    .execute();
}

export function readWorkers(store: Store): Promise<WorkerRow[]> {
  const known = rowsIn(store, "workers").selectAll().where("alive_until", ">=", inMs(-LOST_FOR_MS));
  return known.orderBy("id", "desc").execute();
}

export async function hasLiveWorker(store: Store): Promise<boolean> {
  return (await readWorkers(store)).some(
    ({ id, state, alive_until }) => state === "working" && isLeaseHeld(id, alive_until),
  );
}
