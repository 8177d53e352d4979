import { findAudit, takingBack } from "../audit.ts";
import { deleteRows, rowsIn, upsertRow } from "../rows.ts";
import type { Quarantine, TestName } from "../shapes.ts";
import { newId, now, type Store } from "../store.ts";
import { testDigest } from "./test-name.ts";

const MAX_SUBJECT_LENGTH = 400;

/** How the audit log names a test. */
export const auditSubject = ({ suite, id }: TestName): string => `${suite}: ${id}`.slice(0, MAX_SUBJECT_LENGTH);

/** Those in force, the soonest to end first. One that an agent's script made is taken back by the hooks. */
export async function listQuarantines(store: Store): Promise<Quarantine[]> {
  const rows = await rowsIn(store, "quarantines").selectAll().where("ends_at", ">", now()).orderBy("ends_at").execute();
  const inForce: Quarantine[] = [];
  for (const { id, ends_at: until, reason, actor: by, at, ...row } of rows) {
    const test = JSON.parse(row.test) as TestName;
    const takenBack = await findAudit(store, takingBack("quarantine"), auditSubject(test));
    if (!takenBack || takenBack.at < at) inForce.push({ id, test, until, reason, by, at });
  }
  return inForce;
}

/** Replaces the test's earlier quarantine. */
export async function saveQuarantine(store: Store, given: Omit<Quarantine, "id" | "at">): Promise<Quarantine> {
  const quarantine = { ...given, id: newId(), at: now() };
  const { id, test, until, reason, by, at } = quarantine;
  const terms = { id, test: JSON.stringify(test), ends_at: until, reason, actor: by, at };
  await upsertRow(store, "quarantines", ["test_key"], { test_key: testDigest(test), ...terms });
  return quarantine;
}

export async function deleteQuarantine(store: Store, id: string): Promise<void> {
  await deleteRows(store, "quarantines", { id });
}
