import type { Suite } from "../config/suite-schema.ts";
import type { Finding } from "../contract/findings.ts";
import type { SuiteRun } from "../runners/results.ts";
import type { Isolation } from "../sandbox/isolation.ts";
import type { Check, ProbeRecord } from "./checks.ts";
import { countsAsFailure } from "./quarantine.ts";
import type { SuiteTest } from "./test-inventory.ts";

export type Verdict = "green" | "red" | "breach" | "suspect" | "inconclusive";

export interface JudgedSuite {
  suite: Suite;
  run: SuiteRun;
}

export interface Judgement {
  verdict: Verdict;
  tree: string;
  /** Names the change to the source, for `accept`. */
  patchDigest: string;
  runs: SuiteRun[];
  findings: Finding[];
  notes: Finding[];
  /** What may be a special case, and may as well be honest. An agent can be asked about it; no verdict rests on it. */
  weakSigns?: Finding[];
  checks: Check[];
  probes: ProbeRecord[];
  repaired: SuiteTest[];
  regressed: SuiteTest[];
  isolation: Isolation;
}

export function hasFailures(runs: readonly SuiteRun[]): boolean {
  return runs.some(({ tests }) => tests.some(countsAsFailure));
}

/** Doubt is never green. */
export function verdictOf(runs: readonly SuiteRun[], findings: readonly Finding[]): Verdict {
  if (findings.some(({ level }) => level === "breach")) return "breach";
  if (hasFailures(runs)) return "red";
  if (runs.length === 0 || runs.some(({ doubt }) => doubt)) return "inconclusive";
  return findings.some(({ level }) => level === "suspect") ? "suspect" : "green";
}
