import fs from "node:fs";
import { listSome } from "../../base/lists.ts";
import { Refusal } from "../../base/refusal.ts";
import { amendExactly } from "../../contract/amendments.ts";
import type { Repo } from "../../repo/repo.ts";
import { asOnlyWriter } from "../../repo/write-files.ts";
import { type Decider, openDecider, requireReason } from "../../runs/decider.ts";
import type { Invocation } from "../../runs/invocation.ts";
import { shortId } from "../../runs/run-record.ts";
import type { Store } from "../../store/store.ts";
import type { Campaign, HealDelivery } from "../campaign.ts";
import {
  type CampaignStep,
  type CampaignView,
  findCampaign,
  requireMove,
  type Stored,
  takeStep,
} from "../campaigns.ts";
import { blobChanges, hashOnDisk, isOnDisk, prepareFiles, writeSide } from "../checkout.ts";
import { isHeld } from "../lease.ts";
import { OtherHeals } from "../other-heals.ts";
import { adoptDraft, requireHealable } from "./adopt.ts";
import { viewOf } from "./campaigns.ts";

interface HealApproval {
  reason?: string;
  /** A branch is the caller's to make: no file is written for it. */
  to?: HealDelivery["to"];
  /** All that this act approves. */
  together?: string[];
}

/** A step that a person takes, with its audit entry. */
export function decision(
  decider: Decider,
  { id }: Campaign,
  verb: string,
  reason: string | null,
): Pick<CampaignStep, "actor" | "reason" | "alongside"> {
  const entry = { action: `heal ${verb}`, subject: id, reason };
  return { actor: decider.actor, reason, alongside: (transaction) => decider.record(transaction, entry) };
}

/** Saved bytes belong to the checkout that they came from. */
export function requireOwnCheckout({ root }: Repo, { delivery }: Campaign): void {
  if (delivery?.to !== "checkout" || delivery.worktree === root || !fs.existsSync(delivery.worktree)) return;
  throw new Refusal("OTHER_CHECKOUT", {
    problem: `This heal was applied in ${delivery.worktree}.`,
    remedy: "Run the command there.",
  });
}

/** The decision and the old bytes are on record before any file changes. */
async function firstApproval(decider: Decider, given: Stored, { reason, to, together }: HealApproval): Promise<Stored> {
  const { repo, store } = decider;
  const { campaign } = given;
  await requireHealable(store, campaign);
  const stored = campaign.isDraft ? await adoptDraft(decider, given, reason?.trim() || null) : given;
  let delivery: HealDelivery = { to: "branch", branch: null, url: null };
  if (to !== "branch") {
    const others = await OtherHeals.of(store, campaign);
    const { files, changed } = await prepareFiles(repo, store.blobs, campaign.proposal?.files ?? [], others);
    if (changed.length > 0)
      return takeStep(store, stored, {
        to: "stale",
        reason: `${listSome(changed)} changed since the proposal. Nothing was written.`,
      });
    delivery = { to: "checkout", worktree: repo.root, files };
  }
  return takeStep(store, stored, {
    to: "verifying",
    ...decision(decider, campaign, "approve", reason?.trim() || null),
    with: { delivery, together },
  });
}

/** It can be repeated, so that an approval that was killed halfway is finished by the next. */
async function applyToCheckout({ repo, store }: Decider, stored: Stored): Promise<Stored> {
  const { delivery } = stored.campaign;
  if (delivery?.to !== "checkout") return stored;
  amendExactly(repo, await blobChanges(repo, store.blobs, delivery.files));
  const edited = await writeSide(repo, store.blobs, delivery.files, { side: "after" });
  const isPartly = delivery.files.some(({ path, before }) => hashOnDisk(repo, path) === before);
  // A later heal of the same approval may have changed the file again.
  if (edited.length > 0 && (await isOnDisk({ repo, store }, stored.campaign, "every"))) return stored;
  // A person may mend a heal by hand, and approve it again. Then the files are verified as they are.
  if (edited.length === 0 || (stored.campaign.verification && !isPartly)) return stored;
  return takeStep(store, stored, {
    to: "awaiting-decision",
    reason: `${listSome(edited)} does not hold the heal: it was edited meanwhile.`,
  });
}

async function approve(decider: Decider, id: string, approval: HealApproval): Promise<CampaignView> {
  const stored = await findCampaign(decider.store, id);
  const { campaign } = stored;
  requireMove(campaign, "verifying", "approved");
  requireOwnCheckout(decider.repo, campaign);
  if (campaign.isReverting) {
    throw new Refusal("CAMPAIGN_STATE", {
      problem: "A revert of this heal was cut short.",
      remedy: `Finish it: fairgreen heal revert ${shortId(campaign.id)}`,
    });
  }
  if (campaign.state === "verifying" && isHeld(stored.lease)) return viewOf(decider.store, stored);
  const again = decision(decider, campaign, "approve", approval.reason?.trim() || null);
  const approved =
    campaign.state === "awaiting-review"
      ? await firstApproval(decider, stored, approval)
      : await takeStep(decider.store, stored, { to: "verifying", ...again, with: { together: approval.together } });
  return viewOf(decider.store, await applyToCheckout(decider, approved));
}

/**
 * Approves a proposal and applies it; or approves an applied heal again. `verifyHeals` comes next. A revert waits,
 * since it would otherwise end the campaign between the decision and the writes.
 */
export async function approveHeal(from: Invocation, id: string, approval: HealApproval = {}): Promise<CampaignView> {
  const decider = await openDecider(from);
  return asOnlyWriter(decider.repo, () => approve(decider, id, approval));
}

/** Refuses before it approves any, so that one mistyped id leaves no heal applied and unverified. */
export async function requireApprovable(store: Store, ids: readonly string[]): Promise<Campaign[]> {
  const campaigns = new Map<string, Campaign>();
  for (const id of ids) {
    const { campaign } = await findCampaign(store, id);
    requireMove(campaign, "verifying", "approved");
    if (campaign.state === "awaiting-review") await requireHealable(store, campaign);
    campaigns.set(campaign.id, campaign);
  }
  return [...campaigns.values()];
}

export async function rejectHeal(from: Invocation, id: string, { reason }: { reason?: string }): Promise<CampaignView> {
  const decider = await openDecider(from);
  const stored = await findCampaign(decider.store, id);
  const { campaign } = stored;
  requireMove(campaign, "rejected", "rejected");
  const why = requireReason(reason, "A rejection", `heal reject ${shortId(campaign.id)}`);
  return viewOf(
    decider.store,
    await takeStep(decider.store, stored, { to: "rejected", ...decision(decider, campaign, "reject", why) }),
  );
}
