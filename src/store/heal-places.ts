import { among, insertNewRows, rowsIn } from "./rows.ts";
import type { Store } from "./store.ts";

export type Breaker = "draft" | "cluster" | "same-error" | "test" | "run" | "concurrent";

/** One of `limit` places, in one scope of one breaker. */
export interface Claim {
  breaker: Breaker;
  scope: string;
  limit: number;
}

/** Null once a place is taken; else the campaigns that hold them all. The table's key settles every race. */
export async function takePlace(store: Store, campaignId: string, claim: Claim): Promise<string[] | null> {
  const key = { breaker: claim.breaker, scope: claim.scope };
  for (;;) {
    const taken = await rowsIn(store, "heal_places", key).select(["place", "campaign_id"]).orderBy("place").execute();
    if (taken.some((row) => row.campaign_id === campaignId)) return null;
    if (taken.length >= claim.limit) return taken.map((row) => row.campaign_id);
    const gap = taken.findIndex(({ place }, index) => place !== index);
    const row = { ...key, place: gap < 0 ? taken.length : gap, campaign_id: campaignId };
    if ((await insertNewRows(store, "heal_places", [row])) > 0) return null;
  }
}

export async function freePlaces({ db }: Store, campaignId: string, breakers: readonly Breaker[]): Promise<void> {
  await db.deleteFrom("heal_places").where("campaign_id", "=", campaignId).where(among("breaker", breakers)).execute();
}
