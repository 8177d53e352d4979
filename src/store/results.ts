import { type RawBuilder, type SelectQueryBuilder, type SqlBool, sql } from "kysely";
import type { PageRequest } from "./paging.ts";
import { insertRows } from "./rows.ts";
import type { RunRow, TestResultRow } from "./schema/records.ts";
import { inTransaction, type Store } from "./store.ts";
import type { Tables } from "./tables.ts";

export interface TestRef {
  suite: string;
  id: string;
}

export type NewResult = Omit<TestResultRow, "project_id" | "run_id" | "position">;

/**
 * Results go in before their run, a batch in each transaction, so that a huge import keeps no other command waiting.
 * `earlier` is how many the run has already.
 */
export async function insertResults(
  store: Store,
  runId: string,
  results: readonly NewResult[],
  earlier = 0,
): Promise<void> {
  // In the index's order, each insert changes a few of its pages and not hundreds.
  const sorted = results.toSorted((one, other) => (one.test_id < other.test_id ? -1 : 1));
  const rows = sorted.map((result, at) => ({ run_id: runId, position: earlier + at, ...result }));
  await inTransaction(store, (locked) => insertRows(locked, "test_results", rows));
}

export async function deleteResults({ db }: Store, runId: string): Promise<void> {
  await db.deleteFrom("test_results").where("run_id", "=", runId).execute();
}

export async function countClusters({ db }: Store, runId: string): Promise<number> {
  const { count } = await db
    .selectFrom("test_results")
    .select(({ fn }) => fn.count("cluster_id").distinct().as("count"))
    .where("run_id", "=", runId)
    .where("status", "=", "failed")
    .executeTakeFirstOrThrow();
  return Number(count);
}

/** The index holds only the start of a name. A needless look at the rest would mislead PostgreSQL's planner. */
function isNamed(id: string): RawBuilder<SqlBool> {
  const sameStart = sql<SqlBool>`substr(test_id, 1, 400) = substr(${id}, 1, 400)`;
  return id.length < 400 ? sameStart : sql`${sameStart} and test_id = ${id}`;
}

/** One test's results with their runs, newest first. */
export function resultsOf(
  { db, projectId }: Store,
  test: TestRef,
): SelectQueryBuilder<Tables, "test_results" | "runs", object> {
  return db
    .selectFrom("test_results")
    .innerJoin("runs", "runs.id", "run_id")
    .where(isNamed(test.id))
    .where((where) => where.and({ "runs.project_id": projectId, suite: test.suite }))
    .orderBy("run_id", "desc");
}

type ResultInRun = Pick<TestResultRow, "run_id" | "status" | "duration_ms" | "flaky" | "cluster_id"> &
  Pick<RunRow, "started_at" | "branch" | "head_commit" | "tree" | "on_offer">;

/** Newest first. "g" sorts after every id. */
export function readHistory(store: Store, test: TestRef, { limit, before = "g" }: PageRequest): Promise<ResultInRun[]> {
  return resultsOf(store, test)
    .select(["run_id", "status", "test_results.duration_ms", "flaky", "cluster_id"])
    .select(["started_at", "branch", "head_commit", "tree", "on_offer"])
    .where("run_id", "<", before)
    .limit(limit)
    .execute();
}

/** What was run when the test last passed, other than in a heal's own run. */
export function lastPassingCode(
  store: Store,
  test: TestRef,
): Promise<Record<"tree" | "commit", string | null> | undefined> {
  const passes = resultsOf(store, test).where("status", "=", "passed").where("source", "<>", "heal");
  return passes.select(["tree", "head_commit as commit"]).limit(1).executeTakeFirst();
}
