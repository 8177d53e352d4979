import fs from "node:fs";
import path from "node:path";
import { lstat, namesIn } from "../../base/files.ts";
import { decodeText } from "../../base/text.ts";
import { holdOnly } from "../../repo/held.ts";
import type { Repo } from "../../repo/repo.ts";
import { isOpen } from "../../store/campaign-states.ts";
import { everyRow } from "../../store/every-row.ts";
import { listRunRows, setEvidence } from "../../store/runs.ts";
import type { Store } from "../../store/store.ts";
import { readOpenRuns } from "../../store/triage/open.ts";
import { settleRuns } from "../../store/triage/settle.ts";
import { runFolder } from "../history.ts";
import type { Recipe } from "../replay/folder.ts";
import { EVIDENCE } from "../run-record.ts";

export interface Pruned {
  runs: number;
  freedBytes: number;
}

/** A run's verdict, findings and results are history, not evidence. */
const HISTORY: readonly string[] = [EVIDENCE.record, EVIDENCE.tests];

/** The tables that name blobs, in any of their columns. */
const HOLDERS = ["runs", "fix_sessions", "campaigns", "jobs"] as const;

export const DAY_MS = 86_400_000;

/** Holds the trees from which the patches of runs start. */
export const RUNS_OWNER = "runs";

const hashesIn = (text: string): string[] => text.match(/\b[0-9a-f]{64}\b/g) ?? [];

/** The runs that a person may still act on, however old. */
async function runsInUse(store: Store): Promise<Set<string>> {
  const inUse = new Set((await listRunRows(store, 1)).map(({ id }) => id));
  await settleRuns(store);
  for (const { id, verdict } of await readOpenRuns(store)) if (verdict !== "green") inUse.add(id);
  for await (const { state, record } of everyRow(store, "campaigns")) {
    if (isOpen(state)) inUse.add(JSON.parse(record).campaign.runId);
  }
  return inUse;
}

/** Each machine that made a run has a copy of its files. */
function pruneFolder(folder: string): void {
  if (!lstat(folder)) return;
  for (const name of fs.readdirSync(folder).filter((each) => !HISTORY.includes(each))) {
    fs.rmSync(path.join(folder, name), { recursive: true, force: true });
  }
}

async function expireRuns(repo: Repo, store: Store, cutoff: Date): Promise<number> {
  const inUse = await runsInUse(store);
  let expired = 0;
  for await (const run of everyRow(store, "runs")) {
    if (run.started_at >= cutoff.toISOString() || inUse.has(run.id)) continue;
    pruneFolder(runFolder(repo, run.id));
    const files = Object.entries(JSON.parse(run.evidence) as Record<string, string>);
    const kept = files.filter(([name]) => HISTORY.includes(name));
    if (kept.length === files.length) continue;
    await setEvidence(store, run.id, Object.fromEntries(kept));
    expired++;
  }
  return expired;
}

/** Whatever looks like a hash counts as one, so a field that is added to a record later is safe too. */
async function namedBlobs(store: Store): Promise<Set<string>> {
  const named = new Set<string>();
  for (const table of HOLDERS) {
    for await (const row of everyRow(store, table)) {
      const texts = Object.values(row).map(String);
      if (table === "fix_sessions" && "record" in row && row.record) {
        texts.push(decodeText(await store.blobs.get(row.record)));
      }
      for (const hash of texts.flatMap(hashesIn)) named.add(hash);
    }
  }
  return named;
}

/** The folders of runs that were killed while they were recorded. */
function removeUnfinishedRuns(repo: Repo, before: Date): void {
  for (const id of namesIn(runFolder(repo, ""))) {
    const folder = runFolder(repo, id);
    const isOld = (lstat(folder)?.mtime ?? before) < before;
    if (isOld && !lstat(path.join(folder, EVIDENCE.record))) fs.rmSync(folder, { recursive: true, force: true });
  }
}

async function baseTrees(store: Store): Promise<string[]> {
  const recipes = new Set<string>();
  for await (const { evidence } of everyRow(store, "runs")) recipes.add(JSON.parse(evidence)[EVIDENCE.recipe] ?? "");
  const trees: string[] = [];
  for (const hash of [...recipes].filter(Boolean)) {
    trees.push((JSON.parse(decodeText(await store.blobs.get(hash))) as Recipe).trees.base);
  }
  return trees;
}

/**
 * Drops the bytes that no record names, and with `days` the evidence of older runs. No record is deleted, and a prune
 * that was cut short is finished by the next.
 */
export async function pruneEvidence(repo: Repo, store: Store, days: number | undefined): Promise<Pruned> {
  const daysAgo = (count: number): Date => new Date(Math.max(0, Date.now() - count * DAY_MS));
  const runs = days === undefined ? 0 : await expireRuns(repo, store, daysAgo(days));
  // Bytes are stored before the row that names them, so new ones get a day.
  const cutoff = daysAgo(Math.min(days ?? 1, 1));
  const named = await namedBlobs(store);
  let freedBytes = 0;
  for await (const hash of store.blobs.hashes()) {
    if (!named.has(hash)) freedBytes += await store.blobs.remove(hash, cutoff);
  }
  removeUnfinishedRuns(repo, daysAgo(1));
  if (days !== undefined) await holdOnly(repo, RUNS_OWNER, () => baseTrees(store));
  return { runs, freedBytes };
}

/** For a laptop, where no worker may ever run. Once a day it drops the bytes that no record names. */
export async function tidyIfDue(repo: Repo, store: Store): Promise<void> {
  const stamp = path.join(repo.stateDir, "tidied");
  const last = lstat(stamp)?.mtimeMs;
  if (store.engine !== "sqlite" || (last !== undefined && Date.now() - last < DAY_MS)) return;
  fs.writeFileSync(stamp, "");
  if (last !== undefined) await pruneEvidence(repo, store, undefined);
}
