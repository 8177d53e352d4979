import { clip } from "../../base/text.ts";
import { type SuiteToRun, selectAffected } from "../../judge/affected.ts";
import { type CleanRoom, inCleanRoom } from "../../judge/clean-room.ts";
import { describeFailures } from "../../judge/describe-failure.ts";
import { type SuiteTest, testsOf } from "../../judge/test-inventory.ts";
import { diffTrees } from "../../repo/trees.ts";
import type { SuiteRun } from "../../runners/results.ts";
import { withoutPasses } from "../../suites/without-passes.ts";
import { newFailures, unmet } from "../examine.ts";
import type { FixTask } from "../fixer.ts";
import { WarmRoom } from "./warm-room.ts";

const MAX_OUTPUT_LENGTH = 6000;

export type CheckedTask = Pick<FixTask, "context" | "targets" | "tree" | "runs" | "inTurn">;

interface TargetCheck {
  passed: boolean;
  /** A few words, for the person watching. */
  summary: string;
  /** The failures, for the model. */
  details: string;
  output: string;
  failing: SuiteTest[];
}

/** A patch that loops should cost a minute, not the suite's whole timeout. */
function timeoutFor({ runs }: CheckedTask, suite: string, mostSeconds: number): number {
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
    failing,
    summary,
    details: passed
      ? `The ${noun} pass.`
      : [describeFailures("These fail:", failing), ...doubts].filter(Boolean).join("\n\n"),
    output: clip(runs.map(({ output }) => withoutPasses(output)).join("\n"), MAX_OUTPUT_LENGTH),
  };
}

/** `affected`: the targets, and the tests that the change so far can be traced to. */
type CheckScope = "targets" | "affected" | "all";

async function select(task: CheckedTask, tree: string, scope: CheckScope): Promise<SuiteToRun[]> {
  const { context, targets } = task;
  const { suites } = context.contract;
  if (scope === "all") return suites.map((suite) => ({ suite, options: {} }));
  if (scope === "targets") {
    return suites
      .map((suite) => ({ suite, options: { only: targets.filter((target) => target.suite === suite.name) } }))
      .filter(({ options }) => options.only.length > 0);
  }
  const changed = (await diffTrees(context.repo, task.tree, tree)).map(({ path }) => path);
  // A suite that gave no answer before the change would give none now.
  const inDoubt = new Set(task.runs.filter(({ doubt }) => doubt).map(({ suite }) => suite));
  const selected = await selectAffected(context, { tree, changed, targets, known: testsOf(task.runs) });
  return selected.flatMap(({ suite, options }): SuiteToRun[] => {
    const own = targets.filter((target) => target.suite === suite.name);
    if (options.files) return own.length > 0 || !inDoubt.has(suite.name) ? [{ suite, options }] : [];
    // The judge runs every test. To run a whole suite here too would double what a fix costs.
    return own.length > 0 ? [{ suite, options: { only: own } }] : [];
  });
}

function withBreakage(check: TargetCheck, broken: SuiteTest[]): TargetCheck {
  if (broken.length === 0) return check;
  const details = describeFailures("These tests did not fail before, and fail now:", broken);
  const summary = `${check.summary}; broken by the change: ${broken.length}`;
  return {
    ...check,
    passed: false,
    failing: [...check.failing, ...broken],
    summary,
    details: `${check.details}\n\n${details}`,
  };
}

/** A floor or a plug-in may fail a run for the tests that it left out. Only a whole run is held to its exit code. */
function byItsResults(run: SuiteRun): SuiteRun {
  return run.doubt?.cause === "disagreement" && !run.brokeOff ? { ...run, doubt: null } : run;
}

function conclusionOf(task: CheckedTask, scope: CheckScope, runs: SuiteRun[]): TargetCheck {
  const tests = testsOf(runs);
  const failed = tests.filter(({ status }) => status === "failed");
  if (scope === "all") return summarize(runs, failed, "tests");
  const stillRed = new Set(unmet(task.targets, tests));
  const broken = scope === "affected" ? newFailures(testsOf(task.runs), failed) : [];
  const others = broken.filter((test) => !stillRed.has(test));
  return withBreakage(summarize(runs.map(byItsResults), [...stillRed], "targets"), others);
}

/** Runs in a room of its own, so that nothing the tests write ends up in the patch. It is no verdict. */
export async function checkTree(
  task: CheckedTask,
  tree: string,
  scope: CheckScope,
  warm?: WarmRoom | null,
): Promise<TargetCheck> {
  // It goes on while the room is made ready, and is awaited there.
  const selected = select(task, tree, scope);
  selected.catch(() => {});
  const runs: SuiteRun[] = [];
  const runSelected = async (room: CleanRoom | WarmRoom): Promise<void> => {
    for (const { suite, options } of await selected) {
      runs.push(await room.run(suite, { ...options, timeoutMs: timeoutFor(task, suite.name, suite.timeout) }));
    }
  };
  await task.inTurn(async () =>
    warm && (await warm.moveTo(tree)) ? runSelected(warm) : inCleanRoom(task.context, tree, runSelected, "fixer"),
  );
  return conclusionOf(task, scope, runs);
}

/** The checks of one attempt, each with a runner that was started while the model was thinking. */
export class TargetChecker {
  private next: Promise<WarmRoom | null> | null = null;

  constructor(private readonly task: CheckedTask) {}

  /** Call it before a wait for the model, with the tree that the model starts from. */
  warmUp(tree: string): Promise<WarmRoom | null> {
    // What keeps a room from opening will show in the cold check.
    this.next ??= WarmRoom.open(this.task.context, tree, this.task.targets).catch(() => null);
    return this.next;
  }

  async check(tree: string, scope: CheckScope): Promise<TargetCheck> {
    try {
      return await checkTree(this.task, tree, scope, await this.next);
    } finally {
      await this.close();
    }
  }

  async close(): Promise<void> {
    const { next } = this;
    this.next = null;
    await (await next)?.close();
  }
}
