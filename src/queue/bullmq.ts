import {
  createPostgresBackend,
  DelayedError,
  type Job,
  type JobsOptions,
  type PostgresPoolConfig,
  Queue,
  Worker,
} from "bullmq";
import type { ClientBase } from "pg";
import { messageOf, Refusal } from "../base/refusal.ts";
import { SCHEMA } from "../store/team-mode.ts";
import type { Consumer, Intake, JobQueue } from "./queue.ts";

const QUEUE_SCHEMA = `${SCHEMA}_queue`;
const CONNECT_TIMEOUT_MS = 30_000;
const RETRY_MS = 1000;

/** A job that a lost connection failed here is still open in the table, and is offered again. */
const LEAVE_NO_TRACE = { removeOnComplete: true, removeOnFail: true };

/** Nothing reads BullMQ's own log of events, of which it would keep 10,000. */
const FEW_EVENTS = { streams: { events: { maxLen: 10 } } };

interface Producer {
  addBulk(jobs: { name: string; data: object; opts: JobsOptions }[]): Promise<unknown>;
  close(): Promise<void>;
}

/**
 * BullMQ would name its schema in the `options` with which a connection starts. The URL's own replace those, and
 * PgBouncer refuses them. So the URL always has its own, if only empty ones, and the schema is set afterwards.
 */
function connectionTo(url: string): PostgresPoolConfig {
  const connectionString = /[?&]options=/.test(url) ? url : `${url}${url.includes("?") ? "&" : "?"}options=`;
  const onConnect = (client: ClientBase): Promise<unknown> => client.query(`set search_path = ${QUEUE_SCHEMA}`);
  const pool = { max: 2, connectionTimeoutMillis: CONNECT_TIMEOUT_MS, onConnect };
  return { connectionString, schema: QUEUE_SCHEMA, migrate: true, ...pool };
}

async function consume(url: string, name: string, { concurrency, leaseMs, work, onError }: Intake): Promise<Consumer> {
  const take = async (job: Job, token?: string): Promise<void> => {
    const dueAt = await work(job.name).catch((error: unknown) => {
      onError(error);
      return new Date(Date.now() + RETRY_MS);
    });
    if (!dueAt) return;
    await job.moveToDelayed(dueAt.getTime(), token);
    throw new DelayedError();
  };
  const options = {
    connection: connectionTo(url),
    concurrency,
    runRetryDelay: RETRY_MS,
    // The table counts a job's crashes, and parks it.
    lockDuration: leaseMs,
    stalledInterval: Math.ceil(leaseMs / 4),
    maxStalledCount: 1_000_000,
  };
  const worker = new Worker(name, take, options, createPostgresBackend).on("error", onError);
  await worker.waitUntilReady().catch(async (error: unknown) => {
    await worker.close(true);
    throw new Refusal("DATABASE_UNREACHABLE", {
      problem: `The queue cannot be opened: ${messageOf(error)}.`,
      remedy: `Check that PostgreSQL runs, and that its user may create the schema ${QUEUE_SCHEMA}.`,
    });
  });
  return { drain: () => worker.close() };
}

/** One queue for each project. An id that is offered twice is in it once. */
export function bullQueue(url: string, projectId: string): JobQueue {
  let producer: Producer | undefined;
  const close = async (): Promise<void> => {
    const closing = producer;
    producer = undefined;
    await closing?.close();
  };
  return {
    close,
    consume: (intake) => consume(url, projectId, intake),
    async offer(ids) {
      if (ids.length === 0) return;
      producer ??= new Queue(projectId, { connection: connectionTo(url), ...FEW_EVENTS }, createPostgresBackend).on(
        "error",
        () => {},
      );
      try {
        await producer.addBulk(ids.map((id) => ({ name: id, data: {}, opts: { jobId: id, ...LEAVE_NO_TRACE } })));
      } catch (error) {
        // BullMQ remembers a first connection that failed.
        await close();
        throw error;
      }
    },
  };
}
