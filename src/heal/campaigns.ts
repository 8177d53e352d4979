import { chunksOf } from "../base/lists.ts";
import { Refusal } from "../base/refusal.ts";
import { BATCH } from "../store/batches.ts";
import { type CampaignState, canMove, STATE_NAMES } from "../store/campaign-states.ts";
import { type Page, type PageRequest, pageOf } from "../store/paging.ts";
import { idMatches } from "../store/runs.ts";
import type { CampaignRow } from "../store/schema/heal.ts";
import { now, type Store } from "../store/store.ts";
import { inTransaction } from "../store/transaction.ts";
import { type TestName, testDigest } from "../store/triage/test-name.ts";
import { requireKnownVersion } from "../store/versioned.ts";
import { CAMPAIGN_VERSION, type Campaign, type CampaignSummary } from "./campaign.ts";
import { type CampaignLease, leaseOf, NO_LEASE } from "./lease.ts";
import { placesToFree } from "./places.ts";

/** A campaign as it was read. A change to it holds only if no other was made since. */
export interface Stored {
  campaign: Campaign;
  revision: number;
  lease: CampaignLease | null;
  tokens: number;
}

interface CampaignFilter extends PageRequest {
  state?: CampaignState;
  /** Whole ids. */
  clusters?: readonly string[];
  tests?: readonly Pick<TestName, "suite" | "id">[];
  idPart?: string;
  /** Left out, drafts are not listed. */
  drafts?: "too" | "only";
}

const recordOf = (campaign: Campaign): string => JSON.stringify({ version: CAMPAIGN_VERSION, campaign });

function parse(row: CampaignRow): Stored {
  const { version, campaign } = JSON.parse(row.record) as { version: number; campaign: Campaign };
  requireKnownVersion(`Campaign ${row.id}`, version, CAMPAIGN_VERSION);
  // A cluster may since have been joined with its twin.
  campaign.clusterId = row.cluster_id;
  return { campaign, revision: row.revision, lease: leaseOf(row), tokens: Number(row.committed_tokens) };
}

export async function pageCampaigns({ db, projectId }: Store, filter: CampaignFilter): Promise<Page<Stored>> {
  const { limit, before, state, clusters, tests, idPart, drafts } = filter;
  if (clusters?.length === 0 || tests?.length === 0) return { items: [], next: null };
  let query = db.selectFrom("campaigns").selectAll().where("project_id", "=", projectId);
  if (before !== undefined) query = query.where("id", "<", before);
  if (drafts !== "too") query = query.where("is_draft", "=", drafts ? 1 : 0);
  if (state) query = query.where("state", "=", state);
  if (clusters) query = query.where("cluster_id", "in", clusters);
  if (idPart !== undefined) query = query.where(idMatches(idPart));
  if (tests) {
    const ofTests = db.selectFrom("campaign_tests").select("campaign_id").where("project_id", "=", projectId);
    query = query.where("id", "in", ofTests.where("test_key", "in", tests.map(testDigest)));
  }
  const rows = await query
    .orderBy("id", "desc")
    .limit(limit + 1)
    .execute();
  return pageOf(rows.map(parse), limit, ({ campaign }) => campaign.id);
}

/** `id` is a whole id, its start or its end. */
export async function findCampaign(store: Store, id: string): Promise<Stored> {
  const [found, other] = id ? (await pageCampaigns(store, { limit: 2, idPart: id, drafts: "too" })).items : [];
  if (found && !other) return found;
  throw new Refusal(other ? "CAMPAIGN_AMBIGUOUS" : "CAMPAIGN_NOT_FOUND", {
    problem: other ? `More than one campaign matches "${id}".` : `There is no campaign "${id}".`,
    remedy: "`fairgreen heal list` lists them.",
  });
}

export function summaryOf(campaign: Campaign): CampaignSummary {
  const { id, state, reason, clusterId, title, label, runId, tests, requestedBy, createdAt, updatedAt } = campaign;
  return { id, state, reason, clusterId, title, label, runId, tests, requestedBy, createdAt, updatedAt };
}

async function noteTests({ db, projectId }: Store, { id, tests }: Campaign): Promise<void> {
  for (const chunk of chunksOf(tests, BATCH)) {
    await db
      .insertInto("campaign_tests")
      .values(chunk.map((test) => ({ project_id: projectId, test_key: testDigest(test), campaign_id: id })))
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  }
}

export async function insertCampaign(store: Store, campaign: Campaign, capTokens: number): Promise<void> {
  const { db, projectId } = store;
  const { id, clusterId, state, isDraft = false } = campaign;
  await db
    .insertInto("campaigns")
    .values({
      id,
      project_id: projectId,
      cluster_id: clusterId,
      state,
      is_draft: Number(isDraft),
      revision: 0,
      record: recordOf(campaign),
      ...NO_LEASE,
      cap_tokens: capTokens,
      committed_tokens: 0,
    })
    .execute();
  await noteTests(store, campaign);
}

export function requireMove({ id, state }: Campaign, to: CampaignState, verb: string): void {
  if (canMove(state, to)) return;
  throw new Refusal("CAMPAIGN_STATE", {
    problem: `This campaign cannot be ${verb}: its state is "${STATE_NAMES[state]}".`,
    remedy: `\`fairgreen heal show ${id.slice(-8)}\` says what can be done with it.`,
  });
}

export interface CampaignStep {
  /** Left out, the state stays. */
  to?: CampaignState;
  reason?: string | null;
  actor?: string;
  with?: Partial<Campaign>;
  /** Left out, nobody is at work on it afterwards. */
  lease?: Pick<CampaignRow, "worker" | "lease_ends_at">;
  /** Done in the same transaction, with the store that it is given. */
  alongside?(store: Store): Promise<void>;
}

function after(campaign: Campaign, { to, reason = null, actor, with: changes }: CampaignStep): Campaign {
  const at = now();
  if (!to) return { ...campaign, ...changes, updatedAt: at };
  requireMove(campaign, to, `moved to "${STATE_NAMES[to]}"`);
  const events = [...campaign.events, { at, state: to, actor: actor ?? null, reason }];
  return { ...campaign, ...changes, state: to, reason, updatedAt: at, events };
}

/** The only way that a campaign changes: one conditional write. Null if another change came first. */
export function tryStep(store: Store, stored: Stored, step: CampaignStep): Promise<Stored | null> {
  const campaign = after(stored.campaign, step);
  return inTransaction(store, async (locked) => {
    const { db } = locked;
    const row = await db
      .updateTable("campaigns")
      .set({
        state: campaign.state,
        is_draft: Number(campaign.isDraft ?? false),
        revision: stored.revision + 1,
        record: recordOf(campaign),
        ...(step.lease ?? NO_LEASE),
      })
      .where((where) => where.and({ project_id: store.projectId, id: campaign.id, revision: stored.revision }))
      .returningAll()
      .executeTakeFirst();
    if (!row) return null;
    const freed = placesToFree(campaign, Number(row.committed_tokens) > 0);
    const held = db.deleteFrom("heal_places").where("campaign_id", "=", campaign.id);
    if (freed.length > 0) await held.where("breaker", "in", freed).execute();
    if (step.with?.tests) await noteTests(locked, campaign);
    await step.alongside?.(locked);
    return parse(row);
  });
}

/** For a person's decision, which must not land on a campaign other than the one that was checked. */
export async function takeStep(store: Store, stored: Stored, step: CampaignStep): Promise<Stored> {
  const moved = await tryStep(store, stored, step);
  if (moved) return moved;
  throw new Refusal("CAMPAIGN_CHANGED", {
    problem: "Someone else changed this campaign at the same moment.",
    remedy: `Look again: fairgreen heal show ${stored.campaign.id.slice(-8)}`,
  });
}
