import fs from "node:fs";
import path from "node:path";
import { version } from "../../../package.json";
import { attempt } from "../../base/attempt.ts";
import { lstat, readJson } from "../../base/files.ts";
import type { GatePolicy } from "../../gate/policy.ts";
import type { HookPlace } from "./place.ts";

/** A path, and what `stampOf` gave for it. */
export type Stamps = [file: string, stamp: string][];

/** All that the hook before a tool call needs. */
export interface Prepared {
  version: string;
  policy: GatePolicy;
  /** The files that seals, thaws and other decisions are written to. Absolute. */
  terms: Stamps;
  /** When the first open thaw runs out. */
  validUntil: number | null;
  pins: string[];
  pinEveryCalls: number;
  testsAfterEdit: boolean;
  /** Calls that were still running when a change was seen. Their return decides who made it. */
  awaitedCalls: string[];
  /** Whether a weakening of unknown origin lies in the tree, which a command could commit. */
  hasDoubts: boolean;
  /** Whether something waits to be told to the agent. */
  hasNews: boolean;
}

/** What the hook after a tool call compares the disk with. Paths are from the repository's root. */
export interface Watched {
  files: Stamps;
  /** The folders in which a new file could steer the runner. */
  folders: Stamps;
  /** The files with such a name that are there already. */
  steering: string[];
}

export const preparedFile = (folder: string): string => path.join(folder, "prepared.json");
export const watchedFile = (folder: string): string => path.join(folder, "watched.json");

/** Nothing can write to a file and set its ctime back. */
export function stampOf(file: string): string {
  const stats = lstat(file);
  return stats ? `${stats.ino} ${stats.size} ${stats.ctimeMs}` : "";
}

/** For a file that is made anew when it is missing. A damaged one counts as missing. */
export function readCached<T>(file: string): T | null {
  return attempt(() => readJson<T>(file), null);
}

/** Null if it is missing or stale. */
export function readPrepared({ root, folder }: HookPlace): Prepared | null {
  const prepared = readCached<Prepared>(preparedFile(folder));
  if (prepared?.version !== version || prepared.policy.root !== root) return null;
  const ranOut = prepared.validUntil !== null && prepared.validUntil <= Date.now();
  return ranOut || prepared.terms.some(([file, stamp]) => stampOf(file) !== stamp) ? null : prepared;
}

export function steeringFilesIn(folder: string, { root, steering }: GatePolicy): string[] {
  const patterns = steering.map((source) => new RegExp(source));
  const names = lstat(path.join(root, folder))?.isDirectory() ? fs.readdirSync(path.join(root, folder)) : [];
  return names.map((name) => path.posix.join(folder, name)).filter((file) => patterns.some((each) => each.test(file)));
}

/** Takes one `lstat` for each frozen file and each folder above one, whatever the size of the project. */
export function isUntouched({ root, folder }: HookPlace, { policy }: Prepared): boolean {
  const watched = readCached<Watched>(watchedFile(folder));
  if (!watched?.files) return false;
  const isSame = ([file, stamp]: Stamps[number]): boolean => stampOf(`${root}/${file}`) === stamp;
  const gainedNothing = (changed: string): boolean =>
    steeringFilesIn(changed, policy).every((file) => watched.steering.includes(file));
  return watched.files.every(isSame) && watched.folders.every((entry) => isSame(entry) || gainedNothing(entry[0]));
}
