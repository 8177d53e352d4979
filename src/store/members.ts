import { randomBytes } from "node:crypto";
import { type SelectQueryBuilder, sql } from "kysely";
import { sha256 } from "../base/text.ts";
import { deleteRows, hasRows, insertNewRows, insertRows, rowsIn, updateRows } from "./rows.ts";
import type { Role } from "./schema/members.ts";
import type { Member, NewToken, TokenView } from "./shapes.ts";
import { newId, now, type Store } from "./store.ts";
import type { Tables } from "./tables.ts";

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

/** Who asks. `member` is null for the person at a laptop, who needs no account. */
export interface Caller {
  name: string;
  role: Role;
  member: string | null;
}

/** A token's last use is written no more often, so that reading costs no write. */
const USE_PRECISION_MS = 60_000;

/** The prefix lets a secret scanner find a leaked one. */
export function newSecret(): string {
  return `fg_${randomBytes(32).toString("hex")}`;
}

export async function insertToken(store: Store, owner: Member, label: string): Promise<NewToken> {
  const [id, token, createdAt] = [newId(), newSecret(), now()];
  await insertRows(store, "tokens", [
    { id, member_id: owner.id, label, hash: sha256(token), created_at: createdAt, last_used_at: null },
  ]);
  return { id, member: owner.name, label, createdAt, lastUsedAt: null, token };
}

export async function deleteToken(store: Store, id: string): Promise<void> {
  await deleteRows(store, "tokens", { id });
}

const withOwners = ({ db, projectId }: Store): SelectQueryBuilder<Tables, "tokens" | "members", object> =>
  db.selectFrom("tokens").innerJoin("members", "members.id", "member_id").where("tokens.project_id", "=", projectId);

/** An admin sees everyone's. */
export function listTokens(store: Store, caller: Caller): Promise<TokenView[]> {
  return withOwners(store)
    .select(["tokens.id", "name as member", "label", "tokens.created_at as createdAt", "last_used_at as lastUsedAt"])
    .$if(caller.role !== "admin", (query) => query.where("member_id", "=", caller.member ?? ""))
    .orderBy("tokens.id")
    .execute();
}

export async function holderOf(store: Store, token: string): Promise<Caller | null> {
  const known = withOwners(store).where("hash", "=", sha256(token));
  const row = await known.select(["tokens.id", "member_id", "name", "role", "last_used_at"]).executeTakeFirst();
  if (!row) return null;
  if (row.last_used_at === null || Date.now() - Date.parse(row.last_used_at) > USE_PRECISION_MS) {
    await updateRows(store, "tokens", { id: row.id }, { last_used_at: now() });
  }
  return { name: row.name, role: row.role, member: row.member_id };
}

export function anyAdminHasToken(store: Store): Promise<boolean> {
  return hasRows(withOwners(store).where("role", "=", "admin"));
}
