import { plural } from "../base/text.ts";
import { type Finding, note } from "../contract/findings.ts";
import type { SuiteRun, TestResult } from "../suites/results.ts";

/** One test whose failure a person has set aside. Whoever gives it to the judge has checked that it is in force. */
export interface Excuse {
  test: { suite: string; id: string };
  until: string;
  reason?: string;
  by?: string;
}

/** A failure that turns a verdict red. */
export const countsAsFailure = ({ status, quarantinedUntil }: TestResult): boolean =>
  status === "failed" && !quarantinedUntil;

/** A hang, an exit or a file that does not load keeps other tests from running, so none of them is excused. */
export function withExcuse<T extends TestResult>(test: T, suite: string, excuses: readonly Excuse[]): T {
  const excuse = excuses.find((each) => each.test.suite === suite && each.test.id === test.id);
  const isOwnFailure = !test.standIn && ["assertion", "error", undefined].includes(test.failure?.kind);
  return excuse && isOwnFailure ? { ...test, quarantinedUntil: excuse.until } : test;
}

/** In a run that broke off, the failure is all that keeps the verdict from green. */
export function withExcuses(run: SuiteRun, excuses: readonly Excuse[] = []): SuiteRun {
  if (excuses.length === 0 || run.brokeOff) return run;
  return { ...run, tests: run.tests.map((test) => withExcuse(test, run.suite, excuses)) };
}

function describe(test: TestResult, neighbours: readonly TestResult[]): string {
  if (test.status !== "failed") return test.status === "passed" ? "It passed" : "It was skipped";
  if (!test.quarantinedUntil) return "It failed, and that counts, since other tests may not have run because of it";
  const skipped = neighbours.filter(({ file, status }) => file === test.file && status === "skipped").length;
  return `It failed, which does not turn the verdict red${skipped > 0 ? `; ${plural(skipped, "test")} of its file did not run` : ""}`;
}

/** No rule setting hides these. */
export function quarantineNotes(
  runs: readonly Pick<SuiteRun, "suite" | "tests">[],
  excuses: readonly Excuse[] = [],
): Finding[] {
  return excuses.flatMap(({ test: { suite, id }, until, by, reason }) => {
    const tests = runs.find((run) => run.suite === suite)?.tests;
    if (!tests) return [];
    const test = tests.find((each) => each.id === id);
    const terms = `until ${until.slice(0, 16).replace("T", " ")} UTC${by ? ` (${by}: ${reason})` : ""}`;
    const message = `"${test?.name ?? id}" is in quarantine ${terms}. ${test ? describe(test, tests) : "It did not run"}.`;
    return [note("quarantine", test?.file ?? null, message)];
  });
}
