import { setTimeout as sleep } from "node:timers/promises";
import { Refusal } from "../base/refusal.ts";
import { firstLine } from "../base/text.ts";
import type { Invocation } from "../runs/invocation.ts";
import { shortId } from "../runs/run-record.ts";
import { OPEN_STATES, readFamily } from "../store/jobs.ts";
import type { JobRow } from "../store/schema/jobs.ts";
import { hasLiveWorker } from "../store/workers.ts";
import type { Jobs, Log } from "./jobs.ts";
import type { JobKind, JobView } from "./shapes.ts";
import { jobView } from "./views.ts";
import type { Worker } from "./worker.ts";

const POLL_MS = 300;

export const NO_WORKER =
  "No worker is running. The job waits for `fairgreen worker`, or on a laptop `fairgreen serve`.";

/** A webhook that is down keeps nobody waiting. */
const isAwaited = ({ state, kind, failures }: JobRow): boolean =>
  OPEN_STATES.includes(state) && (kind !== "notify" || failures === 0);

/** On a laptop with no server, whoever waits does the work. */
async function standIn(jobs: Jobs, from: Invocation): Promise<Worker> {
  const { startWorker, LAPTOP_CONCURRENCY } = await import("./worker.ts");
  const quiet: Log = { info: () => {}, warn: (_, message) => from.say(message), error: () => {} };
  return startWorker(jobs, quiet, { concurrency: LAPTOP_CONCURRENCY });
}

/** Waits for a job and all that it leads to, and returns them. Interrupting it leaves them in the queue. */
export async function awaitFamily(
  jobs: Jobs,
  from: Invocation,
  family: string,
  onPoll?: () => Promise<void>,
): Promise<JobView[]> {
  let worker: Worker | undefined;
  if (jobs.isTeam && !(await hasLiveWorker(jobs.store))) from.say(NO_WORKER);
  try {
    for (;;) {
      const rows = await readFamily(jobs.store, family);
      await onPoll?.();
      const open = rows.filter(isAwaited);
      const current = open.find(({ state }) => state === "running") ?? open[0];
      if (!current) return rows.map(jobView);
      if (!jobs.isTeam && !worker && !(await hasLiveWorker(jobs.store))) worker = await standIn(jobs, from);
      from.progress(`${current.state}: ${current.title}${current.reason ? ` (${firstLine(current.reason)})` : ""}`);
      await sleep(POLL_MS);
      from.signal.throwIfAborted();
    }
  } finally {
    await worker?.stop();
  }
}

/** Without the first and the last job of a session, there is no result. */
export function requireNotParked(family: JobView[], needed: readonly JobKind[] = ["run", "fix", "close"]): void {
  const parked = family.find(({ kind, state }) => state === "parked" && needed.includes(kind));
  if (!parked?.error) return;
  throw new Refusal(parked.error.code, {
    problem: parked.error.message,
    remedy: `The job is parked. \`fairgreen jobs retry ${shortId(parked.id)}\` starts it again.`,
  });
}
