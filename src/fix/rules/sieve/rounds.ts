import { groupBy, unique } from "../../../base/lists.ts";
import type { Suite } from "../../../config/suite-schema.ts";
import { type SuiteTest, testKey, testsOf } from "../../../judge/test-inventory.ts";
import { runsOnlyWhole } from "../../../runners/facts.ts";
import { contains } from "../../../syntax/forms.ts";
import type { TracedFailures } from "../../coverage/executed-lines.ts";
import { functionsOf } from "../../coverage/test-functions.ts";
import type { TestFunction } from "../../coverage/trace.ts";
import type { Correction } from "../corrections.ts";
import type { TrialOutcome } from "./read-trials.ts";

const MAX_TARGETS = 8;
const MAX_PASSING_TESTS = 12;

/** The tests that are repeated in one run, and the functions that hold them. */
export interface Round {
  tests: SuiteTest[];
  functions: TestFunction[];
  standing: TrialOutcome;
}

/** A snapshot is kept by the test's name and a count, so a repeat would not find its own. */
const isRepeatable = ({ node }: TestFunction): boolean => !/snapshot/i.test(node.text);

function roundOf(all: TestFunction[], tests: SuiteTest[], shunned: TestFunction[], standing: TrialOutcome): Round {
  const placed = tests.flatMap((test) => {
    const found = functionsOf(test, all);
    // Two of one title cannot be told apart.
    return found.length === 1 ? found.map((held) => ({ test, held })) : [];
  });
  const holds = (outer: TestFunction, inner: TestFunction): boolean =>
    outer.file === inner.file && contains(outer.node, inner.node);
  const usable = placed.filter(
    ({ held }) =>
      isRepeatable(held) &&
      !shunned.some((other) => holds(held, other)) &&
      !placed.some((other) => other.held !== held && holds(held, other.held)),
  );
  return { tests: usable.map(({ test }) => test), functions: unique(usable.map(({ held }) => held)), standing };
}

export function targetRound({ failing, testFunctions }: TracedFailures, suite: Suite, most = MAX_TARGETS): Round {
  const targets = failing.targets.filter((test) => test.suite === suite.name);
  const hanging = targets.filter(({ failure }) => failure?.kind === "hang");
  const failed = targets.filter((test) => !test.standIn);
  const own = new Set(targets.map(testKey));
  // Where tests cannot be selected, a table's rows all run, and another issue's row would fail every correction.
  const others = testsOf(failing.runs).filter((test) => test.status === "failed" && !own.has(testKey(test)));
  const shunned = runsOnlyWhole(suite) ? others.flatMap((test) => functionsOf(test, testFunctions)) : [];
  return failed.length > 0
    ? roundOf(testFunctions, failed.slice(0, most), shunned, "fail")
    : roundOf(testFunctions, hanging.slice(0, 1), shunned, "hang");
}

/** Passing tests that run the corrected lines: a row of each function before a second row of any. */
export function passingRound({ failing, testFunctions }: TracedFailures, suite: Suite, left: Correction[]): Round {
  const votes = groupBy(
    left.flatMap(({ at }) => at.ranIn),
    (held) => held,
  );
  const functions = [...votes].sort(([, one], [, other]) => other.length - one.length).map(([held]) => held);
  const passing = testsOf(failing.runs).filter((test) => test.suite === suite.name && test.status === "passed");
  const rows = groupBy(passing, (test) => functionsOf(test, functions)[0]);
  const tests = functions
    .flatMap((held) => (rows.get(held) ?? []).map((test, row) => ({ test, row })))
    .sort((one, other) => one.row - other.row)
    .map(({ test }) => test);
  return roundOf(testFunctions, tests.slice(0, MAX_PASSING_TESTS), [], "pass");
}
