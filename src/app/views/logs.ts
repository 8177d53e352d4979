import { sql } from "kysely";
import { toUsd } from "../../budget/money.ts";
import type { AuditEntry } from "../../store/audit.ts";
import { type Page, type PageRequest, pageOf } from "../../store/paging.ts";
import type { Store } from "../../store/store.ts";
import { byId, recentDays, startOf } from "./page.ts";
import type { DailyCost } from "./shapes/sessions.ts";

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

/** Oldest first. A call that was never settled counts at its reservation. */
export async function costByDay({ db, projectId }: Store, days: number): Promise<DailyCost[]> {
  const rows = await db
    .selectFrom("ledger")
    .select(({ fn }) => [
      sql<string>`substr(at, 1, 10)`.as("day"),
      "model",
      fn.countAll().as("calls"),
      sql`sum(case when state = 'reserved' then reserved_micro_usd else charged_micro_usd end)`.as("cost"),
    ])
    .where("project_id", "=", projectId)
    .where("at", ">=", recentDays(days)[0] ?? "")
    .where("state", "<>", "denied")
    .groupBy(["day", "model"])
    .orderBy("day")
    .orderBy("model")
    .execute();
  return rows.map(({ day, model, calls, cost }) => ({ day, model, calls: Number(calls), usd: toUsd(Number(cost)) }));
}
