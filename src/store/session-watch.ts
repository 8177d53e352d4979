import { insertRows, readRows, rowsIn } from "./rows.ts";
import type { SessionWatchRow } from "./schema/jobs.ts";
import { inTransaction, type Store } from "./store.ts";

function freshWatch({ projectId }: Store, sessionId: string): SessionWatchRow {
  return { project_id: projectId, session_id: sessionId, events: 0, stopped_by: null, alive_until: null };
}

export async function readWatch(store: Store, sessionId: string): Promise<SessionWatchRow | undefined> {
  return (await readRows(store, "session_watch", { session_id: sessionId }))[0];
}

export function writeWatch(
  store: Store,
  sessionId: string,
  values: Pick<SessionWatchRow, "stopped_by"> | Pick<SessionWatchRow, "alive_until">,
): Promise<SessionWatchRow> {
  return store.db
    .insertInto("session_watch")
    .values({ ...freshWatch(store, sessionId), ...values })
    .onConflict((conflict) => conflict.column("session_id").doUpdateSet(values))
    .returningAll()
    .executeTakeFirstOrThrow();
}

/** Positions are given out under a lock, so a reader that follows them misses no event of any machine. */
export function appendEvents(store: Store, sessionId: string, events: readonly string[]): Promise<void> {
  return inTransaction(store, async (locked) => {
    const { events: total } = await locked.db
      .insertInto("session_watch")
      .values({ ...freshWatch(store, sessionId), events: events.length })
      .onConflict((conflict) =>
        conflict
          .column("session_id")
          .doUpdateSet((row) => ({ events: row("session_watch.events", "+", events.length) })),
      )
      .returning("events")
      .executeTakeFirstOrThrow();
    const first = total - events.length + 1;
    const rows = events.map((event, at) => ({ session_id: sessionId, position: first + at, event }));
    await insertRows(locked, "session_events", rows);
  });
}

export function readEvents(
  store: Store,
  sessionId: string,
  { after, limit }: { after: number; limit: number },
): Promise<{ position: number; event: string }[]> {
  return rowsIn(store, "session_events", { session_id: sessionId })
    .select(["position", "event"])
    .where("position", ">", after)
    .orderBy("position")
    .limit(limit)
    .execute();
}
