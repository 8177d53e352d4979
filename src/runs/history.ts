import path from "node:path";
import { readJsonLines } from "../base/files.ts";
import { decodeText } from "../base/text.ts";
import type { Verdict } from "../judge/judgement.ts";
import type { Repo } from "../repo/repo.ts";
import { onlyMatch } from "../store/ids.ts";
import { listRunRows } from "../store/runs.ts";
import { PARTIAL_RUN, type RunRow } from "../store/schema/records.ts";
import type { Store } from "../store/store.ts";
import { requireKnownVersion } from "../store/versioned.ts";
import { EVIDENCE, type RecordedTest, RUN_RECORD_VERSION, type RunRecord } from "./run-record.ts";
import type { RunSummary } from "./shapes.ts";

export function runFolder({ stateDir }: Repo, id: string): string {
  return path.join(stateDir, "runs", id);
}

export function summaryOf(row: Omit<RunRow, "project_id" | "evidence" | "tree" | "reach">): RunSummary {
  return {
    id: row.id,
    startedAt: row.started_at,
    durationMs: row.duration_ms,
    source: row.source,
    verdict: row.verdict as Verdict,
    tests: { total: row.total, passed: row.passed, failed: row.failed, skipped: row.skipped },
    branch: row.branch,
    commit: row.head_commit,
    ...(row.subject && { subject: row.subject }),
    ...(row.is_uncommitted === 1 && { uncommitted: true }),
    ...(row.on_offer === 1 && { onOffer: true }),
    ...(row.on_offer === PARTIAL_RUN && { partial: "some tests" }),
  };
}

export async function listRuns(store: Store, limit: number): Promise<RunSummary[]> {
  return (await listRunRows(store, limit)).map(summaryOf);
}

async function findRow(store: Store, id: string): Promise<RunRow> {
  const rows = await (id === "latest" ? listRunRows(store, 1) : listRunRows(store, 2, id));
  return onlyMatch(rows, "run", id, "`fairgreen runs` lists them, and `fairgreen run` makes one.");
}

export interface StoredRun {
  record: RunRecord;
  /** The blob of each file in the run's folder, by name. */
  evidence: Record<string, string>;
  /** One at a time, since there may be millions. */
  readTests(): AsyncIterable<RecordedTest>;
}

export async function findEvidence(store: Store, id: string): Promise<StoredRun["evidence"]> {
  return JSON.parse((await findRow(store, id)).evidence);
}

/** `id` is a whole id, its start or its end, or "latest". */
export async function loadRun(store: Store, id: string): Promise<StoredRun> {
  const evidence = await findEvidence(store, id);
  const record = JSON.parse(decodeText(await store.blobs.get(evidence[EVIDENCE.record] ?? ""))) as RunRecord;
  requireKnownVersion(`Run ${record.id}`, record.version, RUN_RECORD_VERSION);
  async function* readTests(): AsyncGenerator<RecordedTest> {
    yield* readJsonLines<RecordedTest>(await store.blobs.open(evidence[EVIDENCE.tests] ?? ""));
  }
  return { record, evidence, readTests };
}
