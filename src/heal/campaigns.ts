import { Refusal } from "../base/refusal.ts";
import { type CampaignAction, type CampaignState, canMove, isOpen, STATE_NAMES } from "../store/campaign-states.ts";
import {
  type CampaignFilter,
  insertCampaignRow,
  listCampaignRows,
  noteCampaignTests,
  reviseCampaignRow,
} from "../store/campaigns.ts";
import { type Breaker, freePlaces } from "../store/heal-places.ts";
import { onlyMatch } from "../store/ids.ts";
import { type Page, readPage } from "../store/paging.ts";
import type { CampaignRow } from "../store/schema/heal.ts";
import { inTransaction, now, type Store } from "../store/store.ts";
import { requireKnownVersion } from "../store/versioned.ts";
import { CAMPAIGN_VERSION, type Campaign } from "./campaign.ts";
import { type CampaignLease, leaseOf, NO_LEASE } from "./lease.ts";
import type { CampaignSummary } from "./shapes.ts";

export interface CampaignView extends Campaign {
  /** The state, as people read it. */
  stateName: string;
  actions: CampaignAction[];
  /** The process that was proposing or verifying has died. Asking again takes the work up. */
  isInterrupted: boolean;
  spentUsd: number;
  tokens: number;
}

/** One review for the failures of a run. */
export interface RunReview {
  runId: string;
  /** Drafts and campaigns. One may stand for several clusters. */
  items: CampaignView[];
  /** The clusters for which there is nothing to review, with the reason if a draft was tried. */
  unhealed: { clusterId: string; title: string; reason: string | null }[];
}

/** A campaign as it was read. A change to it holds only if no other was made since. */
export interface Stored {
  campaign: Campaign;
  revision: number;
  lease: CampaignLease | null;
  tokens: number;
}

function columnsOf(campaign: Campaign): Pick<CampaignRow, "state" | "is_draft" | "record"> {
  const { state, isDraft = false } = campaign;
  return { state, is_draft: Number(isDraft), record: JSON.stringify({ version: CAMPAIGN_VERSION, campaign }) };
}

function parse(row: CampaignRow): Stored {
  const { version, campaign } = JSON.parse(row.record) as { version: number; campaign: Campaign };
  requireKnownVersion(`Campaign ${row.id}`, version, CAMPAIGN_VERSION);
  // A cluster may since have been joined with its twin.
  campaign.clusterId = row.cluster_id;
  return { campaign, revision: row.revision, lease: leaseOf(row), tokens: Number(row.committed_tokens) };
}

export async function pageCampaigns(store: Store, filter: CampaignFilter): Promise<Page<Stored>> {
  const { items, next } = await readPage(filter, (wanted) => listCampaignRows(store, wanted));
  return { items: items.map(parse), next };
}

/** `id` is a whole id, its start or its end. */
export async function findCampaign(store: Store, id: string): Promise<Stored> {
  const alike = id ? await listCampaignRows(store, { limit: 2, idPart: id, drafts: "too" }) : [];
  return parse(onlyMatch(alike, "campaign", id, "`fairgreen heal list` lists them."));
}

export function summaryOf(campaign: Campaign): CampaignSummary {
  const { id, state, reason, clusterId, title, label, runId, tests, requestedBy, createdAt, updatedAt } = campaign;
  return { id, state, reason, clusterId, title, label, runId, tests, requestedBy, createdAt, updatedAt };
}

export async function insertCampaign(store: Store, campaign: Campaign, capTokens: number): Promise<void> {
  const { id, clusterId, tests } = campaign;
  await insertCampaignRow(store, {
    id,
    cluster_id: clusterId,
    ...columnsOf(campaign),
    ...NO_LEASE,
    cap_tokens: capTokens,
  });
  await noteCampaignTests(store, id, tests);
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

/** The only way that a campaign changes: one conditional write. Null if another change came first. */
export function tryStep(store: Store, stored: Stored, step: CampaignStep): Promise<Stored | null> {
  const campaign = after(stored.campaign, step);
  return inTransaction(store, async (locked) => {
    const changes = { ...columnsOf(campaign), ...(step.lease ?? NO_LEASE) };
    const row = await reviseCampaignRow(locked, campaign.id, stored.revision, changes);
    if (!row) return null;
    await freePlaces(locked, campaign.id, placesToFree(campaign, Number(row.committed_tokens) > 0));
    if (step.with?.tests) await noteCampaignTests(locked, campaign.id, campaign.tests);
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
