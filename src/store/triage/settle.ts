import { type SqlBool, sql } from "kysely";
import { chunksOf, groupBy } from "../../base/lists.ts";
import { BATCH, inBatches } from "../paging.ts";
import { among, type Condition, rowsIn, updateRows } from "../rows.ts";
import type { TestResultRow } from "../schema/records.ts";
import type { RunSuiteRow } from "../schema/standing.ts";
import type { Store } from "../store.ts";
import { IS_OPEN, type PlacedRun, placedRuns, readOpenRuns } from "./open.ts";
import { type Say, sayOver } from "./speaks-for.ts";

/** One run's word on some earlier ones. In the fragments below, `m` is an open failure and `t` a result of that run. */
interface LaterWord {
  run: PlacedRun;
  suites: RunSuiteRow[];
  say: Say;
  earlier: PlacedRun[];
}

const sameTest = (runId: string, status?: string): Condition => sql`exists (select 1 from test_results t
  where substr(t.test_id, 1, 400) = substr(m.test_id, 1, 400) and t.run_id = ${runId}
  and t.test_id = m.test_id and t.suite = m.suite ${status ? sql`and t.status = ${status}` : sql``})`;

const itsFileRan = (runId: string): Condition => sql`m.stands_for <> '' and exists (select 1 from test_results t
  where t.run_id = ${runId} and t.suite = m.suite and t.cluster_id is null
  and substr(t.test_id, 1, length(m.stands_for)) = m.stands_for)`;

/** An import's suites are in no contract. */
function leftTheContract({ run, earlier }: LaterWord): Condition {
  const judged = earlier.filter(({ source }) => source !== "import").map(({ id }) => id);
  return run.reach?.suites
    ? sql`(${among("m.run_id", judged)} and not ${among("m.suite", run.reach.suites)})`
    : sql`1 = 0`;
}

/** A removed test is a person's decision, or the run would be a breach. A file that loads again leaves no result. */
function isGone(word: LaterWord): Condition {
  const { run, suites, say } = word;
  const ranWith = (...extents: RunSuiteRow["extent"][]): Condition =>
    among(
      "m.suite",
      suites.filter(({ extent }) => say !== "passes" && extents.includes(extent)).map(({ suite }) => suite),
    );
  return sql`not ${sameTest(run.id)} and (${ranWith("every-test")}
    or ${say === "passes" ? sql`1 = 0` : leftTheContract(word)}
    or (m.stands_for is not null and (${ranWith("every-file")} or (${itsFileRan(run.id)}))))`;
}

async function closeFailures({ db, projectId }: Store, word: LaterWord): Promise<void> {
  const { run, say, earlier } = word;
  const ids = earlier.map(({ id }) => id);
  const close = (closed_as: TestResultRow["closed_as"], when: Condition): Promise<unknown> =>
    db
      .updateTable("test_results as m")
      .set({ closed_by: run.id, closed_as })
      .where(sql<SqlBool>`m.project_id = ${projectId} and ${IS_OPEN} and ${among("m.run_id", ids)} and ${when}`)
      .execute();
  if (say === "replaces") await close("failed", sameTest(run.id, "failed"));
  if (run.verdict === "breach") return;
  await close("passed", sameTest(run.id, "passed"));
  await close("gone", isGone(word));
}

/** A run that gave no answer cannot show that a breach or a suspect is over. */
function outcomesEndedBy({ outcome }: RunSuiteRow, say: Say): RunSuiteRow["outcome"][] {
  if (say !== "replaces") return outcome === "clear" ? ["breach", "suspect", "inconclusive"] : [];
  return outcome === "inconclusive" ? ["clear", "inconclusive"] : ["clear", "breach", "suspect", "inconclusive"];
}

async function closeSuites({ db }: Store, word: LaterWord): Promise<void> {
  const { run, suites, say, earlier } = word;
  const ids = earlier.map(({ id }) => id);
  // A working tree may be held to a seal, and a branch to its base, which another run of the branch knows nothing of.
  const elsewhere = earlier.filter(
    ({ worktree, branch, reach }) =>
      branch === run.branch &&
      ((worktree && worktree !== run.worktree) || (reach?.isAgainstBase && !run.reach?.isAgainstBase)),
  );
  const heldElsewhere = elsewhere.map(({ id }) => id);
  const isItsOwn = sql`${among("m.run_id", heldElsewhere)} and m.outcome in ('breach', 'suspect')`;
  const ranAgain = suites.map(
    (row) => sql`(m.suite = ${row.suite} and ${among("m.outcome", outcomesEndedBy(row, say))}
      ${row.part === null ? sql`` : sql`and m.part = ${row.part}`})`,
  );
  const removed = say === "passes" || run.verdict === "breach" ? [] : [leftTheContract(word)];
  for (const some of chunksOf([...ranAgain, ...removed], 100)) {
    await db
      .updateTable("run_suites as m")
      .set({ closed_by: run.id })
      .where(sql<SqlBool>`not (${isItsOwn})`)
      .where(sql<SqlBool>`m.closed_by is null and ${among("m.run_id", ids)} and (${sql.join(some, sql` or `)})`)
      .execute();
  }
}

async function settleRun(store: Store, run: PlacedRun): Promise<void> {
  const suites = await store.db.selectFrom("run_suites").selectAll().where("run_id", "=", run.id).execute();
  for (const [say, runs] of groupBy(await readOpenRuns(store, run.id), (earlier) => sayOver(run, earlier))) {
    if (!say) continue;
    for (const earlier of chunksOf(runs, BATCH)) {
      await closeFailures(store, { run, suites, say, earlier });
      await closeSuites(store, { run, suites, say, earlier });
    }
  }
  await updateRows(store, "runs", { id: run.id }, { is_settled: 1 });
}

/**
 * Lets each new run close what it has the later word on. Every reader of the standing calls it first, so it is whole
 * after a crash, a copy or a migration. Each step can be repeated, and is, for the runs that came after a late one.
 */
export async function settleRuns(store: Store): Promise<void> {
  const unsettled = rowsIn(store, "runs").select("id").where(sql<SqlBool>`is_settled = 0`);
  const first = await unsettled.orderBy("id").limit(1).executeTakeFirst();
  if (!first) return;
  const after = (last?: PlacedRun): Promise<PlacedRun[]> =>
    placedRuns(store, last ? sql`id > ${last.id}` : sql`id >= ${first.id}`, BATCH);
  for await (const runs of inBatches(after)) for (const run of runs) await settleRun(store, run);
}
