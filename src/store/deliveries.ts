import { readRows, updateRows, upsertRow } from "./rows.ts";
import { now, type Store } from "./store.ts";

export async function readDelivery(
  store: Store,
  branch: string,
): Promise<{ patch: Buffer; url: string | null } | undefined> {
  const [row] = await readRows(store, "deliveries", { branch });
  return row && { url: row.url, patch: Buffer.from(row.patch, "base64") };
}

export async function noteDelivery(store: Store, branch: string, patch: Buffer): Promise<void> {
  await upsertRow(store, "deliveries", ["branch"], { branch, patch: patch.toString("base64"), url: null, at: now() });
}

export async function notePullRequest(store: Store, branch: string, url: string): Promise<void> {
  await updateRows(store, "deliveries", { branch }, { url });
}
