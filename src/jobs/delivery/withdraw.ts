import { forgeIn } from "../../forges/forge.ts";
import { endRevert } from "../../heal/lifecycle/revert.ts";
import { isHealOf } from "../../heal/withdrawal.ts";
import { REMOTE } from "../../repo/remote.ts";
import { readConfig } from "../../runs/project.ts";
import { commitAt, fetchBranch, hasRemote, overNetwork } from "../git-transfer.ts";
import { payloadOf } from "../payloads.ts";
import type { Done, Task } from "../task.ts";
import { isCheckedOut } from "./branch.ts";
import { openPullRequests } from "./publish.ts";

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
