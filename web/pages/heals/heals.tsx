import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { withQuery } from "../../api/client.ts";
import { useList } from "../../api/queries.ts";
import type { ApiReply, CampaignSummary } from "../../api/types.ts";
import { useFilter } from "../../ui/address.ts";
import { Segments } from "../../ui/controls.tsx";
import { Card, Page } from "../../ui/layout.tsx";
import { CampaignBadge } from "../../ui/looks.tsx";
import { Empty } from "../../ui/states.tsx";
import { type Column, PagedTable } from "../../ui/table.tsx";
import { Time } from "../../ui/time.tsx";
import { CampaignTitle } from "./summary.tsx";

const STATES = [
  ["", "All"],
  ["awaiting-review", "To review"],
  ["awaiting-decision", "To decide"],
  ["verified", "Verified"],
  ["reverted", "Reverted"],
] as const;

const COLUMNS: Column<CampaignSummary>[] = [
  { name: "State", cell: ({ state }) => <CampaignBadge state={state} /> },
  { name: "Heal", kind: "main", cell: (campaign) => <CampaignTitle campaign={campaign} /> },
  { name: "Changed", cell: ({ updatedAt }) => <Time at={updatedAt} /> },
];

export function HealsPage(): ReactNode {
  const [state, setState] = useFilter("state");
  const list = useList(withQuery("/campaigns", { state }), ({ campaigns }: ApiReply<"listCampaigns">) => campaigns);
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
      <Card title="History" flush tools={<Segments label="State" options={STATES} value={state} onChange={setState} />}>
        <PagedTable list={list} columns={COLUMNS} keyOf={({ id }) => id} empty={empty} />
      </Card>
    </Page>
  );
}
