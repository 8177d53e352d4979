import { Refusal } from "../base/refusal.ts";
import type { Reply } from "../clients/dialect.ts";
import { asReviewer } from "../members/access.ts";
import { currentPerson } from "../repo/repo.ts";
import { answeredText, applyAnswer, type ReviewAnswer } from "../runs/review.ts";
import { silentIn } from "./time-box.ts";
import type { WorktreeMoment } from "./watch/moment.ts";
import { reviewMoves } from "./watch/seal-moves.ts";
import { readTerms } from "./watch/terms.ts";

export const ANSWERS = new Map<string, ReviewAnswer["answer"]>([
  ["approve tests", "approve"],
  ["undo tests", "undo"],
]);

/** The answer must be the prompt's whole first line, so that no sentence is taken for one. */
export function answerIn(prompt: string): ReviewAnswer["answer"] | undefined {
  const [first = ""] = prompt.trim().split("\n");
  return ANSWERS.get(first.toLowerCase().replace(/^["']|["'.!\s]+$/g, ""));
}

/** Applies a person's prompt to the review that the last stop showed them. */
export async function answerByPrompt(moment: WorktreeMoment, answer: ReviewAnswer["answer"]): Promise<Reply> {
  const { repo, state, watch, spans, background } = moment;
  const shown = watch.shownReview;
  // A script could send this hook a prompt, or start a second client that does.
  const isScriptRunning = spans.some(({ to, cutOffAt, reach }) => to === null && !cutOffAt && reach === "anything");
  const mayBeForged = isScriptRunning || (background.length > 0 && shown?.clientPid !== process.ppid);
  if (!shown || mayBeForged || (await reviewMoves(moment)) === "pending") {
    const said = "Fairgreen: this prompt was not taken for an answer. The person can give one with `fairgreen review`.";
    return { notice: said, context: said };
  }
  try {
    const { member } = await asReviewer(silentIn(repo.root, new AbortController().signal));
    const { answered, decision } = await applyAnswer(state, { answer, digest: shown.digest });
    moment.decisions.push({ ...decision, actor: member ?? (await currentPerson(repo)) });
    watch.agreed.terms = readTerms(repo);
    watch.shownReview = undefined;
    return {
      notice: `Fairgreen: ${answeredText(answered)}`,
      context: `Fairgreen has carried out the person's answer. ${answeredText(answered)}`,
    };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { notice: `Fairgreen: ${error.message}`, context: `Fairgreen did not apply that answer. ${error.message}` };
  }
}
