import { Refusal } from "../../base/refusal.ts";
import { OWN_IDENTITY } from "../../repo/git.ts";
import type { Repo } from "../../repo/repo.ts";
import { withPatch } from "../../repo/trees.ts";
import type { Records } from "../../runs/records.ts";
import { commitAt, obtainCommits } from "../git-transfer.ts";
import { readOnlyRefusal } from "../jobs.ts";
import type { BranchPatch, JobSource } from "../payloads.ts";

/** The last line of a commit names the branch that it was made for. */
const BRANCH_TRAILER = "Fairgreen-Branch";

/** On the commit that the person had, never on their uncommitted work, which may hold untracked secrets. */
export async function commitPatch(clone: Records, source: JobSource, change: BranchPatch): Promise<string> {
  const { branch, patch, message, date } = change;
  const { repo, store } = clone;
  await obtainCommits(clone, [source.commit], source.pack);
  const base = source.head;
  const tree = base && (await withPatch(repo, base, await store.blobs.get(patch)));
  if (!base || !tree) {
    throw new Refusal("EVIDENCE_DAMAGED", {
      problem: `The stored patch does not apply to commit ${source.commit}.`,
      remedy: "Start a new session.",
    });
  }
  const git = repo.git.with({ ...OWN_IDENTITY, GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date });
  const input = `${message}\n${BRANCH_TRAILER}: ${branch}\n`;
  return git.text(["commit-tree", "--no-gpg-sign", "-p", base, tree], { input });
}

/**
 * What a branch at `tip` is to a new commit: the `same` change, an `older` one of ours, or a `person`'s work. A commit
 * that we made for another branch counts as theirs, since they merged it, and their own may lie beneath.
 */
export async function standingOf({ git }: Repo, tip: string, commit: string): Promise<"same" | "older" | "person"> {
  const format = "--format=%T %P%x00%ce%x00%B%x00";
  const describe = async (name: string): Promise<{ change?: string; maker: string }> => {
    const [change, committer, message] = await git.fields(["show", "--no-patch", "--no-show-signature", format, name]);
    return { change, maker: `${committer} ${message?.trimEnd().split("\n").at(-1)}` };
  };
  const [old, next] = await Promise.all([describe(tip), describe(commit)]);
  if (old.maker !== next.maker) return "person";
  return old.change === next.change ? "same" : "older";
}

export async function isCheckedOut({ git }: Repo, branch: string): Promise<boolean> {
  return (await git.text(["for-each-ref", "--format=%(worktreepath)", `refs/heads/${branch}`])) !== "";
}

async function tryBranch(repo: Repo, branch: string, commit: string): Promise<boolean> {
  const tip = await commitAt(repo, `refs/heads/${branch}`);
  const standing = tip && (await standingOf(repo, tip, commit));
  if (standing === "same") return true;
  if (standing === "person" || (await isCheckedOut(repo, branch))) return false;
  await repo.git.with(OWN_IDENTITY).bytes(["update-ref", "-m", "fairgreen", `refs/heads/${branch}`, commit, tip ?? ""]);
  return true;
}

/** Returns the branch's name. One that a person has checked out or committed to stays, and another is made beside it. */
export async function putOnBranch(clone: Records, source: JobSource, change: BranchPatch): Promise<string> {
  if (clone.repo.isReadOnly) throw readOnlyRefusal("no branch can be made");
  const commit = await commitPatch(clone, source, change);
  if (await tryBranch(clone.repo, change.branch, commit)) return change.branch;
  const beside = `${change.branch}-${commit.slice(0, 8)}`;
  await tryBranch(clone.repo, beside, commit);
  return beside;
}

/** Null for a fix of lines that were never committed. No branch can hold it without them. Null too where `.git` is read-only. */
export async function putOnBranchIfAlone(
  clone: Records,
  source: JobSource,
  change: BranchPatch,
): Promise<string | null> {
  if (clone.repo.isReadOnly) return null;
  await obtainCommits(clone, [source.commit], source.pack);
  const fits = source.head && (await withPatch(clone.repo, source.head, await clone.store.blobs.get(change.patch)));
  return fits ? putOnBranch(clone, source, change) : null;
}
