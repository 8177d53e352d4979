import { unique } from "../../base/lists.ts";
import { Refusal } from "../../base/refusal.ts";
import { openDecider } from "../../runs/decider.ts";
import type { Invocation } from "../../runs/invocation.ts";
import { inTransaction } from "../../store/transaction.ts";
import { CLUSTER_LABELS, type ClusterLabel } from "../../store/triage/cluster-label.ts";
import { findStanding, saveLabel } from "../../store/triage/standing.ts";
import { showCluster } from "./clusters.ts";
import type { ClusterView } from "./shapes.ts";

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
