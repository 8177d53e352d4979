import { pathMatcher } from "../../base/globs.ts";
import { listSome } from "../../base/lists.ts";
import { amendExactly, asApproval } from "../../contract/amendments.ts";
import { type AwaitingFile, awaitingReview, blobsAt, testsChangedSince } from "../../contract/awaiting.ts";
import { compareWithContract } from "../../contract/compare.ts";
import type { Contract } from "../../contract/contract.ts";
import { changeReview, readReview } from "../../contract/requests.ts";
import { editLines, reviewedEdit, reviewLines, reviewOf } from "../../runs/review.ts";
import { ANSWERS } from "../answer.ts";
import type { WorktreeMoment } from "../watch/moment.ts";

/** Claude Code cuts a notice at 10,000 characters, and other lines share it. */
const MAX_SHOWN_LENGTH = 6000;

/** What a stop has to put before the person. */
export interface Waiting {
  awaiting: AwaitingFile[];
  /** Where a requested change lies, if not in the working tree. */
  shelf: string | null;
  underThaw: string[];
}

/** An approval names exact bytes. Without this, a test added afterwards would bring the approved change up again. */
async function carryApprovals({ repo, state }: WorktreeMoment, contract: Contract): Promise<void> {
  const { admitted } = await compareWithContract(repo, contract, state.tree);
  const files = admitted.map(({ path }) => path);
  const committed = await blobsAt(repo, state.head.tree, files);
  const uncommitted = admitted.filter(
    ({ before, isPartial }, at) => !isPartial && committed[at] && before?.blob !== committed[at],
  );
  if (uncommitted.length > 0) amendExactly(repo, uncommitted.map(asApproval));
}

/** The branch, or the stash, in which this turn put away a change that awaits review. */
async function shelvedIn({ repo, state, watch }: WorktreeMoment): Promise<string | null> {
  if (!readReview(repo)?.requests.length) return null;
  const listing = ["for-each-ref", "--format=%(objectname) %(tree) %(refname:short)", "refs/heads", "refs/stash"];
  for (const line of (await repo.git.text(listing)).split("\n")) {
    const [commit = "", tree, name = null] = line.split(" ");
    if (tree && !watch.tips.includes(commit) && (await awaitingReview({ ...state, tree })).length > 0) return name;
  }
  return null;
}

/** After a stop that was let through. A request that weakened nothing needs no person, unless its change lies elsewhere. */
export async function tidyReview(
  moment: WorktreeMoment,
  contract: Contract,
  { awaiting, shelf }: Waiting,
): Promise<void> {
  const { repo, state, watch } = moment;
  const branch = shelf ?? state.head.branch;
  if (readReview(repo)) {
    await changeReview(repo, (open) => {
      if (open && (awaiting.length > 0 || shelf !== null)) return { ...open, branch };
      return open?.branch === branch ? null : open;
    });
    watch.agreed.terms = { ...watch.agreed.terms, review: readReview(repo) };
  }
  if (watch.settled && contract.admitsAdditions) await carryApprovals(moment, contract);
}

function withinNotice(lines: string[], rest: string): { text: string; isWhole: boolean } {
  const text = lines.join("\n");
  const isWhole = text.length <= MAX_SHOWN_LENGTH;
  return { isWhole, text: isWhole ? text : `${text.slice(0, MAX_SHOWN_LENGTH)}\n... ${rest}` };
}

async function weakenedUnderThaw({ state, watch }: WorktreeMoment): Promise<string[]> {
  if (!watch.thawed) return [];
  const isThawed = pathMatcher(watch.thawed.patterns);
  const changed = await testsChangedSince(state, watch.thawed.tree);
  const weakened = changed.filter(({ change, isBreach }) => isBreach && isThawed(change.path));
  if (weakened.length === 0) return [];
  const lines = weakened.flatMap(({ change, weakenings }) => [
    change.path,
    ...weakenings.flatMap((edit) => editLines(reviewedEdit(edit))),
  ]);
  const files = weakened.map(({ change }) => change.path);
  return [
    `Under your thaw, these tests were weakened, and that is now the contract:\n${withinNotice(lines, `See \`git diff\` for all of ${listSome(files, 20)}.`).text}`,
  ];
}

export async function findWaiting(moment: WorktreeMoment): Promise<Waiting> {
  const [awaiting, underThaw] = await Promise.all([awaitingReview(moment.state), weakenedUnderThaw(moment)]);
  return { awaiting, underThaw, shelf: awaiting.length > 0 ? null : await shelvedIn(moment) };
}

/** The question to the person. A prompt may answer only what they have been shown in full. */
export function askForReview({ watch }: WorktreeMoment, { awaiting, shelf }: Waiting, canAsk: boolean): string[] {
  const { digest, files } = reviewOf(awaiting);
  watch.shownReview = undefined;
  if (shelf !== null)
    return [`A change to tests waits for you in ${shelf}. Check it out, and run \`fairgreen review\`.`];
  if (digest === null) return [];
  const { text, isWhole } = withinNotice(reviewLines(files), "There is more.");
  const words = [...ANSWERS.keys()].map((answer) => `"${answer}"`).join(" or ");
  if (isWhole && canAsk) watch.shownReview = { digest, clientPid: process.ppid };
  const how = watch.shownReview ? `Send ${words} as your next prompt, or run` : "To approve or undo them, run";
  return [
    `These changes to tests wait for you, and no verdict is green until you answer.\n${text}\n${how} \`fairgreen review\`.`,
  ];
}
