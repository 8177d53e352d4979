import type { Judgement } from "../../judge/judgement.ts";
import { withoutReading, withReading } from "../../judge/reading.ts";
import type { FixReview } from "./words.ts";

/** The judgement of a session's patches together. It counts as read only if each of them was. */
export function withReviews(
  judgement: Judgement,
  issues: readonly { patch: string | null; review?: FixReview }[],
): Judgement {
  const applied = issues.filter(({ patch }) => patch !== null);
  const readings = applied.flatMap(({ review }) => review?.reading ?? []);
  const read = readings.reduce(withReading, judgement);
  if (readings.length === 0 || readings.length === applied.length) return read;
  return withoutReading(read, "only the patches that a model wrote in this session are read");
}
