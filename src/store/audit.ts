import { type SqlBool, sql } from "kysely";
import { insertRows, newestFirst, rowsIn } from "./rows.ts";
import type { AuditEntry } from "./shapes.ts";
import { newId, now, type Store } from "./store.ts";

export type Decision = Omit<AuditEntry, "id" | "at">;

const COLUMNS = ["id", "at", "actor", "action", "subject", "reason"] as const;

/** The log is only ever added to. */
export async function appendAudit(store: Store, decision: Decision): Promise<void> {
  await insertRows(store, "audit", [{ id: newId(), at: now(), ...decision }]);
}

export interface AuditFilter {
  /** A part of the name, the action, the subject or the reason, in any case. */
  search?: string;
  actor?: string;
  /** How the action begins. */
  action?: string;
  since?: string;
  until?: string;
}

const likeText = (text: string): string => text.replace(/[!%_]/g, "!$&");

/** Newest first. `before` is the id of the last entry that the reader has. */
export function listAudit(
  store: Store,
  limit: number,
  { before, search, actor, action, since, until }: AuditFilter & { before?: string } = {},
): Promise<AuditEntry[]> {
  let query = rowsIn(store, "audit", { actor: actor || undefined }).select(COLUMNS);
  if (since) query = query.where("at", ">=", since);
  if (until) query = query.where("at", "<", until);
  if (action) query = query.where(sql<SqlBool>`action like ${`${likeText(action)}%`} escape '!'`);
  if (search) {
    query = query.where(sql<SqlBool>`lower(actor || ' ' || action || ' ' || subject || ' ' || coalesce(reason, ''))
      like lower(${`%${likeText(search)}%`}) escape '!'`);
  }
  return newestFirst(query, { limit, before });
}

/** The actions by which a person takes something out of the inbox as it is. */
export const DISMISS = {
  cluster: "dismiss cluster",
  run: "dismiss run",
  session: "dismiss fix",
  campaign: "dismiss heal",
  job: "dismiss job",
} as const;

/** The action that cancels the earlier ones of that name, for one subject. */
export const takingBack = (action: string): string => `take back ${action}`;

/** The latest. */
export function findAudit(store: Store, action: string, subject: string): Promise<AuditEntry | undefined> {
  return rowsIn(store, "audit", { action, subject }).select(COLUMNS).orderBy("id", "desc").executeTakeFirst();
}
