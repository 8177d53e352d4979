import type { Contract } from "../contract/contract.ts";
import type { Finding } from "../contract/findings.ts";
import type { Check, ProbeRecord } from "../judge/checks.ts";
import type { SuiteTest } from "../judge/test-inventory.ts";
import type { Doubt } from "../runners/results.ts";
import type { Isolation } from "../sandbox/isolation.ts";
import type { RunSuiteRow } from "../store/schema/standing.ts";
import type { BranchRecord } from "./branch-record.ts";
import type { RunSummary } from "./shapes.ts";

export const RUN_RECORD_VERSION = 1;

/** The names of the files in a run's folder. Each suite's output lies beside them. */
export const EVIDENCE = {
  record: "run.json",
  tests: "tests.jsonl",
  recipe: "recipe.json",
  contractPatch: "contract.patch",
  patch: "changes.patch",
  checksums: "SHA256SUMS",
  /** Only for an upload. */
  receipt: "upload.json",
  /** Only in an export. */
  bundle: "base.bundle",
} as const;

export type TestCounts = RunSummary["tests"];

/** What a judged run stands for. */
export interface RunCoverage {
  /** Names the working tree; null for a run of a branch. */
  worktree: string | null;
  isUncommitted: boolean;
  /** A session took tests as its contract that `run` would call a breach. */
  hasOwnTests: boolean;
  /** The name of some tests, or a schedule's arguments. */
  narrowedBy: string | null;
  /** How much of each suite ran. */
  extents: Record<string, RunSuiteRow["extent"]>;
  contractSuites: string[];
}

export interface RecordedSuite {
  name: string;
  exitCode: number | null;
  doubt: Doubt | null;
  commands: string[][];
  durationMs: number;
  /** The file in the run's folder that holds its output. An imported report has none. */
  output: string | null;
}

export interface RecordedTest extends SuiteTest {
  /** Set on a failure, and on a pass that took a retry. */
  cluster?: string;
}

/** In a huge run these list only the first; the run's list of tests has them all. */
export interface RunTally {
  failures: (RecordedTest & { cluster: string })[];
  clusters: { id: string; title: string; failures: number }[];
  /** How many clusters there are in all. */
  causes: number;
  /** How many tests passed only on a retry. They have clusters too, which are not among these. */
  retried?: number;
}

/** An imported run was not judged here: it has no isolation, contract, tree or patch. */
export interface RunRecord extends RunSummary, RunTally {
  version: number;
  isolation: Isolation | "none";
  contract: (Pick<Contract, "origin" | "tree"> & { byHooks?: true }) | null;
  tree: string | null;
  patchDigest: string | null;
  suites: RecordedSuite[];
  findings: Finding[];
  notes: Finding[];
  /** All that was asked of the tree. An imported run has none, nor has one of an earlier release. */
  checks?: Check[];
  probes: ProbeRecord[];
  /** An imported run has none, nor has one of an earlier release. */
  coverage?: RunCoverage;
  /** Only for `run --base`. */
  pullRequest?: BranchRecord;
}

export function countTests(tests: readonly Pick<SuiteTest, "status">[]): TestCounts {
  const counts: TestCounts = { total: tests.length, passed: 0, failed: 0, skipped: 0 };
  for (const { status } of tests) counts[status]++;
  return counts;
}

/** The first digits of a UUIDv7 are the time, so runs differ at the end. */
export function shortId(id: string): string {
  return id.slice(-8);
}
