import { listSome, unique } from "../base/lists.ts";
import type { Suite } from "../config/suite-schema.ts";
import type { Comparison, OtherForm } from "../contract/compare.ts";
import { isStaticCheck } from "../runners/command/programs.ts";
import type { Doubt, SuiteRun, TestResult } from "../runners/results.ts";
import type { JudgeContext } from "./context.ts";
import { countsAsFailure } from "./quarantine.ts";
import { type Replay, replay } from "./replay.ts";
import { hasRun } from "./test-inventory.ts";

/** The run, with whatever went wrong only in the other form. */
export function worseOf(run: SuiteRun, other: SuiteRun, { files, as }: Omit<OtherForm, "tree">): SuiteRun {
  const when = `with ${listSome(files)} ${as === "disk" ? "as reformatted" : "in the contract's own layout"}`;
  const known = new Set(run.tests.filter(countsAsFailure).map(({ id }) => id));
  const failed = other.tests.filter((test) => countsAsFailure(test) && !known.has(test.id));
  if (failed.length > 0) {
    const explained = failed.map(({ failure, ...test }): TestResult => {
      return { ...test, failure: failure && { ...failure, message: `Only ${when}: ${failure.message}` } };
    });
    const replaced = new Set(failed.map(({ id }) => id));
    return { ...other, tests: [...run.tests.filter(({ id }) => !replaced.has(id)), ...explained] };
  }
  if (run.doubt || known.size > 0) return run;
  const lost = other.tests.filter(hasRun).length < run.tests.filter(hasRun).length;
  const fewer: Doubt | null = lost ? { cause: "disagreement", message: "Fewer tests ran." } : null;
  const doubt = other.doubt ?? fewer;
  return doubt ? { ...run, doubt: { ...doubt, message: `Only ${when}: ${doubt.message}` } } : run;
}

/**
 * Layout can matter, as in a fixture that is compared byte for byte. So what was reformatted runs in both forms. A
 * linter sees only what lies on disk, or its complaint about a test's layout could never be met.
 */
export async function replayEachForm(
  context: JudgeContext,
  { roomTree, otherForms }: Comparison,
  suites: readonly Suite[],
): Promise<Replay> {
  if (otherForms.length === 0) return replay(context, roomTree, suites);
  const onDisk = otherForms.find(({ as }) => as === "disk")?.tree ?? roomTree;
  const runs = new Map<string, SuiteRun>();
  const replays: Replay[] = [];
  for (const form of [null, ...otherForms]) {
    const tree = form?.tree ?? roomTree;
    const due = suites.filter((suite) => tree === onDisk || !isStaticCheck(suite));
    if (due.length === 0) continue;
    const result = await replay(context, tree, due);
    replays.push(result);
    for (const run of result.runs) {
      const earlier = runs.get(run.suite);
      runs.set(run.suite, earlier && form ? worseOf(earlier, run, form) : run);
    }
  }
  return {
    runs: suites.flatMap(({ name }) => runs.get(name) ?? []),
    touched: unique(replays.flatMap(({ touched }) => touched)),
    rewritten: unique(replays.flatMap(({ rewritten }) => rewritten)),
  };
}
