import path from "node:path";
import { Refusal } from "../../base/refusal.ts";
import { SESSION_CAP } from "../../budget/caps.ts";
import { Ledger } from "../../budget/ledger.ts";
import { toMicroUsd, toUsd } from "../../budget/money.ts";
import { sharingIn } from "../../budget/sharing.ts";
import { type Contract, describeContract } from "../../contract/contract.ts";
import { sessionContract } from "../../contract/sealing.ts";
import { chooseFixers, isOutside } from "../../fix/fixers.ts";
import { type Issue, isOpen } from "../../fix/issues.ts";
import { Journal } from "../../fix/journal.ts";
import { FixSession } from "../../fix/session.ts";
import { SESSION_RECORD_VERSION, type SessionEvent, type SessionRecord } from "../../fix/session-record.ts";
import { showSignsOfLife, watchForStop } from "../../fix/stop-request.ts";
import { saveRecord } from "../../fix/stored-record.ts";
import type { JudgeContext } from "../../judge/context.ts";
import type { Judgement } from "../../judge/judgement.ts";
import { scrubberOf } from "../../judge/scrubber.ts";
import { deliver } from "../../repo/deliver.ts";
import type { Repo } from "../../repo/repo.ts";
import { insertSession } from "../../store/sessions.ts";
import { newId, type Store } from "../../store/store.ts";
import { extendStreak } from "../../store/streaks.ts";
import type { Invocation } from "../invocation.ts";
import { readWorkingState } from "../project.ts";
import { recordRun } from "../runs/record-run.ts";
import { judgeWorkingTree } from "../runs/run.ts";
import type { RunRecord } from "../runs/run-record.ts";
import { type FixScene, type FixTerms, openFixScene, planFix } from "./plan.ts";

export interface FixRequest extends FixTerms {
  onEvent?(event: SessionEvent, spend: { spentUsd: number; budgetUsd: number }): void;
}

export interface FixResult {
  session: SessionRecord;
  /** The run of the tree that the session left. */
  finalRun: RunRecord;
  hasModel: boolean;
}

/**
 * Patches are held against the tree that the session found, not against an older seal. So tests written since the
 * seal are frozen too, and the fix of a regression is probed like any other.
 */
export async function startingContract({
  state,
  context: { contract },
}: Pick<FixScene, "state" | "context">): Promise<Contract> {
  if (contract.tree === state.tree) return contract;
  return describeContract(state.repo, {
    origin: "session",
    tree: state.tree,
    seal: contract.seal,
    config: contract.config,
  });
}

/** The last judgement stands, unless it was not against the contract, or the user's tree has moved on from it. */
async function closingRun({ state: found, context, store }: FixScene, judgement: Judgement): Promise<RunRecord> {
  const state = await readWorkingState(context.repo);
  if ((state.tree === judgement.tree && context.contract.tree === found.tree) || context.signal.aborted) {
    const startedAt = new Date(Date.now() - judgement.runs.reduce((sum, { durationMs }) => sum + durationMs, 0));
    return recordRun(store, { context, judgement, head: state.head, source: "fix", startedAt, partial: true });
  }
  // Tests that the user wrote meanwhile are theirs, as those at the start were.
  const contract = await sessionContract(state);
  return (await judgeWorkingTree({ state, context: { ...context, contract }, store }, { source: "fix" })).record;
}

/** Counts only the issues that the last fixer saw through, not those that a stop or the budget cut off. */
export async function noteUnfixed(
  { store, fixers }: Pick<FixScene, "store" | "fixers">,
  issues: Issue[],
  runId: string,
): Promise<void> {
  const unfixed = issues.filter(({ record }) => record.outcome === "unfixed" || record.outcome === "gave-up");
  for (const test of unfixed.flatMap(({ targets }) => targets)) await extendStreak(store, test, fixers, runId);
}

export function sessionFolder({ stateDir }: Repo, id: string): string {
  return path.join(stateDir, "sessions", id);
}

export function newRecord(id: string, { state, context }: FixScene, start: RunRecord): SessionRecord {
  return {
    version: SESSION_RECORD_VERSION,
    id,
    state: "running",
    stoppedBy: null,
    startedAt: start.startedAt,
    run: start.id,
    finalRun: start.id,
    verdict: start.verdict,
    spentUsd: 0,
    budgetUsd: context.contract.config.agent.fix.maxBudgetUsd,
    issues: [],
    folder: sessionFolder(state.repo, id),
  };
}

/** Gives the session its budget, and writes down the issues that it will not take. */
export async function beginSession(
  scene: FixScene,
  record: SessionRecord,
  issues: Issue[],
  blob: string | null,
): Promise<void> {
  const { store, earlier, fixers, context } = scene;
  const { id, run, budgetUsd } = record;
  const asked = earlier?.record.id ?? null;
  await insertSession(store, {
    id,
    run_id: run,
    asked_run_id: asked,
    cap_micro_usd: toMicroUsd(budgetUsd),
    record: blob,
  });
  const ledger = sessionLedger(store, id, context);
  for (const { record: issue } of issues.filter((issue) => !isOpen(issue))) {
    await ledger.refuse(issue, fixers, `${issue.outcome}: ${issue.reason}`);
  }
}

export function sessionLedger(store: Store, id: string, context: JudgeContext): Ledger {
  return new Ledger(store, id, SESSION_CAP, sharingIn(context));
}

export async function fix(from: Invocation, request: FixRequest): Promise<FixResult> {
  const stopper = new AbortController();
  const signal = AbortSignal.any([from.signal, stopper.signal]);
  const scene = await openFixScene({ ...from, signal }, request);
  const { context, store } = scene;
  const id = newId();
  const ledger = sessionLedger(store, id, context);
  const fixers = await chooseFixers({ context, store, ledger, say: from.say }, request.fixer);

  const plan = await planFix(scene, request);
  const record = newRecord(id, scene, plan.start.record);
  await beginSession(scene, record, plan.issues, null);
  const journal = new Journal(record, {
    store,
    scrub: scrubberOf(context),
    persist: (saved) => saveRecord(store, saved),
    listener: (event) =>
      request.onEvent?.(event, { spentUsd: toUsd(ledger.spentMicroUsd()), budgetUsd: record.budgetUsd }),
  });
  const start = { ...plan.start.judgement, findings: [] };
  const session = new FixSession(
    { ...context, contract: await startingContract(scene) },
    { journal, ledger, deliver: (old, next) => deliver(context.repo, old, next) },
    start,
    plan,
  );
  // The signs of life come before the record, or a kill between the two would leave it running for ever.
  const watches = [watchForStop(store, id, stopper), showSignsOfLife(store, id)];
  try {
    await journal.save();
    for (const fixer of fixers) await session.work(fixer);
    await noteUnfixed(scene, session.issues, record.run);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    record.stoppedBy = { code: error.code, message: error.message };
  } finally {
    await Promise.all(watches.map((watch) => watch.stop()));
    record.state = signal.aborted ? "interrupted" : "ended";
    await journal.save();
  }
  const finalRun = session.current === start ? plan.start.record : await closingRun(scene, session.current);
  Object.assign(record, { finalRun: finalRun.id, verdict: finalRun.verdict });
  await journal.save();
  return {
    session: journal.scrubbed(),
    finalRun,
    hasModel: isOutside(request.fixer) || context.contract.config.agent.model !== undefined,
  };
}
