import type { CampaignRow, ClusterLabelRow, HealPlaceRow, QuarantineRow } from "./schema/heal.ts";
import type {
  DailySpendRow,
  DeliveryRow,
  JobRow,
  ScheduleMarkRow,
  SessionEventRow,
  SessionWatchRow,
  WorkerRow,
} from "./schema/jobs.ts";
import type { MemberRow, TokenRow } from "./schema/members.ts";
import type {
  AttemptRow,
  AuditRow,
  ClusterRow,
  LedgerRow,
  RunRow,
  SessionRow,
  StreakRow,
  TestResultRow,
} from "./schema/records.ts";
import type { RunSuiteRow } from "./schema/standing.ts";
import type { BlobRow } from "./schema/team.ts";

/** The row of each table. */
export interface Tables {
  migrations: { version: number };
  projects: { id: string; name: string; created_at: string };
  runs: RunRow;
  test_results: TestResultRow;
  clusters: ClusterRow;
  fix_sessions: SessionRow;
  ledger: LedgerRow;
  unfixed_streaks: StreakRow;
  attempts: AttemptRow;
  audit: AuditRow;
  cluster_labels: ClusterLabelRow;
  quarantines: QuarantineRow;
  campaigns: CampaignRow;
  campaign_tests: { project_id: string; test_key: string; campaign_id: string };
  heal_places: HealPlaceRow;
  /** By the digest of the name that a report gave a test: the name that it has here, as JSON. */
  test_twins: { project_id: string; test_key: string; test: string };
  /** The cluster that has taken in the one with this id. */
  cluster_twins: { project_id: string; id: string; cluster_id: string };
  jobs: JobRow;
  workers: WorkerRow;
  schedule_marks: ScheduleMarkRow;
  session_watch: SessionWatchRow;
  session_events: SessionEventRow;
  daily_spend: DailySpendRow;
  deliveries: DeliveryRow;
  members: MemberRow;
  tokens: TokenRow;
  /** What a test's locators matched when it last passed. `content` is versioned JSON, gzipped, in base64. */
  sightings: { project_id: string; suite: string; test_key: string; content: string };
  run_suites: RunSuiteRow;
  blobs: BlobRow;
  blob_parts: { project_id: string; hash: string; start_at: number; bytes: Uint8Array };
}
