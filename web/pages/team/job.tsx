import { Link, Navigate } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useApi } from "../../api/queries.ts";
import type { ApiReply, Job } from "../../api/types.ts";
import { useMe } from "../../shell/me.tsx";
import { WORKERS } from "../../shell/places.ts";
import { useFilter } from "../../ui/address.ts";
import { dateTime, person } from "../../ui/format.ts";
import { Card, Facts, Page } from "../../ui/layout.tsx";
import { StatusBadge } from "../../ui/looks.tsx";
import { LoadedPage, Notice } from "../../ui/states.tsx";
import { Prose } from "../../ui/text.tsx";
import { JobResult, JobTable, ParkedActions } from "./jobs.tsx";

export function JobProgress({ job }: { job: Job }): ReactNode {
  const { teamMode } = useMe();
  const { state, error } = job;
  if (state === "done") return null;
  if (state === "dismissed") {
    return (
      <Notice tone="grey">
        <strong>The job was parked, and then dismissed.</strong>
        {error && <Prose>{error.message}</Prose>}
      </Notice>
    );
  }
  if (state === "parked") {
    return (
      <Notice tone="red" icon="alert">
        <strong>The job is parked, and will not run again by itself.</strong>
        {error && <Prose>{error.message}</Prose>}
        <ParkedActions job={job} explained />
      </Notice>
    );
  }
  const words = {
    waiting: "It waits for an earlier job.",
    queued: teamMode ? "It waits for a free worker. `fairgreen worker` starts one." : "It waits for its turn.",
    running: "It is running. This page follows it.",
  };
  return (
    <Notice tone="blue" icon={state === "running" ? "busy" : "clock"}>
      <Prose>{words[state]}</Prose>
      {error && <Prose muted>{`Its last start failed. ${error.message}`}</Prose>}
    </Notice>
  );
}

function WorkerLink({ id }: { id: string }): ReactNode {
  const workers = useApi<ApiReply<"listWorkers">>("/workers").data?.workers;
  const worker = workers?.find((each) => each.id === id);
  if (!worker) return workers && "One that has stopped since";
  return (
    <Link to="/workers" hash={id}>
      {worker.name}
    </Link>
  );
}

function JobView({ job }: { job: ApiReply<"getJob"> }): ReactNode {
  const { title, state, requestedBy, schedule, createdAt, startedAt, endedAt, failures, related } = job;
  const facts = {
    Result: (job.run ?? job.session ?? job.campaign) && <JobResult job={job} />,
    "Asked by": person(requestedBy),
    Schedule: schedule && <Link to="/schedules">{schedule}</Link>,
    Worker: job.worker && <WorkerLink id={job.worker} />,
    Asked: dateTime(createdAt),
    Started: startedAt && dateTime(startedAt),
    Ended: endedAt && dateTime(endedAt),
    "Failed starts": failures,
  };
  return (
    <Page title={title} parent={WORKERS} badge={<StatusBadge status={state} />}>
      <JobProgress job={job} />
      <Card title="About">
        <Facts facts={facts} />
      </Card>
      {related.length > 0 && (
        <Card title="From the same request" count={related.length} flush>
          <JobTable jobs={related} />
        </Card>
      )}
    </Page>
  );
}

export function JobPage({ id }: { id: string }): ReactNode {
  const query = useApi<ApiReply<"getJob">>(`/jobs/${id}`);
  const [follow] = useFilter("follow");
  if (follow && query.data?.state === "done" && query.data.run)
    return <Navigate to={`/runs/${query.data.run}`} replace />;
  return (
    <LoadedPage title="Job" parent={WORKERS} query={query}>
      {(job) => <JobView job={job} />}
    </LoadedPage>
  );
}
