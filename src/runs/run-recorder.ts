import fs from "node:fs";
import path from "node:path";
import { writeAtomically } from "../base/files.ts";
import type { PathTest } from "../base/globs.ts";
import { scrubbedAttachment } from "../base/secrets/attachments.ts";
import { type Scrubber, scrubbedJson } from "../base/secrets.ts";
import type { SuiteTest } from "../judge/test-inventory.ts";
import type { Repo } from "../repo/repo.ts";
import { countClusters, deleteResults, insertResults, type NewResult } from "../store/results.ts";
import { noteClusters } from "../store/runs.ts";
import { newId, type Store } from "../store/store.ts";
import { settleRuns } from "../store/triage/settle.ts";
import { type Cause, causeFinder, withFailedTry } from "../triage/clusters.ts";
import { runFolder } from "./history.ts";
import {
  EVIDENCE,
  type RecordedTest,
  RUN_RECORD_VERSION,
  type RunRecord,
  type RunTally,
  type TestCounts,
} from "./run-record.ts";
import { listRun, subjectOf } from "./run-row.ts";
import { tidyIfDue } from "./upkeep/prune.ts";

/** The record lists this many, and the rest are only in the list of tests. Each listed cluster shows a failure. */
const MAX_LISTED_CLUSTERS = 500;
const MAX_LISTED_FAILURES = 1000;

/** A commit rewrites each page of an index that it touched, and a batch's names touch pages all over. */
const RESULTS_PER_COMMIT = 20_000;

/** Where unattended fixes and heals wait to be merged. */
const OFFERED_BRANCH = /^fairgreen\/(fix|heal)-/;

interface RecorderSetting {
  id?: string;
  store: Store;
  repo: Repo;
  scrub: Scrubber;
  isTestSide: PathTest;
  /** Whether a test counts in the totals. */
  counts?: (test: SuiteTest) => boolean;
}

/** Stores one run as a folder of evidence and rows. It holds no more than a batch of tests at a time. */
export class RunRecorder {
  readonly id: string;
  readonly folder: string;
  readonly tests: TestCounts = { total: 0, passed: 0, failed: 0, skipped: 0 };
  /** The blob of each file in the folder, by name. */
  private readonly blobs: Record<string, string> = {};
  private readonly clusters = new Map<string, RunRecord["clusters"][number]>();
  private readonly failures: RunRecord["failures"] = [];
  private readonly causeOf: (test: SuiteTest) => Cause;
  private readonly unsaved: NewResult[] = [];
  private saved = 0;
  private retried = 0;

  constructor(private readonly setting: RecorderSetting) {
    this.id = setting.id ?? newId();
    this.folder = runFolder(setting.repo, this.id);
    this.causeOf = causeFinder(setting.isTestSide);
  }

  async addFile(name: string, content: string | Buffer): Promise<void> {
    const file = path.join(this.folder, name);
    writeAtomically(file, content);
    this.blobs[name] = await this.setting.store.blobs.adopt(file);
  }

  async addAttachment(name: string, bytes: Buffer): Promise<void> {
    await this.addFile(name, await scrubbedAttachment(bytes, this.setting.scrub));
  }

  async addTests(batch: readonly RecordedTest[]): Promise<void> {
    const { store, scrub } = this.setting;
    const tests = scrubbedJson(batch, scrub);
    const failed = tests
      .filter(({ status, failedTry }) => status === "failed" || failedTry)
      .map((test) => ({ test, ...this.causeOf(withFailedTry(test)) }));
    const clusterIds = await noteClusters(store, this.id, failed);
    for (const { test, signature, title } of failed) {
      test.cluster = clusterIds.get(signature) ?? "";
      if (test.failedTry) this.retried++;
      else this.list({ ...test, cluster: test.cluster }, title);
    }
    for (const { status } of tests.filter(this.setting.counts ?? (() => true))) {
      this.tests.total++;
      this.tests[status]++;
    }
    const lines = tests.map((test) => `${JSON.stringify(test)}\n`);
    fs.appendFileSync(path.join(this.folder, EVIDENCE.tests), lines.join(""));
    for (const test of tests) {
      this.unsaved.push({
        suite: test.suite,
        test_id: test.id,
        status: test.status,
        duration_ms: Math.round(test.durationMs),
        flaky: test.flaky ? 1 : 0,
        cluster_id: test.cluster ?? null,
        stands_for: test.standIn ? test.id.slice(0, Math.max(0, test.id.lastIndexOf(test.name))) : null,
        is_excused: test.quarantinedUntil ? 1 : 0,
      });
    }
    if (this.unsaved.length >= RESULTS_PER_COMMIT) await this.saveResults();
  }

  private async saveResults(): Promise<void> {
    const results = this.unsaved.splice(0);
    await insertResults(this.setting.store, this.id, results, this.saved);
    this.saved += results.length;
  }

  private list(failure: RunRecord["failures"][number], title: string): void {
    const id = failure.cluster;
    if (!this.clusters.has(id) && this.clusters.size >= MAX_LISTED_CLUSTERS) return;
    const cluster = this.clusters.get(id) ?? { id, title, failures: 0 };
    this.clusters.set(id, cluster);
    if (++cluster.failures === 1 || this.failures.length < MAX_LISTED_FAILURES) this.failures.push(failure);
  }

  /** The run's row comes last, so a listed run is always whole. */
  async finish(facts: RunFacts): Promise<RunRecord> {
    const { store, repo, scrub } = this.setting;
    const { id, tests, failures, clusters, blobs } = this;
    const { verdict, findings, notes, probes, checks, suites, coverage, ...otherFacts } = facts;
    const subject = await subjectOf(repo, facts.commit);
    await this.saveResults();
    const causes = clusters.size < MAX_LISTED_CLUSTERS ? clusters.size : await countClusters(store, id);
    const record: RunRecord = {
      version: RUN_RECORD_VERSION,
      id,
      verdict,
      tests,
      ...otherFacts,
      ...(OFFERED_BRANCH.test(facts.branch ?? "") && { onOffer: true }),
      ...(coverage?.isUncommitted && { uncommitted: true }),
      ...(coverage?.narrowedBy && { partial: scrub(coverage.narrowedBy) }),
      ...scrubbedJson({ subject, findings, notes, probes, checks, suites, coverage }, scrub),
      failures,
      clusters: [...clusters.values()],
      causes,
      ...(this.retried > 0 ? { retried: this.retried } : {}),
      durationMs: Date.now() - Date.parse(facts.startedAt),
    };
    blobs[EVIDENCE.tests] = await store.blobs.adopt(path.join(this.folder, EVIDENCE.tests));
    await this.addFile(EVIDENCE.record, `${JSON.stringify(record, null, 2)}\n`);
    await this.addFile(EVIDENCE.checksums, checksumList(blobs));
    await listRun({ repo, store }, record, blobs);
    // The run is whole by now, and must not be taken back for these.
    await settleRuns(store).catch(() => {});
    await tidyIfDue(repo, store).catch(() => {});
    return record;
  }
}

/** What a run's maker knows, and the recorder does not. */
export type RunFacts = Omit<RunRecord, keyof RunTally | "version" | "id" | "durationMs" | "tests">;

/** In the form of `sha256sum`, which can check it. */
export function checksumList(hashes: Record<string, string>): string {
  return Object.entries(hashes)
    .map(([name, hash]) => `${hash}  ${name}\n`)
    .join("");
}

/** Records what `fill` adds, as one run. If it fails, nothing of the run is left. */
export async function withRecorder(
  setting: RecorderSetting,
  fill: (recorder: RunRecorder) => Promise<RunFacts>,
): Promise<RunRecord> {
  const recorder = new RunRecorder(setting);
  try {
    writeAtomically(path.join(recorder.folder, EVIDENCE.tests), "");
    return await recorder.finish(await fill(recorder));
  } catch (error) {
    fs.rmSync(recorder.folder, { recursive: true, force: true });
    await deleteResults(setting.store, recorder.id);
    throw error;
  }
}
