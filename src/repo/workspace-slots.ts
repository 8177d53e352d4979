import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { lstat, readText, writeAtomically } from "../base/files.ts";
import { Refusal } from "../base/refusal.ts";
import { digestOf } from "../base/text.ts";
import { tryLock } from "./locks.ts";

/** Holds the path of the project that a folder serves. */
const MARKER = "project";
const UNUSED_FOR_MS = 7 * 24 * 3600 * 1000;
let hasSwept = false;

/** Outside the project, because runners skip paths inside .git and look upwards for config and packages. */
export function workspacesFolder(): string {
  if (!fs.existsSync(os.tmpdir())) {
    throw new Refusal("TMPDIR_MISSING", {
      problem: `The temporary folder ${os.tmpdir()} does not exist.`,
      remedy: "Make it, or point TMPDIR at a folder of your own.",
    });
  }
  const folder = path.join(fs.realpathSync(os.tmpdir()), `fairgreen-${process.getuid?.() ?? "user"}`);
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  const stats = fs.lstatSync(folder);
  if (stats.isDirectory() && stats.uid === (process.getuid?.() ?? stats.uid)) return folder;
  throw new Refusal("WORKSPACES_UNSAFE", {
    problem: `${folder} belongs to another user.`,
    remedy: "Remove it, or point TMPDIR at a folder of your own.",
  });
}

export function removeFolder(folder: string): void {
  try {
    fs.rmSync(folder, { recursive: true, force: true });
  } catch {
    // Tests of permissions leave folders that their owner may not enter.
    execFileSync("chmod", ["-R", "u+rwX", folder], { stdio: "ignore" });
    fs.rmSync(folder, { recursive: true, force: true });
  }
}

/** A folder without a marker may be what a kill left of a sweep. It goes by its own age. */
function isUnused(folder: string): boolean {
  const marker = path.join(folder, MARKER);
  const root = readText(marker);
  const usedAt = (lstat(marker) ?? lstat(folder))?.mtimeMs ?? 0;
  return Date.now() - usedAt > UNUSED_FOR_MS || Boolean(root && !fs.existsSync(root));
}

/** Removes the workspaces of projects that are gone, or were not judged for a week. */
function sweep(folder: string): void {
  for (const name of fs.readdirSync(folder)) {
    try {
      if (isUnused(path.join(folder, name))) removeFolder(path.join(folder, name));
    } catch {
      // Another process is sweeping, or a test left a file that cannot be removed. Neither harms this run.
    }
  }
}

/** Makes a folder among the workspaces, or marks it as in use, for a sweep to go by. */
export function markFolder(name: string, projectRoot: string): string {
  const folder = path.join(workspacesFolder(), name);
  const isNew = !fs.existsSync(folder);
  writeAtomically(path.join(folder, MARKER), projectRoot);
  if (isNew || !hasSwept) sweep(path.dirname(folder));
  hasSwept = true;
  return folder;
}

export interface Slot {
  folder: string;
  release(): void;
}

/** Takes the first free slot of a project. Slots are reused, since moving one between trees is cheap. */
export function takeSlot(projectRoot: string, pool: string): Slot {
  const project = markFolder(digestOf(projectRoot).slice(0, 12), projectRoot);
  for (let number = 0; ; number++) {
    const folder = path.join(project, `${pool}${number}`);
    const release = tryLock(folder);
    if (release) return { folder, release };
  }
}
