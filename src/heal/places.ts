import { isOpen } from "../store/campaign-states.ts";
import type { Store } from "../store/store.ts";
import type { Campaign } from "./campaign.ts";

export type Breaker = "draft" | "cluster" | "same-error" | "test" | "run" | "concurrent";

/** One of `limit` places, in one scope of one breaker. */
export interface Claim {
  breaker: Breaker;
  scope: string;
  limit: number;
}

/** Null once a place is taken; else the campaigns that hold them all. The table's key settles every race. */
export async function takePlace({ db, projectId }: Store, campaignId: string, claim: Claim): Promise<string[] | null> {
  const key = { project_id: projectId, breaker: claim.breaker, scope: claim.scope };
  for (;;) {
    const taken = await db
      .selectFrom("heal_places")
      .select(["place", "campaign_id"])
      .where((where) => where.and(key))
      .orderBy("place")
      .execute();
    if (taken.some((row) => row.campaign_id === campaignId)) return null;
    if (taken.length >= claim.limit) return taken.map((row) => row.campaign_id);
    const gap = taken.findIndex(({ place }, index) => place !== index);
    const won = await db
      .insertInto("heal_places")
      .values({ ...key, place: gap < 0 ? taken.length : gap, campaign_id: campaignId })
      .onConflict((conflict) => conflict.doNothing())
      .returning("place")
      .executeTakeFirst();
    if (won) return null;
  }
}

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
