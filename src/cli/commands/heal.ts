import path from "node:path";
import { readStart } from "../../base/files.ts";
import { Refusal } from "../../base/refusal.ts";
import { campaignText, outcomeText } from "../../heal/campaign-text.ts";
import type { CampaignView } from "../../heal/campaigns.ts";
import { listCampaigns, showCampaign } from "../../heal/lifecycle/campaigns.ts";
import { rejectHeal } from "../../heal/lifecycle/decide.ts";
import { exportImages } from "../../heal/lifecycle/images.ts";
import { revertHeal } from "../../heal/lifecycle/revert.ts";
import { MAX_PATCH_BYTES } from "../../heal/patch.ts";
import { asReviewer, isTeamMode } from "../../members/access.ts";
import type { Invocation } from "../../runs/invocation.ts";
import { storeOf } from "../../runs/records.ts";
import { shortId } from "../../runs/run-record.ts";
import { STATE_NAMES } from "../../store/campaign-states.ts";
import { latestJob } from "../../store/jobs.ts";
import type { Why } from "../execute.ts";
import { type CommandOutcome, EXIT } from "../outcome.ts";
import { listing, localTime, paint } from "../terminal.ts";

function readPatch({ cwd }: Invocation, file: string): Buffer {
  const patch = readStart(path.resolve(cwd, file), MAX_PATCH_BYTES + 1);
  if (patch) return patch;
  throw new Refusal("PATCH_NOT_FOUND", {
    problem: `There is no file ${file}.`,
    remedy: "Give the path of a diff, as `git diff` writes it.",
  });
}

async function whole(from: Invocation, campaign: CampaignView): Promise<CommandOutcome> {
  const pictures = await exportImages(from, campaign);
  return { json: campaign, text: () => campaignText(campaign, { paint, pictures, time: localTime }) };
}

const brief = (campaign: CampaignView): CommandOutcome => ({
  json: campaign,
  text: () => outcomeText(campaign, paint),
});

export async function startCommand(
  from: Invocation,
  cluster: string,
  { patch: file, fixer }: { patch?: string; fixer?: string },
): Promise<CommandOutcome> {
  const { startHeal } = await import("../../heal/lifecycle/propose.ts");
  const reviewer = await asReviewer(from);
  const { proposeWhereItFailed } = await import("./heal-review.ts");
  const means = { patch: file === undefined ? undefined : readPatch(from, file), fixer };
  const campaign = await startHeal(reviewer, cluster, means, (requested) => proposeWhereItFailed(reviewer, requested));
  const hasFailed = campaign.actions.length === 0 && campaign.state !== "no-heal-needed";
  return { ...(await whole(from, campaign)), exit: hasFailed ? EXIT.notDone : EXIT.done };
}

export async function showCommand(from: Invocation, id: string): Promise<CommandOutcome> {
  return whole(from, await showCampaign(await storeOf(from), id));
}

export async function listCommand(
  from: Invocation,
  request: { cluster?: string; limit: number },
): Promise<CommandOutcome> {
  const { items: campaigns } = await listCampaigns(await storeOf(from), request);
  const rows = campaigns.map(({ id, createdAt, state, clusterId, title }) => [
    shortId(id),
    localTime(createdAt),
    STATE_NAMES[state],
    shortId(clusterId),
    title,
  ]);
  return {
    json: { campaigns },
    text: () =>
      listing(
        ["CAMPAIGN", "STARTED", "STATE", "CLUSTER", "CAUSE"],
        rows,
        "No campaigns yet. `fairgreen clusters` shows what could be healed.",
      ),
  };
}

export async function rejectCommand(from: Invocation, id: string, options: Why): Promise<CommandOutcome> {
  return brief(await rejectHeal(await asReviewer(from), id, options));
}

export async function revertCommand(
  from: Invocation,
  id: string,
  options: { reason?: string; force?: boolean },
): Promise<CommandOutcome> {
  const campaign = await revertHeal(await asReviewer(from), id, options);
  if (campaign.delivery?.to !== "branch" || isTeamMode()) return brief(campaign);
  const [{ withJobs }, { awaitFamily }] = await Promise.all([
    import("../../jobs/jobs.ts"),
    import("../../jobs/wait.ts"),
  ]);
  const ended = await withJobs(from.cwd, async (jobs) => {
    const job = await latestJob(jobs.store, { campaign_id: campaign.id, kind: "withdraw" });
    if (job) await awaitFamily(jobs, from, job.id);
    return showCampaign(jobs.store, campaign.id);
  });
  return { ...brief(ended), exit: ended.state === "reverted" ? EXIT.done : EXIT.notDone };
}
