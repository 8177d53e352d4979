import { Refusal } from "../../base/refusal.ts";
import { sha256 } from "../../base/text.ts";
import type { Config } from "../../config/schema.ts";
import { changeRecord } from "../../fix/stored-record.ts";
import { forgeIn, type PullRequest, type PullRequests } from "../../forges/forge.ts";
import { findCampaign } from "../../heal/campaigns.ts";
import { noteBranch } from "../../heal/lifecycle/branch.ts";
import { endRevert } from "../../heal/lifecycle/revert.ts";
import { isHealOf, withdrawal } from "../../heal/withdrawal.ts";
import { REMOTE } from "../../repo/remote.ts";
import { readConfig } from "../../runs/project.ts";
import { notePullRequest, readDelivery } from "../../store/deliveries.ts";
import type { NewJob } from "../../store/jobs.ts";
import { commitAt, fetchBranch, hasRemote, overNetwork } from "../git-transfer.ts";
import { newJob, type Payloads, payloadOf } from "../payloads.ts";
import type { Done, Task } from "../task.ts";
import { commitPatch, isCheckedOut, standingOf } from "./branch.ts";

type Publication = Payloads["publish"];

/** None unless a forge is set up and the source is on it. One lane, since forges ask for writes one at a time. */
export function publishJobs(
  delivery: Config["delivery"],
  publication: Publication,
  owner: Pick<NewJob, "session_id" | "campaign_id">,
): NewJob[] {
  const lane = forgeIn(delivery)?.name;
  if (!lane || publication.source.origin !== "remote") return [];
  return [newJob("publish", publication, { ...owner, title: `Pull request: ${publication.title}`, lane })];
}

/**
 * Names the change whatever it is based on, so that a pull request that a person closed is known again. A heal that is
 * approved anew is offered anew.
 */
async function markOf({ repo, store, job }: Task, { parcel: change }: Publication): Promise<string> {
  if (job.campaign_id) return `<!-- fairgreen heal ${job.campaign_id} -->`;
  const id = await repo.git.text(["patch-id", "--stable"], { input: await store.blobs.get(change.patch) });
  return `<!-- fairgreen patch ${id.split(" ")[0]} -->`;
}

/** False if a person has pushed to the branch. Their commits are never overwritten. */
async function push(task: Task, { source, parcel: change }: Publication): Promise<boolean> {
  const { repo } = task;
  const commit = await commitPatch(task, source, change);
  const tip = await fetchBranch(repo, change.branch);
  const standing = tip && (await standingOf(repo, tip, commit));
  if (standing === "same" || standing === "person") return standing === "same";
  const ref = `refs/heads/${change.branch}`;
  const options = ["--quiet", "--no-follow-tags", "--recurse-submodules=no", `--force-with-lease=${ref}:${tip ?? ""}`];
  await overNetwork(repo).bytes(["push", ...options, REMOTE, `${commit}:${ref}`]);
  return true;
}

function openPullRequests({ repo, from, job }: Task): PullRequests {
  const { delivery } = readConfig(repo);
  const connect = forgeIn(delivery)?.setUpIn(delivery);
  if (connect) return connect(from.signal);
  const forge = job.lane ?? "forge";
  throw new Refusal(`${forge.toUpperCase()}_NOT_SET`, {
    problem: `This worker's clone has no delivery.${forge}, which another worker's has.`,
    remedy: "Pull the same config into every worker's clone, then try the job again.",
  });
}

async function publish(task: Task, publication: Publication): Promise<PullRequest> {
  const { source, parcel: change, title, labels } = publication;
  const requests = openPullRequests(task);
  const [known, mark] = await Promise.all([requests.find(change.branch), markOf(task, publication)]);
  const isOpen = known?.state === "open";
  const wasDeclined = known?.state === "closed" && known.body.includes(mark);
  if (wasDeclined) return known;
  if (!(await push(task, publication))) {
    if (isOpen) return known;
    throw new Refusal("BRANCH_TAKEN", {
      problem: `${change.branch} on ${REMOTE} holds a person's commits, and has no open pull request.`,
      remedy: "Delete or rename that branch, then try the job again.",
    });
  }
  const body = `${publication.body}\n\n${mark}`;
  return requests.save({ title, body, head: change.branch, base: source.branch ?? "", labels }, isOpen ? known : null);
}

/** A job that was parked, and is retried nights later, must not put an old patch over a newer one. */
async function isSuperseded({ store }: Task, { parcel: change }: Publication): Promise<boolean> {
  const latest = await readDelivery(store, change.branch);
  return latest !== undefined && sha256(latest.patch) !== change.patch;
}

/** Each step looks at what is there first, so a second start adds nothing. */
export async function publishJob(task: Task): Promise<Done> {
  const { store, job } = task;
  const publication = payloadOf<"publish">(job);
  const { branch } = publication.parcel;
  const campaign = job.campaign_id && (await findCampaign(store, job.campaign_id)).campaign;
  if ((campaign && campaign.state !== "verified") || (await isSuperseded(task, publication))) return {};
  const { url } = await publish(task, publication);
  await notePullRequest(store, branch, url);
  const isReverted = campaign && (await noteBranch(store, campaign.id, { branch, url })).state === "reverted";
  if (job.session_id) {
    await changeRecord(store, job.session_id, ({ issues }) => {
      for (const { delivery } of issues) if (delivery?.branch.startsWith(branch)) delivery.url = url;
    });
  }
  return { result: { url }, followUps: isReverted ? [withdrawal(campaign.id, branch)] : [] };
}

/** Returns where the heal remains, and then changes nothing. */
async function withdrawFromForge(task: Task, campaign: string, branch: string): Promise<string | null> {
  const { repo } = task;
  const requests = openPullRequests(task);
  const pull = await requests.find(branch);
  if (!pull?.body.includes(campaign)) return null;
  if (pull.state === "merged")
    return `${pull.url} is merged. Revert that pull request: Fairgreen never writes to the branch that it was merged into.`;
  const tip = await fetchBranch(repo, branch);
  const isOwn = tip !== null && (await isHealOf(repo, campaign, tip));
  if (tip && !isOwn && pull.state === "open")
    return `It remains on ${branch}, to which a person has pushed. Close ${pull.url}, or take the heal out there.`;
  if (pull.state === "open") await requests.close(pull);
  const ref = `refs/heads/${branch}`;
  if (isOwn) await overNetwork(repo).bytes(["push", "--quiet", `--force-with-lease=${ref}:${tip}`, REMOTE, `:${ref}`]);
  return null;
}

export async function withdrawJob(task: Task): Promise<Done> {
  const { repo, store, job } = task;
  const { branch } = payloadOf<"withdraw">(job);
  const campaign = job.campaign_id ?? "";
  const isPublished = forgeIn(readConfig(repo).delivery) && (await hasRemote(repo));
  const remains = isPublished ? await withdrawFromForge(task, campaign, branch) : null;
  const tip = remains ? null : await commitAt(repo, `refs/heads/${branch}`);
  if (tip && (await isHealOf(repo, campaign, tip)) && !(await isCheckedOut(repo, branch))) {
    await repo.git.bytes(["update-ref", "-d", `refs/heads/${branch}`, tip]);
  }
  await endRevert(store, campaign, remains);
  return {};
}
