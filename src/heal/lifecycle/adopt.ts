import { Refusal } from "../../base/refusal.ts";
import type { Decider } from "../../runs/decider.ts";
import { readConfig } from "../../runs/project.ts";
import { shortId } from "../../runs/run-record.ts";
import type { Store } from "../../store/store.ts";
import { findStanding, labelInForce, type Standing, saveLabel } from "../../store/triage/standing.ts";
import { placesTaker } from "../breakers.ts";
import { type Campaign, clustersOf } from "../campaign.ts";
import { type Stored, takeStep } from "../campaigns.ts";

/** Returns the clusters of a heal, unless a person has closed the road for one. */
export async function requireHealable(store: Store, campaign: Campaign): Promise<Standing[]> {
  const clusters = await Promise.all(clustersOf(campaign).map((id) => findStanding(store, id)));
  const label = clusters.map(labelInForce).find((each) => each === "regression" || each === "environment");
  if (!label) return clusters;
  throw new Refusal(label === "regression" ? "HEAL_REGRESSION" : "HEAL_ENVIRONMENT", {
    problem: `The cluster was labelled ${label} after this heal was proposed.`,
    remedy: `Reject ${campaign.isDraft ? "draft" : "campaign"} ${shortId(campaign.id)}, or label the cluster anew.`,
  });
}

/** Makes a draft a campaign. Each of its clusters that has no label gets this person's, with an audit entry of its own. */
export async function adoptDraft(decider: Decider, stored: Stored, reason: string | null): Promise<Stored> {
  const { repo, store, actor } = decider;
  const { campaign } = stored;
  const unlabelled = (await requireHealable(store, campaign)).filter((cluster) => !labelInForce(cluster));
  const takePlaces = await placesTaker(store, campaign, campaign.tests, readConfig(repo), ["cluster", "test"]);
  const alongside = async (transaction: Store): Promise<void> => {
    await takePlaces(transaction);
    for (const cluster of unlabelled) {
      await decider.record(transaction, { action: "triage maintenance", subject: cluster.id, reason });
      await saveLabel(transaction, cluster, "maintenance", actor);
    }
    const start = { action: "heal start", subject: campaign.id, reason: `maintenance: ${campaign.title}` };
    await decider.record(transaction, start);
  };
  return takeStep(store, stored, { with: { isDraft: false, requestedBy: actor }, alongside });
}
