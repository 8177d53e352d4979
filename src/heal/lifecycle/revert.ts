import path from "node:path";
import { readBytes } from "../../base/files.ts";
import { Refusal } from "../../base/refusal.ts";
import { amendExactly, takeBackExactly } from "../../contract/amendments.ts";
import { asOnlyWriter } from "../../repo/write-files.ts";
import { type Decider, openDecider } from "../../runs/decider.ts";
import type { Invocation } from "../../runs/invocation.ts";
import { shortId } from "../../runs/run-record.ts";
import { insertJob } from "../../store/jobs.ts";
import type { Store } from "../../store/store.ts";
import type { AppliedFile, Campaign } from "../campaign.ts";
import { type CampaignView, findCampaign, requireMove, type Stored, takeStep, tryStep } from "../campaigns.ts";
import { blobChanges, gitBlobOf, hashOnDisk, writeSide } from "../checkout.ts";
import { OtherHeals } from "../other-heals.ts";
import type { RevertPreview } from "../shapes.ts";
import { withdrawal } from "../withdrawal.ts";
import { viewOf } from "./campaigns.ts";
import { decision, requireOwnCheckout } from "./decide.ts";
import { areAsShown, hasLaterEdits, laterEditsRefusal, saveLaterEdits, showLaterEdits } from "./later-edits.ts";
import { outOfReach } from "./remains.ts";

const appliedFiles = ({ delivery }: Campaign): AppliedFile[] => (delivery?.to === "checkout" ? delivery.files : []);

/** What to take back, so that every other heal of the same files stays as it stands. Refuses what it cannot do. */
async function planRevert(decider: Decider, campaign: Campaign): Promise<AppliedFile[]> {
  const { repo, store } = decider;
  requireMove(campaign, "reverted", "reverted");
  requireOwnCheckout(repo, campaign);
  if (campaign.isReverting) return appliedFiles(campaign);
  const refusal = await outOfReach(decider, campaign);
  if (refusal) throw refusal;
  const others = await OtherHeals.of(store, campaign);
  const put = async (bytes: Buffer | null): Promise<string | null> => bytes && store.blobs.put(bytes);
  const files: AppliedFile[] = [];
  for (const file of appliedFiles(campaign)) {
    const sides = await others.sidesNow(file, readBytes(path.join(repo.root, file.path)));
    if (sides && "builtOn" in sides) {
      throw new Refusal("HEAL_BUILT_ON", {
        problem: `Heal ${shortId(sides.builtOn)} changed the same lines of ${file.path} since, and would go with this one.`,
        remedy: `Revert that first: fairgreen heal revert ${shortId(sides.builtOn)}`,
      });
    }
    files.push(sides ? { ...file, before: await put(sides.before), after: await put(sides.after) } : file);
  }
  return files;
}

export async function previewRevert(from: Invocation, id: string): Promise<RevertPreview> {
  const decider = await openDecider(from);
  const { campaign } = await findCampaign(decider.store, id);
  const files = await planRevert(decider, campaign);
  const edited = files.filter((file) => hasLaterEdits(decider.repo, file));
  const diffs = await showLaterEdits(decider, campaign, edited);
  return {
    files: files.map((file) => ({
      path: file.path,
      hasLaterEdits: diffs.has(file.path),
      diff: diffs.get(file.path) ?? null,
    })),
    needsForce: edited.length > 0,
  };
}

/** The decision, and whatever it will overwrite, are on record before any file changes. */
async function beginRevert(
  decider: Decider,
  stored: Stored,
  { files, edited }: Record<"files" | "edited", AppliedFile[]>,
  reason: string | null,
): Promise<Stored> {
  const { repo, store } = decider;
  const { campaign } = stored;
  if (campaign.isReverting && edited.length === 0) return stored;
  const overwritten = [...campaign.overwritten, ...(await saveLaterEdits(decider, campaign, edited))];
  // With the other heals alone, a file has bytes that nobody has approved yet.
  const shared = files.filter((file) => !appliedFiles(campaign).includes(file));
  const back = shared.map((file) => ({ ...file, before: file.after, after: file.before }));
  if (back.length > 0) amendExactly(repo, await blobChanges(repo, store.blobs, back));
  const delivery = campaign.delivery?.to === "checkout" ? { ...campaign.delivery, files } : campaign.delivery;
  const { alongside } = decision(decider, campaign, "revert", reason);
  return takeStep(store, stored, { alongside, with: { overwritten, delivery, isReverting: true, reason } });
}

interface Reversal {
  reason?: string;
  force?: boolean;
}

async function revert(decider: Decider, id: string, { reason, force = false }: Reversal): Promise<CampaignView> {
  const { repo, store, actor } = decider;
  const stored = await findCampaign(store, id);
  const { campaign } = stored;
  const files = await planRevert(decider, campaign);
  const isSaved = ({ path: file }: AppliedFile): boolean =>
    campaign.overwritten.some(({ blob }) => blob === hashOnDisk(repo, file));
  const edited = files.filter((file) => hasLaterEdits(repo, file) && !isSaved(file));
  if (edited.length > 0 && !(force && areAsShown(repo, campaign, edited)))
    throw await laterEditsRefusal(decider, campaign, edited);

  const begun = await beginRevert(decider, stored, { files, edited }, reason?.trim() || null);
  const { overwritten, delivery } = begun.campaign;
  const saved = [null, ...overwritten.map(({ blob }) => blob)];
  const later = await Promise.all(overwritten.map((file) => gitBlobOf(repo, store.blobs, file.path, file.blob)));
  await takeBackExactly(repo, await blobChanges(repo, store.blobs, files), later);
  const meanwhile = await writeSide(repo, store.blobs, files, { side: "before", saved });
  const editedMeanwhile = files.filter((file) => meanwhile.includes(file.path));
  if (meanwhile.length > 0) throw await laterEditsRefusal(decider, campaign, editedMeanwhile);
  const place = delivery?.to === "branch" ? delivery : null;
  const alongside = async (transaction: Store): Promise<void> => {
    if (place?.branch) await insertJob(transaction, withdrawal(campaign.id, place.branch), actor);
  };
  // Only the forge knows whether a pull request can still be taken back.
  if (place?.url) return viewOf(store, await takeStep(store, begun, { alongside, with: { revertedBy: actor } }));
  const end = { actor, reason: begun.campaign.reason, with: { isReverting: false } };
  return viewOf(store, await takeStep(store, begun, { to: "reverted", ...end, alongside }));
}

/** Ends a revert that waited for its job. `remains` says where the heal could not be taken back. */
export async function endRevert(store: Store, id: string, remains: string | null): Promise<void> {
  for (;;) {
    const stored = await findCampaign(store, id);
    const { isReverting, revertedBy: actor, reason } = stored.campaign;
    if (!isReverting) return;
    const step = remains
      ? { with: { isReverting: false, reason: `It was not reverted. ${remains}` } }
      : { to: "reverted" as const, actor, reason, with: { isReverting: false } };
    if (await tryStep(store, stored, step)) return;
  }
}

/** Puts back every byte, and the contract. It can be repeated, so that one that was killed is finished by the next. */
export async function revertHeal(from: Invocation, id: string, reversal: Reversal = {}): Promise<CampaignView> {
  const decider = await openDecider(from);
  return asOnlyWriter(decider.repo, async () => {
    for (;;) {
      try {
        return await revert(decider, id, reversal);
      } catch (error) {
        // A verify run takes its steps without the lock, and none of them should stop a revert.
        if (!(error instanceof Refusal) || error.code !== "CAMPAIGN_CHANGED") throw error;
      }
    }
  });
}
