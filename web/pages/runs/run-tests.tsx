import type { ReactNode } from "react";
import { withQuery } from "../../api/client.ts";
import { useList } from "../../api/queries.ts";
import type { ApiReply, Run, Test } from "../../api/types.ts";
import { useFilter } from "../../ui/address.ts";
import { Segments, useSearchBox } from "../../ui/controls.tsx";
import { dateTime, dotted, duration } from "../../ui/format.ts";
import { Card, Noted } from "../../ui/layout.tsx";
import { TestLink } from "../../ui/links.tsx";
import { StatusBadge } from "../../ui/looks.tsx";
import { Empty } from "../../ui/states.tsx";
import { type Column, PagedTable } from "../../ui/table.tsx";
import { Disclosure } from "../../ui/text.tsx";
import { placeOf, TestEvidence } from "./failure.tsx";

const STATUSES = [
  ["", "All"],
  ["failed", "Failed"],
  ["flaky", "Flaky"],
  ["skipped", "Skipped"],
  ["passed", "Passed"],
] as const;

function columnsFor(run: string): Column<Test>[] {
  return [
    { name: "Result", cell: ({ status, flaky }) => <StatusBadge status={flaky ? "flaky" : status} /> },
    {
      name: "Test",
      kind: "main",
      cell: (test) => (
        <>
          <Noted note={dotted(test.suite, placeOf(test))}>
            <TestLink test={test} main />
          </Noted>
          {test.quarantinedUntil && <p className="muted">Quarantined until {dateTime(test.quarantinedUntil)}</p>}
          {(test.failure || test.failedTry || test.attachments) && (
            <Disclosure summary="Evidence">
              <TestEvidence run={run} test={test} />
            </Disclosure>
          )}
        </>
      ),
    },
    { name: "Took", kind: "number", cell: ({ durationMs }) => duration(durationMs) },
  ];
}

export function RunTests({ run }: { run: Run }): ReactNode {
  const [status, setStatus] = useFilter("status");
  const [search, searchBox] = useSearchBox("Search the tests");
  const list = useList(
    withQuery(`/runs/${run.id}/tests`, { status, search }),
    ({ tests }: ApiReply<"listRunTests">) => tests,
    "evidence",
  );
  const tools = (
    <>
      {searchBox}
      <Segments label="Result" options={STATUSES} value={status} onChange={setStatus} />
    </>
  );
  const empty =
    run.tests.total > 0 ? (
      <Empty icon="list" title="No test matches" next="Clear the search, or choose All." />
    ) : (
      <Empty
        icon="list"
        title="No test was reported"
        next="Check the suite's command, or the job that wrote the report."
      />
    );
  return (
    <Card title="Tests" count={run.tests.total} tools={tools} flush>
      <PagedTable list={list} columns={columnsFor(run.id)} keyOf={({ suite, id }) => `${suite} ${id}`} empty={empty} />
    </Card>
  );
}
