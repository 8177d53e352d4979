import { groupBy } from "../base/lists.ts";
import { Refusal } from "../base/refusal.ts";
import type { Campaign } from "../heal/campaign.ts";
import type { CampaignView, RunReview } from "../heal/campaigns.ts";
import { showCampaign } from "../heal/lifecycle/campaigns.ts";
import { approveHeal, requireApprovable } from "../heal/lifecycle/decide.ts";
import { requestDrafts } from "../heal/lifecycle/draft.ts";
import { branchAway } from "../heal/lifecycle/place.ts";
import { requestHeal } from "../heal/lifecycle/request.ts";
import { loadRun } from "../runs/history.ts";
import type { Invocation } from "../runs/invocation.ts";
import type { Caller } from "../store/members.ts";
import { enqueueHeal } from "./enqueue.ts";
import type { Jobs } from "./jobs.ts";
import { defaultBranch } from "./source.ts";

/** A person's request to a server. It is answered at once, and a job does the slow part. */
interface Requester {
  from: Invocation;
  jobs: Jobs;
  caller: Caller;
  /** The server's checkout is nobody's own, so a heal goes to a branch. */
  isShared: boolean;
}

async function branchFor({ jobs, isShared }: Requester, campaign: Campaign): Promise<string | undefined> {
  const { runId, delivery } = campaign;
  if (delivery ? delivery.to === "checkout" : !isShared) return branchAway(jobs.repo, campaign);
  return (await loadRun(jobs.store, runId)).record.branch ?? defaultBranch(jobs.repo);
}

/** A team's server has none of the files that a heal wrote on someone's machine. */
export async function campaignInReach({ jobs }: Requester, id: string): Promise<CampaignView> {
  const campaign = await showCampaign(jobs.store, id);
  if (!jobs.isTeam || campaign.delivery?.to !== "checkout") return campaign;
  throw new Refusal("OTHER_CHECKOUT", {
    problem: `This heal was applied from the command line, in ${campaign.delivery.worktree}.`,
    remedy: "Decide on it there.",
  });
}

async function queueIfDue(requester: Requester, campaign: CampaignView): Promise<void> {
  if (campaign.state !== "requested" && !(campaign.state === "proposing" && campaign.isInterrupted)) return;
  const branch = await branchFor(requester, campaign);
  await enqueueHeal(requester.jobs, { by: requester.caller.name, step: "propose", campaign: campaign.id, branch });
}

export async function queueProposal(requester: Requester, clusterId: string): Promise<CampaignView> {
  const campaign = await requestHeal(requester.from, clusterId);
  await queueIfDue(requester, campaign);
  return campaign;
}

/** Only the free proposers work on these. */
export async function queueDrafts(requester: Requester, runId: string): Promise<RunReview> {
  const review = await requestDrafts(requester.from, runId);
  for (const item of review.items) await queueIfDue(requester, item);
  return review;
}

/** One act: it labels the clusters of drafts, and approves all. Those of one branch share a verify run. */
export async function queueApprovals(
  requester: Requester,
  ids: readonly string[],
  reason: string | undefined,
): Promise<CampaignView[]> {
  const { from, jobs, caller } = requester;
  for (const id of ids) await campaignInReach(requester, id);
  const campaigns = await requireApprovable(jobs.store, ids);
  const branches = await Promise.all(campaigns.map((campaign) => branchFor(requester, campaign)));
  const approved: CampaignView[] = [];
  for (const [branch, group] of groupBy(campaigns, (campaign) => branches[campaigns.indexOf(campaign)])) {
    const together = group.map(({ id }) => id);
    const to = branch === undefined ? "checkout" : "branch";
    for (const id of together) approved.push(await approveHeal(from, id, { reason, to, together }));
    const first = approved.find(({ id, state }) => together.includes(id) && state === "verifying");
    if (first) await enqueueHeal(jobs, { by: caller.name, step: "verify", campaign: first.id, branch });
  }
  return approved;
}
