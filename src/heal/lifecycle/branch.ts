import type { Records } from "../../runs/records.ts";
import type { Store } from "../../store/store.ts";
import type { Campaign } from "../campaign.ts";
import { type CampaignView, findCampaign, tryStep } from "../campaigns.ts";
import { readFiles, treeWith } from "../changes.ts";
import { mergeChange, undone } from "../line-merge.ts";
import { loadChange, OtherHeals } from "../other-heals.ts";
import type { FileChange } from "../proposer.ts";
import { viewOf } from "./campaigns.ts";

/** The tree with a proposal in it, but for the files in `changed`: they are no longer as it found them. */
export async function withHeal(
  { repo, store }: Records,
  tree: string,
  campaign: Campaign,
  alongside: readonly Campaign[] = [],
): Promise<{ tree: string; changed: string[] }> {
  const others = await OtherHeals.of(store, campaign, alongside);
  const changes: FileChange[] = [];
  const changed: string[] = [];
  for (const file of campaign.proposal?.files ?? []) {
    const [current = null] = await readFiles(repo, tree, [file.path]);
    const content = await others.healed(file, current);
    if (content === undefined) changed.push(file.path);
    else changes.push({ path: file.path, content });
  }
  return { tree: await treeWith(repo, tree, changes), changed };
}

export async function withoutHeal({ repo, store }: Records, tree: string, { proposal }: Campaign): Promise<string> {
  const changes: FileChange[] = [];
  for (const file of proposal?.files ?? []) {
    const [[current = null], change] = await Promise.all([
      readFiles(repo, tree, [file.path]),
      loadChange(store.blobs, file),
    ]);
    changes.push({ path: file.path, content: mergeChange(current, undone(change)) ?? change.before });
  }
  return treeWith(repo, tree, changes);
}

/** Records where an approved heal went. Call it before or after the verify run: it ends the lease of one under way. */
export async function noteBranch(
  store: Store,
  id: string,
  place: { branch: string; url: string | null },
): Promise<CampaignView> {
  for (;;) {
    const noted = await tryStep(store, await findCampaign(store, id), {
      with: { delivery: { to: "branch", ...place } },
    });
    if (noted) return viewOf(store, noted);
  }
}
