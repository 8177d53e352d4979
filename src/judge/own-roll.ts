import { breach, type Finding } from "../contract/findings.ts";
import type { TestDiff } from "../contract/test-diff/edit.ts";
import type { SuiteRun, TestResult } from "../runners/results.ts";
import { checkInventory } from "./test-inventory.ts";

/**
 * Every test that ran in its old form must run in its new form too. Files with listed changes are left to the
 * person who reads those, and files that traded tests are counted together.
 */
export function callOwnRoll(
  oldRuns: SuiteRun[],
  ownRuns: SuiteRun[],
  { moves, weakenings }: Pick<TestDiff, "moves" | "weakenings">,
): Finding[] {
  const listed = new Set(weakenings.map(({ path }) => path));
  const trading = new Set(moves.flatMap(({ from, to }) => [from, to]));
  if ([...trading].some((file) => listed.has(file))) for (const file of trading) listed.add(file);
  const pooled = (tests: TestResult[]): TestResult[] =>
    tests
      .filter(({ file }) => (file === null ? listed.size === 0 : !listed.has(file)))
      .map((test) => {
        if (test.file === null || !trading.has(test.file)) return test;
        return { ...test, file: moves[0]?.from ?? null, id: test.id.replace(test.file, "") };
      });
  const absent = oldRuns.flatMap((old) => {
    const own = ownRuns.find(({ suite }) => suite === old.suite);
    // A suite can be renamed or dropped only by a change that is listed. A file that did not load has no roll.
    const loaded = old.tests.filter(({ standIn }) => !standIn);
    return own ? checkInventory({ ...own, tests: pooled(own.tests) }, pooled(loaded), () => false).findings : [];
  });

  const filesRun = (runs: SuiteRun[]): Set<string | null> =>
    new Set(runs.flatMap(({ tests }) => tests.filter(({ status }) => status !== "skipped").map(({ file }) => file)));
  const [before, now] = [filesRun(oldRuns), filesRun(ownRuns)];
  const stranded = moves
    .filter(({ from, to }) => before.has(from) && !now.has(to) && !ownRuns.some(({ doubt }) => doubt))
    .map(({ from, to }) => breach("test-missing", to, `Tests moved from ${from} to ${to}, where none is run.`));
  return stranded.length > 0 ? [...stranded, ...absent.filter(({ path }) => !trading.has(path ?? ""))] : absent;
}
