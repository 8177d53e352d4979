import fs from "node:fs";
import path from "node:path";
import { attempt } from "../base/attempt.ts";
import { type Repeating, repeat } from "../base/repeat.ts";
import { digestOf } from "../base/text.ts";
import { inMs } from "../base/time.ts";
import { isLetGo, type Release, tryLock } from "../repo/locks.ts";
import { workspacesFolder } from "../repo/workspace-slots.ts";
import { now } from "./store.ts";

/*
 * A lease shows every machine that a process is at work: a row holds the time at which it ends, and the process keeps
 * putting that off. It also holds a lock, so that on its own machine its death shows at once.
 */
const lockOf = (id: string): string => path.join(workspacesFolder(), `lease-${digestOf(id)}`);

/** Written once the lock is held, so that a lease that is just beginning is not taken for a dead one. */
const takenMark = (lock: string): string => path.join(lock, "taken");

function takeLock(id: string): Release {
  try {
    const lock = lockOf(id);
    const release = tryLock(lock);
    if (release) fs.writeFileSync(takenMark(lock), "");
    return (): void => {
      if (release) fs.rmSync(lock, { recursive: true, force: true });
      release?.();
    };
  } catch {
    // Without a temporary folder, the time alone tells.
    return (): void => {};
  }
}

function hasDiedHere(id: string): boolean {
  return attempt(() => fs.existsSync(takenMark(lockOf(id))) && isLetGo(lockOf(id)), false);
}

/** Calls `renew` with the lease's next end, now and until it is stopped. A lease that cannot be renewed runs out. */
export function keepLease(
  id: string,
  lengthMs: number,
  renew: (endsAt: string) => Promise<unknown>,
  onError: (error: unknown) => void = (): void => {},
): Repeating {
  const release = takeLock(id);
  const renewal = repeat(lengthMs / 4, async () => void (await renew(inMs(lengthMs))), onError);
  return { stop: () => renewal.stop().finally(release) };
}

export function isLeaseHeld(id: string, endsAt: string): boolean {
  return endsAt > now() && !hasDiedHere(id);
}
