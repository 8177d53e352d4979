import { listSome } from "../../base/lists.ts";
import { Refusal } from "../../base/refusal.ts";
import { REMOTE_BRANCHES } from "../../repo/remote.ts";
import { type Repo, readHead } from "../../repo/repo.ts";
import { readBlobs } from "../../repo/trees.ts";
import { loadRun } from "../../runs/history.ts";
import type { Records } from "../../runs/records.ts";
import type { Campaign } from "../campaign.ts";
import { hashOnDisk, isOnDisk } from "../checkout.ts";
import { holdsChange } from "../line-merge.ts";
import { loadChange } from "../other-heals.ts";
import { healTrailer, isHealOf } from "../withdrawal.ts";

interface BranchTip {
  /** As a person would type it. */
  shown: string;
  /** Without the remote. */
  name: string;
  commit: string;
  isCheckedOut: boolean;
}

async function tipsHolding({ repo, store }: Records, { proposal }: Campaign, under: string[]): Promise<BranchTip[]> {
  const format = "--format=%(refname:short)%00%(refname)%00%(objectname)%00%(worktreepath)";
  const lines = (await repo.git.text(["for-each-ref", format, ...under])).split("\n").filter(Boolean);
  const tips = lines.map((line): BranchTip => {
    const [shown = "", ref = "", commit = "", worktree] = line.split("\0");
    return { shown, name: ref.replace(/^refs\/(heads|remotes\/[^/]+)\//, ""), commit, isCheckedOut: Boolean(worktree) };
  });
  const holding = new Set<BranchTip>();
  for (const file of proposal?.files ?? []) {
    const change = await loadChange(store.blobs, file);
    const atTips = tips.map(({ commit }) => `${commit}:${file.path}`);
    const contents = await readBlobs(repo, atTips);
    for (const [at, tip] of tips.entries()) if (holdsChange(contents[at] ?? null, change)) holding.add(tip);
  }
  return [...holding];
}

async function branchOfRun({ store }: Records, runId: string | null | undefined): Promise<string | null> {
  return runId ? (await loadRun(store, runId)).record.branch : null;
}

/** A heal that was written into a checkout may have been committed, and the checkout switched to another branch. */
async function leftBehind(records: Records, campaign: Campaign): Promise<BranchTip[]> {
  const { repo } = records;
  const { delivery, verification } = campaign;
  if (delivery?.to !== "checkout" || (await isOnDisk(records, campaign, "some"))) return [];
  const { branch } = await readHead(repo);
  const wasEditedHere =
    branch === (await branchOfRun(records, verification?.runId)) &&
    delivery.files.some((file) => hashOnDisk(repo, file.path) !== file.before);
  if (wasEditedHere) return [];
  return (await tipsHolding(records, campaign, ["refs/heads"])).filter(({ name }) => name !== branch);
}

/** A person may have made the same change by hand, which is not ours to take back. */
async function hasMerged({ git }: Repo, campaign: string, commit: string): Promise<boolean> {
  return (await git.text(["rev-list", "-1", "--fixed-strings", `--grep=${healTrailer(campaign)}`, commit])) !== "";
}

/** Fairgreen removes only its own branch, and only while nobody has taken it up. */
async function takenUp(records: Records, campaign: Campaign): Promise<BranchTip[]> {
  const { id, delivery } = campaign;
  if (delivery?.to !== "branch" || !delivery.branch) return [];
  const found: BranchTip[] = [];
  for (const tip of await tipsHolding(records, campaign, ["refs/heads", REMOTE_BRANCHES])) {
    const remains =
      tip.name === delivery.branch
        ? tip.isCheckedOut || !(await isHealOf(records.repo, id, tip.commit))
        : await hasMerged(records.repo, id, tip.commit);
    if (remains) found.push(tip);
  }
  return found;
}

/** Why a revert from here would leave the heal in force. Null if it would not. */
export async function outOfReach(records: Records, campaign: Campaign): Promise<Refusal | null> {
  const tips = [...(await leftBehind(records, campaign)), ...(await takenUp(records, campaign))];
  if (tips.length === 0) return null;
  return new Refusal("HEAL_REMAINS", {
    problem: `The heal remains on ${listSome(tips.map(({ shown }) => shown))}, which this revert cannot change.`,
    remedy:
      campaign.delivery?.to === "checkout"
        ? "Switch to that branch, and revert it there."
        : "Take it out there with `git revert`, or leave that branch if it is only checked out. Then revert the heal again.",
  });
}
