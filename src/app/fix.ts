import path from "node:path";
import { Refusal } from "../base/refusal.ts";
import { Ledger } from "../budget/ledger.ts";
import { toMicroUsd, toUsd } from "../budget/money.ts";
import { sessionContract } from "../contract/sealing.ts";
import { chooseFixers, type FixerName } from "../fix/fixers.ts";
import { Journal } from "../fix/journal.ts";
import { FixSession } from "../fix/session.ts";
import { SESSION_RECORD_VERSION, type SessionEvent, type SessionRecord } from "../fix/session-record.ts";
import type { JudgeContext } from "../judge/context.ts";
import type { Judgement } from "../judge/judgement.ts";
import { testKey, testsOf } from "../judge/roll-call.ts";
import { probeSandbox } from "../sandbox/isolation.ts";
import { insertSession } from "../store/sessions.ts";
import { newId, openStore, type Store } from "../store/store.ts";
import { loadRun, type StoredRun } from "./history.ts";
import { otherCommitWarning, type Reproduction, reproduce } from "./import/reproduce.ts";
import type { Invocation } from "./invocation.ts";
import { judgeContext, openProject, readWorkingState } from "./project.ts";
import { recordRun } from "./record-run.ts";
import { judgeWorkingTree } from "./run.ts";
import type { RunRecord } from "./run-record.ts";

export interface FixRequest {
  /** Take only the failures that this run had. */
  run?: string;
  fixer?: FixerName;
  onEvent?(event: SessionEvent, spend: { spentUsd: number; budgetUsd: number }): void;
}

export interface FixResult {
  session: SessionRecord;
  /** The run of the tree that the session left. */
  finalRun: RunRecord;
  hasModel: boolean;
}

/** A breach is for a person to settle first: any patch would be judged a breach with it. */
async function failuresToFix(start: Judgement, earlier: StoredRun | null): Promise<Reproduction> {
  if (earlier?.record.source === "import") return reproduce(earlier, start);
  const wanted = new Set<string>();
  for await (const test of earlier?.readTests() ?? []) if (test.status === "failed") wanted.add(testKey(test));
  const tests = start.verdict === "red" ? testsOf(start.runs) : [];
  return { failures: tests.filter((test) => !earlier || wanted.has(testKey(test))), skipped: [] };
}

/** The last judgement stands, unless the user's tree has moved on from the one that was judged. */
async function closingRun(context: JudgeContext, store: Store, judgement: Judgement): Promise<RunRecord> {
  const startedAt = new Date();
  const state = await readWorkingState(context.repo);
  if (state.tree === judgement.tree || context.signal.aborted) {
    const judgedFor = judgement.runs.reduce((sum, { durationMs }) => sum + durationMs, 0);
    startedAt.setTime(startedAt.getTime() - judgedFor);
    return recordRun(store, { context, judgement, head: state.head, source: "fix", startedAt, partial: true });
  }
  // Tests that the user wrote meanwhile are theirs, as those at the start were.
  const contract = await sessionContract(state);
  return (await judgeWorkingTree({ state, context: { ...context, contract }, store }, { source: "fix" })).record;
}

export async function fix(from: Invocation, request: FixRequest): Promise<FixResult> {
  const [state, sandbox] = await Promise.all([openProject(from.cwd), probeSandbox()]);
  const [contract, store] = await Promise.all([sessionContract(state), openStore(state.repo.stateDir)]);
  const earlier = request.run === undefined ? null : await loadRun(store, request.run);
  const warning = earlier && otherCommitWarning(earlier.record, state.head);
  if (warning) from.say(warning);
  const context = judgeContext(state, contract, sandbox, from);
  const { model, fix: limits } = contract.config.agent;
  const id = newId();
  const ledger = new Ledger(store, id);
  const fixers = await chooseFixers({ context, ledger, say: from.say }, request.fixer);

  const start = await judgeWorkingTree({ state, context, store }, { source: "fix" });
  const record: SessionRecord = {
    ...{ version: SESSION_RECORD_VERSION, id, state: "running", stoppedBy: null, startedAt: start.record.startedAt },
    ...{ run: start.record.id, finalRun: start.record.id, verdict: start.record.verdict },
    ...{ spentUsd: 0, budgetUsd: limits.maxBudgetUsd, issues: [] },
    folder: path.join(state.repo.stateDir, "sessions", id),
  };
  await insertSession(store, id, record.run, toMicroUsd(limits.maxBudgetUsd));
  const journal = new Journal(store, record, (event) => {
    request.onEvent?.(event, { spentUsd: toUsd(ledger.spentMicroUsd()), budgetUsd: record.budgetUsd });
  });
  const { failures, skipped } = await failuresToFix(start.judgement, earlier);
  const session = new FixSession(context, { journal, ledger }, start.judgement, failures);
  await journal.save();

  let finalRun = start.record;
  try {
    for (const fixer of fixers) await session.work(fixer);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    record.stoppedBy = { code: error.code, message: error.message };
  } finally {
    // They come last, since the session numbers its issues by their place.
    record.issues.push(...skipped);
    record.state = from.signal.aborted ? "interrupted" : "ended";
    await journal.save();
  }
  if (session.current !== start.judgement) finalRun = await closingRun(context, store, session.current);
  Object.assign(record, { finalRun: finalRun.id, verdict: finalRun.verdict });
  await journal.save();
  return { session: record, finalRun, hasModel: model !== undefined };
}
