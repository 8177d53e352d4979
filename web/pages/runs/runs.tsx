import type { ReactNode } from "react";
import { withQuery } from "../../api/client.ts";
import { useList } from "../../api/queries.ts";
import type { ApiReply, RunSummary } from "../../api/types.ts";
import { useFilter } from "../../ui/address.ts";
import { Segments } from "../../ui/controls.tsx";
import { duration, sentenceCase } from "../../ui/format.ts";
import { Card, Page } from "../../ui/layout.tsx";
import { VERDICTS, VerdictBadge } from "../../ui/looks.tsx";
import { Empty } from "../../ui/states.tsx";
import { type Column, PagedTable } from "../../ui/table.tsx";
import { Time } from "../../ui/time.tsx";
import { RunButton } from "./start.tsx";
import { describeCounts, RunTitle } from "./summary.tsx";
import { Verdicts } from "./verdicts.tsx";

const COLUMNS: Column<RunSummary>[] = [
  { name: "Verdict", cell: ({ verdict }) => <VerdictBadge verdict={verdict} /> },
  { name: "Run", kind: "main", cell: (run) => <RunTitle run={run} /> },
  { name: "Tests", cell: describeCounts },
  { name: "From", minor: true, cell: ({ source }) => source },
  { name: "Took", kind: "number", minor: true, cell: ({ durationMs }) => duration(durationMs) },
  { name: "Started", cell: ({ startedAt }) => <Time at={startedAt} /> },
];

export function RunsPage(): ReactNode {
  const [verdict, setVerdict] = useFilter("verdict");
  const list = useList(withQuery("/runs", { verdict }), ({ runs }: ApiReply<"listRuns">) => runs);
  const options = [["", "All"] as const, ...VERDICTS.map((name) => [name, sentenceCase(name)] as const)];
  const empty = verdict ? (
    <Empty icon="runs" title={`No run is ${verdict}`} next="Choose All to see the others." />
  ) : (
    <Empty
      icon="runs"
      title="No runs yet"
      next="Run the tests here or in a terminal, or have CI upload its reports."
      command="fairgreen run"
    />
  );
  return (
    <Page title="Runs" summary="Each run of the tests, and what the judge made of it." actions={<RunButton />}>
      <Verdicts />
      <Card
        title="History"
        flush
        tools={<Segments label="Verdict" options={options} value={verdict} onChange={setVerdict} />}
      >
        <PagedTable list={list} columns={COLUMNS} keyOf={({ id }) => id} empty={empty} />
      </Card>
    </Page>
  );
}
