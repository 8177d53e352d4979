import { loadRun } from "../../runs/history.ts";
import { isOpen } from "../../store/campaign-states.ts";
import type { Store } from "../../store/store.ts";
import { failsSince } from "../../store/triage/open.ts";
import { readStandings } from "../../store/triage/standing.ts";
import { type Campaign, clustersOf } from "../campaign.ts";
import { type CampaignView, pageCampaigns, type RunReview, type Stored } from "../campaigns.ts";
import { viewOf } from "./campaigns.ts";

/** The causes of one run that are looked at. More than this is an outage, not a change of the product. */
export const MAX_DRAFTS = 100;
const RECENT = 500;

/** A verified heal that waits on its branch, while its tests go on failing. */
export async function isUnmerged(store: Store, { state, delivery, runId, clusterId }: Campaign): Promise<boolean> {
  return state === "verified" && delivery?.to === "branch" && failsSince(store, runId, { cluster: clusterId });
}

/** For each of these clusters, the draft or campaign that speaks for it now. One that is open comes before a later one. */
export async function currentWork(store: Store, runId: string, clusters: string[]): Promise<Map<string, Stored>> {
  const { items } = await pageCampaigns(store, { limit: RECENT, drafts: "too" });
  const recent: Stored[] = [];
  for (const stored of items.filter(({ campaign }) => clustersOf(campaign).some((id) => clusters.includes(id)))) {
    const { campaign } = stored;
    if (isOpen(campaign.state) || campaign.id > runId || (await isUnmerged(store, campaign))) recent.push(stored);
  }
  const rank = ({ campaign }: Stored): number =>
    isOpen(campaign.state) ? 2 : campaign.state === "no-heal-needed" ? 0 : 1;
  const ranked = recent.toSorted((a, b) => rank(b) - rank(a));
  return new Map(
    clusters.flatMap((cluster) => {
      const found = ranked.find(({ campaign }) => clustersOf(campaign).includes(cluster));
      return found ? [[cluster, found] as const] : [];
    }),
  );
}

const hasSomethingToShow = ({ proposal, suspicion, state }: Campaign): boolean =>
  Boolean(proposal || suspicion) || isOpen(state);

/** What was drafted or proposed for the failures of one run. */
export async function reviewOfRun(store: Store, run: string): Promise<RunReview> {
  const { id: runId } = (await loadRun(store, run)).record;
  const clusters = (await readStandings(store, { run: runId, limit: MAX_DRAFTS })).toReversed();
  const clusterIds = clusters.map(({ id }) => id);
  const work = await currentWork(store, runId, clusterIds);
  const items: CampaignView[] = [];
  for (const stored of new Set(work.values()))
    if (hasSomethingToShow(stored.campaign)) items.push(await viewOf(store, stored));
  const unhealed = clusters.flatMap(({ id, title }) => {
    const campaign = work.get(id)?.campaign;
    return campaign && hasSomethingToShow(campaign) ? [] : [{ clusterId: id, title, reason: campaign?.reason ?? null }];
  });
  return { runId, items, unhealed };
}

/** Whether a proposal can be approved with the rest of its run, and needs no decision of its own. */
export function isSound({ state, review }: Campaign): boolean {
  const isClean = review?.trial.state === "passed" && !review.weakens && review.canFail.state !== "survived";
  return state === "awaiting-review" && isClean;
}
