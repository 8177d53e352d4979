import { blobsAt, standingDoubts } from "../../contract/awaiting.ts";
import type { Contract } from "../../contract/contract.ts";
import { changeReview, readReview, reviewFrom } from "../../contract/requests.ts";
import type { WorktreeMoment } from "./moment.ts";
import type { Dispute, Watch } from "./watch.ts";

export function doubtsIn({ disputes, agreed }: Watch): Dispute[] {
  return disputes.filter(({ by, sealedAt }) => by !== "agent" && by !== "history" && sealedAt === agreed.sealedAt);
}

/** Puts each weakening of unknown origin into the review, where one answer settles it and no commit of the agent's does. */
export async function reviewDoubts({ repo, state, watch }: WorktreeMoment, contract: Contract): Promise<void> {
  const doubted = doubtsIn(watch);
  if (doubted.length === 0 && !readReview(repo)?.doubts.length) return;
  const files = doubted.map(({ path }) => path);
  const committed = await blobsAt(repo, state.head.tree, files);
  await changeReview(repo, async (open) => {
    const standing = open && { ...open, doubts: await standingDoubts(state, open.doubts) };
    const review = await reviewFrom(repo, standing, { tree: contract.tree, branch: state.head.branch });
    const fresh = doubted.map(({ path, blob }, at) => ({ path, blob, committed: committed[at] ?? null }));
    return { ...review, doubts: [...review.doubts.filter(({ path }) => !files.includes(path)), ...fresh] };
  });
  watch.agreed.terms = { ...watch.agreed.terms, review: readReview(repo) };
}

/** A turn may be cut off before its stop, and HEAD would then be the contract. So a committed weakening cannot wait. */
export async function reviewCommittedDoubts(moment: WorktreeMoment, contract: Contract): Promise<void> {
  const doubted = doubtsIn(moment.watch);
  const files = doubted.map(({ path }) => path);
  const committed = await blobsAt(moment.repo, moment.state.head.tree, files);
  if (doubted.some(({ blob }, at) => blob === committed[at])) await reviewDoubts(moment, contract);
}
