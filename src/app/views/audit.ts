import type { AuditEntry } from "../../store/audit.ts";
import { type Page, type PageRequest, pageOf } from "../../store/paging.ts";
import type { Store } from "../../store/store.ts";
import { byId, startOf } from "./page.ts";

export async function pageOfAudit({ db, projectId }: Store, page: PageRequest): Promise<Page<AuditEntry>> {
  const rows = await db
    .selectFrom("audit")
    .select(["id", "at", "actor", "action", "subject", "reason"])
    .where("project_id", "=", projectId)
    .where("id", "<", startOf(page))
    .orderBy("id", "desc")
    .limit(page.limit + 1)
    .execute();
  return pageOf(rows, page.limit, byId);
}
