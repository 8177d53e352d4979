import { firstLine } from "../../base/text.ts";
import type { TestResult } from "../../suites/results.ts";

/** The first lines of Playwright, Jest and Vitest. */
const SNAPSHOT_FAILURE =
  /\.to(HaveScreenshot|Match(Aria|Inline|File)?Snapshot|ThrowErrorMatching(Inline)?Snapshot)\(|A snapshot doesn't exist|(Snapshot|Screenshot) (`.*` mismatched|comparison failed)/;

/** The thing to capture was not there, which no new baseline cures. */
function foundNothingToCapture(message: string): boolean {
  const waited = /^\s*- waiting for (locator|getBy)/m.test(message) && !message.includes("locator resolved to");
  return waited || /element\(s\) not found|strict mode violation/.test(message);
}

export function failsOnSnapshot({ failure, attachments = [] }: TestResult): boolean {
  if (!failure || foundNothingToCapture(failure.message)) return false;
  return SNAPSHOT_FAILURE.test(firstLine(failure.message)) || attachments.some(({ kind }) => kind === "expected");
}
