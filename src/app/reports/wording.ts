import type { Finding } from "../../contract/findings.ts";
import type { SuiteTest } from "../../judge/roll-call.ts";
import type { PullRequest } from "../pull-request/approval.ts";
import type { RunRecord, TestCounts } from "../runs/run-record.ts";

export function describeCounts({ passed, failed, skipped }: TestCounts): string {
  return [`${passed} passed`, failed && `${failed} failed`, skipped && `${skipped} skipped`].filter(Boolean).join(", ");
}

export function placeOfFinding({ path, line }: Finding): string {
  return [path, line].filter(Boolean).join(":");
}

export function doubtsOf({ suites }: RunRecord): string[] {
  return suites.flatMap(({ name, doubt }) => (doubt ? [`${name}: ${doubt.message}`] : []));
}

export function failuresOf(record: RunRecord, clusterId: string): SuiteTest[] {
  return record.failures.filter(({ cluster }) => cluster === clusterId);
}

/** Where the approval stands, and how to give it. Null if none is needed. */
export function describeApproval({ approval, digest }: PullRequest): string[] | null {
  if (approval === "not-needed") return null;
  if (approval === "given") return [`The changes under digest ${digest} were allowed.`];
  return [
    ...(approval === "stale" ? ["The digest that was allowed is stale: what needs approval has changed since."] : []),
    `If these changes are meant, a person can allow them: --allow-contract ${digest}`,
  ];
}
