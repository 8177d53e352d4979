import { groupBy } from "../base/lists.ts";
import { inCleanRoom } from "../judge/clean-room.ts";
import type { JudgeContext } from "../judge/context.ts";
import type { Store } from "../store/store.ts";
import { recentOutcomes } from "../store/triage/outcomes.ts";
import type { Campaign } from "./campaign.ts";
import type { Repeats } from "./shapes.ts";
import { runFilesOf, shortfallOf, type Targets } from "./task.ts";

const DOUBT = 0.05;
/** One failure in one run does not show that a test always fails. */
const FEWEST_RUNS = 5;
const RATE = { least: 0.01, most: 0.5 };

/** How many clean runs in a row a test that still failed this often would have less than one chance in twenty of. */
export function repeatsNeeded({ failures, runs }: Repeats["seen"]): number {
  const rate = Math.min(Math.max(failures / Math.max(runs, FEWEST_RUNS), RATE.least), RATE.most);
  return Math.ceil(Math.log(DOUBT) / Math.log(1 - rate));
}

export function rateRuledOut(cleanRuns: number): number {
  return cleanRuns === 0 ? 1 : 1 - DOUBT ** (1 / cleanRuns);
}

export function describeRepeats({ seen, needed, clean, rulesOut }: Repeats): string {
  const before = `It had failed in ${seen.failures} of ${seen.runs} runs.`;
  if (clean < needed) return `${before} It failed again in run ${clean + 1} of ${needed}.`;
  return `${before} ${clean} clean runs rule out a failure rate of ${(Math.ceil(rulesOut * 1000) / 10).toFixed(1)}% at 95% confidence.`;
}

/** A pass on the runner's retry is a failure here. Runs that failed for another cause are left out. */
async function failuresSeen(store: Store, { id, clusterId }: Campaign, { tests }: Targets): Promise<Repeats["seen"]> {
  const before = (await recentOutcomes(store, tests)).filter(
    ({ runId, passed, cluster }) => runId < id && (passed || cluster === clusterId),
  );
  const runs = [...groupBy(before, ({ runId }) => runId).values()];
  const failures = runs.filter((outcomes) => outcomes.some(({ passed, retried }) => !passed || retried)).length;
  return { failures: Math.max(failures, 1), runs: Math.max(runs.length, 1) };
}

/** Runs the healed tests until one fails, or enough runs were clean. The verify run itself was the first. */
export async function repeat(
  { context, store, tree }: { context: JudgeContext; store: Store; tree: string },
  campaign: Campaign,
  targets: Targets,
): Promise<{ repeats: Repeats; shortfall: string | null }> {
  const seen = await failuresSeen(store, campaign, targets);
  const needed = repeatsNeeded(seen);
  let clean = 1;
  const shortfall = await inCleanRoom(context, tree, async (room) => {
    for (; clean < needed; clean++) {
      context.progress(`repeating the healed test: ${clean + 1} of ${needed}`);
      const failure = shortfallOf(targets, await runFilesOf(room, context, targets.tests));
      if (failure) return failure;
    }
    return null;
  });
  return { repeats: { seen, needed, clean, rulesOut: shortfall ? 1 : rateRuledOut(clean) }, shortfall };
}
