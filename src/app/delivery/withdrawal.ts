import type { NewJob } from "../../queue/job-rows.ts";
import { newJob } from "../jobs/payloads.ts";

/** A line of a heal's commit. */
export const healTrailer = (campaign: string): string => `Fairgreen-Heal: ${campaign}`;

/** The job that takes a reverted heal's branch and pull request back. */
export function withdrawal(campaign: string, branch: string): NewJob {
  return newJob("withdraw", { branch }, { title: `Take back ${branch}`, campaign_id: campaign });
}
