import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import { lstat, readBytes } from "../base/files.ts";
import { isBehindLink } from "./replace-file.ts";
import type { Repo } from "./repo.ts";
import { snapshotWorkingTree } from "./snapshot.ts";
import {
  type Change,
  diffTrees,
  type Entry,
  EXECUTABLE_MODE,
  readBlobs,
  SUBMODULE_MODE,
  SYMLINK_MODE,
} from "./trees.ts";
import { asOnlyWriter, type FileWrite, type WriteOutcome, writeFiles } from "./write-files.ts";

export type Delivery = { applied: true; replaced: Map<string, Buffer> } | { applied: false; conflicts: string[] };

function stamp(file: string): string | null {
  const stats = lstat(file);
  return stats ? `${stats.ino} ${stats.size} ${stats.ctimeMs}` : null;
}

/** Git stores LF for a file that it normalises. A file saved with CRLF should not change on every line. */
export function withLineEndingsOf(old: Buffer | null, bytes: Buffer): Buffer {
  const usesOnlyCrlf = old?.includes("\r\n") && !/(?<!\r)\n/.test(old.toString("latin1"));
  if (!usesOnlyCrlf || bytes.includes("\r") || bytes.includes(0)) return bytes;
  return Buffer.from(bytes.toString("latin1").replaceAll("\n", "\r\n"), "latin1");
}

/** Undefined, to keep a file's permissions, unless the change is to whether it can be run. */
function modeFor(file: string, { before, after }: Change): number | undefined {
  if (before?.mode === after?.mode) return undefined;
  const old = lstat(file);
  const permissions = (old?.isFile() ? old.mode : 0o644) & 0o666;
  return permissions | (after?.mode === EXECUTABLE_MODE ? (permissions & 0o444) >> 2 : 0);
}

/** Null for a deletion. A file that is on disk as git stores it, such as one with LF under `autocrlf`, stays so. */
async function newBytes(
  repo: Repo,
  to: string,
  { path: file, before, after }: Change,
  asCheckedOut: boolean,
): Promise<Buffer | null> {
  if (!after || after.mode === SUBMODULE_MODE) return null;
  const checkedOut = await repo.git.bytes(["cat-file", "--filters", `${to}:${file}`]);
  const old = asCheckedOut || after.mode === SYMLINK_MODE ? null : readBytes(path.join(repo.root, file));
  if (!old) return checkedOut;
  const [stored, next] = await readBlobs(repo, [before?.blob, after.blob]);
  return withLineEndingsOf(old, next && stored?.equals(old) ? next : checkedOut);
}

/** A new file must not land on one that git ignores, nor be written through a link to somewhere else. */
function isBlocked({ root }: Repo, { path: file, before, after }: Change): boolean {
  const isSubmodule = [before, after].some((entry) => entry?.mode === SUBMODULE_MODE);
  return isBehindLink(root, file) || isSubmodule || (!before && lstat(path.join(root, file)) !== undefined);
}

/** What each of the person's files that differs from a tree holds now. */
async function editsSince(repo: Repo, tree: string): Promise<Map<string, Entry | null>> {
  const edits = await diffTrees(repo, tree, (await snapshotWorkingTree(repo)).tree);
  return new Map(edits.map(({ path, after }) => [path, after]));
}

function isDone({ path, after }: Change, edits: Map<string, Entry | null>): boolean {
  return isDeepStrictEqual(edits.get(path), after);
}

/** `deliver`, for the holder of the writer's lock. */
export async function checkAndWrite(
  repo: Repo,
  from: string,
  to: string,
  asCheckedOut = false,
): Promise<Delivery & WriteOutcome> {
  const changes = await diffTrees(repo, from, to);
  const absolute = (change: Change): string => path.join(repo.root, change.path);
  const stamps = new Map(changes.map((change) => [change, stamp(absolute(change))]));
  const contents = new Map<Change, Buffer | null>();
  for (const change of changes) contents.set(change, await newBytes(repo, to, change, asCheckedOut));
  const edits = await editsSince(repo, from);

  // From here on nothing waits, so neither an edit nor Ctrl-C comes between the check and the writes.
  // Another command may have delivered the same change.
  const due = changes.filter((change) => !isDone(change, edits));
  const conflicts = due.filter(
    (change) => edits.has(change.path) || stamp(absolute(change)) !== stamps.get(change) || isBlocked(repo, change),
  );
  if (conflicts.length > 0) return { applied: false, conflicts: conflicts.map(({ path }) => path) };
  const replaced = new Map<string, Buffer>();
  const writes = due.map((change): FileWrite => {
    const { path: file, after } = change;
    const old = readBytes(absolute(change));
    if (old) replaced.set(file, old);
    if (!after) return { path: file, bytes: null };
    const bytes = contents.get(change) ?? null;
    return { path: file, bytes, mode: modeFor(absolute(change), change), isLink: after.mode === SYMLINK_MODE };
  });
  const written = writeFiles(repo, writes);
  return written.applied ? { ...written, replaced } : written;
}

/**
 * Writes the difference between two trees into the user's files, all of it or none. It writes nothing if one of
 * those files is no longer as in `from`. The index is left alone. `asCheckedOut` is for taking an edit back: it does not
 * keep the line endings that the edit gave the file.
 */
export function deliver(
  repo: Repo,
  from: string,
  to: string,
  { asCheckedOut = false } = {},
): Promise<Delivery & WriteOutcome> {
  return asOnlyWriter(repo, () => checkAndWrite(repo, from, to, asCheckedOut));
}

/** Those of these changes to a tree that the person's files hold already. */
export async function changesDone(repo: Repo, from: string, changes: readonly Change[]): Promise<Change[]> {
  const edits = await editsSince(repo, from);
  return changes.filter((change) => isDone(change, edits));
}
