import { z } from "zod";
import { showSession } from "../../fix/lifecycle/sessions.ts";
import { SessionSummary } from "../../fix/shapes.ts";
import { findCampaign, summaryOf } from "../../heal/campaigns.ts";
import { listCampaigns } from "../../heal/lifecycle/campaigns.ts";
import { CampaignSummary } from "../../heal/shapes.ts";
import { Job } from "../../jobs/shapes.ts";
import { listJobs } from "../../jobs/views.ts";
import { openDecider } from "../../runs/decider.ts";
import { loadRun } from "../../runs/history.ts";
import type { Invocation } from "../../runs/invocation.ts";
import type { Records } from "../../runs/records.ts";

import { BranchStanding, RunSummary } from "../../runs/shapes.ts";
import { type FlaggedRun, readProjectStanding } from "../../runs/standing.ts";
import { DISMISS, findAudit } from "../../store/audit.ts";
import type { Store } from "../../store/store.ts";
import { findStanding } from "../../store/triage/standing.ts";
import { listClusters } from "../triage/clusters.ts";
import { ClusterSummary } from "../triage/shapes.ts";
import { unmergedHeals, waitingFixes } from "./unmerged.ts";

export const Inbox = z.object({
  branches: z.array(BranchStanding),
  clusters: z.array(ClusterSummary),
  hasMoreClusters: z.boolean(),
  campaigns: z.array(CampaignSummary),
  breaches: z.array(RunSummary),
  suspects: z.array(RunSummary),
  inconclusive: z.array(RunSummary),
  fixes: z.array(SessionSummary),
  parked: z.array(Job),
});

const LISTED = 50;

type Runs = FlaggedRun["run"][];

async function undismissed(store: Store, flagged: FlaggedRun[], wanted: FlaggedRun["outcome"]): Promise<Runs> {
  const runs: Runs = [];
  for (const { outcome, run } of flagged)
    if (outcome === wanted && !(await findAudit(store, DISMISS.run, run.id))) runs.push(run);
  return runs.slice(0, LISTED);
}

/** What needs a person now: of each kind, the newest. Nothing leaves it by growing old. */
export async function readInbox(records: Records): Promise<z.infer<typeof Inbox>> {
  const { store } = records;
  const { branches, flagged } = await readProjectStanding(store);
  const states = ["awaiting-review", "awaiting-decision"] as const;
  const campaigns = await Promise.all(states.map((state) => listCampaigns(store, { limit: LISTED, state })));
  const clusters = await listClusters(store, { limit: LISTED, needsPerson: true });
  const failing = clusters.items.map(({ id }) => id);
  const unmerged = await unmergedHeals(records, failing);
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

const FINDERS = {
  cluster: findStanding,
  run: async (store, id) => (await loadRun(store, id)).record,
  session: showSession,
  campaign: async (store, id) => (await findCampaign(store, id)).campaign,
} satisfies Record<string, (store: Store, id: string) => Promise<{ id: string }>>;

export const DISMISSIBLE = Object.keys(FINDERS) as (keyof typeof FINDERS)[];

/** Takes an item out of the inbox. It changes no verdict and no standing. */
export async function dismissItem(
  from: Invocation,
  { kind, id: idPart, reason }: { kind: keyof typeof FINDERS; id: string; reason?: string },
): Promise<{ id: string }> {
  const { store, record } = await openDecider(from);
  const { id } = await FINDERS[kind](store, idPart);
  await record(store, { action: DISMISS[kind], subject: id, reason: reason?.trim() || null });
  return { id };
}
