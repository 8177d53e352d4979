import path from "node:path";
import { writeJson } from "../base/files.ts";
import { isAtOrBelow } from "../base/globs.ts";
import { groupBy, listSome, unique } from "../base/lists.ts";
import { scrubbedJson } from "../base/secrets.ts";
import { plural } from "../base/text.ts";
import type { Suite } from "../config/suite-schema.ts";
import { compareWithContract } from "../contract/compare.ts";
import type { Contract, WorkingState } from "../contract/contract.ts";
import { affectedTestFiles } from "../judge/affected.ts";
import { inCleanRoom } from "../judge/clean-room.ts";
import type { JudgeContext } from "../judge/context.ts";
import { describeFailures } from "../judge/describe-failure.ts";
import { withExcuses } from "../judge/quarantine.ts";
import { scrubberOf } from "../judge/scrubber.ts";
import { checkInventory, isHoldout, type SuiteTest, testsOf } from "../judge/test-inventory.ts";
import { hookFolder } from "../repo/hook-folder.ts";
import { ownTestFiles } from "../runners/own-files.ts";
import type { SuiteRun } from "../runners/results.ts";
import { runnerOf } from "../runners/runners.ts";
import { readCached } from "./quick/prepared.ts";
import { inTime, judgingUntil } from "./time-box.ts";

/** The results after the last edit, which the next ones are compared with. */
interface LastResults {
  contractTree: string;
  /** The test files that have been run. */
  files: string[];
  tests: SuiteTest[];
}

/** Where an edit cannot be traced, any test may be affected. */
async function affectedTests(context: JudgeContext, tree: string, changed: string[]): Promise<string[]> {
  const { contract } = context;
  const traced = await affectedTestFiles(context, { tree, changed });
  const files = traced ?? [...contract.frozen.keys()].filter((file) => contract.isTest(file));
  return files.filter((file) => !contract.isHoldout(file));
}

function filesOf({ frozen }: Contract, suite: Suite, files: string[]): string[] {
  const namesFiles = runnerOf(suite).testFiles(suite).length > 0;
  return files.filter(namesFiles ? ownTestFiles(suite, frozen.keys()) : (file) => isAtOrBelow(suite.cwd, file));
}

async function runFiles(context: JudgeContext, tree: string, files: string[]): Promise<SuiteRun[]> {
  if (files.length === 0) return [];
  return inCleanRoom(context, tree, async (room) => {
    const runs: SuiteRun[] = [];
    for (const suite of context.contract.suites) {
      const own = filesOf(context.contract, suite, files);
      if (own.length > 0) runs.push(withExcuses(await room.run(suite, { files: own }), context.excuses));
    }
    return runs;
  });
}

function describeChanges(contract: Contract, runs: SuiteRun[], before: SuiteTest[]): string {
  const isShown = (test: SuiteTest): boolean => !isHoldout(contract, test);
  const earlier = groupBy(before, ({ suite }) => suite);
  const rolls = runs.map((run) => checkInventory(run, earlier.get(run.suite) ?? [], () => false));
  const repaired = rolls.flatMap((roll) => roll.repaired).filter(isShown);
  const regressed = rolls.flatMap((roll) => roll.regressed).filter(isShown);
  if (repaired.length === 0 && regressed.length === 0) return "";
  const failing = testsOf(runs).filter(({ status }) => status === "failed").length;
  const names = repaired.map(({ name }) => `"${name}"`);
  return [
    `Fairgreen ran ${plural(testsOf(runs).length, "test")} that this edit affects; ${failing} failed.`,
    repaired.length > 0 && `Passing now: ${listSome(names, 8)}.`,
    describeFailures("Failing now, and not before:", regressed),
  ]
    .filter(Boolean)
    .join("\n");
}

async function compareResults(context: JudgeContext, state: WorkingState, edited: string[]): Promise<string> {
  const { repo, contract } = context;
  const files = await affectedTests(context, state.tree, edited);
  if (files.length === 0) return "";
  const resultsFile = path.join(hookFolder(repo), "results.json");
  const stored = readCached<LastResults>(resultsFile);
  const last = stored?.contractTree === contract.tree ? stored : { files: [] as string[], tests: [] };
  const unknown = files.filter((file) => contract.frozen.has(file) && !last.files.includes(file));
  const { roomTree } = await compareWithContract(repo, contract, state.tree);
  const [runs, baseline] = await Promise.all([
    runFiles(context, roomTree, files),
    runFiles(context, contract.tree, unknown),
  ]);
  const now = testsOf(runs);
  const rerun = new Set(now.map(({ file }) => file));
  const tests = [...last.tests.filter(({ file }) => file !== null && !rerun.has(file)), ...now];
  const scrub = scrubberOf(context);
  const results = { contractTree: contract.tree, files: unique([...last.files, ...files]) };
  writeJson(resultsFile, { ...results, tests: scrubbedJson(tests, scrub) });
  return scrub(describeChanges(contract, runs, [...last.tests, ...testsOf(baseline)]));
}

/** What the edit did to the tests that it affects; empty if nothing, and null if they are not fast enough. */
export async function testEdit(state: WorkingState, contract: Contract, edited: string[]): Promise<string | null> {
  const { editSeconds, maxSeconds } = contract.config.hooks;
  const { context } = await judgingUntil(state, contract, Date.now() + 1000 * Math.min(editSeconds, maxSeconds));
  return inTime(context, () => compareResults(context, state, edited));
}
