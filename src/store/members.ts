import { sql } from "kysely";
import { deleteRows, insertNewRows, rowsIn, updateRows } from "./rows.ts";
import type { Role } from "./schema/members.ts";
import type { Member } from "./shapes.ts";
import type { Store } from "./store.ts";

export const nameKeyOf = (name: string): string => name.trim().normalize("NFKC").toLowerCase();

export function listMembers(store: Store): Promise<Member[]> {
  return rowsIn(store, "members")
    .select(["id", "name", "role", "created_at as createdAt"])
    .orderBy("name_key")
    .execute();
}

/** Until the transaction ends. A write that changes nothing takes the lock of the project's row. */
export async function lockMembers({ db, projectId }: Store): Promise<void> {
  await db.updateTable("projects").set({ created_at: sql`created_at` }).where("id", "=", projectId).execute();
}

/** False if the name is taken. */
export async function insertMember(store: Store, { createdAt, ...member }: Member): Promise<boolean> {
  const row = { ...member, name_key: nameKeyOf(member.name), created_at: createdAt };
  return (await insertNewRows(store, "members", [row])) > 0;
}

export async function setRole(store: Store, id: string, role: Role): Promise<void> {
  await updateRows(store, "members", { id }, { role });
}

export async function deleteMember(store: Store, id: string): Promise<void> {
  await deleteRows(store, "members", { id });
}
