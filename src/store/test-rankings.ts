import { sql } from "kysely";
import { newestFirst, rowsIn } from "./rows.ts";
import type { RankedTest, TestRankings } from "./shapes.ts";
import type { Store } from "./store.ts";

const RECENT_RUNS = 50;
/** Fewer runs are read where they are huge. */
const MAX_RESULTS = 500_000;
const RANKED = 10;

export async function rankTests(store: Store): Promise<TestRankings> {
  const recent = rowsIn(store, "runs").select(["id", "total"]);
  const ids: string[] = [];
  let results = 0;
  for (const { id, total } of await newestFirst(recent, { limit: RECENT_RUNS })) {
    if (results < MAX_RESULTS) ids.push(id);
    results += total;
  }
  if (ids.length === 0) return { runs: 0, flakiest: [], slowest: [] };
  const query = sql<RankedTest & { list: string }>`with by_code as (
      select t.suite, t.test_id, count(*) as runs, sum(t.duration_ms) as ms, sum(t.flaky) as retried,
        sum(case when t.status = 'failed' then 1 else 0 end) as failed
      from runs r cross join test_results t
      where r.id in (${sql.join(ids)}) and t.run_id = r.id and t.status <> 'skipped' and t.stands_for is null
      group by t.suite, t.test_id, coalesce(r.tree, r.head_commit, r.id)),
    by_test as (
      select suite, test_id as id, sum(runs) as runs, sum(ms) * 1.0 / sum(runs) as "meanMs",
        sum(retried + case when failed < runs then failed else 0 end) as flakes
      from by_code group by suite, test_id)
    select * from (select 'flakiest' as list, by_test.* from by_test where flakes > 0
      order by flakes * 1.0 / runs desc, id limit ${RANKED}) flakiest
    union all select * from (select 'slowest' as list, by_test.* from by_test
      order by "meanMs" desc, id limit ${RANKED}) slowest`;
  const { rows } = await query.execute(store.db);
  const ranking = (wanted: string): RankedTest[] =>
    rows.flatMap(({ list, ...test }) => (list === wanted ? [test] : []));
  return { runs: ids.length, flakiest: ranking("flakiest"), slowest: ranking("slowest") };
}
