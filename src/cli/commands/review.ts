import { asReviewer } from "../../members/access.ts";
import type { Invocation } from "../../runs/invocation.ts";
import { answeredText, decideReview, listReview, type ReviewAnswer, reviewLines } from "../../runs/review.ts";
import { type CommandOutcome, EXIT } from "../outcome.ts";
import { paint } from "../terminal.ts";

interface ReviewOptions {
  approve?: boolean;
  undo?: boolean;
  digest?: string;
}

async function answerWith(from: Invocation, given: ReviewAnswer): Promise<CommandOutcome> {
  const answered = await decideReview(await asReviewer(from), given);
  return { json: answered, text: () => answeredText(answered) };
}

export async function reviewCommand(
  from: Invocation,
  { approve, undo, digest }: ReviewOptions,
): Promise<CommandOutcome> {
  if (approve || undo) return answerWith(from, { answer: approve ? "approve" : "undo", digest });
  const review = await listReview(from.cwd);
  if (review.digest === null) return { json: review, text: () => "No change to a test waits for an answer." };
  const shown = reviewLines(review.files, paint).join("\n");
  const next = `Answer with \`fairgreen review --approve\` or \`fairgreen review --undo\`. With \`--digest ${review.digest}\`, it holds only for exactly these changes.`;
  if (!from.confirm) return { exit: EXIT.notDone, json: review, text: () => `${shown}\n\n${next}` };
  from.say(shown);
  if (await from.confirm("Approve all of it?")) return answerWith(from, { answer: "approve", digest: review.digest });
  if (await from.confirm("Undo all of it?")) return answerWith(from, { answer: "undo", digest: review.digest });
  return { exit: EXIT.notDone, json: review, text: () => next };
}
