import type { ReactNode } from "react";
import { useList } from "../../api/queries.ts";
import type { Reply } from "../../api/types.ts";
import { dateTime, sentenceCase } from "../../ui/format.ts";
import { Card, Page } from "../../ui/layout.tsx";
import { Empty, Paged } from "../../ui/states.tsx";
import { type Column, Table } from "../../ui/table.tsx";

const COLUMNS: Column<Reply<"listAudit">["entries"][number]>[] = [
  { name: "When", cell: ({ at }) => <time dateTime={at}>{dateTime(at)}</time> },
  { name: "Who", kind: "text", cell: ({ actor }) => actor },
  {
    name: "What",
    kind: "main",
    cell: ({ action, subject, reason }) => (
      <>
        <strong>{sentenceCase(action)}</strong> <code className="muted">{subject}</code>
        {reason && <p className="prose">{reason}</p>}
      </>
    ),
  },
];

export function AuditPage(): ReactNode {
  const list = useList("/audit", ({ entries }: Reply<"listAudit">) => entries);
  const empty = (
    <Empty
      icon="list"
      title="Nothing has been decided yet"
      next="Label a cluster, approve a heal or add a member, and it is recorded here."
    />
  );
  return (
    <Page title="Audit log" summary="Who decided what, and why. Entries are only ever added.">
      <Card title="Decisions" flush>
        <Paged list={list} empty={empty}>
          {(entries) => <Table rows={entries} columns={COLUMNS} keyOf={({ id }) => id} />}
        </Paged>
      </Card>
    </Page>
  );
}
