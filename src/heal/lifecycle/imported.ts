import { sameTestFinder } from "../../judge/same-test.ts";
import { type SuiteTest, testKey, testsOf } from "../../judge/test-inventory.ts";
import type { Judging } from "../../runs/judging/open.ts";
import { judgeWorkingTree } from "../../runs/run.ts";
import type { TestName } from "../../store/shapes.ts";
import { nameOfTest } from "../../store/triage/test-name.ts";
import { withFailedTry } from "../../triage/clusters.ts";
import { partOf, suitesHolding } from "./selection.ts";

interface Reproduced {
  /** For the campaign's record. */
  place: { runId: string; tests: TestName[] };
  /** As they are known here. */
  tests: SuiteTest[];
  /** Whether their failures are this run's, and not the report's. */
  failsHere: boolean;
}

/** A JUnit report names its tests in its own way, so their files run once to find them. Null if none is here. */
export async function reproduceImported(judging: Judging, reported: SuiteTest[]): Promise<Reproduced | null> {
  const suites = await suitesHolding(judging, reported);
  const { judgement, record } = await judgeWorkingTree(judging, { source: "heal", suites, part: partOf(suites) });
  const findSame = sameTestFinder(testsOf(judgement.runs));
  const pairs = reported.flatMap((there) => findSame(there).map((here) => ({ here, there })));
  const failing = pairs.map(({ here }) => withFailedTry(here)).filter(({ failure }) => failure);
  // A flaky test may well pass here. Then the report's failure is all there is to go by.
  const asReported = pairs.map(({ here, there }) => ({ ...there, ...nameOfTest(here) }));
  const failsHere = failing.length > 0;
  const tests = [...new Map((failsHere ? failing : asReported).map((test) => [testKey(test), test])).values()];
  return tests.length > 0 ? { place: { runId: record.id, tests: tests.map(nameOfTest) }, tests, failsHere } : null;
}
