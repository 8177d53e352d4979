import { z } from "zod";
import { Job, JobCounts, JobState, Schedule, Worker } from "../../commands/views/shapes/jobs.ts";
import { suiteNames } from "../../commands/views/suites.ts";
import { enqueueRun } from "../../jobs/enqueue.ts";
import { dismissJob, retryJob } from "../../jobs/retry.ts";
import { fireSchedule, listSchedules } from "../../jobs/schedules/schedules.ts";
import { listJobs, listWorkers, showJob } from "../../jobs/views.ts";
import { countJobs } from "../../store/jobs.ts";
import { NAME, NEXT, named, PAGE, paged, REASON, route } from "../route.ts";

export const JOB_ROUTES = {
  listSuites: route({
    method: "get",
    path: "/suites",
    role: "viewer",
    summary: "List the suites of the server's checkout",
    reply: z.object({ suites: z.array(z.string()) }),
    handle: async ({ repo }) => ({ suites: await suiteNames(repo) }),
  }),
  startRun: route({
    method: "post",
    path: "/runs",
    keepsNothing: true,
    role: "developer",
    summary: "Queue a run",
    status: 202,
    body: z.strictObject({ suite: NAME.optional(), branch: NAME.optional() }),
    reply: Job,
    handle: ({ jobs, caller, body }) => enqueueRun(jobs, { ...body, by: caller.name }),
  }),
  listJobs: route({
    method: "get",
    path: "/jobs",
    role: "viewer",
    summary: "List the jobs, newest first",
    query: z.object({ ...PAGE, state: JobState.optional(), schedule: NAME.optional() }),
    reply: z.object({ jobs: z.array(Job), next: NEXT }),
    handle: async ({ store, query }) => named("jobs", await listJobs(store, paged(query))),
  }),
  getJob: route({
    method: "get",
    path: "/jobs/{id}",
    role: "viewer",
    summary: "Show a job, with those that it led to",
    reply: z.object({ ...Job.shape, related: z.array(Job) }),
    handle: ({ store, id }) => showJob(store, id),
  }),
  retryJob: route({
    method: "post",
    path: "/jobs/{id}/retry",
    role: "developer",
    summary: "Queue a parked job again",
    status: 202,
    reply: Job,
    handle: ({ jobs, id, caller }) => retryJob(jobs, id, caller.name),
  }),
  dismissJob: route({
    method: "post",
    path: "/jobs/{id}/dismiss",
    role: "developer",
    summary: "Give up a parked job",
    body: z.strictObject({ reason: REASON.optional() }),
    reply: Job,
    handle: ({ store, id, caller, body }) => dismissJob(store, id, caller.name, body.reason),
  }),
  listWorkers: route({
    method: "get",
    path: "/workers",
    role: "viewer",
    summary: "List the workers, and count the open jobs",
    reply: z.object({ workers: z.array(Worker), counts: JobCounts }),
    handle: async ({ store }) => ({ workers: await listWorkers(store), counts: await countJobs(store) }),
  }),
  listSchedules: route({
    method: "get",
    path: "/schedules",
    role: "viewer",
    summary: "List the schedules",
    reply: z.object({ schedules: z.array(Schedule) }),
    handle: async ({ jobs }) => ({ schedules: await listSchedules(jobs) }),
  }),
  fireSchedule: route({
    method: "post",
    path: "/schedules/{id}/fire",
    role: "developer",
    status: 202,
    summary: "Fire the schedule of this name now",
    reply: Job,
    handle: ({ jobs, id, caller }) => fireSchedule(jobs, id, caller.name),
  }),
};
