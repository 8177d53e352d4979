import { type RawBuilder, type SqlBool, sql } from "kysely";
import { chunksOf } from "../../base/lists.ts";
import { BATCH } from "../paging.ts";
import { type Condition, readRows, rowsIn } from "../rows.ts";
import type { RunRow } from "../schema/records.ts";
import type { RunSuiteRow } from "../schema/standing.ts";
import type { Store } from "../store.ts";
import { listQuarantines } from "./quarantine.ts";
import type { RunPlace } from "./speaks-for.ts";

/** `m` is a failure, or a pass that took a retry, on which no later run has had a word. */
export const IS_OPEN = sql<SqlBool>`m.cluster_id is not null and m.closed_by is null`;

export type PlacedRun = Omit<RunRow, "reach" | "evidence"> & RunPlace;

/** Oldest first. */
export async function placedRuns(store: Store, condition: Condition, limit?: number): Promise<PlacedRun[]> {
  const runs = rowsIn(store, "runs").selectAll().where(condition).orderBy("id");
  const rows = await (limit === undefined ? runs : runs.limit(limit)).execute();
  return rows.map(({ evidence: _, reach, ...run }) => ({ ...run, reach: reach ? JSON.parse(reach) : null }));
}

/** The runs that have the latest word on a test or a suite somewhere, oldest first. */
export function readOpenRuns(store: Store, before = "g"): Promise<PlacedRun[]> {
  const own = sql`m.project_id = ${store.projectId} and m.run_id < ${before}`;
  return placedRuns(
    store,
    sql`id in (select m.run_id from test_results m where ${own} and ${IS_OPEN}
      union select m.run_id from run_suites m where ${own} and m.closed_by is null)`,
  );
}

export function readOpenSuites(store: Store): Promise<RunSuiteRow[]> {
  return readRows(store, "run_suites", { closed_by: null });
}

/**
 * Holds for an open failure `m` of the run `r` that a quarantine in force sets aside. A run since the quarantine began
 * has said whether it does: a hang still counts.
 */
export async function quarantineCondition(store: Store): Promise<RawBuilder<SqlBool>> {
  const cases = (await listQuarantines(store)).map(
    ({ id, test }) => sql`when m.test_id = ${test.id} and m.suite = ${test.suite} then ${id}`,
  );
  const holds = [...chunksOf(cases, BATCH)].map(
    (some) => sql`coalesce(case ${sql.join(some, sql` `)} end, '') >
      case when m.is_excused = 1 or r.verdict <> 'red' or m.status <> 'failed' then '' else r.id end`,
  );
  return sql`(${sql.join([sql`1 = 0`, ...holds], sql` or `)})`;
}

interface FailingTests {
  branch: string | null;
  isQuarantined: boolean;
  tests: number;
  /** The latest run in which one of them failed. */
  runId: string;
}

export async function countFailing(store: Store): Promise<FailingTests[]> {
  const query = sql<{ branch: string | null; excused: number; tests: number; run: string }>`
    select branch, excused, count(distinct test) as tests, max(id) as run
    from (select r.branch, r.id, m.suite || ' ' || m.test_id as test,
        case when ${await quarantineCondition(store)} then 1 else 0 end as excused
      from test_results m cross join runs r
      where m.project_id = ${store.projectId} and ${IS_OPEN} and m.status = 'failed'
        and r.id = m.run_id and r.on_offer <> 1) failures
    group by branch, excused`;
  return (await query.execute(store.db)).rows.map(({ branch, excused, tests, run }) => {
    return { branch, isQuarantined: excused === 1, tests: Number(tests), runId: run };
  });
}

interface OpenPlace {
  cluster: string;
  branch: string | null;
  tests: number;
}

/** Where these clusters fail now. */
export async function placesOfClusters({ db }: Store, clusters: readonly string[]): Promise<OpenPlace[]> {
  if (clusters.length === 0) return [];
  const query = sql<OpenPlace>`select m.cluster_id as cluster, r.branch, count(distinct m.suite || ' ' || m.test_id) as tests
    from test_results m cross join runs r
    where m.cluster_id in (${sql.join(clusters)}) and ${IS_OPEN} and r.id = m.run_id and r.on_offer <> 1
    group by m.cluster_id, r.branch order by r.branch`;
  return (await query.execute(db)).rows;
}

/** The runs in which a cause was seen that still fails somewhere. */
export function runsOfOpenCauses(projectId: string): RawBuilder<string> {
  return sql`(select s.run_id from test_results s
    where s.cluster_id in (select m.cluster_id from test_results m where m.project_id = ${projectId} and ${IS_OPEN}))`;
}

/**
 * Whether a test that failed in a run has failed there ever since. Each failure is closed by the next, so that is a
 * chain which ends in an open one. `cluster` takes only its tests, and `mendedIn` only those that this run passed.
 */
export async function failsSince(
  { db }: Store,
  runId: string,
  { cluster, mendedIn }: { cluster?: string; mendedIn?: string },
): Promise<boolean> {
  const same = sql`substr(t.test_id, 1, 400) = substr(m.test_id, 1, 400) and t.test_id = m.test_id and t.suite = m.suite`;
  const isMended = sql`and not exists (select 1 from test_results t where ${same}
    and t.run_id = ${mendedIn} and t.status <> 'passed')`;
  const query = sql`with recursive chain (suite, test_id, closed_by, closed_as) as (
      select m.suite, m.test_id, m.closed_by, m.closed_as from test_results m
      where m.run_id = ${runId} and m.status = 'failed'
        ${cluster ? sql`and m.cluster_id = ${cluster}` : sql``} ${mendedIn ? isMended : sql``}
      union select t.suite, t.test_id, t.closed_by, t.closed_as from chain m cross join test_results t
      where m.closed_as = 'failed' and t.run_id = m.closed_by and ${same} and t.status = 'failed')
    select 1 from chain where closed_by is null limit 1`;
  return (await query.execute(db)).rows.length > 0;
}
