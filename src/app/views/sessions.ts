import { Refusal } from "../../base/refusal.ts";
import { toUsd } from "../../budget/money.ts";
import type { SessionRecord } from "../../fix/session-record.ts";
import { type Page, type PageRequest, pageOf } from "../../store/paging.ts";
import type { SessionRow } from "../../store/schema/records.ts";
import type { Store } from "../../store/store.ts";
import { loadSession, readSessionRecord } from "../history.ts";
import { byId, startOf } from "./page.ts";
import type { SessionSummary } from "./shapes/sessions.ts";

/** A record is saved between issues. The row follows each call. */
function withLiveSpend(record: SessionRecord, row: Pick<SessionRow, "committed_micro_usd">): SessionRecord {
  return record.state === "running" ? { ...record, spentUsd: toUsd(Number(row.committed_micro_usd)) } : record;
}

export async function showSession(store: Store, id: string): Promise<SessionRecord> {
  const record = await loadSession(store, id);
  if (!record) {
    const remedy = "`fairgreen log ai` names the sessions.";
    throw new Refusal("SESSION_NOT_FOUND", { problem: `There is no fix session "${id}".`, remedy });
  }
  const row = store.db.selectFrom("fix_sessions").select("committed_micro_usd").where("id", "=", record.id);
  return withLiveSpend(record, await row.executeTakeFirstOrThrow());
}

function summarize({ id, state, startedAt, run, verdict, spentUsd, budgetUsd, issues }: SessionRecord): SessionSummary {
  const fixed = issues.filter(({ outcome }) => outcome === "fixed").length;
  const title = issues[0]?.title ?? "";
  return { id, state, startedAt, run, verdict, spentUsd, budgetUsd, title, issues: issues.length, fixed };
}

export async function pageOfSessions(store: Store, page: PageRequest): Promise<Page<SessionSummary>> {
  const rows = await store.db
    .selectFrom("fix_sessions")
    .select(["id", "record", "committed_micro_usd"])
    .where("project_id", "=", store.projectId)
    .where("id", "<", startOf(page))
    .where("record", "is not", null)
    .orderBy("id", "desc")
    .limit(page.limit + 1)
    .execute();
  const { items, next } = pageOf(rows, page.limit, byId);
  const read = items.map(async (row) =>
    summarize(withLiveSpend(await readSessionRecord(store, row.record ?? ""), row)),
  );
  return { items: await Promise.all(read), next };
}
