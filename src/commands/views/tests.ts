import type { PastResult, TestHealth } from "../../runs/shapes.ts";
import { type Page, type PageRequest, pageOf } from "../../store/paging.ts";
import { readHistory, type TestRef } from "../../store/results.ts";
import type { Store } from "../../store/store.ts";

const HEALTH_WINDOW = 100;

export async function pageOfResults(store: Store, test: TestRef, page: PageRequest): Promise<Page<PastResult>> {
  const results = (await readHistory(store, test, { ...page, limit: page.limit + 1 })).map((row) => ({
    run: row.run_id,
    startedAt: row.started_at,
    branch: row.branch,
    commit: row.head_commit,
    status: row.status as PastResult["status"],
    durationMs: row.duration_ms,
    flaky: row.flaky === 1,
    cluster: row.cluster_id,
    onOffer: row.on_offer === 1,
  }));
  return pageOf(results, page.limit, ({ run }) => run);
}

/** A failure that a change cured is no flake: only one on code that also passed is. */
export async function testHealth(store: Store, test: TestRef): Promise<TestHealth> {
  const latest = await readHistory(store, test, { limit: HEALTH_WINDOW });
  // `code` names what was tested: the tree, or for an import the commit.
  const ran = latest.flatMap((row) => (row.status === "skipped" ? [] : { ...row, code: row.tree ?? row.head_commit }));
  const passedOn = new Set(ran.filter(({ status }) => status === "passed").map(({ code }) => code));
  const failures = ran.filter(({ status }) => status === "failed");
  const retried = ran.filter(({ flaky }) => flaky === 1);
  const flakes = retried.length + failures.filter(({ code }) => code !== null && passedOn.has(code)).length;
  return { runs: ran.length, failed: failures.length, flakes, flakeRate: flakes && flakes / ran.length };
}
