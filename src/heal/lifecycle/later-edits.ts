import path from "node:path";
import { readBytes, readJson, writeAtomically, writeJson } from "../../base/files.ts";
import { listSome } from "../../base/lists.ts";
import { Refusal } from "../../base/refusal.ts";
import { clip } from "../../base/text.ts";
import type { Repo } from "../../repo/repo.ts";
import type { Records } from "../../runs/records.ts";
import { shortId } from "../../runs/run-record.ts";
import type { AppliedFile, Campaign } from "../campaign.ts";
import { diffOfFile, treeWith } from "../changes.ts";
import { hashOnDisk, saveFromDisk } from "../checkout.ts";

const MAX_SHOWN_LENGTH = 4000;

export function hasLaterEdits(repo: Repo, { path: file, before, after }: AppliedFile): boolean {
  return ![before, after].includes(hashOnDisk(repo, file));
}

const shownFile = ({ stateDir }: Repo, { id }: Campaign): string => path.join(stateDir, "campaigns", id, "shown.json");

/** The diff of each file from what the heals left. What was shown is noted, so that a forced revert takes no more. */
export async function showLaterEdits(
  { repo, store }: Records,
  campaign: Campaign,
  edited: readonly AppliedFile[],
): Promise<Map<string, string>> {
  const empty = await repo.git.text(["mktree"]);
  const hashes = edited.map((file) => [file.path, hashOnDisk(repo, file.path)]);
  const diffs = new Map<string, string>();
  for (const { path: file, after } of edited) {
    const sides = [after === null ? null : await store.blobs.get(after), readBytes(path.join(repo.root, file))];
    const [healed = "", current = ""] = await Promise.all(
      sides.map((content) => treeWith(repo, empty, [{ path: file, content }])),
    );
    diffs.set(file, await diffOfFile(repo, healed, current, file));
  }
  writeJson(shownFile(repo, campaign), Object.fromEntries(hashes));
  return diffs;
}

/** Whoever forces a revert without having asked has been promised nothing. */
export function areAsShown(repo: Repo, campaign: Campaign, edited: readonly AppliedFile[]): boolean {
  const shown = readJson<Record<string, string | null>>(shownFile(repo, campaign));
  return !shown || edited.every((file) => shown[file.path] === hashOnDisk(repo, file.path));
}

export async function laterEditsRefusal(records: Records, campaign: Campaign, edited: AppliedFile[]): Promise<Refusal> {
  const diffs = await showLaterEdits(records, campaign, edited);
  const hunks = [...diffs.values()].map((diff) => diff.slice(Math.max(diff.search(/^--- /m), 0))).join("");
  return new Refusal("LATER_EDITS", {
    problem: `${listSome([...diffs.keys()])} was edited after the heal, and a revert would overwrite that.\n${clip(hunks.trimEnd(), MAX_SHOWN_LENGTH)}`,
    remedy: `To revert all the same, and keep a copy of what is there now: fairgreen heal revert ${shortId(campaign.id)} --force`,
  });
}

export async function saveLaterEdits(
  { repo, store }: Records,
  { id }: Campaign,
  files: AppliedFile[],
): Promise<Campaign["overwritten"]> {
  const saved: Campaign["overwritten"] = [];
  for (const { path: file } of files) {
    const blob = await saveFromDisk(repo, store.blobs, file);
    if (blob === null) continue;
    const copy = path.join(repo.stateDir, "kept", `heal-${shortId(id)}-${blob.slice(0, 8)}`, file);
    writeAtomically(copy, await store.blobs.get(blob));
    saved.push({ path: file, blob, copy });
  }
  return saved;
}
