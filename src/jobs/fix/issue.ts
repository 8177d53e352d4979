import { Refusal } from "../../base/refusal.ts";
import { toUsd } from "../../budget/money.ts";
import { earlierPatchFixer } from "../../fix/earlier-patch.ts";
import { unmet } from "../../fix/examine.ts";
import type { Fixer } from "../../fix/fixer.ts";
import { chooseFixers } from "../../fix/fixers.ts";
import { type Issue, isOpen } from "../../fix/issues.ts";
import { Journal } from "../../fix/journal.ts";
import { sessionFolder, sessionLedger } from "../../fix/lifecycle/start.ts";
import { FixSession } from "../../fix/session.ts";
import { keepJudgement } from "../../fix/session-judge.ts";
import type { IssueRecord, SessionRecord } from "../../fix/session-record.ts";
import { stopRequest, watchForStop } from "../../fix/stop-request.ts";
import { changeRecord, currentRecord } from "../../fix/stored-record.ts";
import { scrubberOf } from "../../judge/scrubber.ts";
import { testsOf } from "../../judge/test-inventory.ts";
import type { Delivery } from "../../repo/deliver.ts";
import { patchBetween } from "../../repo/trees.ts";
import { readDelivery } from "../../store/deliveries.ts";
import { LEASE_LOST } from "../../store/job-lease.ts";
import { readFamily } from "../../store/jobs.ts";
import { spendByIssue } from "../../store/spending/calls.ts";
import { openOwnJudging } from "../judging.ts";
import { payloadOf, resultOf } from "../payloads.ts";
import { type Done, isTransient, type Task } from "../task.ts";
import { loadPlan, plannedContext, type SessionPlan } from "./plan.ts";

/** These end one start of a job. Any other refusal ends the session, as it does on the command line. */
const WORKER_LEFT = ["INTERRUPTED", LEASE_LOST];

const RESTARTED = "The work on this issue was cut off, and restarted here. What it had spent still counts.";

/** A patch on the session's starting tree, which the judge accepted on its own. */
export interface FoundPatch {
  number: number;
  /** A blob. */
  patch: string;
  /** The numbers of all the issues whose tests pass with it. */
  mends: number[];
  /** Issues that came to light once it had mended a build. */
  revealed: IssueRecord[];
  /** A blob: the judgement of the tree with this patch alone. */
  judged?: string;
}

/** The patches that the session's jobs have ended with so far. */
export async function foundPatches({ store, job }: Task): Promise<FoundPatch[]> {
  const family = await readFamily(store, job.family_id);
  const done = family.filter(({ kind, state }) => kind === "issue" && state === "done");
  return done.flatMap((row) => resultOf<{ found?: FoundPatch }>(row)?.found ?? []);
}

export function fixedToo(by: number, fixer: string | null): Partial<IssueRecord> {
  const reason = `The patch for issue ${by} fixed it too.`;
  return { outcome: "fixed", fixer, reason, patch: null, candidates: [], delivery: undefined };
}

/** From the ledger, which also knows what a worker spent before it crashed. */
export function noteSpend(record: SessionRecord, spend: Map<string, number>): void {
  for (const issue of record.issues) issue.spentUsd = toUsd(spend.get(issue.id) ?? 0);
  record.spentUsd = toUsd([...spend.values()].reduce((sum, amount) => sum + amount, 0));
  if (record.issues.some(({ spendUnknown }) => spendUnknown)) record.spendUnknown = true;
}

/** Writes this worker's part of a record that others are writing too. */
async function share(
  { store, job, requireLease }: Task,
  number: number,
  own: Partial<IssueRecord>,
  stoppedBy: SessionRecord["stoppedBy"] = null,
): Promise<void> {
  const id = job.session_id ?? "";
  const spend = await spendByIssue(store, id);
  await requireLease();
  await changeRecord(store, id, (record) => {
    Object.assign(record.issues[number - 1] ?? {}, own);
    Object.assign(record, { state: "running", stoppedBy: record.stoppedBy ?? stoppedBy });
    noteSpend(record, spend);
  });
}

/** A file on this worker is of no use to a reader elsewhere. */
function portable(issue: IssueRecord | undefined): Partial<IssueRecord> {
  return { ...issue, candidates: issue?.candidates.map((candidate) => ({ ...candidate, file: "" })) ?? [] };
}

/** A patch that a crashed start had found, or the one that still waits on the cause's branch, is not paid for again. */
async function freeFixers({ store, job }: Task, plan: SessionPlan, number: number): Promise<Fixer[]> {
  const noted = resultOf<{ patch?: string }>(job)?.patch;
  if (noted) return [earlierPatchFixer(await store.blobs.get(noted), "It was found before this job was cut off.")];
  const branch = plan.branches[number] ?? "";
  const delivered =
    plan.terms.retrySkipped || plan.terms.fixer || plan.terms.hint ? undefined : await readDelivery(store, branch);
  return delivered ? [earlierPatchFixer(delivered.patch, `The patch on ${branch} still fixes it.`)] : [];
}

async function work(
  task: Task,
  plan: SessionPlan,
  issue: Issue,
  stored: SessionRecord,
): Promise<FoundPatch | undefined> {
  const { store, repo, inTurn, log } = task;
  const { number } = issue;
  const judging = await openOwnJudging(task, plan.source, plan.terms);
  const context = await plannedContext(task, judging, plan);
  const ledger = sessionLedger(store, stored.id, context);
  const journal = new Journal(
    { ...stored, issues: [], folder: sessionFolder(repo, stored.id) },
    {
      store,
      scrub: scrubberOf(context),
      issue: number,
      persist: ({ issues, stoppedBy }) => share(task, number, portable(issues[0]), stoppedBy),
    },
  );
  if (task.job.claims > 1) journal.emit({ issue: number, type: "note", text: RESTARTED });
  let patch: string | undefined;
  const deliver = async (_: string, tree: string): Promise<Delivery> => {
    patch = await store.blobs.put(await patchBetween(repo, plan.start.tree, tree));
    await task.checkpoint({ patch });
    return { applied: true, replaced: new Map() };
  };
  const session = new FixSession(context, { journal, ledger, deliver, inTurn }, plan.start, {
    ...plan,
    issues: [issue],
  });
  const sharedAmong = Math.min(plan.issues.filter(isOpen).length, context.contract.config.agent.fix.maxParallelWorkers);
  try {
    const setup = { context, store, ledger, sharedAmong, say: (line: string) => log.info({}, line) };
    const fixers = [
      ...(await freeFixers(task, plan, number)),
      ...(await chooseFixers(setup, plan.terms.fixer, plan.terms.hint)),
    ];
    for (const fixer of fixers) await session.work(fixer);
  } catch (error) {
    if (!(error instanceof Refusal) || isTransient(error) || WORKER_LEFT.includes(error.code)) throw error;
    journal.record.stoppedBy = { code: error.code, message: error.message };
  }
  await journal.save();
  const tests = testsOf(session.current.runs);
  const mends = plan.issues.filter(({ targets }) => targets.length > 0 && unmet(targets, tests).length === 0);
  const revealed = journal.scrubbed().issues.slice(1);
  if (patch === undefined) return undefined;
  const judged = await keepJudgement(store, context, session.current);
  return { number, patch, revealed, judged, mends: mends.map((mended) => mended.number) };
}

export async function issueJob(task: Task): Promise<Done> {
  const { store, job, from } = task;
  const { plan: blob, number } = payloadOf<"issue">(job);
  const stored = await currentRecord(store, job.session_id ?? "");
  if (stored.stoppedBy || (await stopRequest(store, stored.id))) return { result: {} };
  const other = (await foundPatches(task)).find(({ mends }) => mends.includes(number));
  if (other) {
    await share(task, number, fixedToo(other.number, stored.issues[other.number - 1]?.fixer ?? null));
    return { result: {} };
  }
  const plan = await loadPlan(task, blob);
  const issue = plan.issues[number - 1] as Issue;
  const stopper = new AbortController();
  const watch = watchForStop(store, stored.id, stopper);
  try {
    const signal = AbortSignal.any([from.signal, stopper.signal]);
    return { result: { found: await work({ ...task, from: { ...from, signal } }, plan, issue, stored) } };
  } catch (error) {
    if (error === stopper.signal.reason) return { result: {} };
    throw error;
  } finally {
    await watch.stop();
  }
}
