import os from "node:os";
import { version } from "../../package.json";
import { createQueue } from "../base/queue.ts";
import { messageOf, Refusal } from "../base/refusal.ts";
import { repeat } from "../base/repeat.ts";
import { inMs } from "../base/time.ts";
import { readConfig } from "../runs/project.ts";
import { pruneAsConfigured } from "../runs/upkeep/retention.ts";
import { probeSandbox, type Sandbox } from "../sandbox/isolation.ts";
import { freeJobsOfDeadWorkers } from "../store/job-lease.ts";
import { dueJobIds } from "../store/jobs.ts";
import { keepLease } from "../store/lease.ts";
import type { WorkerRow } from "../store/schema/jobs.ts";
import { newId, now } from "../store/store.ts";
import { noteWorker, removeWorker } from "../store/workers.ts";
import { offer } from "./enqueue.ts";
import type { Jobs, Log } from "./jobs.ts";
import { withheldOn } from "./withheld.ts";
import { type WorkerContext, workJob } from "./work-job.ts";

export interface WorkerOptions {
  concurrency: number;
  name?: string;
  /** How long after its last sign of life a job goes to another worker. */
  leaseSeconds?: number;
}

export interface Worker {
  id: string;
  name: string;
  /** Takes no more jobs, and ends those under way. */
  drain(): Promise<void>;
  /** Takes no more jobs, and puts those under way back. */
  stop(): Promise<void>;
}

/** They wait for models side by side, and run tests in turn. */
export const LAPTOP_CONCURRENCY = 3;

const LEASE_SECONDS = 20;
const MAX_OFFERED_AGAIN = 100;
const PRUNE_EVERY_MS = 6 * 3_600_000;

function requireSandbox({ isTeam }: Jobs, { confinesWrites }: Sandbox): void {
  if (!isTeam || confinesWrites || process.env.FAIRGREEN_ALLOW_UNSANDBOXED === "1") return;
  throw new Refusal("SANDBOX_NEEDED", {
    problem: "There is no sandbox here, so a test could read the database's URL and the keys out of this process.",
    remedy: "Install bubblewrap. If you trust all the code that is queued, set FAIRGREEN_ALLOW_UNSANDBOXED=1.",
  });
}

export async function startWorker(jobs: Jobs, log: Log, options: WorkerOptions): Promise<Worker> {
  const { store, queue } = jobs;
  const { concurrency, name = `${os.hostname()}:${process.pid}`, leaseSeconds = LEASE_SECONDS } = options;
  // A bad config is refused now, and not once for each job.
  const { variables, fromTests = [] } = withheldOn(jobs, readConfig(jobs.repo));
  const unoffered = fromTests.filter((variable) => !variables.includes(variable));
  if (unoffered.length > 0)
    log.info({ variables: unoffered }, "tests get these secrets only if a suite's env in this clone names them");
  const sandbox = await probeSandbox();
  requireSandbox(jobs, sandbox);
  const id = newId();
  const leaseMs = leaseSeconds * 1000;
  const stopper = new AbortController();
  const worker: WorkerContext = {
    ...jobs,
    sandbox,
    log,
    leaseMs,
    workerId: id,
    inTurn: createQueue(),
    signal: stopper.signal,
  };
  const onError = (error: unknown): void => log.warn({ reason: messageOf(error) }, "the queue cannot be used");

  let state: WorkerRow["state"] = "working";
  const facts = { id, name, version, concurrency, isolation: sandbox.name, started_at: now() };
  const showLife = (): Promise<void> => noteWorker(store, { ...facts, state, alive_until: inMs(leaseMs) });
  const consumer = await queue.consume({ concurrency, leaseMs, onError, work: (job) => workJob(worker, job) });
  await showLife().catch(onError);
  const beat = async (): Promise<void> => {
    await showLife();
    await freeJobsOfDeadWorkers(store);
    // A process can die between writing a job and offering it.
    await offer(jobs, await dueJobIds(store, MAX_OFFERED_AGAIN));
  };
  const heartbeat = keepLease(id, leaseMs, beat, onError);
  const onPruneError = (error: unknown): void => log.warn({ reason: messageOf(error) }, "old evidence was not dropped");
  const retention = repeat(PRUNE_EVERY_MS, () => pruneAsConfigured(jobs.repo, store), onPruneError);

  const drain = async (): Promise<void> => {
    state = "draining";
    await Promise.all([consumer.drain(), showLife().catch(onError)]);
    await Promise.all([heartbeat.stop(), retention.stop()]);
    await removeWorker(store, id).catch(onError);
  };
  const stop = (): Promise<void> => {
    stopper.abort(new Refusal("INTERRUPTED", { problem: "Its worker was stopped.", remedy: "It starts again." }));
    return drain();
  };
  return { id, name, drain, stop };
}
