import type { CampaignState } from "./campaign-states.ts";
import { idMatches } from "./ids.ts";
import type { PageRequest } from "./paging.ts";
import type { TestRef } from "./results.ts";
import { insertNewRows, insertRows, newestFirst, type RowValues, rowsIn, updateRows } from "./rows.ts";
import type { CampaignRow } from "./schema/heal.ts";
import type { TestName } from "./shapes.ts";
import type { Store } from "./store.ts";
import { testDigest } from "./triage/test-name.ts";

export interface CampaignFilter extends PageRequest {
  state?: CampaignState;
  /** Whole ids. */
  clusters?: readonly string[];
  tests?: readonly Pick<TestName, "suite" | "id">[];
  idPart?: string;
  /** Left out, drafts are not listed. */
  drafts?: "too" | "only";
}

export function listCampaignRows(store: Store, filter: CampaignFilter): Promise<CampaignRow[]> {
  const { state, clusters, tests, idPart, drafts } = filter;
  const is_draft = drafts === "too" ? undefined : Number(drafts === "only");
  let query = rowsIn(store, "campaigns", { is_draft, state, cluster_id: clusters }).selectAll();
  if (idPart !== undefined) query = query.where(idMatches(idPart));
  if (tests) {
    const ofTests = rowsIn(store, "campaign_tests", { test_key: tests.map(testDigest) });
    query = query.where("id", "in", ofTests.select("campaign_id"));
  }
  return newestFirst(query, filter);
}

export async function latestCampaigns(
  store: Store,
  clusters: string[],
): Promise<Map<string, { id: string; state: CampaignState }>> {
  const campaigns = rowsIn(store, "campaigns", { cluster_id: clusters, is_draft: 0 });
  const rows = await campaigns.select(["cluster_id", "id", "state"]).orderBy("id").execute();
  return new Map(rows.map(({ cluster_id, ...campaign }) => [cluster_id, campaign]));
}

export async function insertCampaignRow(
  store: Store,
  row: Omit<RowValues<"campaigns">, "revision" | "committed_tokens">,
): Promise<void> {
  await insertRows(store, "campaigns", [{ ...row, revision: 0, committed_tokens: 0 }]);
}

/** One conditional write. Undefined if the campaign is past that revision. */
export function reviseCampaignRow(
  { db, projectId }: Store,
  id: string,
  revision: number,
  changes: Partial<CampaignRow>,
): Promise<CampaignRow | undefined> {
  return db
    .updateTable("campaigns")
    .set({ ...changes, revision: revision + 1 })
    .where((where) => where.and({ project_id: projectId, id, revision }))
    .returningAll()
    .executeTakeFirst();
}

export async function noteCampaignTests(store: Store, id: string, tests: readonly TestRef[]): Promise<void> {
  const rows = tests.map((test) => ({ test_key: testDigest(test), campaign_id: id }));
  await insertNewRows(store, "campaign_tests", rows);
}

/** Only of those that this worker still has. */
export async function setLeaseEnd(store: Store, ids: string[], worker: string, endsAt: string): Promise<void> {
  await updateRows(store, "campaigns", { id: ids, worker }, { lease_ends_at: endsAt });
}
