import type { ReactNode } from "react";
import { isOpen, STATE_NAMES } from "../../../src/store/campaign-states.ts";
import type { ClusterSummary } from "../../api/types.ts";
import { useRole } from "../../shell/me.tsx";
import { Badge } from "../../ui/badge.tsx";
import { dotted, plural } from "../../ui/format.ts";
import { RecordLink } from "../../ui/links.tsx";
import { LabelBadge } from "../../ui/looks.tsx";
import { useSelection } from "../../ui/selection.tsx";
import { LabelSelected } from "../clusters/triage.tsx";
import { Dismiss, Group, Item } from "./item.tsx";

/** What a labelled cluster waits for. */
function waitOf({ label, campaign }: ClusterSummary): ReactNode {
  if (label === null) return null;
  if (label === "regression") return "It needs a fix.";
  if (label === "environment") return "It waits for what is missing, and another run.";
  if (!campaign) return "No heal has been started.";
  return (
    <>
      <RecordLink to="heals" id={campaign.id}>
        {isOpen(campaign.state) ? "Its heal" : "Its last heal"}
      </RecordLink>
      : {STATE_NAMES[campaign.state]}
    </>
  );
}

export function ClusterGroup({ title, clusters }: { title: string; clusters: ClusterSummary[] }): ReactNode {
  const selection = useSelection(clusters.map(({ id }) => id));
  const canSelect = useRole("reviewer") && clusters.length > 1;
  const tools = canSelect && (
    <>
      <LabelSelected {...selection} />
      {selection.boxForAll}
    </>
  );
  return (
    <Group title={title} tools={tools}>
      {clusters.map((cluster) => {
        const { id, failures, branches, runs, tests, label, suggestion, lastSeenAt } = cluster;
        const aside = (
          <>
            {label ? <LabelBadge label={label} /> : suggestion && <Badge tone="grey">Maybe {suggestion.label}</Badge>}
            <Dismiss kind="cluster" id={id} title={cluster.title} />
          </>
        );
        const box = canSelect && selection.box(id, cluster.title);
        return (
          <Item key={id} tone="red" icon="cluster" at={lastSeenAt} aside={aside} box={box}>
            <RecordLink to="clusters" id={id} main>
              {cluster.title}
            </RecordLink>
            <p className="muted small">
              {dotted(...branches, plural(failures, "test"), tests[0]?.file, `seen in ${plural(runs, "run")}`)}
            </p>
            {label && <p className="small">{waitOf(cluster)}</p>}
          </Item>
        );
      })}
    </Group>
  );
}
