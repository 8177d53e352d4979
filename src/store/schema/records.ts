import type { Row } from "./row.ts";

export const RECORDS_SCHEMA: readonly string[] = [
  "create table projects (id text primary key, name text not null unique, created_at text not null)",
  `create table runs (
      id text primary key, project_id text not null references projects,
      started_at text not null, duration_ms integer not null, source text not null, verdict text not null,
      branch text, head_commit text, tree text,
      on_offer integer not null default 0, on_default_branch integer not null default 0,
      total integer not null, passed integer not null, failed integer not null, skipped integer not null,
      evidence text not null)`,
  "create index runs_by_project on runs (project_id, id)",
  "create index runs_by_verdict on runs (project_id, verdict, id)",
  "create index runs_by_branch on runs (project_id, branch, id)",
  "create index runs_by_time on runs (project_id, started_at, verdict, on_offer)",
  `create table clusters (
      id text primary key, project_id text not null references projects,
      signature text not null, title text not null, first_run_id text not null, last_run_id text not null,
      resolved_by text, unique (project_id, signature))`,
  "create index clusters_by_project on clusters (project_id, id)",
  "create index clusters_by_resolution on clusters (project_id, resolved_by, id)",
  `create table test_results (
      project_id text not null, run_id text not null, position integer not null,
      suite text not null, test_id text not null, status text not null, duration_ms integer not null,
      flaky integer not null, cluster_id text,
      primary key (run_id, position))`,
  // PostgreSQL indexes no text over some 2,000 bytes, and a test's name has no limit.
  "create index results_by_test on test_results (substr(test_id, 1, 400), run_id)",
  `create table fix_sessions (
      id text primary key, project_id text not null references projects,
      started_at text not null, ended_at text, run_id text not null references runs, asked_run_id text,
      cap_micro_usd bigint not null, committed_micro_usd bigint not null, record text)`,
  "create index sessions_by_project on fix_sessions (project_id, id)",
  "create index sessions_by_run on fix_sessions (run_id)",
  `create table ledger (
      id text primary key, project_id text not null references projects,
      lane text not null, session_id text, issue_id text not null, subject text not null,
      at text not null, model text not null, state text not null,
      reserved_micro_usd bigint not null, charged_micro_usd bigint not null,
      input_tokens integer not null, cached_tokens integer not null, output_tokens integer not null,
      held_until text, reason text)`,
  "create index ledger_by_session on ledger (session_id, issue_id, model, id)",
  "create index ledger_by_project on ledger (project_id, id)",
  "create index ledger_by_state on ledger (project_id, state, id)",
  "create index ledger_by_time on ledger (project_id, at)",
  `create table unfixed_streaks (
      project_id text not null references projects, suite text not null, test_id text not null, fixers text not null,
      sessions integer not null, last_run_id text not null,
      primary key (project_id, suite, test_id, fixers))`,
  `create table attempts (
      id text primary key, project_id text not null references projects,
      at text not null, agent text not null, subject text not null, input text not null,
      label text, evidence text not null)`,
  "create index attempts_by_input on attempts (project_id, input)",
  "create index attempts_by_project on attempts (project_id, id)",
  "create index attempts_by_label on attempts (project_id, label)",
  `create table audit (
      id text primary key, project_id text not null references projects,
      at text not null, actor text not null, action text not null, subject text not null, reason text)`,
  "create index audit_by_subject on audit (project_id, action, subject)",
  "create index audit_by_project on audit (project_id, id)",
];

export interface RunRow extends Row {
  started_at: string;
  duration_ms: number;
  /** What made the run: `run`, `fix`, `freeze`, `import`. */
  source: string;
  verdict: string;
  branch: string | null;
  head_commit: string | null;
  /** What was judged; null for an import. */
  tree: string | null;
  /** 0 for a run that stands for the project, 1 for one of a change that is not merged, or `PARTIAL_RUN`. */
  on_offer?: number;
  /** 1 if `branch` is the one that others are merged into. */
  on_default_branch?: number;
  /** The first line of the commit's message. */
  subject?: string | null;
  /** Names the working tree that it ran. Null for a run of a branch, and for an import. */
  worktree?: string | null;
  /** 1 if that tree differed from its commit. */
  is_uncommitted?: number;
  /** 1 if a session took tests as its contract that `run` would call a breach. */
  has_own_tests?: number;
  /** JSON: a `RunReach`. */
  reach?: string | null;
  /** 1 once it has closed what it has the later word on. */
  is_settled?: number;
  total: number;
  passed: number;
  failed: number;
  skipped: number;
  /** JSON: the blob of each file in the run's folder, by name. */
  evidence: string;
}

/** Join with `runs`: a recording that was killed leaves results without a run. */
export interface TestResultRow {
  project_id: string;
  run_id: string;
  /** Only tells the rows of a run apart. */
  position: number;
  suite: string;
  test_id: string;
  status: string;
  duration_ms: number;
  flaky: number;
  cluster_id: string | null;
  /** Of a failure that stands for a file or a build: how the ids of the tests behind it begin. */
  stands_for?: string | null;
  /** 1 for a failure that a quarantine set aside. */
  is_excused?: number;
  /** Of a result in a cluster: the run that had a later word on the test in that place, and the word. */
  closed_by?: string | null;
  closed_as?: "passed" | "failed" | "gone" | null;
}

export interface ClusterRow extends Row {
  /** A digest of the cause, the same in every run. */
  signature: string;
  title: string;
  first_run_id: string;
  last_run_id: string;
}

export interface SessionRow extends Row {
  started_at: string;
  ended_at: string | null;
  run_id: string;
  /** The earlier run whose failures it was asked to fix. */
  asked_run_id: string | null;
  cap_micro_usd: number;
  /** Charges, plus the reservations of calls in flight. */
  committed_micro_usd: number;
  /** The blob of the session's latest record. */
  record: string | null;
}

export interface LedgerRow extends Row {
  lane: "fix" | "heal";
  /** The fix session or the campaign. Null for a denial that came before either. */
  session_id: string | null;
  issue_id: string;
  /** The title of the issue. */
  subject: string;
  at: string;
  model: string;
  state: "reserved" | "charged" | "denied";
  reserved_micro_usd: number;
  charged_micro_usd: number;
  input_tokens: number;
  cached_tokens: number;
  output_tokens: number;
  /** Renewed while the call is in flight. */
  held_until: string | null;
  reason: string | null;
}

export interface StreakRow {
  project_id: string;
  suite: string;
  test_id: string;
  /** Names the fixers that left the test unfixed. */
  fixers: string;
  sessions: number;
  /** The run that the last of those sessions started from. */
  last_run_id: string;
}

/** One try of a model or an outside agent at turning tests green. */
export interface AttemptRow extends Row {
  at: string;
  agent: string;
  subject: string;
  /** A digest of all that the agent was given. */
  input: string;
  /** Null if it succeeded. */
  label: string | null;
  evidence: string;
}

export interface AuditRow extends Row {
  at: string;
  actor: string;
  action: string;
  /** What was decided on, such as a path or a patch's digest. */
  subject: string;
  reason: string | null;
}

export const PARTIAL_RUN = 2;
