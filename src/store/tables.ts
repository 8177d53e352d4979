/** Times are ISO 8601 in UTC, paths are from the repository's root, and money is whole micro-dollars. */
interface Row {
  id: string;
  project_id: string;
}

export interface RunRow extends Row {
  started_at: string;
  duration_ms: number;
  /** What made the run: `run`, `fix`, `freeze`, `import`. */
  source: string;
  verdict: string;
  branch: string | null;
  head_commit: string | null;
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
  position: number;
  suite: string;
  test_id: string;
  status: string;
  duration_ms: number;
  flaky: number;
  cluster_id: string | null;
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
  cap_micro_usd: number;
  /** Charges, plus the reservations of calls in flight. */
  committed_micro_usd: number;
  /** The blob of the session's latest record. */
  record: string | null;
}

export interface LedgerRow extends Row {
  session_id: string;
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

export interface Tables {
  migrations: { version: number };
  projects: { id: string; created_at: string };
  runs: RunRow;
  test_results: TestResultRow;
  clusters: ClusterRow;
  fix_sessions: SessionRow;
  ledger: LedgerRow;
  unfixed_streaks: StreakRow;
  attempts: AttemptRow;
  audit: AuditRow;
}
