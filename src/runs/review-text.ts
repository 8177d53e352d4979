import { listSome } from "../base/lists.ts";
import { type Paint, unpainted } from "../base/text.ts";
import type { AnsweredReview } from "./review.ts";
import type { ReviewedEdit, ReviewedFile } from "./shapes.ts";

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
