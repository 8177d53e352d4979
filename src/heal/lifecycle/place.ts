import { REMOTE_BRANCHES } from "../../repo/remote.ts";
import { type Head, mergeBase, type Repo, readHead } from "../../repo/repo.ts";
import { shortId } from "../../runs/run-record.ts";
import type { RunSummary } from "../../runs/shapes.ts";
import type { Campaign } from "../campaign.ts";

async function tipOf({ git }: Repo, branch: string): Promise<string | undefined> {
  const refs = [`refs/heads/${branch}`, `${REMOTE_BRANCHES}/${branch}`];
  const lines = await git.text(["for-each-ref", "--format=%(refname) %(objectname)", "--end-of-options", ...refs]);
  const tips = new Map(lines.split("\n").map((line) => line.split(" ") as [string, string]));
  return refs.map((ref) => tips.get(ref)).find(Boolean);
}

/** The branch of a run, if this clone has it, and the checkout is not on it and lacks some of it. */
export async function otherBranchOf(repo: Repo, { branch }: RunSummary): Promise<string | undefined> {
  if (branch === null || branch === (await readHead(repo)).branch) return undefined;
  const tip = await tipOf(repo, branch);
  return tip && (await mergeBase(repo, tip, "HEAD")) !== tip ? branch : undefined;
}

/** The branch on which a heal is to be made, if that is not the one checked out. */
export async function branchAway(repo: Repo, { branch, delivery }: Campaign): Promise<string | undefined> {
  if (delivery) return delivery.to === "branch" ? branch : undefined;
  return branch === (await readHead(repo)).branch ? undefined : branch;
}

/** Why tests that pass at this head may still fail where the run saw them. Null if it is the same place. */
export async function elsewhere(repo: Repo, head: Head, { id, branch, commit }: RunSummary): Promise<string | null> {
  if (branch === null || (commit !== null && commit === head.commit)) return null;
  const here = head.branch ?? "this commit";
  if (branch !== head.branch)
    return `The tests pass on ${here}, but run ${shortId(id)} was of ${branch}. Switch to that branch, and start again.`;
  if (commit === null || head.commit === null) return null;
  const common = await mergeBase(repo, commit, head.commit);
  return common === null || common === head.commit
    ? `The tests pass on ${here} as it is here, which lacks commit ${commit.slice(0, 8)} of run ${shortId(id)}. Pull or push it, and start again.`
    : null;
}
