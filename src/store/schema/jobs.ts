import type { Row } from "./row.ts";

export const JOBS_SCHEMA: readonly string[] = [
  `create table jobs (
      id text primary key, project_id text not null references projects,
      kind text not null, title text not null, payload text not null, state text not null,
      family_id text not null, lane text, width integer not null, open_key text,
      requested_by text not null, schedule text, run_id text, session_id text, campaign_id text,
      claims integer not null, failures integer not null, worker_id text, due_at text not null,
      result text, error_code text, reason text,
      created_at text not null, started_at text, ended_at text,
      unique (project_id, open_key))`,
  "create index jobs_by_project on jobs (project_id, id)",
  "create index jobs_by_state on jobs (project_id, state, id)",
  "create index jobs_by_family on jobs (family_id)",
  "create index jobs_by_schedule on jobs (project_id, schedule, id)",
  "create index jobs_by_run on jobs (run_id)",
  `create table workers (
      id text primary key, project_id text not null references projects,
      name text not null, version text not null, isolation text not null, concurrency integer not null,
      state text not null, started_at text not null, alive_until text not null)`,
  `create table schedule_marks (
      project_id text not null references projects, name text not null,
      timing text not null, handled_until text not null,
      primary key (project_id, name))`,
  "create index sessions_by_asked_run on fix_sessions (asked_run_id)",
  `create table session_watch (
      project_id text not null references projects, session_id text primary key,
      events integer not null, stopped_by text, alive_until text)`,
  `create table session_events (
      project_id text not null, session_id text not null, position integer not null, event text not null,
      primary key (session_id, position))`,
  `create table daily_spend (
      project_id text not null references projects, day text not null, committed_micro_usd bigint not null,
      primary key (project_id, day))`,
  "create index ledger_by_hold on ledger (project_id, held_until) where held_until is not null",
  `create table deliveries (
      project_id text not null references projects, branch text not null,
      patch text not null, url text, at text not null,
      primary key (project_id, branch))`,
];

/** `waiting`: for other jobs of its family. `parked`: for a person, who may have it `dismissed`. */
export const JOB_STATES = ["waiting", "queued", "running", "done", "parked", "dismissed"] as const;

export type JobState = (typeof JOB_STATES)[number];

export interface JobRow extends Row {
  kind: string;
  title: string;
  /** JSON, with a version. */
  payload: string;
  state: JobState;
  /** The first job of those that one request led to. */
  family_id: string;
  /** Of a family's jobs, `width` run at once, and only one of each lane. One without a lane goes after them all. */
  lane: string | null;
  width: number;
  /** Keeps out a second job for the same thing, until this one ends. */
  open_key: string | null;
  requested_by: string;
  schedule: string | null;
  run_id: string | null;
  session_id: string | null;
  campaign_id: string | null;
  /** Rises with each start. A worker may write only while it is the number that the worker was given. */
  claims: number;
  /** Starts that ended in a crash or an error. */
  failures: number;
  worker_id: string | null;
  /** When a worker may take it: the end of a pause if it is queued, and of the lease if it is running. */
  due_at: string;
  /** JSON. */
  result: string | null;
  error_code: string | null;
  reason: string | null;
  created_at: string;
  started_at: string | null;
  ended_at: string | null;
}

export interface WorkerRow extends Row {
  name: string;
  version: string;
  isolation: string;
  concurrency: number;
  state: "working" | "draining";
  started_at: string;
  alive_until: string;
}

export interface ScheduleMarkRow {
  project_id: string;
  name: string;
  /** The cron expression and the time zone that the mark was made under. */
  timing: string;
  /** Every firing up to this time has been made or passed over. */
  handled_until: string;
}

export interface SessionWatchRow {
  project_id: string;
  session_id: string;
  /** How many there are. */
  events: number;
  /** Who asked it to stop. */
  stopped_by: string | null;
  /** Renewed by a session on the command line, so that one that was killed can be told. */
  alive_until: string | null;
}

export interface SessionEventRow {
  project_id: string;
  session_id: string;
  position: number;
  /** JSON. */
  event: string;
}

export interface DailySpendRow {
  project_id: string;
  day: string;
  /** Charges, plus the reservations of calls in flight. */
  committed_micro_usd: number;
}

/** The latest fix for one cause. */
export interface DeliveryRow {
  project_id: string;
  branch: string;
  /** The patch itself, in base64, so that it outlasts the evidence. */
  patch: string;
  url: string | null;
  at: string;
}
