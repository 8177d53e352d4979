import { listSome, unique } from "../base/lists.ts";
import { Refusal } from "../base/refusal.ts";
import { digestOf, type Paint, unpainted } from "../base/text.ts";
import { amendExactly, noteApprovedRequests } from "../contract/amendments.ts";
import { type AwaitingFile, askedFor, awaitingReview, awaitsReview, blobsAt } from "../contract/awaiting.ts";
import type { WorkingState } from "../contract/contract.ts";
import type { Finding } from "../contract/findings.ts";
import { changeReview, readReview } from "../contract/requests.ts";
import { findSeal, readSessionSeal } from "../contract/seal.ts";
import { describeEdit, type Edit } from "../contract/test-diff/edit.ts";
import { deliver } from "../repo/deliver.ts";
import { restoreLasting } from "../repo/lasting-state.ts";
import { openRepo, type Repo } from "../repo/repo.ts";
import { applyChanges, type Change, reversed } from "../repo/trees.ts";
import type { Decision } from "../store/audit.ts";
import { openDecider } from "./decider.ts";
import type { Invocation } from "./invocation.ts";
import { readDespiteConfig } from "./project.ts";
import type { Review, ReviewedEdit, ReviewedFile } from "./shapes.ts";

export interface ReviewAnswer {
  answer: "approve" | "undo";
  /** Of the review that the person was shown. */
  digest?: string;
}

export interface AnsweredReview {
  answer: ReviewAnswer["answer"];
  files: string[];
  /** The folder that holds what an undo discarded. */
  savedIn: string | null;
}

export function reviewedEdit(edit: Edit): ReviewedEdit {
  return { line: edit.line, what: describeEdit(edit), before: edit.before, after: edit.after };
}

export function reviewOf(awaiting: AwaitingFile[]): Review {
  return {
    digest: awaiting.length > 0 ? digestOf(awaiting.map(({ change }) => change)).slice(0, 12) : null,
    files: awaiting.map(({ change, reason, edits }) => ({ path: change.path, reason, edits: edits.map(reviewedEdit) })),
  };
}

async function awaitingHere(repo: Repo): Promise<AwaitingFile[]> {
  await restoreLasting(repo);
  return readReview(repo) ? awaitingReview((await readDespiteConfig(repo)).state) : [];
}

export async function listReview(cwd: string): Promise<Review> {
  return reviewOf(await awaitingHere(await openRepo(cwd)));
}

/** For a run of a branch: whether its tree holds a change that still awaits review in this worktree. */
export async function unreviewedIn(repo: Repo, tree: string): Promise<Finding[]> {
  const awaiting = await awaitingHere(repo);
  const files = awaiting.map(({ change }) => change.path);
  const blobs = await blobsAt(repo, tree, files);
  return awaitsReview(awaiting.filter(({ change }, at) => (change.after?.blob ?? null) === blobs[at]));
}

/** Makes each file's `after` the contract, whichever tree that is now or between turns. */
async function settle({ repo, head }: WorkingState, changes: Change[]): Promise<void> {
  const trees = [head.tree, (await findSeal(repo, head))?.tree, readSessionSeal(repo)?.tree];
  const files = changes.map(({ path }) => path);
  const approvals = unique(trees.filter((tree) => typeof tree === "string")).map(async (tree) => {
    const held = await blobsAt(repo, tree, files);
    return changes.map(({ path, after }, at) => ({ path, from: held[at] ?? null, to: after?.blob ?? null }));
  });
  const steps = (await Promise.all(approvals)).flat().filter(({ from, to }) => from !== to);
  amendExactly(repo, steps);
  await changeReview(repo, () => null);
}

/** Returns the folder that holds what was discarded. */
export async function takeBack({ repo, tree }: WorkingState, changes: Change[]): Promise<string> {
  const delivery = await deliver(repo, tree, await applyChanges(repo, tree, changes), { asCheckedOut: true });
  if (delivery.applied) return delivery.savedIn;
  throw new Refusal("UNDO_BLOCKED", {
    problem: `${listSome(delivery.conflicts)} changed meanwhile, or something else is in its place. Nothing was undone.`,
    remedy: "Look at it, then try again.",
  });
}

/** Carries out the answer. The caller records `decision` under the person's name. */
export async function applyAnswer(
  state: WorkingState,
  { answer, digest }: ReviewAnswer,
): Promise<{ answered: AnsweredReview; decision: Omit<Decision, "actor"> }> {
  const awaiting = await awaitingReview(state);
  if (awaiting.length === 0) {
    throw new Refusal("NOTHING_TO_REVIEW", {
      problem: "No change to a test waits for an answer.",
      remedy: "`fairgreen status` shows how the working tree differs from the contract.",
    });
  }
  if (digest !== undefined && digest !== reviewOf(awaiting).digest) {
    throw new Refusal("REVIEW_STALE", {
      problem: "The tests have changed since you were shown them, so your answer was not applied.",
      remedy: "`fairgreen review` shows them as they are now.",
    });
  }
  const changes = awaiting.map(({ change }) => (answer === "undo" ? reversed(change) : change));
  const savedIn = answer === "undo" ? await takeBack(state, changes) : null;
  await settle(state, changes);
  if (answer === "approve") noteApprovedRequests(state.repo, askedFor(awaiting));
  const files = changes.map(({ path }) => path);
  const reason = unique(awaiting.flatMap((file) => file.reason ?? [])).join("; ") || null;
  return {
    answered: { answer, files, savedIn },
    decision: { action: `review ${answer}`, subject: listSome(files, 10), reason },
  };
}

/** One answer for all that waits. */
export async function decideReview(from: Invocation, given: ReviewAnswer): Promise<AnsweredReview> {
  const decider = await openDecider(from);
  await restoreLasting(decider.repo);
  const { answered, decision } = await applyAnswer((await readDespiteConfig(decider.repo)).state, given);
  await decider.record(decider.store, decision);
  return answered;
}

export function editLines({ line, what, before, after }: ReviewedEdit, paint: Paint = unpainted): string[] {
  const signed = (sign: string, colour: "red" | "green", text: string | null): string[] =>
    text?.split("\n").map((row) => paint(colour, `    ${sign} ${row}`)) ?? [];
  return [`  Line ${line}: ${what}`, ...signed("-", "red", before), ...signed("+", "green", after)];
}

export function reviewLines(files: ReviewedFile[], paint: Paint = unpainted): string[] {
  return files.flatMap(({ path, reason, edits }) => [
    `${paint("bold", path)}: ${reason === null ? "it changed during the agent's turn, and nobody asked for that. Is it yours?" : `the agent says ${JSON.stringify(reason)}`}`,
    ...edits.flatMap((edit) => editLines(edit, paint)),
  ]);
}

export function answeredText({ answer, files, savedIn }: AnsweredReview): string {
  return answer === "approve"
    ? `Approved. ${listSome(files, 10)} is the contract as it is now.`
    : `Undid the change to ${listSome(files, 10)}. What was discarded is saved in ${savedIn}. Commits are left as they are.`;
}
