import type { ReactNode } from "react";
import { withQuery } from "../../api/client.ts";
import { useList } from "../../api/queries.ts";
import type { ApiReply, ClusterSummary } from "../../api/types.ts";
import { useRole } from "../../shell/me.tsx";
import { useFilter } from "../../ui/address.ts";
import { Segments } from "../../ui/controls.tsx";
import { count, dotted } from "../../ui/format.ts";
import { Card, Page } from "../../ui/layout.tsx";
import { RecordLink } from "../../ui/links.tsx";
import { LabelBadge, StatusBadge } from "../../ui/looks.tsx";
import { useSelection } from "../../ui/selection.tsx";
import { Empty } from "../../ui/states.tsx";
import { type Column, PagedTable } from "../../ui/table.tsx";
import { Time } from "../../ui/time.tsx";
import { LabelSelected } from "./triage.tsx";

const STATUSES = [
  ["", "All"],
  ["failing", "Failing"],
  ["resolved", "Resolved"],
] as const;

const COLUMNS: Column<ClusterSummary>[] = [
  { name: "Status", cell: ({ status }) => <StatusBadge status={status} /> },
  {
    name: "Cause",
    kind: "main",
    cell: ({ id, title, tests, branches }) => (
      <>
        <RecordLink to="clusters" id={id} main>
          {title}
        </RecordLink>
        <p className="muted">{dotted(...branches, tests[0]?.file ?? tests[0]?.suite)}</p>
      </>
    ),
  },
  {
    name: "Label",
    cell: ({ label, suggestion }) =>
      label ? <LabelBadge label={label} /> : suggestion && <span className="muted">Maybe {suggestion.label}</span>,
  },
  { name: "Tests", kind: "number", cell: ({ failures }) => count(failures) },
  { name: "Runs", kind: "number", minor: true, cell: ({ runs }) => count(runs) },
  { name: "Last seen", cell: ({ lastSeenAt }) => <Time at={lastSeenAt} /> },
];

export function ClustersPage(): ReactNode {
  const [status, setStatus] = useFilter("status");
  const list = useList(withQuery("/clusters", { status }), ({ clusters }: ApiReply<"listClusters">) => clusters);
  const selection = useSelection(list.data?.map(({ id }) => id) ?? []);
  const select: Column<ClusterSummary> = {
    name: "Select",
    kind: "actions",
    cell: ({ id, title }) => selection.box(id, title),
  };
  const columns = useRole("reviewer") ? [select, ...COLUMNS] : COLUMNS;
  const empty = status ? (
    <Empty icon="cluster" title={`No cluster is ${status}`} next="Choose All to see the others." />
  ) : (
    <Empty
      icon="cluster"
      title="No failures so far"
      next="When a run goes red, its failures are grouped here by cause."
      command="fairgreen run"
    />
  );
  return (
    <Page title="Clusters" summary="Failures with one cause. A cluster keeps its identity from run to run.">
      <Card
        title="Causes"
        flush
        tools={
          <>
            <LabelSelected {...selection} />
            <Segments label="Status" options={STATUSES} value={status} onChange={setStatus} />
          </>
        }
      >
        <PagedTable list={list} columns={columns} keyOf={({ id }) => id} empty={empty} />
      </Card>
    </Page>
  );
}
