import { z } from "zod";
import { suiteNames } from "../../commands/views/suites.ts";
import { dismissJob, enqueueRun, retryJob } from "../../jobs/enqueue.ts";
import { fireSchedule, listSchedules } from "../../jobs/schedules/schedules.ts";
import { Job, JobCounts, JobState, Schedule, Worker } from "../../jobs/shapes.ts";
import { listJobs, listWorkers, showJob } from "../../jobs/views.ts";
import { countJobs } from "../../store/jobs.ts";
import { get, NAME, NEXT, named, PAGE, paged, post, REASON } from "../route.ts";

export const JOB_ROUTES = {
  listSuites: get("/suites", {
    summary: "List the suites of the server's checkout",
    reply: z.object({ suites: z.array(z.string()) }),
    handle: async ({ repo }) => ({ suites: await suiteNames(repo) }),
  }),
  startRun: post("/runs", "developer", {
    keepsNothing: true,
    summary: "Queue a run",
    status: 202,
    body: z.strictObject({ suite: NAME.optional(), branch: NAME.optional() }),
    reply: Job,
    handle: ({ jobs, caller, body }) => enqueueRun(jobs, { ...body, by: caller.name }),
  }),
  listJobs: get("/jobs", {
    summary: "List the jobs, newest first",
    query: z.object({ ...PAGE, state: JobState.optional(), schedule: NAME.optional() }),
    reply: z.object({ jobs: z.array(Job), next: NEXT }),
    handle: async ({ store, query }) => named("jobs", await listJobs(store, paged(query))),
  }),
  getJob: get("/jobs/{id}", {
    summary: "Show a job, with those that it led to",
    reply: z.object({ ...Job.shape, related: z.array(Job) }),
    handle: ({ store, id }) => showJob(store, id),
  }),
  retryJob: post("/jobs/{id}/retry", "developer", {
    summary: "Queue a parked job again",
    status: 202,
    reply: Job,
    handle: ({ jobs, id, caller }) => retryJob(jobs, id, caller.name),
  }),
  dismissJob: post("/jobs/{id}/dismiss", "developer", {
    summary: "Give up a parked job",
    body: z.strictObject({ reason: REASON.optional() }),
    reply: Job,
    handle: ({ store, id, caller, body }) => dismissJob(store, id, caller.name, body.reason),
  }),
  listWorkers: get("/workers", {
    summary: "List the workers, and count the open jobs",
    reply: z.object({ workers: z.array(Worker), counts: JobCounts }),
    handle: async ({ store }) => ({ workers: await listWorkers(store), counts: await countJobs(store) }),
  }),
  listSchedules: get("/schedules", {
    summary: "List the schedules",
    reply: z.object({ schedules: z.array(Schedule) }),
    handle: async ({ jobs }) => ({ schedules: await listSchedules(jobs) }),
  }),
  fireSchedule: post("/schedules/{id}/fire", "developer", {
    status: 202,
    summary: "Fire the schedule of this name now",
    reply: Job,
    handle: ({ jobs, id, caller }) => fireSchedule(jobs, id, caller.name),
  }),
};
