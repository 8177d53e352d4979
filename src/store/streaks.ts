import type { Store } from "./store.ts";

export interface TestRef {
  suite: string;
  id: string;
}

/** In how many sessions in a row these fixers left a test unfixed. A pass in any later run ends the streak. */
export async function unfixedStreak({ db, projectId }: Store, test: TestRef, fixers: string): Promise<number> {
  const key = { project_id: projectId, suite: test.suite, test_id: test.id };
  const streak = await db
    .selectFrom("unfixed_streaks")
    .select(["sessions", "last_run_id"])
    .where((where) => where.and({ ...key, fixers }))
    .executeTakeFirst();
  if (!streak) return 0;
  const pass = await db
    .selectFrom("test_results")
    .select("run_id")
    .where("run_id", ">", streak.last_run_id)
    .where((where) => where.and({ ...key, status: "passed" }))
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
