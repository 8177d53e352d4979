import { useNavigate } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { isOpen } from "../../../src/store/campaign-states.ts";
import { post } from "../../api/client.ts";
import type { Campaign, Cluster } from "../../api/types.ts";
import { Only } from "../../shell/me.tsx";
import { ActionButton } from "../../ui/actions.tsx";
import { RecordLink } from "../../ui/links.tsx";
import { FixButton } from "../runs/start.tsx";

/** Which lane is open depends on the label. */
export function NextStep({ cluster }: { cluster: Cluster }): ReactNode {
  const { id, status, label, suggestion, campaign, unmergedHeal, lastRunId } = cluster;
  const navigate = useNavigate();
  async function startHeal(): Promise<void> {
    const started = await post<Campaign>(`/clusters/${id}/heal`);
    await navigate({ to: `/heals/${started.id}` });
  }
  if (campaign && (isOpen(campaign.state) || unmergedHeal)) {
    return (
      <RecordLink to="heals" id={campaign.id} asButton>
        {unmergedHeal ? "Open the unmerged heal" : "Open the heal"}
      </RecordLink>
    );
  }
  if (status === "resolved" || label === "environment") return null;
  if ((label ?? suggestion?.label ?? "regression") === "regression") return <FixButton run={lastRunId} />;
  if (label === null) return null;
  return (
    <Only from="reviewer" to="start a heal">
      <ActionButton look="primary" icon="heal" act={startHeal}>
        Start a heal
      </ActionButton>
    </Only>
  );
}
