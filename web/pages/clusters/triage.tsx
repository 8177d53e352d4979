import type { ReactNode } from "react";
import type { ClusterLabel } from "../../../src/store/triage/cluster-label.ts";
import { post } from "../../api/client.ts";
import type { Cluster } from "../../api/types.ts";
import { Only } from "../../shell/me.tsx";
import { ActionForm, DialogButton } from "../../ui/actions.tsx";
import { Choices, ReasonField } from "../../ui/controls.tsx";
import { person, plural } from "../../ui/format.ts";
import { Card } from "../../ui/layout.tsx";
import { LabelBadge } from "../../ui/looks.tsx";
import type { Selection } from "../../ui/selection.tsx";
import { Notice } from "../../ui/states.tsx";
import { Disclosure, Prose } from "../../ui/text.tsx";
import { Time } from "../../ui/time.tsx";

const MEANINGS: Record<ClusterLabel, string> = {
  regression: "The product is wrong. A fix may change the source.",
  maintenance: "The test is out of date. A heal may change it.",
  flaky: "The test passes only sometimes. A heal may change it.",
  environment: "Something outside is down. Nothing is spent.",
};

const OPTIONS = Object.entries(MEANINGS).map(([value, hint]) => ({ value, hint }));

function LabelForm({ cluster: { id, label } }: { cluster: Cluster }): ReactNode {
  return (
    <ActionForm submit="Set label" act={(fields) => post(`/clusters/${id}/triage`, fields)} done="The label is set.">
      <Choices label="Label" name="label" options={OPTIONS} chosen={label} />
      <ReasonField />
    </ActionForm>
  );
}

export function LabelSelected({ chosen, clear }: Selection): ReactNode {
  if (chosen.length === 0) return null;
  return (
    <DialogButton
      button={{ look: "primary", children: `Label ${plural(chosen.length, "cluster")}` }}
      title={`Label ${plural(chosen.length, "cluster")}`}
      submit="Set label"
      act={(fields) => post("/clusters/triage", { ...fields, clusters: chosen }).then(clear)}
      done="The label is set."
    >
      <Choices label="Label" name="label" options={OPTIONS} chosen={null} />
      <ReasonField />
    </DialogButton>
  );
}

export function Triage({ cluster }: { cluster: Cluster }): ReactNode {
  const { label, labelledBy, labelledAt, labelReason, suggestion, status } = cluster;
  const form = <LabelForm key={label} cluster={cluster} />;
  return (
    <Card title="Triage" tools={label && <LabelBadge label={label} />}>
      {label ? (
        <div>
          <p>{MEANINGS[label]}</p>
          {labelReason && <Prose>{`Reason: ${labelReason}`}</Prose>}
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
