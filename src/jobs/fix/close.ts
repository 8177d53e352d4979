import { decodeText, plural } from "../../base/text.ts";
import { formatSpend } from "../../budget/money.ts";
import { unmet } from "../../fix/examine.ts";
import { isOpen } from "../../fix/issues.ts";
import { closeSession, noteUnfixed, withReviews } from "../../fix/lifecycle/close.ts";
import type { IssueRecord, SessionRecord } from "../../fix/session-record.ts";
import { SESSION_STOPPED, stopRequest } from "../../fix/stop-request.ts";
import { currentRecord, recordText } from "../../fix/stored-record.ts";
import { type Judgement, verdictOf } from "../../judge/judgement.ts";
import { testsOf } from "../../judge/test-inventory.ts";
import { recordRun } from "../../runs/record-run.ts";
import type { RunRecord } from "../../runs/run-record.ts";
import { readFamily } from "../../store/jobs.ts";
import { setSessionRecord } from "../../store/sessions.ts";
import { spendByIssue } from "../../store/spending/calls.ts";
import { noticeJobs } from "../delivery/webhook.ts";
import { isTwin, type JobJudging, openOwnJudging } from "../judging.ts";
import { type Notice, payloadOf } from "../payloads.ts";
import type { Done, Task } from "../task.ts";
import { type Combination, combine } from "./combine.ts";
import { handOver } from "./hand-over.ts";
import { type FoundPatch, fixedToo, foundPatches, noteSpend } from "./issue.ts";
import { loadPlan, plannedContext, type SessionPlan } from "./plan.ts";

function demote(issue: IssueRecord, reason: string, patch: string | null): void {
  const candidates = patch === null ? [] : [{ description: issue.reason, patch, file: "" }];
  Object.assign(issue, { outcome: "unfixed", reason, patch: null, delivery: undefined, candidates });
}

/** Whatever a job wrote into the record, an issue is fixed only if the closing judgement shows it. */
async function settleIssues(
  task: Task,
  plan: SessionPlan,
  record: SessionRecord,
  combination: Combination,
): Promise<void> {
  const { kept, clashes, judgement } = combination;
  const tests = testsOf(judgement.runs);
  const textOf = async ({ patch }: FoundPatch): Promise<string> => decodeText(await task.store.blobs.get(patch));
  for (const { number, targets } of plan.issues.filter(isOpen)) {
    const issue = record.issues[number - 1] as IssueRecord;
    const own = kept.find((found) => found.number === number);
    const by = kept.find(({ mends }) => mends.includes(number)) ?? kept.at(-1);
    const [leftOut, clash] = [...clashes].find(([{ mends }]) => mends.includes(number)) ?? [];
    if (own) Object.assign(issue, { outcome: "fixed", patch: await textOf(own), candidates: [] });
    else if (by && unmet(targets, tests).length === 0) {
      Object.assign(issue, fixedToo(by.number, record.issues[by.number - 1]?.fixer ?? null));
    } else if (leftOut) {
      demote(
        issue,
        `A fix was found that holds alone, but not with the other patches. ${clash}`,
        await textOf(leftOut),
      );
    } else if (issue.outcome === "fixed")
      demote(issue, "Its job was cut off before it handed the fix in.", issue.patch);
  }
  record.issues = [...record.issues.slice(0, plan.issues.length), ...kept.flatMap(({ revealed }) => revealed)];
}

function closingRun(judging: JobJudging, judged: Judgement): Promise<RunRecord> {
  const { store, context, state } = judging;
  const runs = judged.runs.filter(({ suite }) => !isTwin(judging, suite));
  const judgement = { ...judged, runs, verdict: verdictOf(runs, judged.findings) };
  return recordRun(store, { context, judgement, head: state.head, source: "fix", partial: true, onOffer: true });
}

/** Judges the patches together. Null if none holds. */
async function gather(
  task: Task,
  plan: SessionPlan,
  record: SessionRecord,
): Promise<{ run: RunRecord; combination: Combination } | null> {
  const found = await foundPatches(task);
  if (found.length === 0) {
    await settleIssues(task, plan, record, { kept: [], clashes: new Map(), judgement: plan.start });
    return null;
  }
  const opened = await openOwnJudging(task, plan.source, plan.terms);
  const judging = { ...opened, context: await plannedContext(task, opened, plan) };
  const combination = await combine(task, judging.context, plan, found);
  await settleIssues(task, plan, record, combination);
  if (combination.kept.length === 0) return null;
  return { run: await closingRun(judging, withReviews(combination.judgement, record.issues)), combination };
}

/** Returns the numbers of the issues whose jobs are parked. */
async function noteParked({ store, job }: Task, record: SessionRecord): Promise<number[]> {
  const parked = (await readFamily(store, job.family_id)).filter(
    ({ kind, state }) => kind === "issue" && (state === "parked" || state === "dismissed"),
  );
  return parked.map((row) => {
    const { number } = payloadOf<"issue">(row);
    Object.assign(record.issues[number - 1] ?? {}, {
      outcome: "unfixed",
      patch: null,
      reason: `Its job is parked. ${row.reason}`,
    });
    return number;
  });
}

function noticeOf(
  { id, issues, spentUsd, spendUnknown, verdict, stoppedBy }: SessionRecord,
  { source }: SessionPlan,
): Notice {
  const fixed = issues.filter(({ outcome }) => outcome === "fixed").length;
  const spent = formatSpend(spentUsd, spendUnknown);
  return {
    headline: `Fixed ${fixed} of ${plural(issues.length, "issue")} on ${source.branch} for ${spent}. The verdict is ${verdict}.`,
    details: [...(stoppedBy ? [stoppedBy.message] : []), ...issues.map(({ outcome, title }) => `${outcome}: ${title}`)],
    branches: issues.flatMap(({ delivery }) => delivery?.branch ?? []),
    page: `/sessions/${id}`,
  };
}

/** Ends a queued session: judges its patches together, and hands them over. */
export async function closeJob(task: Task): Promise<Done> {
  const { store, job } = task;
  const plan = await loadPlan(task, payloadOf<"close">(job).plan);
  const record = await currentRecord(store, job.session_id ?? "");
  const parked = await noteParked(task, record);
  const worked = plan.issues.flatMap(({ number, targets }) => {
    const issue = record.issues[number - 1];
    return issue && issue.outcome !== "fixed" && !parked.includes(number) ? [{ number, targets, record: issue }] : [];
  });
  const stop = await stopRequest(store, record.id);
  record.stoppedBy ??= stop && { code: stop.code, message: stop.message };
  noteSpend(record, await spendByIssue(store, record.id));
  const gathered = await closeSession(record, {
    isInterrupted: record.stoppedBy?.code === SESSION_STOPPED,
    leave: () => gather(task, plan, record),
  });
  const handed = gathered && (await handOver(task, { plan, record, ...gathered }));
  const blob = await store.blobs.put(recordText(record));
  const isNews = plan.source.origin !== "working-tree" && (record.issues.length > 0 || record.verdict !== "green");
  return {
    run_id: record.finalRun,
    result: { source: plan.source, parcels: handed?.changes ?? [] },
    followUps: [...(handed?.followUps ?? []), ...(isNews ? noticeJobs(noticeOf(record, plan)) : [])],
    async effects(locked) {
      await setSessionRecord(locked, record.id, { record: blob, ended: true });
      await handed?.effects(locked);
      const isFirstClose = job.result === null;
      if (isFirstClose && !record.stoppedBy)
        await noteUnfixed({ store: locked, fixers: plan.fixers }, worked, record.run);
    },
  };
}
