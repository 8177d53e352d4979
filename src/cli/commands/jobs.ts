import { firstLine, indent, plural } from "../../base/text.ts";
import { dismissJob, retryJob } from "../../jobs/enqueue.ts";
import { withJobs } from "../../jobs/jobs.ts";
import type { JobView } from "../../jobs/shapes.ts";
import { listJobs, listWorkers } from "../../jobs/views.ts";
import { currentPerson } from "../../repo/repo.ts";
import { openDecider } from "../../runs/decider.ts";
import type { Invocation } from "../../runs/invocation.ts";
import { storeOf } from "../../runs/records.ts";
import { shortId } from "../../runs/run-record.ts";
import type { JobFilter } from "../../store/jobs.ts";
import type { Why } from "../execute.ts";
import type { CommandOutcome } from "../outcome.ts";
import { localTime, paint, table } from "../terminal.ts";

export function jobLines(jobs: JobView[]): string[] {
  const rows = table(jobs.map((job) => [shortId(job.id), localTime(job.createdAt), job.state, firstLine(job.title)]));
  return jobs.map(({ error }, at) => `${rows[at]}${error ? `\n${paint("red", indent(error.message, 10))}` : ""}`);
}

export async function jobsCommand(from: Invocation, filter: JobFilter): Promise<CommandOutcome> {
  const store = await storeOf(from);
  const [workers, { items: jobs }] = await Promise.all([listWorkers(store), listJobs(store, filter)]);
  const crew = workers.map(({ name, state, jobs }) => ["worker", name, state, plural(jobs.length, "job")]);
  const text = (): string =>
    [
      ...(crew.length > 0 ? table(crew) : ["No worker is running."]),
      "",
      ...(jobs.length > 0 ? jobLines(jobs) : ["No jobs. Schedules, the dashboard and `fix --queue` make them."]),
    ].join("\n");
  return { json: { workers, jobs }, text };
}

export function retryCommand({ cwd }: Invocation, id: string): Promise<CommandOutcome> {
  return withJobs(cwd, async (jobs) => {
    const job = await retryJob(jobs, id, await currentPerson(jobs.repo));
    return { json: job, text: () => `Job ${shortId(job.id)} is back in the queue.` };
  });
}

export async function dismissCommand(from: Invocation, id: string, { reason }: Why): Promise<CommandOutcome> {
  const { store, actor } = await openDecider(from);
  const job = await dismissJob(store, id, actor, reason);
  return { json: job, text: () => `Job ${shortId(job.id)} is dismissed.` };
}
