import { digestOf } from "../../base/text.ts";
import type { Store } from "../../store/store.ts";

/** For each topic, a text that changes when its rows do. */
export type Marks = Record<string, string>;

/** An id is made before its row is written, and clocks differ, so the newest row need not have the highest id. */
const RECENT = 50;

type Table = "runs" | "fix_sessions" | "ledger" | "attempts" | "audit";

function recent({ db, projectId }: Store, table: Table, columns: string[] = []): Promise<unknown> {
  return db
    .selectFrom(table)
    .select(["id", ...columns].map((column) => db.dynamic.ref(column)))
    .where("project_id", "=", projectId)
    .orderBy("id", "desc")
    .limit(RECENT)
    .execute();
}

export async function readMarks(store: Store): Promise<Marks> {
  const runs = await recent(store, "runs");
  const audit = await recent(store, "audit");
  const sessions = await recent(store, "fix_sessions", ["record", "committed_micro_usd"]);
  const ai = [await recent(store, "ledger", ["state"]), await recent(store, "attempts")];
  const topics = { runs: [runs, audit], clusters: [runs, audit], sessions, ai, audit, members: audit };
  return Object.fromEntries(Object.entries(topics).map(([topic, rows]) => [topic, digestOf(rows)]));
}
