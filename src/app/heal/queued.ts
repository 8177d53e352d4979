import { Refusal } from "../../base/refusal.ts";
import type { Invocation } from "../invocation.ts";
import { enqueueHeal } from "../jobs/enqueue.ts";
import type { Jobs } from "../jobs/jobs.ts";
import { defaultBranch } from "../jobs/source.ts";
import type { Caller } from "../members/tokens.ts";
import { loadRun } from "../runs/history.ts";
import { showCampaign } from "./campaigns.ts";
import { approveHeal } from "./decide.ts";
import { requestHeal } from "./request.ts";
import type { CampaignView } from "./views.ts";

/** A person's request to a server. It is answered at once, and a job does the slow part. */
interface Errand {
  from: Invocation;
  jobs: Jobs;
  caller: Caller;
  /** The server's checkout is nobody's own, so a heal goes to a branch. */
  isShared: boolean;
}

async function branchFor({ jobs, isShared }: Errand, { runId, delivery }: CampaignView): Promise<string | undefined> {
  if (delivery ? delivery.to === "checkout" : !isShared) return undefined;
  return (await loadRun(jobs.store, runId)).record.branch ?? defaultBranch(jobs.repo);
}

/** A team's server has none of the files that a heal wrote on someone's machine. */
export async function campaignInReach({ jobs }: Errand, id: string): Promise<CampaignView> {
  const campaign = await showCampaign(jobs.store, id);
  if (!jobs.isTeam || campaign.delivery?.to !== "checkout") return campaign;
  throw new Refusal("OTHER_CHECKOUT", {
    problem: `This heal was applied from the command line, in ${campaign.delivery.worktree}.`,
    remedy: "Decide on it there.",
  });
}

export async function queueProposal(errand: Errand, clusterId: string): Promise<CampaignView> {
  const campaign = await requestHeal(errand.from, clusterId);
  if (campaign.state === "requested" || (campaign.state === "proposing" && campaign.isInterrupted)) {
    const branch = await branchFor(errand, campaign);
    await enqueueHeal(errand.jobs, { by: errand.caller.name, step: "propose", campaign: campaign.id, branch });
  }
  return campaign;
}

export async function queueApproval(errand: Errand, id: string, reason: string | undefined): Promise<CampaignView> {
  const branch = await branchFor(errand, await campaignInReach(errand, id));
  const campaign = await approveHeal(errand.from, id, { reason, to: branch === undefined ? "checkout" : "branch" });
  if (campaign.state === "verifying") {
    await enqueueHeal(errand.jobs, { by: errand.caller.name, step: "verify", campaign: campaign.id, branch });
  }
  return campaign;
}
