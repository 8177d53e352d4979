const IS_OPEN = "cluster_id is not null and closed_by is null";

/** Earlier runs did not say what they covered. A schedule's arguments are in its job, and an import may be partial. */
const NARROWED = `(r.on_offer = 2 or exists (select 1 from jobs j
  where j.run_id = r.id and j.kind in ('run', 'fix') and j.payload like '%"args":["%'))`;
const OUTCOME = "case when r.verdict in ('green', 'red') then 'clear' else r.verdict end";

/** Every stored run starts unsettled, so the first reader works out the standing from the whole history. */
export const STANDING_SCHEMA: readonly string[] = [
  "alter table runs add column subject text",
  "alter table runs add column worktree text",
  "alter table runs add column is_uncommitted integer not null default 0",
  "alter table runs add column has_own_tests integer not null default 0",
  "alter table runs add column reach text",
  "alter table runs add column is_settled integer not null default 0",
  "create index runs_unsettled on runs (project_id, id) where is_settled = 0",
  "alter table test_results add column stands_for text",
  "alter table test_results add column is_excused integer not null default 0",
  "alter table test_results add column closed_by text",
  "alter table test_results add column closed_as text",
  `create index open_results_by_run on test_results (project_id, run_id) where ${IS_OPEN}`,
  `create index open_results_by_cluster on test_results (cluster_id, run_id) where ${IS_OPEN}`,
  "drop index clusters_by_resolution",
  "alter table clusters drop column resolved_by",
  `create table run_suites (
      project_id text not null, run_id text not null, suite text not null,
      extent text not null, part text, outcome text not null, closed_by text,
      primary key (run_id, suite))`,
  "create index open_suites on run_suites (project_id, run_id) where closed_by is null",
  `insert into run_suites (project_id, run_id, suite, extent, part, outcome)
    select r.project_id, r.id, t.suite,
      case when ${NARROWED} or r.verdict = 'inconclusive' then 'some' else 'every-test' end,
      case when ${NARROWED} then 'some tests' end, ${OUTCOME}
    from runs r join (select distinct run_id, suite from test_results) t on t.run_id = r.id
    where r.source <> 'import'`,
  `insert into run_suites (project_id, run_id, suite, extent, outcome)
    select r.project_id, r.id, '', 'some', ${OUTCOME} from runs r where r.source = 'import'`,
];

/** What one run says of one suite, besides its tests' results. An import has one such row, with no name. */
export interface RunSuiteRow {
  project_id: string;
  run_id: string;
  suite: string;
  /** `every-file`: each file was tried, but a failure may have kept tests from running. */
  extent: "every-test" | "every-file" | "some";
  /** What narrowed the run. */
  part: string | null;
  outcome: "clear" | "breach" | "suspect" | "inconclusive";
  /** The run that had a later word on it. */
  closed_by?: string | null;
}

/** What a run tells of places and suites that it did not run. */
export interface RunReach {
  /** Of a run of the default branch: the branches that have ended in it. */
  merged: string[];
  /** All that its contract has; null for an import. */
  suites: string[] | null;
  /** Its contract was the branch's base. */
  isAgainstBase?: boolean;
}
