import { Refusal } from "../../base/refusal.ts";
import { findCampaign } from "../../heal/campaigns.ts";
import { shortId } from "../../runs/run-record.ts";
import { latestJob } from "../../store/jobs.ts";
import type { Jobs } from "../jobs.ts";
import { type Delivered, resultOf } from "../payloads.ts";
import { putOnBranch } from "./branch.ts";

/** Makes, in this clone, the branch that a worker made in its own. */
export async function collectHeal(jobs: Jobs, idPart: string): Promise<{ id: string; branch: string }> {
  const { id, state } = (await findCampaign(jobs.store, idPart)).campaign;
  const job = await latestJob(jobs.store, { campaign_id: id, kind: "verify", state: "done" });
  const delivered = job && state === "verified" ? resultOf<Delivered>(job) : null;
  const change = delivered?.parcels[0];
  if (delivered && change) return { id, branch: await putOnBranch(jobs, delivered.source, change) };
  throw new Refusal("CAMPAIGN_STATE", {
    problem: `Heal ${shortId(id)} is on no branch.`,
    remedy: "Only a heal that was approved on a shared dashboard, and then verified, goes to one.",
  });
}
