import { type AuditEntry, type AuditFilter, listAudit } from "../../store/audit.ts";
import { type Page, type PageRequest, pageOf } from "../../store/paging.ts";
import type { Store } from "../../store/store.ts";
import { byId } from "./page.ts";

export async function pageOfAudit(
  store: Store,
  { limit, ...filter }: PageRequest & AuditFilter,
): Promise<Page<AuditEntry>> {
  return pageOf(await listAudit(store, limit + 1, filter), limit, byId);
}
