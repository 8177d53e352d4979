import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useList } from "../../api/queries.ts";
import type { ApiReply, SessionSummary } from "../../api/types.ts";
import { Card, Page } from "../../ui/layout.tsx";
import { Empty } from "../../ui/states.tsx";
import { type Column, PagedTable } from "../../ui/table.tsx";
import { Time } from "../../ui/time.tsx";
import { Deliveries, SessionBadge, SessionTitle, spendOf } from "./summary.tsx";

const COLUMNS: Column<SessionSummary>[] = [
  { name: "Outcome", cell: (session) => <SessionBadge {...session} /> },
  {
    name: "Session",
    kind: "main",
    cell: (session) => (
      <>
        <SessionTitle session={session} />
        <Deliveries {...session} />
      </>
    ),
  },
  { name: "Spent", kind: "number", cell: spendOf },
  { name: "Started", cell: ({ startedAt }) => <Time at={startedAt} /> },
];

export function SessionsPage(): ReactNode {
  const list = useList("/sessions", ({ sessions }: ApiReply<"listSessions">) => sessions);
  const empty = (
    <Empty
      icon="fix"
      title="No fix sessions yet"
      next="Open a red run and press Fix, or start one in a terminal."
      command="fairgreen fix"
    >
      <Link to="/runs" search={{ verdict: "red" }}>
        See the red runs
      </Link>
    </Empty>
  );
  return (
    <Page title="Fix sessions" summary="A fix changes the source, never the tests. The judge decides whether it holds.">
      <Card title="History" flush>
        <PagedTable list={list} columns={COLUMNS} keyOf={({ id }) => id} empty={empty} />
      </Card>
    </Page>
  );
}
