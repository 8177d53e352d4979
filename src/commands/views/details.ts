import type { Readable } from "node:stream";
import { Refusal } from "../../base/refusal.ts";
import { showSession } from "../../fix/lifecycle/sessions.ts";
import { type CampaignView, findCampaign, type RunReview } from "../../heal/campaigns.ts";
import { showCampaign, viewOf } from "../../heal/lifecycle/campaigns.ts";
import { isSound, reviewOfRun } from "../../heal/lifecycle/review-run.ts";
import { APPLY_FIX } from "../../jobs/fix/apply.ts";
import type { JobView } from "../../jobs/shapes.ts";
import { jobView } from "../../jobs/views.ts";
import type { Records } from "../../runs/records.ts";
import { findAudit } from "../../store/audit.ts";
import { parkedJobOfCampaign } from "../../store/jobs.ts";
import type { AuditEntry } from "../../store/shapes.ts";
import { hasEstimates } from "../../store/spending/calls.ts";
import type { Store } from "../../store/store.ts";
import { settleRuns } from "../../store/triage/settle.ts";
import { showCluster } from "../triage/clusters.ts";
import type { ClusterView } from "../triage/shapes.ts";
import { fixWaits, unmergedAmong } from "./unmerged.ts";

type SessionDetail = Awaited<ReturnType<typeof showSession>> & { isWaiting: boolean; applied: AuditEntry | null };

export async function sessionDetail(store: Store, id: string): Promise<SessionDetail> {
  await settleRuns(store);
  const session = await showSession(store, id);
  const applied = (await findAudit(store, APPLY_FIX, session.id)) ?? null;
  return { ...session, applied, isWaiting: await fixWaits(store, session) };
}

type CampaignDetail = CampaignView & { isUnmerged: boolean; isEstimate: boolean; parkedJob: JobView | null };

export async function campaignDetail(records: Records, id: string): Promise<CampaignDetail> {
  const { store } = records;
  await settleRuns(store);
  const stored = await findCampaign(store, id);
  const parked = await parkedJobOfCampaign(store, stored.campaign.id);
  return {
    ...(await viewOf(store, stored)),
    isUnmerged: (await unmergedAmong(records, [stored.campaign])).length > 0,
    isEstimate: await hasEstimates(store, stored.campaign.id),
    parkedJob: parked ? jobView(parked) : null,
  };
}

/** Only bytes that the campaign's proposal names. */
export async function openCampaignFile(
  store: Store,
  id: string,
  hash: string,
): Promise<{ name: string; content: Readable }> {
  const { images = [], files = [] } = (await showCampaign(store, id)).proposal ?? {};
  const name =
    images.find((image) => [image.old, image.new, image.difference].includes(hash))?.name ??
    files.find(({ before, after }) => before === hash || after === hash)?.path;
  if (name !== undefined) return { name, content: await store.blobs.open(hash) };
  const remedy = "Its `proposal` lists the hashes of its images and files.";
  throw new Refusal("FILE_NOT_FOUND", { problem: "That campaign has no such file.", remedy });
}

export async function clusterDetail(
  records: Records,
  id: string,
): Promise<ClusterView & { unmergedHeal: string | null }> {
  const cluster = await showCluster(records.store, id);
  const latest = cluster.campaign && (await findCampaign(records.store, cluster.campaign.id)).campaign;
  const [unmerged] = await unmergedAmong(records, latest ? [latest] : []);
  return { ...cluster, unmergedHeal: unmerged?.id ?? null };
}

export async function runReviewDetail(
  records: Records,
  run: string,
): Promise<Omit<RunReview, "items"> & { items: (CampaignDetail & { isSound: boolean })[] }> {
  const review = await reviewOfRun(records.store, run);
  const items = review.items.map(async (item) => ({
    ...(await campaignDetail(records, item.id)),
    isSound: isSound(item),
  }));
  return { ...review, items: await Promise.all(items) };
}
