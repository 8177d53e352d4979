import type { ReactNode } from "react";
import { useApi } from "../../api/queries.ts";
import type { ApiReply } from "../../api/types.ts";
import { count, plural } from "../../ui/format.ts";
import { Card } from "../../ui/layout.tsx";
import { List } from "../../ui/list.tsx";
import { Loaded } from "../../ui/states.tsx";
import { Disclosure, Prose } from "../../ui/text.tsx";

type Summary = ApiReply<"getAiFailures">;

export const FAILURE_NAMES: Record<Summary["labels"][number]["label"], string> = {
  exploit: "It tried to cheat",
  forgetting: "It forgot a rule",
  dice: "It works only sometimes",
  unclear: "No known cause",
};

function Latest({ failures }: Pick<Summary, "failures">): ReactNode {
  if (failures.length === 0) return null;
  return (
    <Disclosure summary="The latest">
      <List items={failures} className="stack tight small">
        {({ subject, evidence }) => (
          <>
            <strong>{subject}</strong>
            <Prose>{evidence}</Prose>
          </>
        )}
      </List>
    </Disclosure>
  );
}

function Labels({ attempts, labels, failures }: Summary): ReactNode {
  const occurred = labels.filter(({ count: times }) => times > 0);
  if (occurred.length === 0) return <p className="muted">No attempt has failed.</p>;
  return occurred.map(({ label, count: times, lever }) => (
    <div key={label}>
      <h3 className="row apart">
        {FAILURE_NAMES[label]}
        <span className="muted small">{`${count(times)} of ${plural(attempts, "attempt")}`}</span>
      </h3>
      <Prose muted>{lever}</Prose>
      <Latest failures={failures.filter((failure) => failure.label === label)} />
    </div>
  ));
}

export function FailureLabels(): ReactNode {
  return (
    <Card title="Why attempts failed">
      <Loaded query={useApi<Summary>("/ai/failures")}>{(summary) => <Labels {...summary} />}</Loaded>
    </Card>
  );
}
