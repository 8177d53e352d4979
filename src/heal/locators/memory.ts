import { diffTrees } from "../../repo/trees.ts";
import type { SuiteRun } from "../../runners/results.ts";
import { lastPassOf } from "../../runs/sightings.ts";
import { contentsOf, isPlainFile } from "../changes.ts";
import type { HealTask } from "../proposer.ts";
import { earlierTrees } from "../renames/history.ts";

const MAX_EARLIER_RUNS = 2;
const MAX_CHANGED_FILES = 500;

type TaskWithoutMemory = Omit<HealTask, "lastPass">;

/** Runs today's tests against the product as it lately was, until they pass. */
async function runEarlierProduct(task: TaskWithoutMemory): Promise<SuiteRun[]> {
  const { repo, progress } = task.context;
  let runsLeft = MAX_EARLIER_RUNS;
  for (const tree of await earlierTrees(task)) {
    const changes = (await diffTrees(repo, task.tree, tree)).filter(
      (change) => isPlainFile(change) && !task.mayChange(change.path),
    );
    if (changes.length === 0 || changes.length > MAX_CHANGED_FILES || runsLeft-- <= 0) continue;
    progress("running the tests against an earlier commit, to see what their locators matched");
    const { runs } = await task.run({ changes: await contentsOf(repo, changes), once: true });
    if (runs.some(({ locatorNotes }) => locatorNotes?.some(({ passed }) => passed))) return runs;
  }
  return [];
}

/** What a test's locators matched when it passed: as it was kept, or else as an earlier commit shows. */
export function memoryOf(task: TaskWithoutMemory): HealTask["lastPass"] {
  let earlier: Promise<SuiteRun[]> | undefined;
  return async (suite, test) => {
    const kept = await lastPassOf(task.store, suite, test);
    if (kept.sightings.length > 0) return kept;
    earlier ??= runEarlierProduct(task);
    const notes = (await earlier).find((run) => run.suite === suite)?.locatorNotes;
    return notes?.find((each) => each.test === test && each.passed) ?? kept;
  };
}
