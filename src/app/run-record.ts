import type { Contract } from "../contract/contract.ts";
import type { Finding } from "../contract/findings.ts";
import type { ProbeRecord, Verdict } from "../judge/judgement.ts";
import type { SuiteTest } from "../judge/roll-call.ts";
import type { Isolation } from "../sandbox/isolation.ts";
import type { Doubt } from "../suites/results.ts";

export const RUN_RECORD_VERSION = 1;

/** The names of the files in a run's folder. Each suite's output lies beside them. */
export const EVIDENCE = { record: "run.json", tests: "tests.json", patch: "changes.patch" } as const;

export interface TestCounts {
  total: number;
  passed: number;
  failed: number;
  skipped: number;
}

export interface RunSummary {
  id: string;
  startedAt: string;
  durationMs: number;
  /** The command that made the run. */
  source: string;
  verdict: Verdict;
  tests: TestCounts;
  branch: string | null;
  commit: string | null;
}

export interface RecordedSuite {
  name: string;
  exitCode: number | null;
  doubt: Doubt | null;
  commands: string[][];
  durationMs: number;
  /** The file in the run's folder that holds its output. */
  output: string;
}

export interface RunRecord extends RunSummary {
  version: number;
  isolation: Isolation;
  contract: Pick<Contract, "origin" | "tree">;
  tree: string;
  patchDigest: string;
  suites: RecordedSuite[];
  findings: Finding[];
  notes: Finding[];
  probes: ProbeRecord[];
  failures: (SuiteTest & { cluster: string })[];
  clusters: { id: string; title: string; failures: number }[];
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
