import type { Reading } from "../../judge/reading.ts";

/** What a patch went through after the judge had accepted it. A person sees it beside the patch. */
export interface Review {
  /** The weaker signs of a special case that it shows. `answer` is null if the fixer had no turn left to give one. */
  firstLook?: { signs: string[]; answer: string | null };
  reading?: Reading;
}
