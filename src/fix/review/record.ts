import type { Judgement } from "../../judge/judgement.ts";
import { describeReading, type Reading, withoutReading, withReading } from "../../judge/reading.ts";

/** What a patch went through after the judge had accepted it. A person sees it beside the patch. */
export interface Review {
  /** The weaker signs of a special case that it shows. `answer` is null if the fixer had no turn left to give one. */
  firstLook?: { signs: string[]; answer: string | null };
  reading?: Reading;
}

/** In sentences, for a person. */
export function reviewLines({ firstLook, reading }: Review = {}): string[] {
  const asked = firstLook && [
    ...firstLook.signs.map((sign) => `Worth a look: ${sign}`),
    firstLook.answer === null ? "The agent gave no answer to that." : `The agent answers: ${firstLook.answer}`,
  ];
  return [...(asked ?? []), ...(reading ? [describeReading(reading)] : [])];
}

/** The judgement of a session's patches together. It counts as read only if each of them was. */
export function withReviews(
  judgement: Judgement,
  issues: readonly { patch: string | null; review?: Review }[],
): Judgement {
  const applied = issues.filter(({ patch }) => patch !== null);
  const readings = applied.flatMap(({ review }) => review?.reading ?? []);
  const read = readings.reduce(withReading, judgement);
  if (readings.length === 0 || readings.length === applied.length) return read;
  return withoutReading(read, "only the patches that a model wrote in this session are read");
}
