import { stringify } from "csv-stringify/sync";
import { type AuditFilter, listAudit } from "../../store/audit.ts";
import { BATCH, inBatches, type Page, type PageRequest, readPage } from "../../store/paging.ts";
import type { AuditEntry } from "../../store/shapes.ts";
import type { Store } from "../../store/store.ts";

export function pageOfAudit(store: Store, request: PageRequest & AuditFilter): Promise<Page<AuditEntry>> {
  return readPage(request, ({ limit, ...filter }) => listAudit(store, limit, filter));
}

/** All that match, newest first. No cell can run as a formula in a spreadsheet. */
export async function* auditCsv(store: Store, filter: AuditFilter): AsyncGenerator<Buffer> {
  const options = { columns: ["at", "actor", "action", "subject", "reason"], escape_formulas: true };
  yield Buffer.from(stringify([], { ...options, header: true }));
  const after = (last?: AuditEntry): Promise<AuditEntry[]> => listAudit(store, BATCH, { ...filter, before: last?.id });
  for await (const entries of inBatches(after)) yield Buffer.from(stringify(entries, options));
}
