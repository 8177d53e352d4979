import { newId, now, type Store } from "./store.ts";

export interface Decision {
  actor: string;
  action: string;
  subject: string;
  reason: string | null;
}

export interface AuditEntry extends Decision {
  id: string;
  at: string;
}

const COLUMNS = ["id", "at", "actor", "action", "subject", "reason"] as const;

/** The log is only ever added to. */
export async function appendAudit({ db, projectId }: Store, decision: Decision): Promise<void> {
  await db
    .insertInto("audit")
    .values({ id: newId(), project_id: projectId, at: now(), ...decision })
    .execute();
}

/** Newest first. `before` is the id of the last entry that the reader has. */
export function listAudit({ db, projectId }: Store, limit: number, before?: string): Promise<AuditEntry[]> {
  return db
    .selectFrom("audit")
    .select(COLUMNS)
    .where("project_id", "=", projectId)
    .$if(before !== undefined, (query) => query.where("id", "<", before ?? ""))
    .orderBy("id", "desc")
    .limit(limit)
    .execute();
}

/** The action that cancels the earlier ones of that name, for one subject. */
export const takingBack = (action: string): string => `take back ${action}`;

/** The latest. */
export function findAudit({ db, projectId }: Store, action: string, subject: string): Promise<AuditEntry | undefined> {
  return db
    .selectFrom("audit")
    .select(COLUMNS)
    .where((where) => where.and({ project_id: projectId, action, subject }))
    .orderBy("id", "desc")
    .executeTakeFirst();
}
