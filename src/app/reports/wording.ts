import type { Finding } from "../../contract/findings.ts";
import type { SuiteTest } from "../../judge/roll-call.ts";
import type { RunRecord, TestCounts } from "../run-record.ts";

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
