import path from "node:path";
import { lstat, readBytes } from "../base/files.ts";
import { Refusal } from "../base/refusal.ts";
import { sha256 } from "../base/text.ts";
import { withLineEndingsOf } from "../repo/deliver.ts";
import { isBehindLink, NOT_A_FILE } from "../repo/replace-file.ts";
import type { Repo } from "../repo/repo.ts";
import { writeBlob } from "../repo/trees.ts";
import { writeFiles } from "../repo/write-files.ts";
import type { Records } from "../runs/records.ts";
import type { Blobs } from "../store/blobs.ts";
import type { AppliedFile, Campaign } from "./campaign.ts";
import { holdsChange } from "./line-merge.ts";
import { loadChange, type OtherHeals } from "./other-heals.ts";
import type { ProposedFile } from "./shapes.ts";

/** The hash of a file's bytes on disk, or null for no file. What is a link, or lies behind one, matches no hash. */
export function hashOnDisk({ root }: Repo, file: string): string | null {
  if (isBehindLink(root, file) || lstat(path.join(root, file))?.isFile() === false) return NOT_A_FILE;
  const bytes = readBytes(path.join(root, file));
  return bytes && sha256(bytes);
}

/** Whether every file of a proposal holds its change, or some file does, whatever else was done to them. */
export async function isOnDisk(
  { repo, store }: Records,
  { proposal }: Campaign,
  how: "every" | "some",
): Promise<boolean> {
  const held: boolean[] = [];
  for (const file of proposal?.files ?? [])
    held.push(holdsChange(readBytes(path.join(repo.root, file.path)), await loadChange(store.blobs, file)));
  return held[how](Boolean);
}

/** Saves a file as it is now. Throws where that is no plain file, which we could not put back. */
export async function saveFromDisk(repo: Repo, blobs: Blobs, file: string): Promise<string | null> {
  if (hashOnDisk(repo, file) === NOT_A_FILE) {
    throw new Refusal("NOT_A_FILE", {
      problem: `${file} is a link or a folder now, or lies behind a link.`,
      remedy: "Move it away, and try again.",
    });
  }
  const bytes = readBytes(path.join(repo.root, file));
  return bytes && blobs.put(bytes);
}

/** What git would store for these bytes, under the path's filters and line-ending rules. */
export async function gitBlobOf(
  { git }: Repo,
  blobs: Blobs,
  file: string,
  hash: string | null,
): Promise<string | null> {
  return hash && git.text(["hash-object", "-w", "--stdin", `--path=${file}`], { input: await blobs.get(hash) });
}

async function bytesForDisk(
  repo: Repo,
  blobs: Blobs,
  file: ProposedFile,
  onDisk: string | null,
): Promise<string | null> {
  if (file.after === null || (onDisk !== null && onDisk === file.before)) return file.after;
  const blob = await writeBlob(repo, await blobs.get(file.after));
  const filtered = await repo.git.bytes(["cat-file", "--filters", `--path=${file.path}`, blob]);
  return blobs.put(withLineEndingsOf(onDisk === null ? null : await blobs.get(onDisk), filtered));
}

/** Saves the old bytes and prepares the new. `changed` names the files that are no longer as the proposal found them. */
export async function prepareFiles(
  repo: Repo,
  blobs: Blobs,
  proposed: readonly ProposedFile[],
  others: OtherHeals,
): Promise<{ files: AppliedFile[]; changed: string[] }> {
  const files: AppliedFile[] = [];
  const changed: string[] = [];
  for (const file of proposed) {
    const isPlain = hashOnDisk(repo, file.path) !== NOT_A_FILE;
    const before = isPlain ? await saveFromDisk(repo, blobs, file.path) : null;
    const expected = file.before && (await writeBlob(repo, await blobs.get(file.before)));
    const isAsFound =
      isPlain && (before === file.before || (await gitBlobOf(repo, blobs, file.path, before)) === expected);
    const merged = !isAsFound && isPlain && before !== null ? await others.healed(file, await blobs.get(before)) : null;
    if (!isAsFound && !merged) changed.push(file.path);
    const mode = before === null ? null : (lstat(path.join(repo.root, file.path))?.mode ?? 0o644) & 0o777;
    const after = await (merged ? blobs.put(merged) : bytesForDisk(repo, blobs, file, before));
    files.push({ path: file.path, before, after, mode });
  }
  return { files, changed };
}

/**
 * Brings each file to one side of the heal, and reads it back. It replaces only bytes that are saved: the other
 * side's, or those in `saved`. Returns the files that hold anything else, and then writes none.
 */
export async function writeSide(
  repo: Repo,
  blobs: Blobs,
  files: readonly AppliedFile[],
  { side, saved = [] }: { side: "before" | "after"; saved?: readonly (string | null)[] },
): Promise<string[]> {
  const contents: (Buffer | null)[] = [];
  for (const { [side]: hash } of files) contents.push(hash === null ? null : await blobs.get(hash));
  // From here on nothing waits, so no edit comes between the check and the writes.
  const found = files.map((file) => hashOnDisk(repo, file.path));
  const edited = files.filter(({ before, after }, index) => ![before, after, ...saved].includes(found[index] ?? null));
  if (edited.length > 0) return edited.map((file) => file.path);
  const writes = files.flatMap((file, index) =>
    found[index] === file[side]
      ? []
      : { path: file.path, bytes: contents[index] ?? null, mode: file.mode ?? undefined },
  );
  const written = writeFiles(repo, writes);
  if (!written.applied) return written.conflicts;
  return files.filter((file) => hashOnDisk(repo, file.path) !== file[side]).map((file) => file.path);
}

/** The files in git's terms, for the contract. */
export async function blobChanges(
  repo: Repo,
  blobs: Blobs,
  files: readonly AppliedFile[],
): Promise<{ path: string; from: string | null; to: string | null }[]> {
  const changes = [];
  for (const { path: file, before, after } of files)
    changes.push({
      path: file,
      from: await gitBlobOf(repo, blobs, file, before),
      to: await gitBlobOf(repo, blobs, file, after),
    });
  return changes;
}
