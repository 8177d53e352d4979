import { groupBy } from "../../base/lists.ts";
import { openDecider } from "../../runs/decider.ts";
import type { Invocation } from "../../runs/invocation.ts";
import { readConfig } from "../../runs/project.ts";
import { RunReader } from "../../runs/run-reader.ts";
import { shortId } from "../../runs/run-record.ts";
import { isOpen } from "../../store/campaign-states.ts";
import { takePlace } from "../../store/heal-places.ts";
import { inTransaction } from "../../store/store.ts";
import { labelInForce, readStandings } from "../../store/triage/standing.ts";
import { sharedChangeOf } from "../../triage/shared-change.ts";
import { type Campaign, clustersOf } from "../campaign.ts";
import { insertCampaign, type RunReview, type Stored, tryStep } from "../campaigns.ts";
import { otherBranchOf } from "./place.ts";
import { newCampaign } from "./request.ts";
import { currentWork, MAX_DRAFTS, reviewOfRun } from "./review-run.ts";

/** What cost nothing is drafted anew for a later run, since the files may have changed. */
function stillStands({ campaign, tokens }: Stored, runId: string): boolean {
  const { isDraft, state } = campaign;
  if (!isDraft) return isOpen(state) || state === "verified";
  if (state === "awaiting-review") return campaign.runId === runId || tokens > 0;
  return isOpen(state) || state === "rejected";
}

/** Asks for a draft of each cause of a run that no person has called anything but `maintenance`. It runs no test. */
export async function requestDrafts(from: Invocation, run: string, { isPaid = false } = {}): Promise<RunReview> {
  const { repo, store, actor } = await openDecider(from);
  const reader = new RunReader(store);
  const { record } = await reader.run(run);
  const standings = (await readStandings(store, { run: record.id, limit: MAX_DRAFTS })).toReversed();
  const causes = await Promise.all(
    standings
      .filter((standing) => (labelInForce(standing) ?? "maintenance") === "maintenance")
      .map(async (cluster) => ({ cluster, tests: (await reader.failuresOf(cluster.id, record.id)).tests })),
  );
  const failing = causes.filter(({ tests }) => tests.some(({ status }) => status === "failed"));
  const common = { runId: record.id, branch: await otherBranchOf(repo, record), requestedBy: actor };
  const { agent } = readConfig(repo);
  const clusterIds = failing.map(({ cluster }) => cluster.id);
  const work = await currentWork(store, record.id, clusterIds);
  const ended = [...new Set(work.values())].filter((stored) => !stillStands(stored, record.id));
  for (const stored of ended.filter(({ campaign }) => isOpen(campaign.state)))
    await tryStep(store, stored, { to: "stale", reason: `Run ${shortId(record.id)} has a newer draft.` });
  const taken = [...work.values()].flatMap((stored) => (ended.includes(stored) ? [] : clustersOf(stored.campaign)));
  const open = failing.filter(({ cluster }) => !taken.includes(cluster.id));
  for (const group of groupBy(open, ({ cluster, tests }) => sharedChangeOf(tests) ?? cluster.id).values()) {
    const [first, ...others] = group.map(({ cluster }) => cluster);
    if (!first) continue;
    const tests = group.flatMap((cause) => cause.tests);
    const draft: Campaign = {
      ...newCampaign(first, tests, { ...common, label: "maintenance" }),
      isDraft: true,
      isPaid,
      alsoClusters: others.map(({ id }) => id),
    };
    await inTransaction(store, async (locked) => {
      const holders = await takePlace(locked, draft.id, { breaker: "draft", scope: first.id, limit: 1 });
      if (!holders) await insertCampaign(locked, draft, agent.heal.maxTokensPerTask);
    });
  }
  return reviewOfRun(store, record.id);
}
