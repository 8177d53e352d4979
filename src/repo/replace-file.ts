import fs from "node:fs";
import path from "node:path";
import { attempt } from "../base/attempt.ts";
import { lstat } from "../base/files.ts";
import { parentsOf } from "../base/globs.ts";
import { errorCode } from "../base/refusal.ts";
import { sha256 } from "../base/text.ts";

export const NOT_A_FILE = "not a file";

/** Whether a link, or a file, stands where one of the file's folders should be. */
export const isBehindLink = (root: string, file: string): boolean =>
  parentsOf(file).some((folder) => lstat(path.join(root, folder))?.isDirectory() === false);

/** All that we would keep of a file or a link, in one text. Null where there is none. */
export function fingerprint(folder: string, file: string): string | null {
  if (isBehindLink(folder, file)) return NOT_A_FILE;
  const absolute = path.join(folder, file);
  const stats = lstat(absolute);
  if (!stats) return null;
  if (stats.isSymbolicLink()) return `link ${fs.readlinkSync(absolute)}`;
  return stats.isFile() ? `${stats.mode.toString(8)} ${sha256(fs.readFileSync(absolute))}` : NOT_A_FILE;
}

/** The path itself, or the nearest folder above it that exists. */
export function nearestExisting(file: string): string {
  return lstat(file) ? file : nearestExisting(path.dirname(file));
}

/** Root, as in a container, must not take a file from its owner. */
export function takeOwnerOf(model: string, file: string): void {
  const [owner, own] = [fs.lstatSync(model), fs.lstatSync(file)];
  if (owner.uid === own.uid && owner.gid === own.gid) return;
  // Only a member of a group may give it a file.
  attempt(() => fs.lchownSync(file, process.getuid?.() === 0 ? owner.uid : -1, owner.gid));
  // A new owner clears the set-id bits.
  if (own.isFile()) fs.chmodSync(file, own.mode);
}

export function copyWithOwner(source: string, copy: string, model = source): void {
  fs.rmSync(copy, { force: true });
  fs.cpSync(source, copy, { verbatimSymlinks: true });
  takeOwnerOf(model, copy);
}

function makeFolder(folder: string): void {
  if (lstat(folder)) return;
  makeFolder(path.dirname(folder));
  fs.mkdirSync(folder);
  takeOwnerOf(path.dirname(folder), folder);
}

/** Short, since the target's own name may be as long as a name can be. */
export const draftBeside = (target: string): string => path.join(path.dirname(target), ".fairgreen-draft");

/** Replaces the target in one step. The draft is gone only once that is done. */
export function moveOver(draft: string, target: string): void {
  makeFolder(path.dirname(target));
  try {
    fs.renameSync(draft, target);
  } catch (error) {
    // A rename cannot leave its mount, and a linked worktree may lie on another one than git's folder.
    if (errorCode(error) !== "EXDEV") throw error;
    copyWithOwner(draft, draftBeside(target));
    fs.renameSync(draftBeside(target), target);
    fs.rmSync(draft);
  }
}
