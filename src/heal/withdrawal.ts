import { storedPayload } from "../queue/payload.ts";
import { OWN_IDENTITY } from "../repo/git.ts";
import type { Repo } from "../repo/repo.ts";
import type { NewJob } from "../store/jobs.ts";

/** A line of a heal's commit. */
export const healTrailer = (campaign: string): string => `Fairgreen-Heal: ${campaign}`;

/** A later heal of the same cause, or a person's commit, is not ours to remove. */
export async function isHealOf({ git }: Repo, campaign: string, commit: string): Promise<boolean> {
  const text = await git.text(["show", "--no-patch", "--no-show-signature", "--format=%ce %B", commit]);
  return text.startsWith(`${OWN_IDENTITY.GIT_COMMITTER_EMAIL} `) && text.includes(healTrailer(campaign));
}

/** The job that takes a reverted heal's branch and pull request back. */
export function withdrawal(campaign: string, branch: string): NewJob {
  return { kind: "withdraw", payload: storedPayload({ branch }), title: `Take back ${branch}`, campaign_id: campaign };
}
