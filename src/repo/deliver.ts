import fs from "node:fs";
import path from "node:path";
import { lstat, readBytes, writeAtomically } from "../base/files.ts";
import { parentsOf } from "../base/globs.ts";
import type { Repo } from "./repo.ts";
import { snapshotWorkingTree } from "./snapshot.ts";
import { type Change, diffTrees, type Entry, EXECUTABLE_MODE, SUBMODULE_MODE, SYMLINK_MODE } from "./trees.ts";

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

function write(file: string, { mode }: Entry, bytes: Buffer): void {
  if (mode === SYMLINK_MODE) {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.rmSync(file, { force: true });
    fs.symlinkSync(bytes.toString(), file);
    return;
  }
  const old = lstat(file);
  const permissions = (old?.isFile() ? old.mode : 0o644) & 0o666;
  const executable = mode === EXECUTABLE_MODE ? (permissions & 0o444) >> 2 : 0;
  writeAtomically(file, bytes, permissions | executable);
}

/** A new file must not land on one that git ignores, nor be written through a link to somewhere else. */
function isBlocked({ root }: Repo, { path: file, before, after }: Change): boolean {
  const throughNoFolder = parentsOf(file).some((folder) => lstat(path.join(root, folder))?.isDirectory() === false);
  const isSubmodule = [before, after].some((entry) => entry?.mode === SUBMODULE_MODE);
  return throughNoFolder || isSubmodule || (!before && lstat(path.join(root, file)) !== undefined);
}

/**
 * Writes the difference between two trees into the user's files, all of it or none. It writes nothing if one of
 * those files is no longer as in `from`. The index is left alone. `asCheckedOut` is for taking an edit back: it does not
 * keep the line endings that the edit gave the file.
 */
export async function deliver(repo: Repo, from: string, to: string, { asCheckedOut = false } = {}): Promise<Delivery> {
  const changes = await diffTrees(repo, from, to);
  const absolute = (change: Change): string => path.join(repo.root, change.path);
  const stamps = changes.map((change) => stamp(absolute(change)));
  const contents: (Buffer | null)[] = [];
  for (const { path: file, after } of changes) {
    const isFile = after && after.mode !== SUBMODULE_MODE;
    contents.push(isFile ? await repo.git.bytes(["cat-file", "--filters", `${to}:${file}`]) : null);
  }
  const edited = new Set((await diffTrees(repo, from, (await snapshotWorkingTree(repo)).tree)).map(({ path }) => path));

  // From here on nothing waits, so neither an edit nor Ctrl-C comes between the check and the writes.
  const conflicts = changes.filter(
    (change, index) => edited.has(change.path) || stamp(absolute(change)) !== stamps[index] || isBlocked(repo, change),
  );
  if (conflicts.length > 0) return { applied: false, conflicts: conflicts.map(({ path }) => path) };
  const replaced = new Map<string, Buffer>();
  changes.forEach((change, index) => {
    const [file, bytes] = [absolute(change), contents[index]];
    const old = readBytes(file);
    if (old) replaced.set(change.path, old);
    if (change.after && bytes) write(file, change.after, asCheckedOut ? bytes : withLineEndingsOf(old, bytes));
    else fs.rmSync(file, { force: true });
  });
  return { applied: true, replaced };
}
