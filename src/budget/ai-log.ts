import { sql } from "kysely";
import { type Page, pageOf } from "../store/paging.ts";
import { idMatches } from "../store/runs.ts";
import type { Store } from "../store/store.ts";
import { COST_UNKNOWN } from "./ledger.ts";
import { toUsd } from "./money.ts";

export interface AiLogFilter {
  /** An ISO time. */
  since?: string;
  /** The start or the end of the id of a session or a campaign. */
  session?: string;
  /** A part of the model's name. */
  model?: string;
  refusalsOnly?: boolean;
  limit: number;
  /** The `next` of the page before. */
  before?: string;
}

/** All the calls of one model on one issue, or one thing that was refused. */
export interface AiLogEntry {
  id: string;
  at: string;
  kind: "task" | "refusal";
  lane: "fix" | "heal";
  /** The fix session or the campaign. Empty for a denial that came before either. */
  session: string;
  subject: string;
  model: string;
  calls: number;
  inputTokens: number;
  cachedTokens: number;
  outputTokens: number;
  /** A call that was never settled, as after a crash, counts at its reservation. */
  usd: number;
  /** An outside agent spent more than `usd`, and did not say how much. */
  spendUnknown: boolean;
  reason: string | null;
}

const COST = sql`sum(case when state = 'reserved' then reserved_micro_usd else charged_micro_usd end)`;

/** Newest first, by each entry's first call, so that a task keeps its place while it goes on. */
export async function readAiLog({ db, projectId }: Store, filter: AiLogFilter): Promise<AiLogEntry[]> {
  const { since = "", session = "", model = "", refusalsOnly = false, limit, before } = filter;
  const refusal = sql<string>`case when state = 'denied' then id else '' end`;
  const rows = await db
    .selectFrom("ledger")
    .select(({ fn }) => [
      fn.min("id").as("first"),
      ...(["lane", "session_id", "subject", "model"] as const),
      refusal.as("refusal"),
      fn.max("at").as("at"),
      fn.max("reason").as("reason"),
      sql`sum(case when reason like ${`${COST_UNKNOWN}%`} then 1 else 0 end)`.as("unpriced"),
      fn.countAll().as("calls"),
      fn.sum("input_tokens").as("input"),
      fn.sum("cached_tokens").as("cached"),
      fn.sum("output_tokens").as("output"),
      COST.as("cost"),
    ])
    .where("project_id", "=", projectId)
    .where("at", ">=", since)
    .$if(session !== "", (query) => query.where(idMatches(session, "session_id")))
    .$if(model !== "", (query) => query.where(sql<boolean>`replace(model, ${model}, '') <> model`))
    .$if(refusalsOnly, (query) => query.where("state", "=", "denied"))
    .groupBy(["lane", "session_id", "issue_id", "subject", "model", "refusal"])
    .$if(before !== undefined, (query) => query.having(sql`min(id)`, "<", before))
    .orderBy(sql`min(id)`, "desc")
    .limit(limit)
    .execute();
  return rows.map((row) => ({
    ...{
      id: row.first,
      at: row.at,
      lane: row.lane,
      kind: row.refusal ? "refusal" : "task",
      session: row.session_id ?? "",
      subject: row.subject,
      model: row.model,
    },
    calls: row.refusal ? 0 : Number(row.calls),
    ...{ inputTokens: Number(row.input), cachedTokens: Number(row.cached), outputTokens: Number(row.output) },
    usd: toUsd(Number(row.cost)),
    spendUnknown: Number(row.unpriced) > 0,
    reason: row.reason,
  }));
}

export async function pageAiLog(store: Store, filter: AiLogFilter): Promise<Page<AiLogEntry>> {
  return pageOf(await readAiLog(store, { ...filter, limit: filter.limit + 1 }), filter.limit, ({ id }) => id);
}

export interface DayCost {
  /** In UTC, as 2026-03-01. */
  day: string;
  model: string;
  usd: number;
  calls: number;
  inputTokens: number;
  outputTokens: number;
}

/** Oldest first. */
export async function costByDay({ db, projectId }: Store, { since = "" }: { since?: string } = {}): Promise<DayCost[]> {
  const day = sql<string>`substr(at, 1, 10)`;
  const rows = await db
    .selectFrom("ledger")
    .select(({ fn }) => [
      ...[day.as("day"), "model" as const, COST.as("cost"), fn.countAll().as("calls")],
      ...[fn.sum("input_tokens").as("input"), fn.sum("output_tokens").as("output")],
    ])
    .where("project_id", "=", projectId)
    .where("at", ">=", since)
    .where("state", "<>", "denied")
    .groupBy([day, "model"])
    .orderBy(day)
    .orderBy("model")
    .execute();
  return rows.map((row) => ({
    ...{ day: row.day, model: row.model, usd: toUsd(Number(row.cost)), calls: Number(row.calls) },
    ...{ inputTokens: Number(row.input), outputTokens: Number(row.output) },
  }));
}
