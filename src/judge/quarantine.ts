import { type Finding, note } from "../contract/findings.ts";
import type { SuiteRun, TestResult } from "../runners/results.ts";
import { IMPORTED_SUITE, sameTestFinder } from "./same-test.ts";

/** One test whose failure a person has set aside. Whoever gives it to the judge has checked that it is in force. */
export interface Excuse {
  test: { suite: string; id: string; file?: string | null; name?: string };
  until: string;
  reason?: string;
  by?: string;
}

/** A test that was set aside under the name that a report gave it is the one test of this run that fits that name. */
export function excusesIn(
  { suite, tests }: Pick<SuiteRun, "suite" | "tests">,
  excuses: readonly Excuse[],
): readonly Excuse[] {
  if (suite === IMPORTED_SUITE || !excuses.some(({ test }) => test.suite === IMPORTED_SUITE)) return excuses;
  const findSame = sameTestFinder(tests.map((test) => ({ ...test, suite })));
  return excuses.map((excuse) => {
    const { file = null, name = "" } = excuse.test;
    const [same, other] = excuse.test.suite === IMPORTED_SUITE ? findSame({ file, name }) : [];
    return same && !other ? { ...excuse, test: { suite, id: same.id } } : excuse;
  });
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

/** For a run on the side, as for a hint after an edit. A verdict's own runs go through `settleQuarantines`. */
export function withExcuses(run: SuiteRun, excuses: readonly Excuse[]): SuiteRun {
  if (excuses.length === 0 || run.brokeOff) return run;
  const own = excusesIn(run, excuses);
  return { ...run, tests: run.tests.map((test) => withExcuse(test, run.suite, own)) };
}

function describe({ status, quarantinedUntil, behindIt }: TestResult): string {
  if (status !== "failed") return status === "passed" ? "It passed." : "It was skipped.";
  const outcome = quarantinedUntil
    ? "It failed, which does not turn the verdict red."
    : "It failed, and that counts, since other tests may not have run because of it.";
  return behindIt ? `${outcome} ${behindIt}` : outcome;
}

/** No rule setting hides these. */
export function quarantineNotes(
  runs: readonly Pick<SuiteRun, "suite" | "tests">[],
  excuses: readonly Excuse[] = [],
): Finding[] {
  const named = runs.reduce((some, run) => excusesIn(run, some), excuses);
  return named.flatMap(({ test: { suite, id }, until, by, reason }) => {
    const tests = runs.find((run) => run.suite === suite)?.tests;
    if (!tests) return [];
    const test = tests.find((each) => each.id === id);
    const terms = `until ${until.slice(0, 16).replace("T", " ")} UTC${by ? ` (${by}: ${reason})` : ""}`;
    const message = `"${test?.name ?? id}" is in quarantine ${terms}. ${test ? describe(test) : "It did not run."}`;
    return [note("quarantine", test?.file ?? null, message)];
  });
}
