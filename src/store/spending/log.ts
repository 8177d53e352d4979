import { type AliasableExpression, sql } from "kysely";
import { idMatches } from "../ids.ts";
import { type Page, readPage } from "../paging.ts";
import type { LedgerRow } from "../schema/records.ts";
import type { AiLogEntry, DailyCost } from "../shapes.ts";
import type { Store } from "../store.ts";
import { COST, COST_UNKNOWN, IS_ESTIMATE } from "./calls.ts";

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

/** In these fragments `head` is the first row of an entry, and `entry` any row of it. */
const OF_SAME_TASK = sql<boolean>`entry.session_id = head.session_id and entry.issue_id = head.issue_id
  and entry.model = head.model and entry.subject = head.subject and entry.state <> 'denied' and head.state <> 'denied'`;

const usdOf = ({ cost }: { cost: unknown }): number => Number(cost) / 1e6;

type LedgerHead = Pick<LedgerRow, "id" | "session_id" | "issue_id" | "model" | "subject" | "state">;

/** The first row of each entry of a page, found without reading the rest of the ledger. */
function heads({ db, projectId }: Store, filter: AiLogFilter): AliasableExpression<LedgerHead> {
  const { since = "", session = "", model = "", refusalsOnly = false, limit, before } = filter;
  return db
    .selectFrom("ledger as head")
    .select(["id", "session_id", "issue_id", "model", "subject", "state"])
    .where("project_id", "=", projectId)
    .$if(since !== "", (query) => query.where("at", ">=", since))
    .$if(session !== "", (query) => query.where(idMatches(session, "session_id")))
    .$if(model !== "", (query) => query.where(sql<boolean>`replace(model, ${model}, '') <> model`))
    .$if(refusalsOnly, (query) => query.where("state", "=", "denied"))
    .$if(before !== undefined, (query) => query.where("id", "<", before ?? ""))
    .where(
      sql<boolean>`not exists (select 1 from ledger entry where ${OF_SAME_TASK} and entry.id < head.id and entry.at >= ${since})`,
    )
    .orderBy("id", "desc")
    .limit(limit);
}

/** Newest first, by each entry's first call, so that a task keeps its place while it goes on. */
export async function readAiLog(store: Store, filter: AiLogFilter): Promise<AiLogEntry[]> {
  const rows = await store.db
    .selectFrom(heads(store, filter).as("head"))
    .innerJoin("ledger as entry", (join) => join.on(sql<boolean>`(entry.id = head.id or (${OF_SAME_TASK}))`))
    .select(({ fn }) => [
      "head.id as first",
      "entry.lane",
      "head.session_id",
      "head.subject",
      "head.model",
      "head.state",
      fn.max("at").as("at"),
      fn.max("reason").as("reason"),
      sql`sum(case when reason like ${`${COST_UNKNOWN}%`} then 1 else 0 end)`.as("unpriced"),
      sql`sum(case when ${IS_ESTIMATE} then 1 else 0 end)`.as("estimates"),
      fn.countAll().as("calls"),
      fn.sum("input_tokens").as("input"),
      fn.sum("cached_tokens").as("cached"),
      fn.sum("output_tokens").as("output"),
      COST.as("cost"),
    ])
    .where("at", ">=", filter.since ?? "")
    .groupBy(["head.id", "entry.lane", "head.session_id", "head.subject", "head.model", "head.state"])
    .orderBy("head.id", "desc")
    .execute();
  return rows.map((row) => ({
    id: row.first,
    at: row.at,
    lane: row.lane,
    kind: row.state === "denied" ? "refusal" : "task",
    session: row.session_id ?? "",
    subject: row.subject,
    model: row.model,
    calls: row.state === "denied" ? 0 : Number(row.calls),
    inputTokens: Number(row.input),
    cachedTokens: Number(row.cached),
    outputTokens: Number(row.output),
    usd: usdOf(row),
    spendUnknown: Number(row.unpriced) > 0,
    isEstimate: Number(row.estimates) > 0,
    reason: row.reason,
  }));
}

export function pageAiLog(store: Store, filter: AiLogFilter): Promise<Page<AiLogEntry>> {
  return readPage(filter, (wanted) => readAiLog(store, wanted));
}

/** Oldest first. */
export async function costByDay(
  { db, projectId }: Store,
  { since = "" }: { since?: string } = {},
): Promise<DailyCost[]> {
  const day = sql<string>`substr(at, 1, 10)`;
  const rows = await db
    .selectFrom("ledger as entry")
    .select(({ fn }) => [
      day.as("day"),
      "model",
      COST.as("cost"),
      fn.countAll().as("calls"),
      fn.sum("input_tokens").as("input"),
      fn.sum("output_tokens").as("output"),
    ])
    .where("project_id", "=", projectId)
    .where("at", ">=", since)
    .where("state", "<>", "denied")
    .groupBy([day, "model"])
    .orderBy(day)
    .orderBy("model")
    .execute();
  return rows.map((row) => ({
    day: row.day,
    model: row.model,
    usd: usdOf(row),
    calls: Number(row.calls),
    inputTokens: Number(row.input),
    outputTokens: Number(row.output),
  }));
}
