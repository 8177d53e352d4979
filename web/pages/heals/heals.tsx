import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { withQuery } from "../../api/client.ts";
import { useList } from "../../api/queries.ts";
import type { CampaignSummary, Reply } from "../../api/types.ts";
import { useFilter } from "../../ui/address.ts";
import { Segments } from "../../ui/controls.tsx";
import { dotted, person } from "../../ui/format.ts";
import { Card, Page } from "../../ui/layout.tsx";
import { RecordLink } from "../../ui/links.tsx";
import { CampaignBadge } from "../../ui/looks.tsx";
import { Empty, Paged } from "../../ui/states.tsx";
import { type Column, List, Table } from "../../ui/table.tsx";
import { Time } from "../../ui/time.tsx";

const STATES = [
  ["", "All"],
  ["awaiting-review", "To review"],
  ["awaiting-decision", "To decide"],
  ["verified", "Verified"],
  ["reverted", "Reverted"],
] as const;

export function CampaignsCard({ campaigns }: { campaigns: CampaignSummary[] }): ReactNode {
  return (
    <Card title="Heals" count={campaigns.length}>
      {campaigns.length === 0 && (
        <p className="muted">None yet. A cluster that is labelled maintenance or flaky can be healed.</p>
      )}
      <List items={campaigns} className="stack">
        {({ id, state, updatedAt }) => (
          <div className="stack tight">
            <p className="row apart">
              <RecordLink to="heals" id={id} />
              <span className="muted small">
                <Time at={updatedAt} />
              </span>
            </p>
            <p>
              <CampaignBadge state={state} />
            </p>
          </div>
        )}
      </List>
    </Card>
  );
}

const COLUMNS: Column<CampaignSummary>[] = [
  { name: "State", cell: ({ state }) => <CampaignBadge state={state} /> },
  {
    name: "Heal",
    kind: "main",
    cell: ({ id, title, label, tests, requestedBy }) => (
      <>
        <RecordLink to="heals" id={id} main>
          {title}
        </RecordLink>
        <p className="muted">{dotted(label, tests[0]?.file, `asked by ${person(requestedBy)}`)}</p>
      </>
    ),
  },
  { name: "Changed", cell: ({ updatedAt }) => <Time at={updatedAt} /> },
];

export function HealsPage(): ReactNode {
  const [state, setState] = useFilter("state");
  const list = useList(withQuery("/campaigns", { state }), ({ campaigns }: Reply<"listCampaigns">) => campaigns);
  const empty = state ? (
    <Empty icon="heal" title="No heal is in that state" next="Choose All to see the others." />
  ) : (
    <Empty
      icon="heal"
      title="No heals yet"
      next="When the product is right and a test is stale, label its cluster maintenance or flaky, then start a heal."
    >
      <Link to="/clusters" search={{ status: "failing" }}>
        See the failing clusters
      </Link>
    </Empty>
  );
  return (
    <Page title="Heals" summary="A heal changes a test. A person always stands between the proposal and the file.">
      <Card
        title="Campaigns"
        flush
        tools={<Segments label="State" options={STATES} value={state} onChange={setState} />}
      >
        <Paged list={list} empty={empty}>
          {(campaigns) => <Table rows={campaigns} columns={COLUMNS} keyOf={({ id }) => id} />}
        </Paged>
      </Card>
    </Page>
  );
}
