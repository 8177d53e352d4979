import type { CampaignSummary } from "../../heal/campaign.ts";
import type { ClusterLabel, Suggestion } from "../../store/triage/cluster-label.ts";
import type { TestName } from "../../store/triage/test-name.ts";

export interface ClusterSummary {
  id: string;
  title: string;
  /** `resolved`: its tests have run since it was last seen, without this failure. */
  status: "failing" | "resolved";
  /** A person's. It lapses when the cluster comes back after a pass. */
  label: ClusterLabel | null;
  labelledBy: string | null;
  labelledAt: string | null;
  suggestion: Suggestion | null;
  /** Where it fails now. Null stands for runs that named no branch. */
  branches: (string | null)[];
  /** How many tests fail for it now, or did when it was last seen; and the first of them. */
  failures: number;
  tests: TestName[];
  /** The first test's error. */
  message: string;
  /** In how many runs it was seen. */
  runs: number;
  firstRunId: string;
  lastRunId: string;
  firstSeenAt: string;
  lastSeenAt: string;
  /** The latest. */
  campaign: Pick<CampaignSummary, "id" | "state"> | null;
}

export interface ClusterView extends ClusterSummary {
  labelReason: string | null;
  /** The latest runs that ran its tests, newest first. A pass that took a retry counts as failed. */
  history: { runId: string; at: string; failed: number; passed: number }[];
  /** Every campaign that one of its tests was in, newest first. */
  campaigns: CampaignSummary[];
}
