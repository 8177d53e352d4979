import { groupBy, unique } from "../../base/lists.ts";
import { Refusal } from "../../base/refusal.ts";
import { clip } from "../../base/text.ts";
import { pageCampaigns, summaryOf } from "../../heal/campaigns.ts";
import { openDecider } from "../../runs/decider.ts";
import type { Invocation } from "../../runs/invocation.ts";
import { RunReader } from "../../runs/run-reader.ts";
import { findAudit } from "../../store/audit.ts";
import { latestCampaigns } from "../../store/campaigns.ts";
import { type Page, type PageRequest, pageOf } from "../../store/paging.ts";
import { inTransaction, type Store } from "../../store/store.ts";
import { CLUSTER_LABELS, type ClusterLabel } from "../../store/triage/cluster-label.ts";
import { placesOfClusters } from "../../store/triage/open.ts";
import { recentOutcomes } from "../../store/triage/outcomes.ts";
import { findStanding, readStandings, type Standing, saveLabel } from "../../store/triage/standing.ts";
import { nameOfTest, testDigest } from "../../store/triage/test-name.ts";
import { suggestLabel, withRepeats } from "../../triage/suggest.ts";
import type { ClusterSummary, ClusterView } from "./shapes.ts";

const LISTED_TESTS = 20;
const LISTED_CAMPAIGNS = 100;
const MAX_MESSAGE_LENGTH = 2000;

async function summarize(store: Store, reader: RunReader, standings: Standing[]): Promise<ClusterSummary[]> {
  const failures = await Promise.all(standings.map(({ id, lastRunId }) => reader.failuresOf(id, lastRunId)));
  const firstTests = failures.flatMap(({ tests }) => tests.slice(0, 1).flatMap(withRepeats));
  const outcomes = groupBy(await recentOutcomes(store, firstTests), testDigest);
  const ids = standings.map(({ id }) => id);
  const campaigns = await latestCampaigns(store, ids);
  const places = groupBy(await placesOfClusters(store, ids), ({ cluster }) => cluster);
  const summaryAt = (standing: Standing, index: number): ClusterSummary => {
    const { labelled, ...facts } = standing;
    const { tests = [], count = 0 } = failures[index] ?? {};
    const [test] = tests;
    const past = (test ? withRepeats(test) : []).flatMap((each) => outcomes.get(testDigest(each)) ?? []);
    const open = places.get(standing.id) ?? [];
    const inForce = labelled?.hasLapsed ? null : labelled;
    return {
      ...facts,
      label: inForce?.label ?? null,
      labelledBy: inForce?.by ?? null,
      labelledAt: inForce?.at ?? null,
      suggestion: test ? suggestLabel({ standing, test, outcomes: past }) : null,
      branches: open.map(({ branch }) => branch),
      failures: open.length > 0 ? Math.max(...open.map((place) => Number(place.tests))) : count,
      tests: tests.slice(0, LISTED_TESTS).map(nameOfTest),
      message: clip(test?.failure?.message ?? "", MAX_MESSAGE_LENGTH),
      campaign: campaigns.get(standing.id) ?? null,
    };
  };
  return standings.map(summaryAt);
}

interface ClusterRequest extends PageRequest {
  status?: Standing["status"];
  needsPerson?: boolean;
  run?: string;
}

export async function listClusters(store: Store, { run, ...request }: ClusterRequest): Promise<Page<ClusterSummary>> {
  const reader = new RunReader(store);
  const runId = run === undefined ? undefined : (await reader.run(run)).record.id;
  const standings = await readStandings(store, { ...request, run: runId, limit: request.limit + 1 });
  const { items, next } = pageOf(standings, request.limit, ({ id }) => id);
  return { items: await summarize(store, reader, items), next };
}

export async function showCluster(store: Store, id: string): Promise<ClusterView> {
  const reader = new RunReader(store);
  const standing = await findStanding(store, id);
  const [summary] = (await summarize(store, reader, [standing])) as [ClusterSummary];
  const { tests } = await reader.failuresOf(standing.id, standing.lastRunId);
  const byRun = groupBy(await recentOutcomes(store, tests), ({ runId }) => runId);
  const history = [...byRun].map(([runId, outcomes]) => {
    const passed = outcomes.filter((outcome) => outcome.passed && !outcome.retried).length;
    return { runId, at: outcomes[0]?.at ?? "", failed: outcomes.length - passed, passed };
  });
  const campaigns = await pageCampaigns(store, { limit: LISTED_CAMPAIGNS, tests });
  const labelling = summary.label && (await findAudit(store, `triage ${summary.label}`, standing.id));
  return {
    ...summary,
    labelReason: labelling?.reason ?? null,
    history,
    campaigns: campaigns.items.map(({ campaign }) => summaryOf(campaign)),
  };
}

const isLabel = (text: string): text is ClusterLabel => CLUSTER_LABELS.some((label) => label === text);

/** All of them get the label, or none. Each has its own entry in the audit log. */
export async function triageClusters(
  from: Invocation,
  ids: readonly string[],
  { label, reason }: { label: string; reason?: string },
): Promise<ClusterView[]> {
  if (!isLabel(label)) {
    throw new Refusal("LABEL_UNKNOWN", {
      problem: `"${label}" is not a label.`,
      remedy: `The labels are: ${CLUSTER_LABELS.join(", ")}.`,
    });
  }
  const { store, actor, record } = await openDecider(from);
  const clusters = await Promise.all(unique(ids).map((id) => findStanding(store, id)));
  await inTransaction(store, async (locked) => {
    for (const cluster of clusters) {
      await record(locked, { action: `triage ${label}`, subject: cluster.id, reason: reason?.trim() || null });
      await saveLabel(locked, cluster, label, actor);
    }
  });
  return Promise.all(clusters.map(({ id }) => showCluster(store, id)));
}

export async function triageCluster(
  from: Invocation,
  id: string,
  call: { label: string; reason?: string },
): Promise<ClusterView> {
  return (await triageClusters(from, [id], call))[0] as ClusterView;
}
