import { inCleanRoom } from "../../judge/clean-room.ts";
import type { TrialContext } from "../../judge/context.ts";
import { sameTestFinder } from "../../judge/same-test.ts";
import { type SuiteTest, testKey, testsOf } from "../../judge/test-inventory.ts";
import type { SuiteRun } from "../../runners/results.ts";
import type { Judging } from "../../runs/judging/open.ts";
import { RunReader } from "../../runs/run-reader.ts";
import { shortId } from "../../runs/run-record.ts";
import type { TestName } from "../../store/shapes.ts";
import { nameOfTest } from "../../store/triage/test-name.ts";
import { type Campaign, clustersOf } from "../campaign.ts";
import { pageCampaigns, type Stored, tryStep } from "../campaigns.ts";
import { ADDRESS, piecesOf } from "../renames/pieces.ts";
import { withHeal } from "./branch.ts";
import { MAX_DRAFTS } from "./review-run.ts";
import { suitesHolding, testFilesUsing } from "./selection.ts";

/** Running a failing browser test takes long. Where a draft replaces texts, only a failure that names one is tried. */
export function mayBeHealedBy(diff: string, failures: readonly SuiteTest[]): boolean {
  const side = (sign: RegExp): string[] => piecesOf(diff.match(sign)?.join("\n") ?? "");
  const kept = new Set(side(/(?<=^\+)(?!\+\+ ).*/gm));
  const lost = side(/(?<=^-)(?!-- ).*/gm).filter((piece) => !kept.has(piece));
  const said = failures
    .flatMap(({ failure }) => [failure?.message, failure?.expected])
    .join("\n")
    .replaceAll("\\", "");
  // A page that was moved fails its tests in any way.
  return lost.length === 0 || lost.some((piece) => ADDRESS.test(piece) || said.includes(piece));
}

/**
 * One change in the product can fail tests in many ways, each a cluster of its own. So a draft takes over the drafts of
 * its run that are still to be made, if their tests use what it changes and pass with it.
 */
export async function coverOthers(
  judging: Judging,
  context: TrialContext,
  draft: Campaign,
): Promise<Partial<Campaign>> {
  const { state, store } = judging;
  const { items } = await pageCampaigns(store, { state: "requested", drafts: "only", limit: MAX_DRAFTS });
  const own = draft.reproduced?.tests ?? draft.tests;
  const waiting = items.filter(({ campaign }) => campaign.runId === draft.runId);
  const changed = draft.proposal?.files.map(({ path }) => path) ?? [];
  const using = waiting.length > 0 ? await testFilesUsing(judging, changed, own) : [];
  const mayUse = ({ file }: TestName): boolean => file === null || using === null || using.includes(file);
  const diff = draft.proposal?.files.map((file) => file.diff).join("") ?? "";
  const reader = new RunReader(store);
  const near: Stored[] = [];
  for (const stored of waiting.filter(({ campaign }) => campaign.tests.every(mayUse))) {
    const { tests } = await reader.failuresOf(stored.campaign.clusterId, draft.runId);
    if (mayBeHealedBy(diff, tests)) near.push(stored);
  }
  if (near.length === 0) return {};

  context.progress("looking for other failures that the draft heals");
  const nearTests = near.flatMap(({ campaign }) => campaign.tests);
  const suites = await suitesHolding(judging, nearTests);
  const runs: SuiteRun[] = [];
  const { tree } = await withHeal({ repo: state.repo, store }, state.tree, draft);
  await inCleanRoom(context, tree, async (room) => {
    for (const suite of suites) runs.push(await room.run(suite));
  });
  const results = testsOf(runs.filter(({ doubt }) => !doubt));
  const byKey = new Map(results.map((test) => [testKey(test), [test]]));
  const findSame = sameTestFinder(results);
  const passes = (test: SuiteTest): boolean => test.status === "passed" && !test.flaky && mayUse(test);
  const alsoClusters = [...(draft.alsoClusters ?? [])];
  const [tests, here] = [[...draft.tests], [...own]];
  for (const stored of near) {
    const found = stored.campaign.tests.map((test) => byKey.get(testKey(test)) ?? findSame(test));
    if (!found.every((same) => same.length > 0 && same.every(passes))) continue;
    const reason = `Draft ${shortId(draft.id)} heals these tests too.`;
    if (!(await tryStep(store, stored, { to: "no-heal-needed", reason }))) continue;
    alsoClusters.push(...clustersOf(stored.campaign));
    tests.push(...stored.campaign.tests);
    here.push(...found.flat().map(nameOfTest));
  }
  return { alsoClusters, tests, reproduced: { runId: draft.reproduced?.runId ?? draft.runId, tests: here } };
}
