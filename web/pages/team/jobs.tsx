import type { ReactNode } from "react";
import { post } from "../../api/client.ts";
import type { Job } from "../../api/types.ts";
import { Only } from "../../shell/me.tsx";
import { ActionButton } from "../../ui/actions.tsx";
import { DismissButton } from "../../ui/dismiss.tsx";
import { dotted, duration, person, plural } from "../../ui/format.ts";
import { Noted } from "../../ui/layout.tsx";
import { RecordLink } from "../../ui/links.tsx";
import { StatusBadge } from "../../ui/looks.tsx";
import { type Column, Table } from "../../ui/table.tsx";
import { Prose } from "../../ui/text.tsx";
import { Time } from "../../ui/time.tsx";

export function ParkedActions({ job, explained = false }: { job: Job; explained?: boolean }): ReactNode {
  return (
    <Only from="developer" to={explained ? "retry or dismiss a job" : undefined}>
      <div className="row">
        <ActionButton
          icon="undo"
          aria-label={`Retry: ${job.title}`}
          act={() => post(`/jobs/${job.id}/retry`)}
          done="The job is queued again."
        >
          Retry
        </ActionButton>
        <DismissButton title={job.title} act={(fields) => post(`/jobs/${job.id}/dismiss`, fields)}>
          The job keeps its reason, and never runs again.
        </DismissButton>
      </div>
    </Only>
  );
}

/** What a job made, or works on. */
export function JobResult({ job: { run, session, campaign } }: { job: Job }): ReactNode {
  return (
    <span className="row">
      {run && <RecordLink to="runs" id={run} />}
      {session && <RecordLink to="sessions" id={session} />}
      {campaign && <RecordLink to="heals" id={campaign} />}
    </span>
  );
}

const COLUMNS: Column<Job>[] = [
  { name: "State", cell: ({ state }) => <StatusBadge status={state} /> },
  {
    name: "Job",
    kind: "main",
    cell: ({ id, title, requestedBy, failures, error, state }) => (
      <>
        <Noted note={dotted(`asked by ${person(requestedBy)}`, failures > 0 && plural(failures, "failed start"))}>
          <RecordLink to="jobs" id={id} main>
            {title}
          </RecordLink>
        </Noted>
        {error && state !== "done" && <Prose>{error.message}</Prose>}
      </>
    ),
  },
  { name: "Result", cell: (job) => <JobResult job={job} /> },
  {
    name: "Took",
    kind: "number",
    minor: true,
    cell: ({ startedAt, endedAt }) => startedAt && endedAt && duration(Date.parse(endedAt) - Date.parse(startedAt)),
  },
  { name: "Asked", cell: ({ createdAt }) => <Time at={createdAt} /> },
];

const RETRY: Column<Job> = {
  name: "Actions",
  kind: "actions",
  cell: (job) => job.state === "parked" && <ParkedActions job={job} />,
};

export function jobColumns(jobs: Job[]): Column<Job>[] {
  return jobs.some(({ state }) => state === "parked") ? [...COLUMNS, RETRY] : COLUMNS;
}

/** The columns of `more` follow the job's title. */
export function JobTable({ jobs, more = [] }: { jobs: Job[]; more?: Column<Job>[] }): ReactNode {
  return <Table rows={jobs} columns={jobColumns(jobs).toSpliced(2, 0, ...more)} keyOf={({ id }) => id} />;
}
