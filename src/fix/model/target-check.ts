import { clip } from "../../base/text.ts";
import { inCleanRoom } from "../../judge/clean-room.ts";
import { describeFailures } from "../../judge/describe-failure.ts";
import { type SuiteTest, testsOf } from "../../judge/roll-call.ts";
import type { SuiteRun } from "../../suites/results.ts";
import { unmet } from "../examine.ts";
import type { FixTask } from "../fixer.ts";

const MAX_OUTPUT_LENGTH = 6000;

export interface TargetCheck {
  passed: boolean;
  /** A few words, for the person watching. */
  summary: string;
  /** The failures, for the model. */
  details: string;
  output: string;
}

/** A patch that loops should cost a minute, not the suite's whole timeout. */
function timeoutFor({ runs }: FixTask, suite: string, mostSeconds: number): number {
  const usual = runs.find((run) => run.suite === suite)?.durationMs ?? 0;
  return Math.min(mostSeconds * 1000, 30_000 + 5 * usual);
}

function summarize(runs: SuiteRun[], failing: SuiteTest[], noun: string): TargetCheck {
  const doubts = runs.flatMap(({ doubt }) => doubt?.message ?? []);
  const passed = failing.length === 0 && doubts.length === 0;
  const summary = passed
    ? `the ${noun} pass`
    : failing.length > 0
      ? `${noun} failing: ${failing.length}`
      : "the run was inconclusive";
  return {
    passed,
    summary,
    details: passed
      ? `The ${noun} pass.`
      : [describeFailures("These fail:", failing), ...doubts].filter(Boolean).join("\n\n"),
    output: clip(runs.map(({ output }) => output).join("\n"), MAX_OUTPUT_LENGTH),
  };
}

/** Runs in a room of its own, so that nothing the tests write ends up in the patch. It is no verdict. */
export function checkTree(task: FixTask, tree: string, scope: "targets" | "all"): Promise<TargetCheck> {
  const { context, targets } = task;
  return inCleanRoom(
    context,
    tree,
    async (room) => {
      const runs: SuiteRun[] = [];
      for (const suite of context.contract.suites) {
        const only = targets.filter((target) => target.suite === suite.name);
        if (scope === "targets" && only.length === 0) continue;
        const timeoutMs = timeoutFor(task, suite.name, suite.timeout);
        runs.push(await room.run(suite, { timeoutMs, only: scope === "targets" ? only : undefined }));
      }
      const tests = testsOf(runs);
      if (scope === "targets") return summarize(runs, [...new Set(unmet(targets, tests))], "targets");
      return summarize(
        runs,
        tests.filter(({ status }) => status === "failed"),
        "tests",
      );
    },
    "fixer",
  );
}
