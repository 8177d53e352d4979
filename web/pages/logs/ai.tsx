import type { ReactNode } from "react";
import { formatSpend } from "../../../src/budget/money.ts";
import { withQuery } from "../../api/client.ts";
import { useList } from "../../api/queries.ts";
import type { ApiReply } from "../../api/types.ts";
import { useFilter } from "../../ui/address.ts";
import { Badge } from "../../ui/badge.tsx";
import { Segments } from "../../ui/controls.tsx";
import { count, dotted, estimated } from "../../ui/format.ts";
import { Card, Columns, Noted, Page } from "../../ui/layout.tsx";
import { RecordLink } from "../../ui/links.tsx";
import { Empty } from "../../ui/states.tsx";
import { type Column, PagedTable } from "../../ui/table.tsx";
import { Gist } from "../../ui/text.tsx";
import { Time } from "../../ui/time.tsx";
import { Costs } from "./costs.tsx";
import { FailureLabels } from "./failure-labels.tsx";

type Entry = ApiReply<"listAiLog">["entries"][number];

const KINDS = [
  ["", "All"],
  ["refusal", "Refused"],
] as const;

function Task({ entry: { kind, lane, session, subject, model, reason } }: { entry: Entry }): ReactNode {
  return (
    <div className="stack tight">
      <Noted note={dotted(lane, model)}>
        {kind === "refusal" && (
          <Badge tone="amber" icon="shield">
            Refused
          </Badge>
        )}
        {session ? (
          <RecordLink to={lane === "heal" ? "heals" : "sessions"} id={session} main>
            {subject}
          </RecordLink>
        ) : (
          <strong>{subject}</strong>
        )}
      </Noted>
      {reason && <Gist>{reason}</Gist>}
    </div>
  );
}

const COLUMNS: Column<Entry>[] = [
  { name: "Task", kind: "main", cell: (entry) => <Task entry={entry} /> },
  { name: "Calls", kind: "number", cell: ({ calls }) => calls > 0 && count(calls) },
  {
    name: "Tokens",
    kind: "number",
    cell: ({ inputTokens, cachedTokens, outputTokens }) =>
      inputTokens > 0 && (
        <span title={`${count(inputTokens)} in, ${count(cachedTokens)} cached, ${count(outputTokens)} out`}>
          {count(inputTokens + outputTokens)}
        </span>
      ),
  },
  {
    name: "Cost",
    kind: "number",
    cell: ({ kind, usd, spendUnknown, isEstimate }) =>
      kind === "task" && estimated(formatSpend(usd, spendUnknown), isEstimate),
  },
  { name: "When", cell: ({ at }) => <Time at={at} /> },
];

export function AiLogPage(): ReactNode {
  const [kind, setKind] = useFilter("kind");
  const list = useList(withQuery("/ai/log", { kind }), ({ entries }: ApiReply<"listAiLog">) => entries);
  const empty = kind ? (
    <Empty
      icon="spend"
      title="Nothing was refused"
      next="When a budget or another limit keeps a task from starting, the reason shows here."
    />
  ) : (
    <Empty
      icon="spend"
      title="No model has been called"
      next="Set `agent.model` in `fairgreen.yaml`, then fix a red run. The rules fixer needs no model and costs nothing."
    />
  );
  return (
    <Page title="AI log" summary="What each model was asked to do, what it cost, and why something never started.">
      <Columns side={<FailureLabels />}>
        <Costs />
        <Card title="Tasks" flush tools={<Segments label="Kind" options={KINDS} value={kind} onChange={setKind} />}>
          <PagedTable list={list} columns={COLUMNS} keyOf={({ id }) => id} empty={empty} />
        </Card>
      </Columns>
    </Page>
  );
}
