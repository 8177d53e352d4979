import type { SessionSummary } from "../../fix/lifecycle/sessions.ts";
import { summaryOf } from "../../heal/campaigns.ts";
import { listCampaigns } from "../../heal/lifecycle/campaigns.ts";
import type { CampaignSummary } from "../../heal/shapes.ts";
import type { JobView } from "../../jobs/shapes.ts";
import { listJobs } from "../../jobs/views.ts";
import type { Records } from "../../runs/records.ts";
import type { RunSummary } from "../../runs/run-record.ts";
import type { BranchStanding } from "../../runs/shapes.ts";
import { type FlaggedRun, readProjectStanding } from "../../runs/standing.ts";
import { DISMISS, findAudit } from "../../store/audit.ts";
import type { Store } from "../../store/store.ts";
import { listClusters } from "../triage/clusters.ts";
import type { ClusterSummary } from "../triage/shapes.ts";
import { byId } from "./page.ts";
import { unmergedHeals, waitingFixes } from "./unmerged.ts";

interface Inbox {
  branches: BranchStanding[];
  clusters: ClusterSummary[];
  hasMoreClusters: boolean;
  campaigns: CampaignSummary[];
  breaches: RunSummary[];
  suspects: RunSummary[];
  inconclusive: RunSummary[];
  fixes: SessionSummary[];
  parked: JobView[];
}

const LISTED = 50;

async function undismissed(store: Store, flagged: FlaggedRun[], wanted: FlaggedRun["outcome"]): Promise<RunSummary[]> {
  const runs: RunSummary[] = [];
  for (const { outcome, run } of flagged)
    if (outcome === wanted && !(await findAudit(store, DISMISS.run, run.id))) runs.push(run);
  return runs.slice(0, LISTED);
}

/** What needs a person now: of each kind, the newest. Nothing leaves it by growing old. */
export async function readInbox(records: Records): Promise<Inbox> {
  const { store } = records;
  const { branches, flagged } = await readProjectStanding(store);
  const states = ["awaiting-review", "awaiting-decision"] as const;
  const campaigns = await Promise.all(states.map((state) => listCampaigns(store, { limit: LISTED, state })));
  const clusters = await listClusters(store, { limit: LISTED, needsPerson: true });
  const unmerged = await unmergedHeals(records, clusters.items.map(byId));
  const heals = [...campaigns.flatMap(({ items }) => items), ...unmerged.map(summaryOf)];
  return {
    branches,
    // A cluster whose heal is listed is not listed again.
    clusters: clusters.items.filter(({ id }) => !heals.some(({ clusterId }) => clusterId === id)),
    hasMoreClusters: clusters.next !== null,
    campaigns: heals,
    breaches: await undismissed(store, flagged, "breach"),
    suspects: await undismissed(store, flagged, "suspect"),
    inconclusive: await undismissed(store, flagged, "inconclusive"),
    fixes: (await waitingFixes(store)).slice(0, LISTED),
    parked: (await listJobs(store, { limit: LISTED, state: "parked" })).items,
  };
}
