import { inProcessQueue } from "../../queue/in-process.ts";
import type { JobQueue } from "../../queue/queue.ts";
import { teamDatabaseUrl } from "../../store/team-mode.ts";
import { openRecords, type Records } from "../records.ts";

/** One clone's way to its project's jobs. */
export interface Jobs extends Records {
  queue: JobQueue;
  isTeam: boolean;
}

/** A part of pino's interface. */
export type Log = Record<"info" | "warn" | "error", (fields: object, message: string) => void>;

/** End with `queue.close()`. */
export async function openJobs(cwd: string): Promise<Jobs> {
  const { repo, store } = await openRecords(cwd);
  const url = teamDatabaseUrl();
  const queue = url ? (await import("../../queue/bullmq.ts")).bullQueue(url, store.projectId) : inProcessQueue(store);
  return { repo, store, queue, isTeam: url !== null };
}

export async function withJobs<T>(cwd: string, use: (jobs: Jobs) => Promise<T>): Promise<T> {
  const jobs = await openJobs(cwd);
  try {
    return await use(jobs);
  } finally {
    await jobs.queue.close();
  }
}
