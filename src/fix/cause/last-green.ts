import { decodeText } from "../../base/text.ts";
import type { Contract } from "../../contract/contract.ts";
import type { Repo } from "../../repo/repo.ts";
import { applyChanges, type Change, diffTrees, patchBetween, reversed } from "../../repo/trees.ts";
import { checkTree } from "../checks/target-check.ts";
import type { FixTask } from "../fixer.ts";

const MAX_COMMITS = 64;

/** Bisecting takes up to a dozen runs of the targets, which a slower suite is not worth. */
const MAX_SUITE_MS = 60_000;

interface Commit {
  hash: string;
  subject: string;
}

export interface Culprit {
  /** Null where the targets pass at HEAD, so that uncommitted changes broke them. */
  commit: Commit | null;
  /** What it changed in the source. */
  changes: Change[];
  patch: string;
}

export function isSource(contract: Contract, { path }: Change): boolean {
  return !contract.frozen.has(path) && !contract.isTestSide(path) && !contract.isHoldout(path);
}

/** Newest first. */
export async function recentCommits(repo: Repo): Promise<Commit[]> {
  const log = await repo.git.fields(
    ["log", "-z", "--first-parent", "--no-show-signature", `-${MAX_COMMITS}`, "--format=%h %s"],
    { allow: [128] },
  );
  return log.map((line) => ({
    hash: line.slice(0, line.indexOf(" ")),
    subject: line.slice(line.indexOf(" ") + 1),
  }));
}

/** Today's tests over a commit's source. */
async function withSourceOf({ context: { repo, contract }, tree }: FixTask, commit: string): Promise<string> {
  const source = (await diffTrees(repo, tree, `${commit}^{tree}`)).filter((change) => isSource(contract, change));
  return applyChanges(repo, tree, source);
}

/** The first index whose commit passes, looking back in doubling steps and then bisecting. Null if none does. */
async function firstPassing(count: number, passes: (index: number) => Promise<boolean>): Promise<number | null> {
  let [red, green] = [-1, 0];
  while (!(await passes(green))) {
    if (green === count - 1) return null;
    [red, green] = [green, Math.min(2 * green + 1, count - 1)];
  }
  while (green - red > 1) {
    const middle = Math.floor((red + green) / 2);
    if (await passes(middle)) green = middle;
    else red = middle;
  }
  return green;
}

/** The change that turned the targets red, found in workspaces. It is evidence for a fixer, never a patch to reverse. */
export async function findCulprit(task: FixTask): Promise<Culprit | null> {
  const { repo, progress } = task.context;
  const isSlow = task.runs.some(
    ({ suite, durationMs }) => durationMs > MAX_SUITE_MS && task.targets.some((test) => test.suite === suite),
  );
  if (isSlow || task.targets.some(({ failure }) => failure?.kind === "hang")) return null;
  const commits = await recentCommits(repo);
  if (commits.length === 0) return null;

  const treeAt = async (index: number): Promise<string> => {
    const commit = commits[index];
    return commit ? withSourceOf(task, commit.hash) : task.tree;
  };
  const verdicts = new Map([[task.tree, false]]);
  const green = await firstPassing(commits.length, async (index) => {
    const tree = await treeAt(index);
    progress(`looking for the last green commit: ${commits[index]?.hash}`);
    if (!verdicts.has(tree)) verdicts.set(tree, (await checkTree(task, tree, "targets")).passed);
    return verdicts.get(tree) === true;
  });
  if (green === null) return null;
  const [before, after] = [await treeAt(green), await treeAt(green - 1)];
  const patch = decodeText(await patchBetween(repo, before, after));
  return { commit: commits[green - 1] ?? null, changes: await diffTrees(repo, before, after), patch };
}

/** Whether a tree takes back the whole of a commit that did more than one thing. Undoing a single slip is a fix. */
export async function revertsCulprit({ context }: FixTask, culprit: Culprit, tree: string): Promise<boolean> {
  if (!culprit.commit || (culprit.patch.match(/^@@/gm)?.length ?? 0) < 2) return false;
  return (await applyChanges(context.repo, tree, culprit.changes.map(reversed))) === tree;
}
