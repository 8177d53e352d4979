import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { attempt } from "../base/attempt.ts";
import { lstat } from "../base/files.ts";
import { share, tryLock } from "./locks.ts";

export function removeFolder(folder: string): void {
  try {
    fs.rmSync(folder, { recursive: true, force: true });
  } catch {
    // Tests of permissions leave folders that their owner may not enter.
    execFileSync("chmod", ["-R", "u+rwX", folder], { stdio: "ignore" });
    fs.rmSync(folder, { recursive: true, force: true });
  }
}

const SWEPT = "swept-";

/** The folder is renamed first, so that whoever wants it next starts a new one, and not one that is half removed. */
function removeIfFree(folder: string): void {
  const release = tryLock(folder);
  if (!release) return;
  const swept = path.join(path.dirname(folder), `${SWEPT}${randomUUID()}`);
  try {
    fs.renameSync(folder, swept);
    removeFolder(swept);
  } finally {
    release();
  }
}

/** Removes each folder in `parent` that is due, and whose lock nobody holds. */
export function sweep(parent: string, isDue: (folder: string) => boolean = () => true): void {
  for (const name of fs.readdirSync(parent)) {
    try {
      const folder = path.join(parent, name);
      if (!name.startsWith(SWEPT) && !isDue(folder)) continue;
      if (lstat(folder)?.isDirectory()) removeIfFree(folder);
      else fs.rmSync(folder, { force: true });
    } catch {
      // Another process is sweeping, or a test left a file that cannot be removed. Neither harms this command.
    }
  }
}

export interface TemporaryFolder {
  folder: string;
  remove(): void;
}

/** A new folder, which no sweep takes until it is removed or this process has ended. */
export function makeLockedFolder(parent: string): TemporaryFolder {
  const folder = path.join(parent, randomUUID());
  const release = share(folder);
  return {
    folder,
    remove(): void {
      // A sweep that has met it without its lock ends the job.
      attempt(() => fs.rmSync(folder, { recursive: true, force: true }));
      release();
    },
  };
}
