import { idMatches } from "./runs.ts";
import { now, type Store } from "./store.ts";

export async function insertSession(store: Store, id: string, runId: string, capMicroUsd: number): Promise<void> {
  await store.db
    .insertInto("fix_sessions")
    .values({
      ...{
        id,
        project_id: store.projectId,
        run_id: runId,
        started_at: now(),
        ended_at: null,
        record: null,
        asked_run_id: null,
      },
      ...{ cap_micro_usd: capMicroUsd, committed_micro_usd: 0 },
    })
    .execute();
}

export async function saveSessionRecord({ db, blobs }: Store, id: string, text: string, ended: boolean): Promise<void> {
  const record = await blobs.put(text);
  await db
    .updateTable("fix_sessions")
    .set({ record, ended_at: ended ? now() : null })
    .where("id", "=", id)
    .execute();
}

/** The blob of the newest session whose id begins or ends with `idPart`. */
export async function findSessionRecord({ db, projectId }: Store, idPart: string): Promise<string | null> {
  const row = await db
    .selectFrom("fix_sessions")
    .select("record")
    .where("project_id", "=", projectId)
    .where(idMatches(idPart))
    .orderBy("id", "desc")
    .executeTakeFirst();
  return row?.record ?? null;
}
