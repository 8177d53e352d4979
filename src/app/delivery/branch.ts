import { Refusal } from "../../base/refusal.ts";
import { OWN_IDENTITY } from "../../repo/git.ts";
import type { Repo } from "../../repo/repo.ts";
import { withPatch } from "../../repo/trees.ts";
import { commitAt, obtainCommits } from "../jobs/git-transfer.ts";
import type { Jobs } from "../jobs/jobs.ts";
import type { Parcel, Source } from "../jobs/payloads.ts";

type Clone = Pick<Jobs, "repo" | "store">;

export async function commitParcel(clone: Clone, source: Source, { patch, message, date }: Parcel): Promise<string> {
  const { repo, store } = clone;
  await obtainCommits(clone, [source.commit], source.pack);
  const tree = await withPatch(repo, source.commit, await store.blobs.get(patch));
  if (!tree) {
    throw new Refusal("EVIDENCE_DAMAGED", {
      problem: `The stored patch does not apply to commit ${source.commit}.`,
      remedy: "Start a new session.",
    });
  }
  const git = repo.git.with({ ...OWN_IDENTITY, GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date });
  return git.text(["commit-tree", "--no-gpg-sign", "-p", source.commit, tree], { input: `${message}\n` });
}

/** What a branch at `tip` is to a new commit: the `same` change, an `older` one of ours, or a `person`'s work. */
export async function standingOf({ git }: Repo, tip: string, commit: string): Promise<"same" | "older" | "person"> {
  const describe = (name: string): Promise<string> =>
    git.text(["show", "--no-patch", "--no-show-signature", "--format=%ce %T %P", name]);
  const [old, next] = await Promise.all([describe(tip), describe(commit)]);
  if (old === next) return "same";
  return old.startsWith(`${OWN_IDENTITY.GIT_COMMITTER_EMAIL} `) ? "older" : "person";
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
export async function putOnBranch(clone: Clone, source: Source, parcel: Parcel): Promise<string> {
  const commit = await commitParcel(clone, source, parcel);
  if (await tryBranch(clone.repo, parcel.branch, commit)) return parcel.branch;
  const beside = `${parcel.branch}-${commit.slice(0, 8)}`;
  await tryBranch(clone.repo, beside, commit);
  return beside;
}
