import { digestOf } from "../base/text.ts";
import { countJobs } from "./jobs.ts";
import { isLeaseHeld } from "./lease.ts";
import { newestFirst, rowsIn } from "./rows.ts";
import type { Store } from "./store.ts";

/** For each topic, a text that changes when its rows do. */
export type Marks = Record<string, string>;

/** An id is made before its row is written, and clocks differ, so the newest row need not have the highest id. */
const RECENT = 50;

type TableName = "runs" | "fix_sessions" | "ledger" | "attempts" | "audit" | "jobs" | "campaigns";

function recent(store: Store, table: TableName, columns: string[] = []): Promise<object[]> {
  const wanted = ["id", ...columns].map((column) => store.db.dynamic.ref(column));
  return newestFirst(rowsIn(store, table).select(wanted), { limit: RECENT });
}

/** A lease's renewal is no news. Its end is. */
function leased<Row extends { alive_until: string | null }>(rows: Row[], idOf: (row: Row) => string): object[] {
  return rows.map((row) => ({
    ...row,
    alive_until: row.alive_until === null || isLeaseHeld(idOf(row), row.alive_until),
  }));
}

async function sessionRows(store: Store): Promise<unknown> {
  const watches = await rowsIn(store, "session_watch")
    .selectAll()
    .orderBy("session_id", "desc")
    .limit(RECENT)
    .execute();
  return [
    leased(watches, (row) => row.session_id),
    await recent(store, "fix_sessions", ["record", "committed_micro_usd"]),
  ];
}

async function jobRows(store: Store): Promise<unknown> {
  const workers = rowsIn(store, "workers").selectAll().orderBy("id");
  const jobs = await recent(store, "jobs", ["state", "claims", "run_id"]);
  return [leased(await workers.execute(), (row) => row.id), jobs, await countJobs(store)];
}

/** Every decision of a person is in the audit log, so that stands for labels, acceptances and members. */
export async function readMarks(store: Store): Promise<Marks> {
  const runs = await recent(store, "runs");
  const audit = await recent(store, "audit");
  const campaigns = await recent(store, "campaigns", ["revision", "committed_tokens"]);
  const topics = {
    runs: [runs, audit],
    clusters: [runs, audit, campaigns],
    campaigns: [campaigns, audit],
    audit,
    members: audit,
    sessions: await sessionRows(store),
    jobs: await jobRows(store),
    ai: [await recent(store, "ledger", ["state"]), await recent(store, "attempts")],
  };
  return Object.fromEntries(Object.entries(topics).map(([topic, rows]) => [topic, digestOf(rows)]));
}
