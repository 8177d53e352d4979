import fs from "node:fs";
import { attempt } from "./attempt.ts";

/** What Fairgreen leaves free on a disk, for the person's own work. */
export const SPARE_BYTES = 512 * 2 ** 20;

const LEAST_BYTES = 2 ** 20;

export function freeBytes(folder: string): number {
  const stats = attempt(() => fs.statfsSync(folder));
  // Some file systems report no size at all.
  return stats?.blocks ? stats.bavail * stats.bsize : Number.POSITIVE_INFINITY;
}

/** Tells when a job that begins now has to stop. On a disk that is nearly full already, it may use most of the rest. */
export function diskGauge(folder: string): () => boolean {
  const floor = Math.max(LEAST_BYTES, Math.min(SPARE_BYTES, freeBytes(folder) / 4));
  return () => freeBytes(folder) < floor;
}
