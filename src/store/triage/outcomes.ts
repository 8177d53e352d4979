import { chunksOf, unique } from "../../base/lists.ts";
import { BATCH } from "../paging.ts";
import { resultsOf, type TestRef } from "../results.ts";
import { rowsIn } from "../rows.ts";
import type { Store } from "../store.ts";
import { testDigest } from "./test-name.ts";

/** How far back a test's history is read. */
const RECENT_RUNS = 100;

/** What one test did in one run. */
export interface TestOutcome extends TestRef {
  runId: string;
  at: string;
  /** Null for an import. */
  tree: string | null;
  commit: string | null;
  isUncommitted: boolean;
  passed: boolean;
  /** It passed only on the runner's retry. */
  retried: boolean;
  cluster: string | null;
}

/** Newest first, and without skips. */
export async function recentOutcomes(store: Store, tests: readonly TestRef[]): Promise<TestOutcome[]> {
  const wanted = new Set(tests.map(testDigest));
  const recent = rowsIn(store, "runs").select(["id", "started_at", "tree", "head_commit", "is_uncommitted"]);
  const outcomes: TestOutcome[] = [];
  for (const ids of chunksOf(unique(tests.map(({ id }) => id)), BATCH)) {
    const rows = await store.db
      .selectFrom(recent.orderBy("id", "desc").limit(RECENT_RUNS).as("r"))
      .innerJoin("test_results as t", "t.run_id", "r.id")
      .select(["t.suite", "t.test_id as id", "r.id as runId", "r.started_at as at", "t.cluster_id as cluster"])
      .select(["t.status", "t.flaky", "r.tree", "r.head_commit as commit", "r.is_uncommitted"])
      .where("t.test_id", "in", ids)
      .where("t.status", "<>", "skipped")
      .execute();
    for (const { status, flaky, is_uncommitted, ...row } of rows.filter((each) => wanted.has(testDigest(each))))
      outcomes.push({ ...row, isUncommitted: is_uncommitted === 1, passed: status === "passed", retried: flaky === 1 });
  }
  return outcomes.sort((a, b) => (a.runId < b.runId ? 1 : a.runId > b.runId ? -1 : 0));
}

/** The last run in which each test passed without a retry, by its digest. */
export async function lastPasses(store: Store, tests: readonly TestRef[]): Promise<Map<string, string>> {
  const passes = new Map<string, string>();
  for (const test of tests) {
    const pass = await resultsOf(store, test)
      .select("run_id")
      .where("status", "=", "passed")
      .where("flaky", "=", 0)
      .limit(1)
      .executeTakeFirst();
    if (pass) passes.set(testDigest(test), pass.run_id);
  }
  return passes;
}
