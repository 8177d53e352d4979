import { sql } from "kysely";
import { idMatches } from "../store/runs.ts";
import type { Store } from "../store/store.ts";
import { COST_UNKNOWN } from "./ledger.ts";
import { toUsd } from "./money.ts";

export interface AiLogFilter {
  /** An ISO time. */
  since?: string;
  /** The start or the end of a session's id. */
  session?: string;
  /** A part of the model's name. */
  model?: string;
  refusalsOnly?: boolean;
  limit: number;
}

/** All the calls of one model on one issue, or one thing that was refused. */
export interface AiLogEntry {
  at: string;
  kind: "task" | "refusal";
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

/** Newest first. */
export async function readAiLog({ db, projectId }: Store, filter: AiLogFilter): Promise<AiLogEntry[]> {
  const { since = "", session = "", model = "", refusalsOnly = false, limit } = filter;
  const refusal = sql<string>`case when state = 'denied' then id else '' end`;
  const rows = await db
    .selectFrom("ledger")
    .select(({ fn }) => [
      ...(["session_id", "subject", "model"] as const),
      refusal.as("refusal"),
      fn.max("at").as("at"),
      fn.max("reason").as("reason"),
      sql`sum(case when reason like ${`${COST_UNKNOWN}%`} then 1 else 0 end)`.as("unpriced"),
      fn.countAll().as("calls"),
      fn.sum("input_tokens").as("input"),
      fn.sum("cached_tokens").as("cached"),
      fn.sum("output_tokens").as("output"),
      sql`sum(case when state = 'reserved' then reserved_micro_usd else charged_micro_usd end)`.as("cost"),
    ])
    .where("project_id", "=", projectId)
    .where("at", ">=", since)
    .where(idMatches(session, "session_id"))
    .$if(model !== "", (query) => query.where(sql<boolean>`replace(model, ${model}, '') <> model`))
    .$if(refusalsOnly, (query) => query.where("state", "=", "denied"))
    .groupBy(["session_id", "issue_id", "subject", "model", "refusal"])
    .orderBy(sql`max(id)`, "desc")
    .limit(limit)
    .execute();
  return rows.map((row) => ({
    ...{
      at: row.at,
      kind: row.refusal ? "refusal" : "task",
      session: row.session_id,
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
