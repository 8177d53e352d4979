import type { ReactNode } from "react";
import { withQuery } from "../../api/client.ts";
import { useList } from "../../api/queries.ts";
import type { Reply, Run, Test } from "../../api/types.ts";
import { useFilter } from "../../ui/address.ts";
import { Segments } from "../../ui/controls.tsx";
import { dateTime, dotted, duration, plural } from "../../ui/format.ts";
import { Card } from "../../ui/layout.tsx";
import { RecordLink, TestLink } from "../../ui/links.tsx";
import { StatusBadge } from "../../ui/looks.tsx";
import { Empty, Paged } from "../../ui/states.tsx";
import { type Column, List, Table } from "../../ui/table.tsx";
import { Disclosure } from "../../ui/text.tsx";
import { placeOf, TestEvidence } from "./failure.tsx";

const MAX_OPEN_CAUSES = 5;

const STATUSES = [
  ["", "All"],
  ["failed", "Failed"],
  ["flaky", "Flaky"],
  ["skipped", "Skipped"],
  ["passed", "Passed"],
] as const;

/** One failure stands for each cause. */
export function Causes({ run }: { run: Run }): ReactNode {
  if (run.clusters.length === 0) return null;
  return (
    <Card title="Causes" count={run.causes} flush>
      <List items={run.clusters} className="divided">
        {({ id, title, failures }, position) => {
          const test = run.failures.find(({ cluster }) => cluster === id);
          return (
            <div className="padded stack tight">
              <p className="row apart">
                <RecordLink to="clusters" id={id} main>
                  {title}
                </RecordLink>
                <span className="muted small">{plural(failures, "test")}</span>
              </p>
              {test && (
                <Disclosure
                  summary={dotted(test.name !== title && test.name, placeOf(test)) || "Evidence"}
                  startsOpen={position < MAX_OPEN_CAUSES}
                >
                  <TestEvidence run={run.id} test={test} />
                </Disclosure>
              )}
            </div>
          );
        }}
      </List>
    </Card>
  );
}

function columnsFor(run: string): Column<Test>[] {
  return [
    { name: "Result", cell: ({ status, flaky }) => <StatusBadge status={flaky ? "flaky" : status} /> },
    {
      name: "Test",
      kind: "main",
      cell: (test) => (
        <>
          <TestLink test={test} main /> <span className="muted">{dotted(test.suite, placeOf(test))}</span>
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
  const [search, setSearch] = useFilter("search");
  const list = useList(
    withQuery(`/runs/${run.id}/tests`, { status, search }),
    ({ tests }: Reply<"listRunTests">) => tests,
    "evidence",
  );
  const tools = (
    <>
      <input
        className="input"
        type="search"
        aria-label="Search the tests"
        placeholder="Search"
        defaultValue={search}
        onChange={({ target }) => setSearch(target.value)}
      />
      <Segments label="Result" options={STATUSES} value={status} onChange={setStatus} />
    </>
  );
  const empty =
    run.tests.total > 0 ? (
      <Empty icon="list" title="No test matches" next="Clear the search, or choose All." />
    ) : (
      <Empty icon="list" title="No test was reported" next="The suite's output below may say why." />
    );
  return (
    <Card title="Tests" count={run.tests.total} tools={tools} flush>
      <Paged list={list} empty={empty}>
        {(tests) => <Table rows={tests} columns={columnsFor(run.id)} keyOf={({ suite, id }) => `${suite} ${id}`} />}
      </Paged>
    </Card>
  );
}
