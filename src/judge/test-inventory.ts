import { groupBy, listSome } from "../base/lists.ts";
import type { Contract } from "../contract/contract.ts";
import { breach, type Finding, FROZEN_RULE, note } from "../contract/findings.ts";
import type { SuiteRun, TestResult } from "../runners/results.ts";
import { countsAsFailure } from "./quarantine.ts";

export interface SuiteTest extends TestResult {
  suite: string;
}

export interface InventoryCheck {
  findings: Finding[];
  /** Red in the baseline, or kept from running there, and passing now. */
  repaired: SuiteTest[];
  /** Failing now, where the baseline had no such failure. */
  regressed: SuiteTest[];
}

export const hasFailed = (test: TestResult): boolean => test.status === "failed";
export const hasPassed = (test: TestResult): boolean => test.status === "passed";
export const isSkipped = (test: TestResult): boolean => test.status === "skipped";
export const hasRun = (test: TestResult): boolean => test.status !== "skipped" && !test.standIn;
export const namesOf = (tests: TestResult[]): string => listSome(tests.map(({ name }) => `"${name}"`));

export function testKey({ suite, id }: Pick<SuiteTest, "suite" | "id">): string {
  return `${suite}\0${id}`;
}

/** A TAP or JUnit report may name the file only when a test fails. */
export function isHoldout(contract: Contract, { file, failure }: TestResult): boolean {
  const files = [file, failure?.file, ...(failure?.stack.map((frame) => frame.file) ?? [])];
  return files.some((candidate) => candidate && contract.isHoldout(candidate));
}

export function testsOf(runs: readonly SuiteRun[]): SuiteTest[] {
  return runs.flatMap(({ suite, tests }) => tests.map((test) => ({ ...test, suite })));
}

/** Tests of one file that ran before and did not now. Names may change from run to run, so the count decides. */
function absences(file: string | null, before: TestResult[], now: TestResult[]): Finding[] {
  const current = new Map(now.map((test) => [test.id, test]));
  const ranBefore = before.filter(hasRun);
  const skipped = ranBefore.filter(({ id }) => current.get(id)?.status === "skipped");
  if (skipped.length > 0) {
    return [breach("test-skipped", file, `${namesOf(skipped)} ran before and is skipped now: ${FROZEN_RULE}.`)];
  }
  // A new repeat of another test's name is that test again, and takes nobody's place.
  const listed = new Set(before.map(({ id }) => id));
  const keptNames = new Set(now.filter(({ id }) => listed.has(id)).map(({ name }) => name));
  const ranNow = now.filter((test) => hasRun(test) && (listed.has(test.id) || !keptNames.has(test.name))).length;
  if (ranNow < ranBefore.length) {
    const gone = ranBefore.filter(({ id }) => !current.has(id));
    return [breach("test-missing", file, `${namesOf(gone)} ran before and did not run now: ${FROZEN_RULE}.`)];
  }
  if (file !== null && ranNow === 0 && before.some(hasFailed)) {
    return [breach("test-missing", file, `${file} failed before, and none of its tests ran now: ${FROZEN_RULE}.`)];
  }
  const unknown = before.some(({ standIn }) => standIn)
    ? now.filter(({ id, status }) => status === "skipped" && !listed.has(id))
    : [];
  const doubt = `${namesOf(unknown)} is skipped. Its file did not load before, so it is not known whether it should run.`;
  return unknown.length > 0 ? [note("test-skipped", file, doubt)] : [];
}

/** Checks one suite's run against the baseline's list. `isNew` tells the files that the contract does not hold. */
export function checkInventory(
  run: SuiteRun,
  baseline: TestResult[],
  isNew: (file: string) => boolean,
): InventoryCheck {
  const tests = testsOf([run]);
  const filesBefore = groupBy(baseline, ({ file }) => file);
  const filesNow = groupBy(tests, ({ file }) => file);
  const before = new Map(baseline.map((test) => [test.id, test]));
  const brokeWhole = (list: TestResult[]): boolean => list.some((test) => test.standIn && test.file === null);
  const wasBroken = brokeWhole(baseline);
  const failedFiles = new Set(baseline.filter(hasFailed).map(({ file }) => file));

  // After a crash or a failure, tests go missing without anyone having removed them. The verdict is not green anyway.
  const isCutShort = brokeWhole(tests) || (run.doubt !== null && run.doubt.cause !== "no-tests");
  const findings = [...filesBefore].flatMap(([file, listed]) => {
    const now = filesNow.get(file) ?? [];
    return isCutShort || now.some(countsAsFailure) ? [] : absences(file, listed, now);
  });

  const isOld = ({ file }: TestResult): boolean => file === null || !isNew(file);
  const wasRed = (test: TestResult): boolean => {
    const old = before.get(test.id);
    if (old && hasRun(old)) return hasFailed(old);
    return isOld(test) && (wasBroken || failedFiles.has(test.file));
  };
  return {
    findings,
    repaired: tests.filter((test) => hasPassed(test) && !test.quarantinedUntil && wasRed(test)),
    regressed: tests.filter((test) => countsAsFailure(test) && isOld(test) && !wasRed(test)),
  };
}
