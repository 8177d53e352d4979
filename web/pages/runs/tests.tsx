import type { ReactNode } from "react";
import { useApi } from "../../api/queries.ts";
import type { ApiReply, Quarantine } from "../../api/types.ts";
import { useRole } from "../../shell/me.tsx";
import { count, dateTime, dotted, duration, lastRuns, percent, person } from "../../ui/format.ts";
import { Card, Noted, Page } from "../../ui/layout.tsx";
import { TestLink } from "../../ui/links.tsx";
import { Loaded } from "../../ui/states.tsx";
import { type Column, Table } from "../../ui/table.tsx";
import { ReleaseButton } from "./quarantine.tsx";

type Rankings = ApiReply<"rankTests">;
type Ranked = Rankings["slowest"][number];

const NAME: Column<Ranked> = {
  name: "Test",
  kind: "main",
  cell({ suite, id }) {
    const parts = id.split("::");
    return (
      <Noted note={dotted(suite, ...parts.slice(0, -1))}>
        <TestLink test={{ suite, id, name: parts.at(-1) ?? id }} main />
      </Noted>
    );
  },
};

const RUNS: Column<Ranked> = { name: "Runs", kind: "number", cell: ({ runs }) => count(runs) };

const RANKINGS = {
  flakiest: {
    title: "Flakiest",
    none: "No test has passed on a retry, or failed on code on which it also passed.",
    figure: { name: "Flake rate", kind: "number", cell: ({ flakes, runs }) => percent(flakes / runs) },
  },
  slowest: {
    title: "Slowest",
    none: "No test has run yet.",
    figure: { name: "Mean time", kind: "number", cell: ({ meanMs }) => duration(meanMs) },
  },
} satisfies Record<string, { title: string; none: string; figure: Column<Ranked> }>;

function Ranking({ of }: { of: keyof typeof RANKINGS }): ReactNode {
  const { title, none, figure } = RANKINGS[of];
  const query = useApi<Rankings>("/tests/rankings");
  const span = Boolean(query.data?.runs) && <span className="muted small">In {lastRuns(query.data?.runs ?? 0)}</span>;
  return (
    <Card title={title} tools={span} flush>
      <Loaded query={query}>
        {({ [of]: tests }) =>
          tests.length > 0 ? (
            <Table rows={tests} columns={[NAME, figure, RUNS]} keyOf={({ suite, id }) => `${suite} ${id}`} />
          ) : (
            <p className="padded muted">{none}</p>
          )
        }
      </Loaded>
    </Card>
  );
}

const QUARANTINE_COLUMNS: Column<Quarantine>[] = [
  {
    name: "Test",
    kind: "main",
    cell: ({ test, by, reason }) => (
      <>
        <Noted note={dotted(test.suite, test.file)}>
          <TestLink test={test} main />
        </Noted>
        <p className="prose muted">
          {person(by)}: {reason}
        </p>
      </>
    ),
  },
  { name: "Until", named: true, cell: ({ until }) => dateTime(until) },
];

const RELEASE: Column<Quarantine> = {
  name: "Actions",
  kind: "actions",
  cell: ({ test }) => <ReleaseButton suite={test.suite} test={test.id} />,
};

function Quarantines(): ReactNode {
  const query = useApi<ApiReply<"listQuarantines">>("/quarantines");
  const columns = useRole("reviewer") ? [...QUARANTINE_COLUMNS, RELEASE] : QUARANTINE_COLUMNS;
  return (
    <Card title="In quarantine" count={query.data?.quarantines.length} flush>
      <Loaded query={query}>
        {({ quarantines }) =>
          quarantines.length > 0 ? (
            <Table rows={quarantines} columns={columns} keyOf={({ id }) => id} />
          ) : (
            <p className="padded muted">None. A test is put in quarantine on its own page.</p>
          )
        }
      </Loaded>
    </Card>
  );
}

export function TestsPage(): ReactNode {
  return (
    <Page title="Tests" summary="Those that are set aside, unsteady or slow.">
      <Quarantines />
      <Ranking of="flakiest" />
      <Ranking of="slowest" />
    </Page>
  );
}
