import { loadRun } from "../runs/history.ts";
import { describeCounts, doubtsOf } from "../runs/reports/wording.ts";
import { judgeWorkingTree, selectSuites } from "../runs/run.ts";
import type { RunRecord } from "../runs/run-record.ts";
import { deleteResults } from "../store/results.ts";
import { listRunRows } from "../store/runs.ts";
import { newId } from "../store/store.ts";
import { noticeJobs } from "./delivery/webhook.ts";
import { fixJob } from "./enqueue.ts";
import { draftJobs } from "./heal-jobs.ts";
import { isTwin, openOwnJudging } from "./judging.ts";
import { type JobSource, payloadOf, type RunScope, resultOf, type StoredSource, upgradeSource } from "./payloads.ts";
import { resolveSource } from "./source.ts";
import type { Done, Task } from "./task.ts";

interface Begun {
  run: string;
  source: StoredSource;
}

/** The run of a start that was cut off between recording it and ending. */
async function recordedEarlier({ store }: Task, begun: Begun | null): Promise<RunRecord | null> {
  if (!begun) return null;
  if ((await listRunRows(store, 1, begun.run)).length > 0) return (await loadRun(store, begun.run)).record;
  await deleteResults(store, begun.run);
  return null;
}

async function runAfresh(task: Task, source: JobSource, scope: RunScope): Promise<RunRecord> {
  const judging = await openOwnJudging(task, source, scope);
  const suites = selectSuites(judging.context.contract, scope.suite).filter(({ name }) => !isTwin(judging, name));
  return task.inTurn(async () => {
    const id = newId();
    await task.checkpoint({ run: id, source } satisfies Begun);
    return (await judgeWorkingTree(judging, { id, suites, source: task.job.schedule ? "schedule" : "run" })).record;
  });
}

export async function runJob(task: Task): Promise<Done> {
  const { source: wanted, autofix, suite, args } = payloadOf<"run">(task.job);
  const { schedule } = task.job;
  const begun = resultOf<Begun>(task.job);
  const source = begun ? upgradeSource(begun.source, "run") : await resolveSource(task, wanted, task.log);
  const run = (await recordedEarlier(task, begun)) ?? (await runAfresh(task, source, { suite, args }));
  const drafts = run.verdict === "red" ? await draftJobs(task, run.id, source) : [];
  if (autofix && run.verdict === "red") {
    return { run_id: run.id, followUps: [fixJob({ source, suite, args, run: run.id }), ...drafts] };
  }
  if (!schedule || run.verdict === "green") return { run_id: run.id };
  const followUps = noticeJobs({
    headline: `Schedule ${schedule} is ${run.verdict} on ${source.branch}: ${describeCounts(run.tests)}.`,
    details: [
      ...run.clusters.map(({ title }) => title),
      ...run.findings.map(({ message }) => message),
      ...doubtsOf(run),
    ],
    branches: [],
    page: `/runs/${run.id}`,
  });
  return { run_id: run.id, followUps: [...followUps, ...drafts] };
}
