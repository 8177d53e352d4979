import path from "node:path";
import { createQueue, type Queue } from "../../base/queue.ts";
import { Ledger } from "../../budget/ledger.ts";
import { toMicroUsd } from "../../budget/money.ts";
import { sharingIn } from "../../budget/sharing.ts";
import type { JudgeContext } from "../../judge/context.ts";
import type { Repo } from "../../repo/repo.ts";
import { requireConsent } from "../../runs/consent.ts";
import type { Invocation } from "../../runs/invocation.ts";
import type { RunRecord } from "../../runs/run-record.ts";
import { insertSession } from "../../store/sessions.ts";
import { SESSION_CAP } from "../../store/spending/caps.ts";
import type { Store } from "../../store/store.ts";
import type { Fixer } from "../fixer.ts";
import { chooseFixers } from "../fixers.ts";
import { type Issue, isOpen } from "../issues.ts";
import { SESSION_RECORD_VERSION, type SessionRecord } from "../session-record.ts";
import { type FixJudging, type FixPlan, type FixTerms, planFix } from "./plan.ts";

export function sessionFolder({ stateDir }: Repo, id: string): string {
  return path.join(stateDir, "sessions", id);
}

function newRecord(id: string, { state, context }: FixJudging, start: RunRecord): SessionRecord {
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

export function sessionLedger(store: Store, id: string, context: JudgeContext): Ledger {
  return new Ledger(store, id, SESSION_CAP, sharingIn(context));
}

interface StartRequest {
  id: string;
  terms: FixTerms;
  /** Who is asked for consent, and about which clone. */
  from: Invocation;
  repo: Repo;
  say: Invocation["say"];
  /** For a session that shares its machine with other work. */
  inTurn?: Queue;
}

interface StartedSession {
  ledger: Ledger;
  fixers: Fixer[];
  plan: FixPlan;
  record: SessionRecord;
  /** Gives the session its row and its budget, and writes down the issues that it will not take. */
  begin(store: Store, issues: Issue[], blob: string | null): Promise<void>;
}

/** The one start of a session, direct or queued. A missing key, price or consent is refused before any test runs. */
export async function startSession(judging: FixJudging, request: StartRequest): Promise<StartedSession> {
  const { id, terms, from, repo, say, inTurn = createQueue() } = request;
  const { store, context, earlier } = judging;
  const ledger = sessionLedger(store, id, context);
  const fixers = await chooseFixers({ context, store, ledger, say }, terms.fixer, terms.hint);
  await requireConsent(repo, context.sandbox, from);
  const plan = await inTurn(() => planFix(judging, terms));
  const record = newRecord(id, judging, plan.start.record);
  const row = {
    id,
    run_id: record.run,
    asked_run_id: earlier?.record.id ?? null,
    cap_micro_usd: toMicroUsd(record.budgetUsd),
  };
  const begin: StartedSession["begin"] = async (locked, issues, blob) => {
    await insertSession(locked, { ...row, record: blob });
    const refusals = sessionLedger(locked, id, context);
    for (const { record: issue } of issues.filter((issue) => !isOpen(issue))) {
      await refusals.refuse(issue, judging.fixers, `${issue.outcome}: ${issue.reason}`);
    }
  };
  return { ledger, fixers, plan, record, begin };
}
