import { Refusal } from "../../base/refusal.ts";
import { CLUSTER_LABELS, type ClusterLabel } from "../../triage/cluster-label.ts";
import { findStanding, saveLabel } from "../../triage/standing.ts";
import { openDesk } from "../desk.ts";
import type { Invocation } from "../invocation.ts";
import { showCluster } from "./clusters.ts";
import type { ClusterView } from "./views.ts";

const isLabel = (text: string): text is ClusterLabel => CLUSTER_LABELS.some((label) => label === text);

export async function triageCluster(
  from: Invocation,
  id: string,
  { label, reason }: { label: string; reason?: string },
): Promise<ClusterView> {
  if (!isLabel(label)) {
    throw new Refusal("LABEL_UNKNOWN", {
      problem: `"${label}" is not a label.`,
      remedy: `The labels are: ${CLUSTER_LABELS.join(", ")}.`,
    });
  }
  const desk = await openDesk(from);
  const cluster = await findStanding(desk.store, id);
  const decision = { action: `triage ${label}`, subject: cluster.id, reason: reason?.trim() || null };
  await desk.decide(decision, (store) => saveLabel(store, cluster, label, desk.actor));
  return showCluster(desk.store, cluster.id);
}
