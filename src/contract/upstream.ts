import { USUAL_DEFAULT_BRANCHES } from "../repo/default-branch.ts";
import { REMOTE_BRANCHES } from "../repo/remote.ts";
import { type Head, mergeBase, type Repo } from "../repo/repo.ts";
import { type Change, diffTrees } from "../repo/trees.ts";

/** What came in from the remote's default branch since the sealed commit, and is in the working tree as it came. */
export async function upstreamChanges(
  repo: Repo,
  { sealedCommit, head, changes }: { sealedCommit: string | null; head: Head; changes: readonly Change[] },
): Promise<Change[]> {
  if (!sealedCommit || !head.commit || sealedCommit === head.commit || changes.length === 0) return [];
  const usual = ["HEAD", ...USUAL_DEFAULT_BRANCHES].map((name) => `${REMOTE_BRANCHES}/${name}`);
  const [remote] = (await repo.git.text(["for-each-ref", "--format=%(objectname)", ...usual])).split("\n");
  if (!remote) return [];
  const [then, now] = await Promise.all([mergeBase(repo, sealedCommit, remote), mergeBase(repo, head.commit, remote)]);
  if (!then || !now) return [];
  const arrived = new Map((await diffTrees(repo, then, now)).map(({ path, after }) => [path, after?.blob]));
  return changes.filter(({ path, after }) => arrived.has(path) && arrived.get(path) === after?.blob);
}
