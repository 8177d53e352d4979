import { groupBy } from "../../base/lists.ts";
import { Refusal } from "../../base/refusal.ts";
import { campaignText, outcomeText, runReviewText } from "../../heal/campaign-text.ts";
import type { CampaignView } from "../../heal/campaigns.ts";
import { showCampaign } from "../../heal/lifecycle/campaigns.ts";
import { approveHeal, requireApprovable } from "../../heal/lifecycle/decide.ts";
import { requestDrafts } from "../../heal/lifecycle/draft.ts";
import { exportImages } from "../../heal/lifecycle/images.ts";
import { branchAway } from "../../heal/lifecycle/place.ts";
import { proposeHeal, requireTrialConsent } from "../../heal/lifecycle/propose.ts";
import { isSound, reviewOfRun } from "../../heal/lifecycle/review-run.ts";
import { verifyHeals } from "../../heal/lifecycle/verify.ts";
import { enqueueHeal } from "../../jobs/enqueue.ts";
import { withJobs } from "../../jobs/jobs.ts";
import { JOB_KINDS } from "../../jobs/shapes.ts";
import { awaitFamily, requireNotParked } from "../../jobs/wait.ts";
import { asReviewer } from "../../members/access.ts";
import { openDecider } from "../../runs/decider.ts";
import type { Invocation } from "../../runs/invocation.ts";
import { openRecords, storeOf } from "../../runs/records.ts";
import { shortId } from "../../runs/run-record.ts";
import { type CommandOutcome, EXIT } from "../outcome.ts";
import { localTime, paint } from "../terminal.ts";

/** A branch that is not checked out is a job's to work on, as it is for the dashboard. */
async function onBranch(from: Invocation, step: "propose" | "verify", campaign: string, branch: string): Promise<void> {
  const { actor: by } = await openDecider(from);
  await withJobs(from.cwd, async (jobs) => {
    const job = await enqueueHeal(jobs, { by, step, campaign, branch });
    requireNotParked(await awaitFamily(jobs, from, job.id), JOB_KINDS);
  });
}

/** Makes a proposal on the branch on which its tests failed. */
export async function proposeWhereItFailed(from: Invocation, campaign: CampaignView): Promise<CampaignView> {
  const { repo, store } = await openRecords(from.cwd);
  const branch = await branchAway(repo, campaign);
  if (!branch || !["requested", "proposing"].includes(campaign.state)) return proposeHeal(from, campaign.id);
  await onBranch(from, "propose", campaign.id, branch);
  return showCampaign(store, campaign.id);
}

export async function draftCommand(from: Invocation, run = "latest", { paid = false }): Promise<CommandOutcome> {
  const reviewer = await asReviewer(from);
  await requireTrialConsent(from);
  const { runId, items } = await requestDrafts(reviewer, run, { isPaid: paid });
  for (const draft of items.filter(({ isDraft }) => isDraft)) await proposeWhereItFailed(reviewer, draft);
  const review = await reviewOfRun(await storeOf(from), runId);
  const texts: string[] = [];
  for (const item of review.items)
    texts.push(campaignText(item, { paint, pictures: await exportImages(from, item), time: localTime }));
  return { json: review, text: () => runReviewText(review, texts, paint) };
}

async function soundOfRun(from: Invocation, run: string): Promise<string[]> {
  const { items, runId } = await reviewOfRun(await storeOf(from), run);
  for (const { id } of items.filter((item) => item.state === "awaiting-review" && !isSound(item)))
    from.say(`${shortId(id)} did not pass every check, and is left out. To approve it all the same, name it.`);
  const ids = items.filter(isSound).map(({ id }) => id);
  if (ids.length > 0) return ids;
  const begun = items.filter(({ state }) => state === "verifying").map(({ id }) => shortId(id));
  throw new Refusal("NOTHING_TO_APPROVE", {
    problem: `Run ${shortId(runId)} has no proposal that awaits review and passed its checks.`,
    remedy:
      begun.length > 0
        ? `If an approval was interrupted, finish it: fairgreen heal approve ${begun.join(" ")}`
        : `\`fairgreen heal draft ${shortId(runId)}\` shows what there is.`,
  });
}

export async function approveCommand(
  from: Invocation,
  typed: string[],
  { reason, run }: { reason?: string; run?: string },
): Promise<CommandOutcome> {
  const reviewer = await asReviewer(from);
  const { repo, store } = await openRecords(from.cwd);
  if (typed.length === 0 && run === undefined)
    throw new Refusal("USAGE", { problem: "No heal was named.", remedy: "Give the ids of heals, or --run RUN." });
  const campaigns = await requireApprovable(store, [
    ...typed,
    ...(run === undefined ? [] : await soundOfRun(from, run)),
  ]);
  const branches = await Promise.all(campaigns.map((campaign) => branchAway(repo, campaign)));
  for (const [branch, group] of groupBy(campaigns, (campaign) => branches[campaigns.indexOf(campaign)])) {
    const together = group.map(({ id }) => id);
    for (const id of together)
      await approveHeal(reviewer, id, { reason, to: branch ? "branch" : "checkout", together });
    if (branch) await onBranch(reviewer, "verify", together[0] ?? "", branch);
    else await verifyHeals(from, together);
  }
  const views = await Promise.all(campaigns.map(({ id }) => showCampaign(store, id)));
  return {
    json: (typed.length === 1 && run === undefined && views[0]) || { campaigns: views },
    text: () => views.map((view) => outcomeText(view, paint)).join("\n\n"),
    exit: views.every(({ state }) => state === "verified") ? EXIT.done : EXIT.notDone,
  };
}

export async function githubHealCommand(from: Invocation): Promise<CommandOutcome> {
  const { isRefused, log } = await (await import("../../pull-request/github/heal-action.ts")).runHealAction(from);
  return { exit: isRefused ? EXIT.refused : EXIT.done, json: { log }, text: () => log };
}
