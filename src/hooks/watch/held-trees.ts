import { findSeal, readSessionSeal, type Seal, updateSeal } from "../../contract/seal.ts";
import { existing, holdOnly, holdsAny, worktreeOwner } from "../../repo/held.ts";
import { type Repo, readHead } from "../../repo/repo.ts";
import { snapshotWorkingTree } from "../../repo/snapshot.ts";
import { readTerms } from "./terms.ts";
import type { Watch } from "./watch.ts";

const sealsIn = ({ seals, sessionSeal }: Watch["agreed"]["terms"]): Seal[] => [
  ...seals,
  ...(sessionSeal ? [sessionSeal] : []),
];

/** The agreed seals are among them, since the hooks bring back one that an agent dropped. */
function treesIn({ agreed, seenTree, left, thawed }: Watch): string[] {
  const sealed = sealsIn(agreed.terms).flatMap(({ tree, targetsTree }) => [tree, targetsTree]);
  return [agreed.tree, seenTree, left.head.tree, thawed?.tree, ...sealed].filter((tree) => typeof tree === "string");
}

/** Keeps the trees that the watch names from `git gc`, and lets go of those that it named before. */
export function holdTreesOf(repo: Repo, watch: Watch): Promise<void> {
  return holdOnly(repo, worktreeOwner(repo.worktreeId), async () => treesIn(watch));
}

/** Whether the hooks have run in this worktree. Their refs lie outside the state folder, and outlast it. */
export const hasWatched = (repo: Repo): Promise<boolean> => holdsAny(repo, worktreeOwner(repo.worktreeId));

/**
 * The first release held none of these trees, and a person may delete our refs. In place of one that is gone, the
 * hooks go by the seal: all that differs from it then counts as not yet seen.
 */
export async function replaceLostTrees(repo: Repo, watch: Watch): Promise<void> {
  const named = treesIn(watch);
  const found = await existing(repo, named);
  if (named.every((tree) => found.has(tree))) return;
  const { agreed, left } = watch;
  const lacksTargets = ({ targetsTree }: Seal): boolean => targetsTree !== undefined && !found.has(targetsTree);
  const seals = sealsIn(agreed.terms);
  const lost = new Set(seals.filter(lacksTargets).map(({ targetsTree }) => targetsTree));
  for (const seal of readTerms(repo).seals.filter(({ targetsTree }) => lost.has(targetsTree)))
    await updateSeal(repo, { ...seal, targetsTree: undefined });
  for (const seal of seals.filter(lacksTargets)) seal.targetsTree = undefined;

  const seal = (await findSeal(repo, await readHead(repo))) ?? readSessionSeal(repo);
  const standIn = seal?.tree ?? (await snapshotWorkingTree(repo)).tree;
  if (!found.has(agreed.tree)) agreed.tree = standIn;
  if (!found.has(watch.seenTree)) watch.seenTree = standIn;
  if (watch.thawed && !found.has(watch.thawed.tree)) watch.thawed.tree = standIn;
  if (left.head.tree && !found.has(left.head.tree)) left.head = { ...left.head, commit: null, tree: null };
}
