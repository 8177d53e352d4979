import { z } from "zod";
import { JOB_STATES } from "../store/schema/jobs.ts";

const text = z.string();
const maybe = text.nullable();

export const JOB_KINDS = [
  "run",
  "fix",
  "issue",
  "close",
  "apply",
  "propose",
  "verify",
  "publish",
  "withdraw",
  "notify",
] as const;

export type JobKind = (typeof JOB_KINDS)[number];

export const JobState = z.enum(JOB_STATES);

export const Job = z
  .object({
    id: text,
    kind: z.enum(JOB_KINDS),
    title: text,
    state: JobState,
    family: text.describe("The first job of those that one request led to"),
    requestedBy: text,
    schedule: maybe,
    /** What it made, or works on. */
    run: maybe,
    session: maybe,
    campaign: maybe,
    worker: maybe,
    /** Starts that ended in a crash or an error. */
    failures: z.int(),
    /** Why it is parked, or why its last start failed. */
    error: z.object({ code: text, message: text }).nullable(),
    createdAt: text,
    startedAt: maybe,
    endedAt: maybe,
  })
  .meta({ id: "Job" });
export type JobView = z.infer<typeof Job>;

export const Worker = z.object({
  id: text,
  name: text,
  version: text,
  isolation: text,
  concurrency: z.int(),
  /** `lost`: it stopped answering. */
  state: z.enum(["working", "draining", "lost"]),
  startedAt: text,
  jobs: z.array(Job),
});
export type WorkerView = z.infer<typeof Worker>;

export const JobCounts = z.object({ waiting: z.int(), queued: z.int(), running: z.int(), parked: z.int() });

export const Schedule = z.object({
  name: text,
  cron: text,
  timezone: text,
  /** Null for the default branch. */
  branch: maybe,
  suite: maybe,
  args: z.array(text),
  autofix: z.boolean(),
  next: z.array(text).describe("The next firings"),
  /** Whether a firing, or the fix that it led to, is under way. */
  isRunning: z.boolean(),
  last: Job.nullable(),
});
export type ScheduleView = z.infer<typeof Schedule>;
