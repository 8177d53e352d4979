import { newId, now, type Store } from "../store/store.ts";
import { type TestName, testDigest } from "./cluster-label.ts";

export interface Quarantine {
  id: string;
  test: TestName;
  /** An ISO time. */
  until: string;
  reason: string;
  by: string;
  at: string;
}

/** Those in force, the soonest to end first. */
export async function listQuarantines({ db, projectId }: Store): Promise<Quarantine[]> {
  const rows = await db
    .selectFrom("quarantines")
    .selectAll()
    .where("project_id", "=", projectId)
    .where("ends_at", ">", now())
    .orderBy("ends_at")
    .execute();
  return rows.map(({ id, test, ends_at: until, reason, actor: by, at }) => {
    return { id, test: JSON.parse(test) as TestName, until, reason, by, at };
  });
}

/** Replaces the test's earlier quarantine. */
export async function saveQuarantine(
  { db, projectId }: Store,
  given: Omit<Quarantine, "id" | "at">,
): Promise<Quarantine> {
  const quarantine = { ...given, id: newId(), at: now() };
  const { id, test, until, reason, by, at } = quarantine;
  const terms = { id, test: JSON.stringify(test), ends_at: until, reason, actor: by, at };
  await db
    .insertInto("quarantines")
    .values({ project_id: projectId, test_key: testDigest(test), ...terms })
    .onConflict((conflict) => conflict.columns(["project_id", "test_key"]).doUpdateSet(terms))
    .execute();
  return quarantine;
}

export async function deleteQuarantine({ db, projectId }: Store, id: string): Promise<void> {
  await db.deleteFrom("quarantines").where("project_id", "=", projectId).where("id", "=", id).execute();
}
