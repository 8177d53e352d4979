import os from "node:os";
import path from "node:path";
import { attempt, tolerating } from "../base/attempt.ts";
import { Refusal } from "../base/refusal.ts";
import { Git } from "./git.ts";
import { mayHaveNestedRefs, moveNestedRefs } from "./own-refs.ts";
import { makeTemporaryFolder } from "./private-index.ts";
import { hasUnfinishedWrite, settleUnfinishedWrite } from "./unfinished.ts";
import { linkedWorktreeId, MAIN_WORKTREE } from "./worktree-state.ts";

export interface Repo {
  root: string;
  /** This worktree's own git folder. */
  gitDir: string;
  commonDir: string;
  /** Out of `git clean`'s reach, and shared by all worktrees. */
  stateDir: string;
  /** Names this worktree in refs, and stays the same when the repository moves. */
  worktreeId: string;
  /** State that belongs to this worktree alone. */
  worktreeStateDir: string;
  git: Git;
  /** Git's folder cannot be written, and `stateDir` is a temporary stand-in. */
  isReadOnly?: true;
}

export interface Head {
  /** Null before the first commit. */
  commit: string | null;
  tree: string | null;
  /** Null when detached. */
  branch: string | null;
  /** Set where a job stands in for a checkout: the working tree that it came from, and the arguments of its tests. */
  job?: { worktree: string | null; args: readonly string[] };
}

/** Every command starts here, so none of them sees a change of ours to the files half done. */
export async function openRepo(cwd: string): Promise<Repo> {
  const query = ["rev-parse", "--path-format=absolute", "--show-toplevel", "--git-dir", "--git-common-dir"];
  const answer = await new Git(cwd).text(query).catch((error: unknown) => {
    if (!(error instanceof Refusal) || !/not a git repository|in a work tree/.test(error.message)) throw error;
    throw new Refusal("NOT_A_REPOSITORY", {
      problem: `${cwd} is not in a git repository's working tree.`,
      remedy: "Go to your project, or run `git init` here: Fairgreen keeps the contract in git.",
    });
  });
  const [root = "", gitDir = "", commonDir = ""] = answer.split("\n");
  // Git repeats an option that it does not know.
  if (root.startsWith("--")) {
    throw new Refusal("GIT_TOO_OLD", { problem: "Fairgreen needs git 2.31 or later.", remedy: "Upgrade git." });
  }
  const stateDir = path.join(commonDir, "fairgreen");
  const worktreeId = gitDir === commonDir ? MAIN_WORKTREE : linkedWorktreeId(path.basename(gitDir));
  const worktreeStateDir = path.join(stateDir, "worktrees", worktreeId);
  const repo = { root, gitDir, commonDir, stateDir, worktreeId, worktreeStateDir, git: new Git(root) };
  // Git may be packing its refs, or the disk be full. The next command tries again.
  if (mayHaveNestedRefs(repo) && canWriteState(repo)) await moveNestedRefs(repo).catch(() => {});
  if (hasUnfinishedWrite(repo) && canWriteState(repo)) await settleUnfinishedWrite(repo);
  return repo;
}

/** By trying, since a sandbox may forbid what the permissions allow. */
export function canWriteState(repo: Repo): boolean {
  // Node's recursive mkdir reports a read-only mount as ENOENT.
  return tolerating(["EROFS", "EACCES", "EPERM", "ENOENT"], () => makeTemporaryFolder(repo).remove(), false) !== false;
}

export async function readHead({ git }: Repo): Promise<Head> {
  const answer = await git.text(["rev-parse", "HEAD", "HEAD^{tree}", "--symbolic-full-name", "HEAD"], { allow: [128] });
  const [commit = null, tree = null, ref] = answer.split("\n");
  const branchOf = (name: string): string | null => /^refs\/heads\/(.+)/.exec(name)?.[1] ?? null;
  if (ref) return { commit, tree, branch: branchOf(ref) };
  return { commit: null, tree: null, branch: branchOf(await git.text(["symbolic-ref", "HEAD"])) };
}

/** Null when the two share no history, or one of them is unknown. */
export async function mergeBase({ git }: Repo, one: string, other: string): Promise<string | null> {
  return (await git.text(["merge-base", "--end-of-options", one, other], { allow: [1, 128] })) || null;
}

/** On a laptop, the person is git's user. */
export async function currentPerson({ git }: Repo): Promise<string> {
  const identity = await git.text(["var", "GIT_AUTHOR_IDENT"], { allow: [128] });
  return identity.replace(/ \d+ [+-]\d+$/, "") || accountName();
}

/** A container often runs under a number that has no account. */
function accountName(): string {
  return attempt(() => os.userInfo().username, `user ${process.getuid?.()}`);
}
