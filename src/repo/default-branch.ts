import { REMOTE_BRANCHES } from "./remote.ts";
import type { Repo } from "./repo.ts";

export const USUAL_DEFAULT_BRANCHES: readonly string[] = ["main", "master"];

/** As `git clone` or `git remote set-head` last noted it. The remote is not asked. */
export async function remoteDefaultBranch({ git }: Repo): Promise<string | null> {
  const ref = await git.text(["symbolic-ref", "-q", `${REMOTE_BRANCHES}/HEAD`], { allow: [1] });
  return ref.slice(REMOTE_BRANCHES.length + 1) || null;
}

/** The usual names always count, since `origin/HEAD` is missing in CI and stale after a rename. */
export async function isDefaultBranch(repo: Repo, branch: string | null): Promise<boolean> {
  if (branch === null) return false;
  return USUAL_DEFAULT_BRANCHES.includes(branch) || branch === (await remoteDefaultBranch(repo));
}
