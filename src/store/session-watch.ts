import { chunksOf } from "../base/lists.ts";
import { BATCH } from "./batches.ts";
import type { SessionWatchRow } from "./schema/jobs.ts";
import type { Store } from "./store.ts";

function freshWatch({ projectId }: Store, sessionId: string): SessionWatchRow {
  return { project_id: projectId, session_id: sessionId, events: 0, stopped_by: null, alive_until: null };
}

export function readWatch({ db, projectId }: Store, sessionId: string): Promise<SessionWatchRow | undefined> {
  return db
    .selectFrom("session_watch")
    .selectAll()
    .where((where) => where.and({ project_id: projectId, session_id: sessionId }))
    .executeTakeFirst();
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
  return store.db.transaction().execute(async (db) => {
    const { events: total } = await db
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
    const rows = events.map((event, at) => ({
      project_id: store.projectId,
      session_id: sessionId,
      position: first + at,
      event,
    }));
    for (const chunk of chunksOf(rows, BATCH)) await db.insertInto("session_events").values(chunk).execute();
  });
}

export function readEvents(
  { db, projectId }: Store,
  sessionId: string,
  { after, limit }: { after: number; limit: number },
): Promise<{ position: number; event: string }[]> {
  return db
    .selectFrom("session_events")
    .select(["position", "event"])
    .where((where) => where.and({ project_id: projectId, session_id: sessionId }))
    .where("position", ">", after)
    .orderBy("position")
    .limit(limit)
    .execute();
}
