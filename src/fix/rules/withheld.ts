import { testsOf } from "../../judge/test-inventory.ts";
import { diffTrees } from "../../repo/trees.ts";
import type { SuiteRun } from "../../runners/results.ts";
import { unmet } from "../examine.ts";
import type { Attempt, Candidate, FixTask } from "../fixer.ts";

/** What the search for one issue found, and did not apply. */
export interface Withheld {
  title: string;
  tree: string;
  /** The files that it searched. */
  files: Set<string>;
  offers: { candidate: Candidate; runs: SuiteRun[] }[];
}

/** One bug often fails in several ways. A search for each would find the same candidates, and withhold them again. */
export async function offeredBefore(task: FixTask, earlier: readonly Withheld[]): Promise<Attempt | null> {
  for (const { title, tree, files, offers } of earlier) {
    const mending = offers.filter(({ runs }) => unmet(task.targets, testsOf(runs)).length === 0);
    if (mending.length === 0) continue;
    const landed = await diffTrees(task.context.repo, tree, task.tree);
    if (landed.some(({ path }) => files.has(path))) continue;
    return {
      outcome: "unfixed",
      reason: `What was found for "${title}" mends this too, so it was not searched again.`,
      candidates: mending.map(({ candidate }) => candidate),
    };
  }
  return null;
}
