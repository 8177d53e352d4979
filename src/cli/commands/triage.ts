import { listSome } from "../../base/lists.ts";
import { indent, plural } from "../../base/text.ts";
import { listClusters, showCluster, triageCluster } from "../../commands/triage/clusters.ts";
import type { ClusterSummary, ClusterView } from "../../commands/triage/shapes.ts";
import { asReviewer } from "../../members/access.ts";
import type { Invocation } from "../../runs/invocation.ts";
import { storeOf } from "../../runs/records.ts";
import { shortId } from "../../runs/run-record.ts";
import { isOpen, STATE_NAMES } from "../../store/campaign-states.ts";
import type { Why } from "../execute.ts";
import type { CommandOutcome } from "../outcome.ts";
import { listing, localTime, paint } from "../terminal.ts";

const LISTED_RUNS = 10;

function nextStep({ id, label, suggestion, campaign }: ClusterSummary): string {
  if (campaign && isOpen(campaign.state)) return `fairgreen heal show ${shortId(campaign.id)}`;
  if (label === "maintenance" || label === "flaky") return `fairgreen heal start ${shortId(id)}`;
  if (label === "environment") return "mend what is missing, then fairgreen run";
  const triage = `fairgreen triage ${shortId(id)}`;
  if (label) return "fairgreen fix";
  if (suggestion?.label === "regression") return `fairgreen fix; or, if the test is wrong, ${triage} maintenance`;
  return `${triage} ${suggestion?.label ?? "LABEL"}`;
}

function clusterText(cluster: ClusterSummary): string {
  const { id, title, status, failures, runs, firstSeenAt, tests, label, labelledBy, suggestion, campaign } = cluster;
  const branches = cluster.branches.filter((branch) => branch !== null);
  const where = branches.length > 0 ? ` on ${listSome(branches)}` : "";
  const seen = `${plural(failures, "test")}${where}, seen in ${plural(runs, "run")} since ${localTime(firstSeenAt)}`;
  const lines = [
    paint("dim", `${status === "resolved" ? "resolved; " : ""}${seen}`),
    paint("dim", listSome(tests.map((test) => test.id))),
    label
      ? `${paint("cyan", label)}, says ${labelledBy}`
      : suggestion && `suggested: ${paint("cyan", suggestion.label)}. ${suggestion.evidence}`,
    campaign && `campaign ${shortId(campaign.id)}: ${STATE_NAMES[campaign.state]}`,
    status === "failing" && `next: ${nextStep(cluster)}`,
  ];
  return `${paint("bold", shortId(id))}  ${title}\n${indent(lines.filter(Boolean).join("\n"), 10)}`;
}

export async function clustersCommand(
  from: Invocation,
  id: string | undefined,
  { all, run, limit }: { all?: boolean; run?: string; limit: number },
): Promise<CommandOutcome> {
  if (id) return clusterCommand(from, id);
  const status = all || run ? undefined : "failing";
  const { items: clusters, next } = await listClusters(await storeOf(from), { limit, run, status });
  const parts = [...clusters.map(clusterText), ...(next ? ["There are more. Raise --limit to see them."] : [])];
  const none = status
    ? "No recorded failure is open. `fairgreen run` runs the tests; --all lists past causes."
    : "There are no clusters.";
  return { json: { clusters }, text: () => parts.join("\n\n") || none };
}

function detailText(cluster: ClusterView): string {
  const history = cluster.history
    .slice(0, LISTED_RUNS)
    .map(({ runId, at, failed, passed }) => [shortId(runId), localTime(at), String(failed), String(passed)]);
  const campaigns = cluster.campaigns.map(({ id, createdAt, state }) => [
    shortId(id),
    localTime(createdAt),
    STATE_NAMES[state],
  ]);
  return [
    clusterText(cluster),
    cluster.message.trim(),
    listing(["RUN", "STARTED", "FAILED", "PASSED"], history, ""),
    listing(["CAMPAIGN", "STARTED", "STATE"], campaigns, ""),
  ]
    .filter(Boolean)
    .join("\n\n");
}

async function clusterCommand(from: Invocation, id: string): Promise<CommandOutcome> {
  const cluster = await showCluster(await storeOf(from), id);
  return { json: cluster, text: () => detailText(cluster) };
}

export async function triageCommand(
  from: Invocation,
  id: string,
  label: string,
  { reason }: Why,
): Promise<CommandOutcome> {
  const cluster = await triageCluster(await asReviewer(from), id, { label, reason });
  return {
    json: cluster,
    text: () => `Labelled ${paint("cyan", label)}: ${cluster.title}\nNext: ${nextStep(cluster)}`,
  };
}
