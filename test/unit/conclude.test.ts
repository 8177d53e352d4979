import { expect, test } from "vitest";
import { conclude } from "../../src/suites/conclude.ts";

test.each([
  ["ended early", 30_000, "Sums > test_spins", "Sums > test_spins"],
  ["at the timeout", undefined, "Sums > test_spins", "Sums > test_spins"],
  ["outside any test", 30_000, undefined, "(whole file)"],
])("a hang %s is named", (_, silentMs, open, name) => {
  const report = { cases: [], openFiles: [{ file: "a.py", test: open, lastSeenAt: 0 }], firstSeenAt: 0 };
  const result = { end: "timeout", exitCode: null, output: "" };
  const { cases } = conclude(report, { result, endedAt: 90_000, timeoutMs: 90_000, silentMs });
  expect(cases).toMatchObject([{ file: "a.py", name, status: "failed", standIn: true, error: { kind: "hang" } }]);
});
