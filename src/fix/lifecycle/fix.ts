import { Refusal } from "../../base/refusal.ts";
import { toUsd } from "../../budget/money.ts";
import type { Judgement } from "../../judge/judgement.ts";
import { scrubberOf } from "../../judge/scrubber.ts";
import { underTrial } from "../../judge/trial/policy.ts";
import { deliver } from "../../repo/deliver.ts";
import type { Invocation } from "../../runs/invocation.ts";
import { openJudging } from "../../runs/judging/open.ts";
import { readWorkingState } from "../../runs/project.ts";
import { recordRun } from "../../runs/record-run.ts";
import { judgeWorkingTree } from "../../runs/run.ts";
import type { RunRecord } from "../../runs/run-record.ts";
import { newId } from "../../store/store.ts";
import { isOutside } from "../fixers.ts";
import { Journal } from "../journal.ts";
import { FixSession } from "../session.ts";
import type { SessionEvent, SessionRecord } from "../session-record.ts";
import { showSignsOfLife, watchForStop } from "../stop-request.ts";
import { saveRecord } from "../stored-record.ts";
import { closeSession, noteUnfixed, withReviews } from "./close.ts";
import { type FixJudging, type FixTerms, openFixJudging, startingContext } from "./plan.ts";
import { startSession } from "./start.ts";

export interface FixRequest extends FixTerms {
  onEvent?(event: SessionEvent, spend: { spentUsd: number; budgetUsd: number }): void;
}

export interface FixResult {
  session: SessionRecord;
  /** The run of the tree that the session left. */
  finalRun: RunRecord;
  hasModel: boolean;
}

/** The last judgement stands, unless it was not against the contract, or the user's tree has moved on from it. */
async function closingRun(from: Invocation, opened: FixJudging, judgement: Judgement): Promise<RunRecord> {
  const { state: found, context, store } = opened;
  const state = await readWorkingState(context.repo);
  if ((state.tree === judgement.tree && context.contract.tree === found.tree) || context.signal.aborted) {
    return recordRun(store, { context, judgement, head: state.head, source: "fix", partial: true });
  }
  // Tests that the user wrote meanwhile are theirs, as those at the start were.
  const again = { ...from, sandbox: context.sandbox, signal: context.signal, say: (): void => {} };
  const judging = await openJudging(again, state, "session");
  return (
    await judgeWorkingTree({ ...judging, context: underTrial(judging.context, context.trial) }, { source: "fix" })
  ).record;
}

export async function fix(from: Invocation, request: FixRequest): Promise<FixResult> {
  const stopper = new AbortController();
  const signal = AbortSignal.any([from.signal, stopper.signal]);
  const opened = await openFixJudging({ ...from, signal }, request);
  const { store } = opened;
  const id = newId();
  const asked = { id, terms: request, from, repo: opened.state.repo, say: from.say };
  const { ledger, fixers, plan, record, begin } = await startSession(opened, asked);
  const { context } = plan;
  const judging = { ...opened, context };
  await begin(store, plan.issues, null);
  const journal = new Journal(record, {
    store,
    scrub: scrubberOf(context),
    persist: (saved) => saveRecord(store, saved),
    listener: (event) =>
      request.onEvent?.(event, { spentUsd: toUsd(ledger.spentMicroUsd()), budgetUsd: record.budgetUsd }),
  });
  const start = { ...plan.start.judgement, findings: [] };
  const session = new FixSession(
    await startingContext(judging.state, context),
    { journal, ledger, deliver: (old, next) => deliver(context.repo, old, next) },
    start,
    plan,
  );
  // The signs of life come before the record, or a kill between the two would leave it running for ever.
  const watches = [watchForStop(store, id, stopper), showSignsOfLife(store, id)];
  const crashes: unknown[] = [];
  try {
    await journal.save();
    for (const fixer of fixers) await session.work(fixer);
    await noteUnfixed(judging, session.issues, record.run);
  } catch (error) {
    if (error instanceof Refusal) record.stoppedBy = { code: error.code, message: error.message };
    else crashes.push(error);
  }
  await Promise.all(watches.map((watch) => watch.stop()));
  const { run: finalRun } = await closeSession(record, {
    isInterrupted: signal.aborted,
    save: () => journal.save(),
    async leave() {
      if (crashes.length > 0) throw crashes[0];
      if (session.current === start) return { run: plan.start.record };
      return { run: await closingRun(from, judging, withReviews(session.current, record.issues)) };
    },
  });
  return {
    session: journal.scrubbed(),
    finalRun,
    hasModel: isOutside(request.fixer) || context.contract.config.agent.model !== undefined,
  };
}
