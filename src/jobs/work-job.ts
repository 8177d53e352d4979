import { messageOf, Refusal } from "../base/refusal.ts";
import { repeat } from "../base/repeat.ts";
import { scrubbedJson, secretScrubber } from "../base/secrets.ts";
import { clip } from "../base/text.ts";
import { Postponed } from "../queue/postponed.ts";
import { holdingTrees } from "../repo/held.ts";
import { type JobEnding, JobLease, LEASE_LOST } from "../store/job-lease.ts";
import { readJob } from "../store/jobs.ts";
import { publishJob, withdrawJob } from "./delivery/publish.ts";
import { noticeJobs, notifyJob } from "./delivery/webhook.ts";
import { offer } from "./enqueue.ts";
import { applyJob } from "./fix/apply.ts";
import { closeJob } from "./fix/close.ts";
import { issueJob } from "./fix/issue.ts";
import { planJob } from "./fix/plan.ts";
import { proposeJob, verifyJob } from "./heal-jobs.ts";
import { holdSources } from "./held-sources.ts";
import { runJob } from "./run-job.ts";
import type { JobKind } from "./shapes.ts";
import { type Done, isTransient, type Task } from "./task.ts";

const HANDLERS: Record<JobKind, (task: Task) => Promise<Done>> = {
  run: runJob,
  fix: planJob,
  issue: issueJob,
  close: closeJob,
  apply: applyJob,
  propose: proposeJob,
  verify: verifyJob,
  publish: publishJob,
  withdraw: withdrawJob,
  notify: notifyJob,
};

function handle(task: Task): Promise<Done> {
  const handler = HANDLERS[task.job.kind as JobKind];
  if (handler) return handler(task);
  throw new Refusal("JOB_UNKNOWN", {
    problem: `This worker knows no job of the kind "${task.job.kind}".`,
    remedy: "Upgrade every worker, then try the job again.",
  });
}

/** A job that has crashed or failed this often is parked. */
const MAX_FAILURES = 5;
/** Each later pause is four times the one before. */
const FIRST_PAUSE_MS = 1000;
const MAX_REASON_LENGTH = 4000;

/** What stays the same for all of one worker's jobs. */
export interface WorkerContext extends Omit<Task, "job" | "from" | "checkpoint" | "requireLease"> {
  workerId: string;
  leaseMs: number;
  /** Cuts its jobs short, and puts them back. */
  signal: AbortSignal;
}

type JobFailure = Required<Pick<JobEnding, "error_code" | "reason">>;

const codeOf = (error: unknown): string => (error instanceof Refusal ? error.code : "INTERNAL");

function failureOf({ repo }: WorkerContext, error: unknown): JobFailure {
  const reason = error instanceof Error && !(error instanceof Refusal) ? `${error.stack}` : messageOf(error);
  const failure = { error_code: codeOf(error), reason };
  const scrubbed = scrubbedJson(failure, secretScrubber(repo.root, []));
  return { ...scrubbed, reason: clip(scrubbed.reason, MAX_REASON_LENGTH) };
}

/** A write that the database cut off is made again. If it had gone through, the lease turns the second one away. */
async function end(worker: WorkerContext, lease: JobLease, ending: JobEnding): Promise<void> {
  const released = await lease.end(ending).catch((error: unknown) => {
    if (codeOf(error) !== "DATABASE_UNREACHABLE") throw error;
    return lease.end(ending);
  });
  await holdSources(worker);
  await offer(worker, released);
}

async function park(worker: WorkerContext, lease: JobLease, failure: JobFailure): Promise<void> {
  const { id, kind, title } = lease.job;
  const notice = { headline: `A job is parked: ${title}`, details: [failure.reason], branches: [], page: "/workers" };
  await end(worker, lease, { state: "parked", ...failure, followUps: kind === "notify" ? [] : noticeJobs(notice) });
  worker.log.error({ job: id, kind, code: failure.error_code, reason: failure.reason }, "job parked");
}

async function perform(worker: WorkerContext, lease: JobLease): Promise<void> {
  const { repo, log, leaseMs, sandbox } = worker;
  const { job } = lease;
  const lost = new AbortController();
  const requireLease = (): Promise<void> => lease.renew();
  const renewal = repeat(leaseMs / 4, requireLease, (error) => codeOf(error) === LEASE_LOST && lost.abort(error));
  const signal = AbortSignal.any([worker.signal, lost.signal]);
  const say = (line: string): void => log.info({ job: job.id }, line);
  const from = { cwd: repo.root, sandbox, signal, progress: () => {}, say };
  const checkpoint = (note: object): Promise<void> => lease.write({ result: JSON.stringify(note) });
  const startedAt = Date.now();
  try {
    const { result, followUps = [], ...done } = await handle({ ...worker, job, from, checkpoint, requireLease });
    await end(worker, lease, { state: "done", ...done, followUps, ...(result && { result: JSON.stringify(result) }) });
    log.info({ job: job.id, kind: job.kind, ms: Date.now() - startedAt }, "job done");
  } finally {
    await renewal.stop();
  }
}

async function recover(worker: WorkerContext, lease: JobLease, error: unknown): Promise<void> {
  const { id, failures } = lease.job;
  if (codeOf(error) === LEASE_LOST) return worker.log.warn({ job: id }, "job taken over by another worker");
  if (worker.signal.aborted) return lease.giveBack(0);
  const failure = failureOf(worker, error);
  if (!isTransient(error) || failures + 1 >= MAX_FAILURES) return park(worker, lease, failure);
  const pauseMs = Math.max(FIRST_PAUSE_MS * 4 ** failures, error instanceof Postponed ? error.pauseMs : 0);
  worker.log.warn({ job: id, code: failure.error_code, reason: failure.reason, pauseMs }, "job will be tried again");
  await lease.giveBack(pauseMs, failure);
}

/** Works a job, if it is this worker's to take. Resolves to null once it has ended, or else to when it is next due. */
export async function workJob(worker: WorkerContext, id: string): Promise<Date | null> {
  const { store, workerId, leaseMs, log } = worker;
  const seen = await readJob(store, id);
  const lease = seen && !worker.signal.aborted && (await JobLease.take(store, seen, workerId, leaseMs));
  if (lease) {
    const { kind, title, failures } = lease.job;
    log.info({ job: id, kind, title, failures }, "job started");
    const reason = `It was started ${failures} times, and never ended. The last time, its worker stopped answering.`;
    if (failures >= MAX_FAILURES) await park(worker, lease, { error_code: "WORKER_LOST", reason });
    else await holdingTrees(() => perform(worker, lease)).catch((error: unknown) => recover(worker, lease, error));
  }
  const left = await readJob(store, id);
  return left?.state === "queued" || left?.state === "running" ? new Date(left.due_at) : null;
}
