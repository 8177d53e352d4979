import { now, type Store } from "./store.ts";

export async function readDelivery(
  { db, projectId }: Store,
  branch: string,
): Promise<{ patch: Buffer; url: string | null } | undefined> {
  const row = await db
    .selectFrom("deliveries")
    .select(["patch", "url"])
    .where((where) => where.and({ project_id: projectId, branch }))
    .executeTakeFirst();
  return row && { url: row.url, patch: Buffer.from(row.patch, "base64") };
}

export async function noteDelivery({ db, projectId }: Store, branch: string, patch: Buffer): Promise<void> {
  const latest = { patch: patch.toString("base64"), url: null, at: now() };
  await db
    .insertInto("deliveries")
    .values({ project_id: projectId, branch, ...latest })
    .onConflict((conflict) => conflict.columns(["project_id", "branch"]).doUpdateSet(latest))
    .execute();
}

export async function notePullRequest({ db, projectId }: Store, branch: string, url: string): Promise<void> {
  await db
    .updateTable("deliveries")
    .set({ url })
    .where((where) => where.and({ project_id: projectId, branch }))
    .execute();
}
