import { isOpen } from "../store/campaign-states.ts";
import type { Breaker } from "../store/heal-places.ts";
import type { Campaign } from "./campaign.ts";

/**
 * A campaign that proposed nothing and spent nothing was no attempt. An error counts as tried once a heal for it was
 * applied, or a model was paid to the end for it. A rejection gives the next try its reason to go by.
 */
export function placesToFree({ state, proposal, delivery, isDraft }: Campaign, hasSpent: boolean): Breaker[] {
  if (state === "requested" || state === "proposing") return [];
  if (isOpen(state)) return isDraft ? ["concurrent"] : ["concurrent", "draft"];
  const ended: Breaker[] = ["draft", "cluster", "concurrent"];
  if (!proposal && !hasSpent) return [...ended, "same-error", "test", "run"];
  const hasTried = delivery !== null || (hasSpent && state === "no-progress");
  return hasTried ? ended : [...ended, "same-error"];
}
