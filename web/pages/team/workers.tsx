import type { ReactNode } from "react";
import { withQuery } from "../../api/client.ts";
import { useApi, useList } from "../../api/queries.ts";
import type { ApiReply, Worker } from "../../api/types.ts";
import { Only, useMe } from "../../shell/me.tsx";
import { useFilter } from "../../ui/address.ts";
import { Badge } from "../../ui/badge.tsx";
import { Segments } from "../../ui/controls.tsx";
import { count, sentenceCase } from "../../ui/format.ts";
import { Card, Page, Stats } from "../../ui/layout.tsx";
import { RecordLink } from "../../ui/links.tsx";
import { BAD, BUSY, GOOD, WAITING } from "../../ui/looks.tsx";
import { Empty, Loaded } from "../../ui/states.tsx";
import { type Column, PagedTable, Table } from "../../ui/table.tsx";
import { Time } from "../../ui/time.tsx";
import { jobColumns } from "./jobs.tsx";

type Jobs = ApiReply<"listJobs">;

const STATES = [
  ["", "All"],
  ["queued", "Queued"],
  ["running", "Running"],
  ["waiting", "Waiting"],
  ["done", "Done"],
  ["dismissed", "Dismissed"],
] as const;

function WorkerBadge({ state, jobs }: Worker): ReactNode {
  if (state !== "working") return <Badge {...(state === "lost" ? BAD : WAITING)}>{sentenceCase(state)}</Badge>;
  return jobs.length > 0 ? <Badge {...BUSY}>Working</Badge> : <Badge {...GOOD}>Ready</Badge>;
}

const COLUMNS: Column<Worker>[] = [
  { name: "State", cell: (worker) => <WorkerBadge {...worker} /> },
  {
    name: "Worker",
    kind: "main",
    cell: ({ id: worker, name, jobs }) => (
      <>
        <strong id={worker}>{name}</strong>
        {jobs.map(({ id, title }) => (
          <p key={id}>
            <RecordLink to="jobs" id={id}>
              {title}
            </RecordLink>
          </p>
        ))}
      </>
    ),
  },
  { name: "Jobs", kind: "number", cell: ({ jobs, concurrency }) => `${jobs.length} of ${concurrency}` },
  { name: "Sandbox", named: true, cell: ({ isolation }) => isolation },
  { name: "Version", minor: true, cell: ({ version }) => version },
  { name: "Started", named: true, cell: ({ startedAt }) => <Time at={startedAt} /> },
];

function Parked(): ReactNode {
  const list = useList("/jobs?state=parked", ({ jobs }: Jobs) => jobs);
  if (!list.data?.length) return null;
  return (
    <Card
      title="Parked jobs"
      flush
      tools={
        <Only from="developer" to="retry a job">
          {null}
        </Only>
      }
    >
      <PagedTable list={list} columns={jobColumns(list.data ?? [])} keyOf={({ id }) => id} empty={null} />
    </Card>
  );
}

function Queue(): ReactNode {
  const [state, setState] = useFilter("state");
  const list = useList(withQuery("/jobs", { state }), ({ jobs }: Jobs) => jobs);
  const empty = (
    <Empty
      icon="list"
      title={state ? `No job is ${state}` : "No jobs yet"}
      next="A job is queued when a schedule fires, or when someone starts a run, a fix or a heal here."
    />
  );
  return (
    <Card title="Queue" flush tools={<Segments label="State" options={STATES} value={state} onChange={setState} />}>
      <PagedTable list={list} columns={jobColumns(list.data ?? [])} keyOf={({ id }) => id} empty={empty} />
    </Card>
  );
}

export function WorkersPage(): ReactNode {
  const { teamMode } = useMe();
  const query = useApi<ApiReply<"listWorkers">>("/workers");
  const counts = query.data?.counts;
  const summary = teamMode
    ? "Workers take runs, fixes and heals from one queue."
    : "On one machine, the server works its own queue.";
  return (
    <Page title="Workers" summary={summary}>
      {counts && (
        <Stats
          stats={[
            { name: "Running", value: count(counts.running) },
            { name: "Queued", value: count(counts.queued) },
            { name: "Waiting on another job", value: count(counts.waiting) },
            { name: "Parked", value: count(counts.parked), tone: counts.parked > 0 && "red" },
          ]}
        />
      )}
      <Parked />
      <Card title="Workers" count={query.data?.workers.length} flush>
        <Loaded query={query}>
          {({ workers }) =>
            workers.length > 0 ? (
              <Table rows={workers} columns={COLUMNS} keyOf={({ id }) => id} />
            ) : (
              <Empty
                icon="workers"
                title="No worker is running"
                next="Jobs wait until one starts. Run this in any clone, with `FAIRGREEN_DATABASE_URL` set."
                command="fairgreen worker"
              />
            )
          }
        </Loaded>
      </Card>
      <Queue />
    </Page>
  );
}
