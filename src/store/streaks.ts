import { resultsOf, type TestRef } from "./results.ts";
import { hasRows, readRows, upsertRow } from "./rows.ts";
import type { Store } from "./store.ts";

/** In how many sessions in a row these fixers left a test unfixed. A pass in any later run ends the streak. */
export async function unfixedStreak(store: Store, test: TestRef, fixers: string): Promise<number> {
  const [streak] = await readRows(store, "unfixed_streaks", { suite: test.suite, test_id: test.id, fixers });
  if (!streak) return 0;
  const passes = resultsOf(store, test).where("run_id", ">", streak.last_run_id).where("status", "=", "passed");
  return (await hasRows(passes)) ? 0 : streak.sessions;
}

export async function extendStreak(store: Store, test: TestRef, fixers: string, runId: string): Promise<void> {
  const sessions = (await unfixedStreak(store, test, fixers)) + 1;
  const streak = { suite: test.suite, test_id: test.id, fixers, sessions, last_run_id: runId };
  await upsertRow(store, "unfixed_streaks", ["suite", "test_id", "fixers"], streak);
}
