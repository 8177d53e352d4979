import fs from "node:fs";
import path from "node:path";
import { setTimeout } from "node:timers/promises";
import { errorCode } from "../base/refusal.ts";

const heldLocks = new Set<string>();

process.on("exit", () => {
  for (const lock of heldLocks) fs.rmSync(lock, { force: true });
});

/** Linux tells when a process began, so one that was given a dead process's number is not taken for it. */
function startOf(pid: number): string {
  try {
    const fields = fs
      .readFileSync(`/proc/${pid}/stat`, "latin1")
      .replace(/^.*\) /s, "")
      .split(" ");
    return fields[0] === "Z" ? "ended" : (fields[19] ?? "");
  } catch {
    return "";
  }
}

function isHeld(lock: string): boolean {
  const [, pid, start] = lock.split("-");
  try {
    process.kill(Number(pid), 0);
  } catch (error) {
    if (errorCode(error) !== "EPERM") return false;
  }
  return ["", start].includes(startOf(Number(pid)));
}

const OWN_LOCK = `lock-${process.pid}-${startOf(process.pid)}`;

function countLiveLocks(folder: string): number {
  const locks = fs.readdirSync(folder).filter((name) => /^lock-\d+/.test(name));
  const dead = locks.filter((name) => !isHeld(name));
  for (const name of dead) fs.rmSync(path.join(folder, name), { force: true });
  return locks.length - dead.length;
}

/**
 * Returns the way to release the folder, or null if it is taken. Each taker leaves its own mark and then looks for
 * others, so two can both back off but never both win.
 */
export function tryLock(folder: string): (() => void) | null {
  const lock = path.join(folder, OWN_LOCK);
  if (heldLocks.has(lock)) return null;
  fs.mkdirSync(folder, { recursive: true });
  fs.writeFileSync(lock, "");
  heldLocks.add(lock);
  let isReleased = false;
  const release = (): void => {
    if (isReleased) return;
    isReleased = heldLocks.delete(lock);
    fs.rmSync(lock, { force: true });
  };
  if (countLiveLocks(folder) === 1) return release;
  release();
  return null;
}

/** Runs a job while no other runs under the same folder. A dead process holds no lock. */
export async function exclusively<T>(folder: string, job: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  let release = tryLock(folder);
  for (; !release; release = tryLock(folder)) {
    signal?.throwIfAborted();
    await setTimeout(20 + Math.random() * 60);
  }
  try {
    return await job();
  } finally {
    release();
  }
}
