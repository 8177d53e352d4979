import { unique } from "../base/lists.ts";
import type { Contract } from "../contract/contract.ts";
import { isHoldout, type SuiteTest, testKey } from "../judge/test-inventory.ts";
import { newId } from "../store/store.ts";
import { clusterFailures } from "../triage/clusters.ts";
import type { FixerEvent } from "./fixer.ts";
import type { IssueRecord } from "./session-record.ts";

/** One cause, and the tests that it keeps red. */
export interface Issue {
  number: number;
  targets: SuiteTest[];
  record: IssueRecord;
}

export function newIssueRecord(
  title: string,
  outcome: IssueRecord["outcome"],
  reason: string,
  targets: readonly SuiteTest[] = [],
): IssueRecord {
  const tests = targets.map(({ suite, file, name }) => ({ suite, file, name }));
  return {
    id: newId(),
    title,
    tests,
    outcome,
    fixer: null,
    reason,
    turns: 0,
    spentUsd: 0,
    patch: null,
    candidates: [],
  };
}

/** An issue for each cause among the failures that no issue has yet. No fixer is sent after a holdout. */
export function newIssues(contract: Contract, tests: readonly SuiteTest[], known: readonly Issue[]): Issue[] {
  const taken = new Set(known.flatMap(({ targets }) => targets.map(testKey)));
  const open = tests.filter((test) => !taken.has(testKey(test)) && !isHoldout(contract, test));
  return clusterFailures(open, contract).map(({ title, tests: targets }, index) => ({
    number: known.length + index + 1,
    targets,
    record: newIssueRecord(title, "unfixed", "No fixer reached it.", targets),
  }));
}

function filesOf({ targets }: Issue): string[] {
  return targets.flatMap(({ suite, file, failure }) => [
    file ?? suite,
    ...(failure?.stack.map((frame) => frame.file) ?? []),
  ]);
}

/** Issues that meet in a file often have one cause. Taking them in turn saves paying for the same fix twice. */
export function areRelated(one: Issue, other: Issue): boolean {
  const files = new Set(filesOf(one));
  return filesOf(other).some((file) => files.has(file));
}

/** Whether a fixer should be given it. */
export function isOpen({ record }: Issue): boolean {
  return !["fixed", "environment", "flaky", "skipped", "maintenance", "needs-triage"].includes(record.outcome);
}

/** Keeps in an issue's record what a person will want to read of its events. */
export function noteEvent(record: IssueRecord, event: FixerEvent): void {
  if (event.type === "turn") record.turns++;
  if (event.type === "voted") record.vote = event.vote;
  if (event.type === "unpriced") record.spendUnknown = true;
  if (event.type === "note" || event.type === "unpriced") record.notes = unique([...(record.notes ?? []), event.text]);
  if (event.type === "labelled")
    record.labels = [...(record.labels ?? []), { label: event.label, evidence: event.evidence }];
}
