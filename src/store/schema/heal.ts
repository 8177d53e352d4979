import type { CampaignState } from "../campaign-states.ts";
import type { Row } from "./row.ts";

export const HEAL_SCHEMA: readonly string[] = [
  "create index results_by_cluster on test_results (cluster_id, run_id) where cluster_id is not null",
  `create table cluster_labels (
      project_id text not null references projects, cluster_id text not null references clusters,
      label text not null, actor text not null, at text not null, run_id text not null,
      primary key (project_id, cluster_id))`,
  `create table quarantines (
      id text primary key, project_id text not null references projects,
      test_key text not null, test text not null,
      ends_at text not null, reason text not null, actor text not null, at text not null,
      unique (project_id, test_key))`,
  `create table campaigns (
      id text primary key, project_id text not null references projects,
      cluster_id text not null references clusters, state text not null, revision integer not null,
      worker text, lease_ends_at text, cap_tokens bigint not null, committed_tokens bigint not null,
      record text not null)`,
  "create index campaigns_by_project on campaigns (project_id, id)",
  "create index campaigns_by_state on campaigns (project_id, state, id)",
  "create index campaigns_by_cluster on campaigns (project_id, cluster_id, id)",
  `create table campaign_tests (
      project_id text not null references projects, test_key text not null,
      campaign_id text not null references campaigns,
      primary key (project_id, test_key, campaign_id))`,
  `create table heal_places (
      project_id text not null references projects, breaker text not null, scope text not null,
      place integer not null, campaign_id text not null,
      primary key (project_id, breaker, scope, place))`,
  "create index heal_places_by_campaign on heal_places (campaign_id)",
];

export const DRAFTS_AND_TWINS_SCHEMA: readonly string[] = [
  "alter table campaigns add column is_draft integer not null default 0",
  `delete from heal_places where breaker = 'concurrent'
      and campaign_id in (select id from campaigns where state not in ('requested', 'proposing'))`,
  `create table test_twins (
      project_id text not null references projects, test_key text not null, test text not null,
      primary key (project_id, test_key))`,
  `create table cluster_twins (
      project_id text not null references projects, id text not null, cluster_id text not null,
      primary key (project_id, id))`,
];

export interface ClusterLabelRow {
  project_id: string;
  cluster_id: string;
  label: string;
  actor: string;
  at: string;
  /** The last run that had the cluster when it was labelled. */
  run_id: string;
}

export interface QuarantineRow extends Row {
  /** A digest of the suite and the test's id, which may be too long for an index. */
  test_key: string;
  /** JSON. */
  test: string;
  ends_at: string;
  reason: string;
  actor: string;
  at: string;
}

export interface CampaignRow extends Row {
  cluster_id: string;
  state: CampaignState;
  /** 1 until a person's label makes a campaign of it. */
  is_draft?: number;
  /** Counts the changes, so that each can be made on condition that no other came first. */
  revision: number;
  /** JSON: the process that is at work on it. */
  worker: string | null;
  lease_ends_at: string | null;
  cap_tokens: number;
  /** Tokens used, plus the reservations of calls in flight. */
  committed_tokens: number;
  /** JSON. */
  record: string;
}

/** A breaker with a limit of N has N numbered places in each scope, and the key lets only one campaign take each. */
export interface HealPlaceRow {
  project_id: string;
  breaker: string;
  scope: string;
  place: number;
  campaign_id: string;
}
