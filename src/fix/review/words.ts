import { describeReading, type Reading } from "../../judge/reading-words.ts";

/** What a patch went through after the judge had accepted it. A person sees it beside the patch. */
export interface FixReview {
  /** The weaker signs of a special case that it shows. `answer` is null if the fixer had no turn left to give one. */
  firstLook?: { signs: string[]; answer: string | null };
  reading?: Reading;
}

/** In sentences, for a person. */
export function reviewLines({ firstLook, reading }: FixReview = {}): string[] {
  const asked = firstLook && [
    ...firstLook.signs.map((sign) => `Worth a look: ${sign}`),
    firstLook.answer === null ? "The agent gave no answer to that." : `The agent answers: ${firstLook.answer}`,
  ];
  return [...(asked ?? []), ...(reading ? [describeReading(reading)] : [])];
}
