import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setTimeout } from "node:timers/promises";
import { lstat, readText } from "../base/files.ts";
import { errorCode, Refusal } from "../base/refusal.ts";
import { digestOf } from "../base/text.ts";

const UNUSED_FOR_MS = 7 * 24 * 3600 * 1000;
const heldLocks = new Set<string>();

process.on("exit", () => {
  for (const lock of heldLocks) fs.rmSync(lock, { force: true });
});

/** Outside the project, because runners skip paths inside .git and look upwards for config and packages. */
export function workspacesFolder(): string {
  const folder = path.join(fs.realpathSync(os.tmpdir()), `fairgreen-${process.getuid?.() ?? "user"}`);
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  const stats = fs.lstatSync(folder);
  if (stats.isDirectory() && stats.uid === (process.getuid?.() ?? stats.uid)) return folder;
  throw new Refusal("WORKSPACES_UNSAFE", {
    problem: `${folder} belongs to another user.`,
    remedy: "Remove it, or point TMPDIR at a folder of your own.",
  });
}

function isAlive(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return true;
  } catch (error) {
    return errorCode(error) === "EPERM";
  }
}

function countLiveLocks(slot: string): number {
  const pids = fs.readdirSync(slot).flatMap((name) => /^lock-(\d+)$/.exec(name)?.[1] ?? []);
  const dead = pids.filter((pid) => !isAlive(Number(pid)));
  for (const pid of dead) fs.rmSync(path.join(slot, `lock-${pid}`), { force: true });
  return pids.length - dead.length;
}

/** Each taker leaves its own mark and then looks for others, so two can both back off but never both win. */
function tryLock(slot: string): string | null {
  const lock = path.join(slot, `lock-${process.pid}`);
  if (heldLocks.has(lock)) return null;
  fs.mkdirSync(slot, { recursive: true });
  fs.writeFileSync(lock, "");
  if (countLiveLocks(slot) === 1) return lock;
  fs.rmSync(lock);
  return null;
}

/** Runs a job while no other process runs one under the same folder. A dead process holds no lock. */
export async function exclusively<T>(folder: string, job: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  let lock = tryLock(folder);
  for (; !lock; lock = tryLock(folder)) {
    signal?.throwIfAborted();
    await setTimeout(20 + Math.random() * 60);
  }
  try {
    return await job();
  } finally {
    fs.rmSync(lock, { force: true });
  }
}

/** Removes the workspaces of projects that are gone, or were not judged for a week. */
function sweep(folder: string): void {
  for (const name of fs.readdirSync(folder)) {
    const marker = path.join(folder, name, "project");
    const root = readText(marker);
    const idleMs = Date.now() - (lstat(marker)?.mtimeMs ?? 0);
    if (!root || (fs.existsSync(root) && idleMs < UNUSED_FOR_MS)) continue;
    try {
      fs.rmSync(path.join(folder, name), { recursive: true, force: true });
    } catch {
      // Another process is sweeping, or a test left a file that cannot be removed. Neither harms this run.
    }
  }
}

export interface Slot {
  folder: string;
  release(): void;
}

/** Takes the first free slot of a project. Slots are reused, since moving one between trees is cheap. */
export function takeSlot(projectRoot: string, pool: string): Slot {
  const project = path.join(workspacesFolder(), digestOf(projectRoot).slice(0, 12));
  if (!fs.existsSync(project)) sweep(workspacesFolder());
  fs.mkdirSync(project, { recursive: true });
  fs.writeFileSync(path.join(project, "project"), projectRoot);
  for (let number = 0; ; number++) {
    const folder = path.join(project, `${pool}${number}`);
    const lock = tryLock(folder);
    if (!lock) continue;
    heldLocks.add(lock);
    const release = (): void => {
      if (heldLocks.delete(lock)) fs.rmSync(lock, { force: true });
    };
    return { folder, release };
  }
}
