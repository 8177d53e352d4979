import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { formatSpend } from "../../../src/budget/money.ts";
import { useList } from "../../api/queries.ts";
import type { Reply, SessionSummary } from "../../api/types.ts";
import { Badge } from "../../ui/badge.tsx";
import { Card, Page } from "../../ui/layout.tsx";
import { Branch, RecordLink } from "../../ui/links.tsx";
import { BAD, ENDED, GOOD, StatusBadge, WAITING } from "../../ui/looks.tsx";
import { Empty, Paged } from "../../ui/states.tsx";
import { type Column, Table } from "../../ui/table.tsx";
import { Time } from "../../ui/time.tsx";

export function SessionBadge({ state, issues: { fixed, total } }: Pick<SessionSummary, "state" | "issues">): ReactNode {
  if (state !== "ended") return <StatusBadge status={state} />;
  if (total === 0) return <Badge {...ENDED}>Nothing to fix</Badge>;
  return (
    <Badge {...(fixed === total ? GOOD : fixed > 0 ? WAITING : BAD)}>
      Fixed {fixed} of {total}
    </Badge>
  );
}

export function SessionTitle({ session: { id, title, issues } }: { session: SessionSummary }): ReactNode {
  return (
    <p>
      <RecordLink to="sessions" id={id} main>
        {title}
      </RecordLink>{" "}
      {issues.total > 1 && <span className="muted">and {issues.total - 1} more</span>}
    </p>
  );
}

export function Deliveries({ deliveries }: Pick<SessionSummary, "deliveries">): ReactNode {
  return [...new Map(deliveries.map(({ branch, url }) => [branch, url]))].map(([branch, url]) => (
    <Branch key={branch} branch={branch} url={url} />
  ));
}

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
  { name: "Spent", kind: "number", cell: ({ spentUsd, spendUnknown }) => formatSpend(spentUsd, spendUnknown) },
  { name: "Started", cell: ({ startedAt }) => <Time at={startedAt} /> },
];

export function SessionsPage(): ReactNode {
  const list = useList("/sessions", ({ sessions }: Reply<"listSessions">) => sessions);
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
        <Paged list={list} empty={empty}>
          {(sessions) => <Table rows={sessions} columns={COLUMNS} keyOf={({ id }) => id} />}
        </Paged>
      </Card>
    </Page>
  );
}
