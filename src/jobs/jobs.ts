import { Refusal } from "../base/refusal.ts";
import { inProcessQueue } from "../queue/in-process.ts";
import type { JobQueue } from "../queue/queue.ts";
import { openSandboxedRepo } from "../repo/read-only.ts";
import type { Records } from "../runs/records.ts";
import { loadDriver, openStore } from "../store/store.ts";
import { teamDatabaseUrl } from "../store/team-mode.ts";

/** One clone's way to its project's jobs. */
export interface Jobs extends Records {
  queue: JobQueue;
  isTeam: boolean;
}

/** A part of pino's interface. */
export type Log = Record<"info" | "warn" | "error", (fields: object, message: string) => void>;

export function readOnlyRefusal(lost: string): Refusal {
  return new Refusal("GIT_READ_ONLY", {
    problem: `\`.git\` cannot be written here, so ${lost}.`,
    remedy: "Start this outside the sandbox. Runs, and fixes that you wait for, work here.",
  });
}

/**
 * End with `queue.close()`. Where `.git` is read-only, a laptop's queue is a stand-in that nobody outside sees. So it
 * serves only a process that `worksAlone`: one that does the jobs that it asks for.
 */
export async function openJobs(cwd: string, { worksAlone = false } = {}): Promise<Jobs> {
  const url = teamDatabaseUrl();
  const [repo] = await Promise.all([openSandboxedRepo(cwd), loadDriver()]);
  if (repo.isReadOnly && !url && !worksAlone) throw readOnlyRefusal("no other process would see the queue");
  const store = await openStore(repo);
  const queue = url ? (await import("../queue/bullmq.ts")).bullQueue(url, store.projectId) : inProcessQueue(store);
  return { repo, store, queue, isTeam: url !== null };
}

export async function withJobs<T>(
  cwd: string,
  use: (jobs: Jobs) => Promise<T>,
  options?: { worksAlone: boolean },
): Promise<T> {
  const jobs = await openJobs(cwd, options);
  try {
    return await use(jobs);
  } finally {
    await jobs.queue.close();
  }
}
