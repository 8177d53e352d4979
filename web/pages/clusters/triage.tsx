import { useNavigate } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { isOpen } from "../../../src/heal/states.ts";
import type { ClusterLabel } from "../../../src/triage/cluster-label.ts";
import { post } from "../../api/client.ts";
import type { Campaign, Cluster } from "../../api/types.ts";
import { Only } from "../../shell/me.tsx";
import { ActionButton, ActionForm } from "../../ui/actions.tsx";
import { Choice, ReasonField } from "../../ui/controls.tsx";
import { person, sentenceCase } from "../../ui/format.ts";
import { Card } from "../../ui/layout.tsx";
import { RecordLink } from "../../ui/links.tsx";
import { LabelBadge } from "../../ui/looks.tsx";
import { Notice } from "../../ui/states.tsx";
import { Disclosure, Prose } from "../../ui/text.tsx";
import { Time } from "../../ui/time.tsx";
import { FixButton } from "../runs/start.tsx";

const MEANINGS: Record<ClusterLabel, string> = {
  regression: "The product is wrong. A fix may change the source.",
  maintenance: "The test is out of date. A heal may change it.",
  flaky: "The test passes only sometimes. A heal may change it.",
  environment: "Something outside is down. Nothing is spent.",
};

function LabelForm({ cluster: { id, label: current } }: { cluster: Cluster }): ReactNode {
  return (
    <ActionForm submit="Set label" act={(fields) => post(`/clusters/${id}/triage`, fields)} done="The label is set.">
      <fieldset className="choices" aria-label="Label">
        {Object.entries(MEANINGS).map(([label, meaning]) => (
          <Choice
            key={label}
            name="label"
            value={label}
            label={sentenceCase(label)}
            hint={meaning}
            defaultChecked={label === current}
            required
          />
        ))}
      </fieldset>
      <ReasonField />
    </ActionForm>
  );
}

export function Triage({ cluster }: { cluster: Cluster }): ReactNode {
  const { label, labelledBy, labelledAt, suggestion, status } = cluster;
  const form = <LabelForm key={label} cluster={cluster} />;
  return (
    <Card title="Triage" tools={label && <LabelBadge label={label} />}>
      {label ? (
        <div>
          <p>{MEANINGS[label]}</p>
          <p className="muted small">
            Labelled by {person(labelledBy ?? "")}, {labelledAt && <Time at={labelledAt} />}
          </p>
        </div>
      ) : (
        suggestion && (
          <Notice tone="blue">
            <strong>Suggested: {suggestion.label}</strong>
            <Prose>{suggestion.evidence}</Prose>
          </Notice>
        )
      )}
      <Only from="reviewer" to="set a label">
        {label || status === "resolved" ? (
          <Disclosure key={label} summary={label ? "Change the label" : "Set a label"}>
            {form}
          </Disclosure>
        ) : (
          form
        )}
      </Only>
    </Card>
  );
}

/** Which lane is open depends on the label. */
export function NextStep({
  cluster: { id, status, label, suggestion, campaign, lastRunId },
}: {
  cluster: Cluster;
}): ReactNode {
  const navigate = useNavigate();
  async function startHeal(): Promise<void> {
    const started = await post<Campaign>(`/clusters/${id}/heal`);
    await navigate({ to: `/heals/${started.id}` });
  }
  if (campaign && isOpen(campaign.state)) {
    return (
      <RecordLink to="heals" id={campaign.id} asButton>
        Open the heal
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
