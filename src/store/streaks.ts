import { resultsOf, type TestRef } from "./results.ts";
import type { Store } from "./store.ts";

/** In how many sessions in a row these fixers left a test unfixed. A pass in any later run ends the streak. */
export async function unfixedStreak(store: Store, test: TestRef, fixers: string): Promise<number> {
  const key = { project_id: store.projectId, suite: test.suite, test_id: test.id, fixers };
  const streak = await store.db
    .selectFrom("unfixed_streaks")
    .select(["sessions", "last_run_id"])
    .where((where) => where.and(key))
    .executeTakeFirst();
  if (!streak) return 0;
  const pass = await resultsOf(store, test)
    .select("run_id")
    .where("run_id", ">", streak.last_run_id)
    .where("status", "=", "passed")
    .limit(1)
    .executeTakeFirst();
  return pass ? 0 : streak.sessions;
}

export async function extendStreak(store: Store, test: TestRef, fixers: string, runId: string): Promise<void> {
  const state = { sessions: (await unfixedStreak(store, test, fixers)) + 1, last_run_id: runId };
  await store.db
    .insertInto("unfixed_streaks")
    .values({ project_id: store.projectId, suite: test.suite, test_id: test.id, fixers, ...state })
    .onConflict((conflict) => conflict.columns(["project_id", "suite", "test_id", "fixers"]).doUpdateSet(state))
    .execute();
}
