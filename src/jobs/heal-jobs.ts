import { listSome, unique } from "../base/lists.ts";
import { Refusal } from "../base/refusal.ts";
import { digestOf } from "../base/text.ts";
import { describeContract } from "../contract/contract.ts";
import type { CampaignView } from "../heal/campaigns.ts";
import { noteBranch, withHeal } from "../heal/lifecycle/branch.ts";
import { showCampaign } from "../heal/lifecycle/campaigns.ts";
import { requestDrafts } from "../heal/lifecycle/draft.ts";
import type { WorkOptions } from "../heal/lifecycle/judging.ts";
import { proposeHeal } from "../heal/lifecycle/propose.ts";
import { verifyHeals } from "../heal/lifecycle/verify.ts";
import { KEYLESS_PROPOSERS } from "../heal/proposers.ts";
import { healTrailer, withdrawal } from "../heal/withdrawal.ts";
import { expectedDigest, LABEL_PREFIX } from "../pull-request/approval.ts";
import { sortBranch } from "../pull-request/changes.ts";
import { judgeBranch } from "../pull-request/judge-branch.ts";
import { patchBetween } from "../repo/trees.ts";
import type { Invocation } from "../runs/invocation.ts";
import { openJudging } from "../runs/judging/open.ts";
import { readConfig } from "../runs/project.ts";
import { shortId } from "../runs/run-record.ts";
import { noteDelivery } from "../store/deliveries.ts";
import type { NewJob } from "../store/jobs.ts";
import { putOnBranch } from "./delivery/branch.ts";
import { publishJobs } from "./delivery/publish.ts";
import { healDescription, subjectOf } from "./delivery/pull-request-text.ts";
import { noticeJobs } from "./delivery/webhook.ts";
import { type JobJudging, openState } from "./judging.ts";
import { type JobSource, type Notice, newJob, payloadOf } from "./payloads.ts";
import { resolveSource } from "./source.ts";
import type { Done, Task } from "./task.ts";
import { withheldOn } from "./withheld.ts";

type OnBranch = Pick<JobJudging, "state" | "from"> & { source: JobSource };

/** Without a source, the campaign works on the person's own checkout. */
async function carryOut<T>(
  task: Task,
  step: (from: Invocation, options: WorkOptions) => Promise<T>,
): Promise<[T, OnBranch | null]> {
  const { job, log } = task;
  const { source: wanted } = payloadOf<"propose" | "verify">(job);
  const source = wanted && (await resolveSource(task, wanted, log));
  const onBranch = source && { source, ...(await openState(task, source)) };
  const from = onBranch?.from ?? { ...task.from, withheld: withheldOn(task, readConfig(task.repo)) };
  const options = { state: onBranch?.state, resume: job.claims > 1 };
  return [await task.inTurn(() => step(from, options)), onBranch];
}

function noticeOf({ id, stateName, title, reason }: CampaignView, branches: string[] = []): Notice {
  return { headline: `${stateName}: ${title}`, details: reason ? [reason] : [], branches, page: `/heals/${id}` };
}

export async function proposeJob(task: Task): Promise<Done> {
  const [campaign] = await carryOut(task, (from, options) => proposeHeal(from, task.job.campaign_id ?? "", options));
  return { followUps: campaign.state === "awaiting-review" ? noticeJobs(noticeOf(campaign)) : [] };
}

/** What follows a schedule's red run, if the schedule asks for drafts. */
export async function draftJobs({ repo, from, job }: Task, runId: string, source: JobSource): Promise<NewJob[]> {
  const mode = readConfig(repo).schedules[job.schedule ?? ""]?.draftHeals ?? "off";
  if (mode === "off") return [];
  const { items } = await requestDrafts({ ...from, member: `schedule ${job.schedule}` }, runId, {
    isPaid: mode === "paid",
  });
  return items
    .filter(({ isDraft, state }) => isDraft && state === "requested")
    .map(({ id }) => newJob("propose", { source }, { title: `Draft heal ${shortId(id)}`, campaign_id: id }));
}

/** What `run --base` will ask approval for. A change that may lose or rename a test takes its own runs to tell. */
async function gateDigest(
  task: Task,
  { state, from, source }: OnBranch,
  healed: string,
  { proposal }: CampaignView,
): Promise<string | null> {
  const { repo, tree, config } = state;
  const contract = await describeContract(repo, { origin: "base", tree, seal: null, config });
  if (KEYLESS_PROPOSERS.some(({ name }) => name === proposal?.proposer))
    return expectedDigest(await sortBranch({ repo, contract }, healed));
  const { context } = await openJudging(from, state, { contract });
  const options = { base: source.commit, allowed: [], suites: contract.suites };
  return (await task.inTurn(() => judgeBranch(context, healed, options))).pullRequest.digest;
}

async function deliverHeal(task: Task, campaign: CampaignView, onBranch: OnBranch): Promise<Done> {
  const { repo, store } = task;
  const { source, state } = onBranch;
  const { id, clusterId, events } = campaign;
  const { tree: healed, changed } = await withHeal(task, state.tree, campaign);
  if (changed.length > 0) {
    throw new Refusal("HEAL_STALE", {
      problem: `${listSome(changed)} changed on ${source.branch} after the heal was verified.`,
      remedy: "Revert the campaign, run the tests, and start a new one.",
    });
  }
  if (healed === state.tree) return {};
  const digest = await gateDigest(task, onBranch, healed, campaign);
  const patch = await patchBetween(repo, state.tree, healed);
  const title = subjectOf(`Heal ${campaign.title}`);
  const change = {
    branch: `fairgreen/heal-${digestOf([source.branch, clusterId]).slice(0, 10)}`,
    patch: await store.blobs.put(patch),
    message: `${title}\n\n${digest ? `Fairgreen-Digest: ${digest}\n` : ""}${healTrailer(id)}`,
    date: events.at(-1)?.at ?? campaign.createdAt,
  };
  const branch = await putOnBranch(task, source, change);
  const noted = await noteBranch(store, id, { branch, url: null });
  if (noted.state === "reverted") return { followUps: [withdrawal(id, branch)] };
  const { delivery } = readConfig(repo);
  const body = healDescription(campaign, digest, delivery.dashboardUrl);
  const labels = digest ? [LABEL_PREFIX + digest] : [];
  return {
    result: { source, parcels: [change] },
    effects: (locked) => noteDelivery(locked, change.branch, patch),
    followUps: [
      ...publishJobs(delivery, { source, parcel: change, title, body, labels }, { campaign_id: id }),
      ...noticeJobs(noticeOf(campaign, [change.branch])),
    ],
  };
}

/** Heals that were approved together share one run. Each of the others then gets a job of its own, for its branch. */
export async function verifyJob(task: Task): Promise<Done> {
  const own = await showCampaign(task.store, task.job.campaign_id ?? "");
  // A job that only delivers has no key, and must not start the others again.
  const ids = unique([own.id, ...(task.job.open_key ? (own.together ?? []) : [])]);
  const [[campaign = own, ...others], onBranch] = await carryOut(task, (from, options) =>
    verifyHeals(from, ids, options),
  );
  const run_id = campaign.verification?.runId ?? undefined;
  const source = onBranch?.source ?? null;
  const rest = others.map(({ id }) =>
    newJob("verify", { source }, { title: `Deliver heal ${shortId(id)}`, campaign_id: id }),
  );
  // One that fails its verify run goes on no branch, and waits for a person.
  const waits = campaign.state === "awaiting-decision" || campaign.state === "stale";
  const done =
    campaign.state === "verified" && onBranch
      ? await deliverHeal(task, campaign, onBranch)
      : { followUps: waits ? noticeJobs(noticeOf(campaign)) : [] };
  return { ...done, run_id, followUps: [...(done.followUps ?? []), ...rest] };
}
