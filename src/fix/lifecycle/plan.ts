import { findAgent } from "../../agent/outside/find-agent.ts";
import { modelName } from "../../config/model-schema.ts";
import { describeContract, type WorkingState } from "../../contract/contract.ts";
import type { JudgeContext, TrialContext } from "../../judge/context.ts";
import { judge } from "../../judge/judge.ts";
import { countsAsFailure } from "../../judge/quarantine.ts";
import { testKey, testsOf } from "../../judge/test-inventory.ts";
import { underTrial } from "../../judge/trial/policy.ts";
import { openSandboxedRepo } from "../../repo/read-only.ts";
import { loadRun, type StoredRun } from "../../runs/history.ts";
import type { Invocation } from "../../runs/invocation.ts";
import { type Judging, openJudging } from "../../runs/judging/open.ts";
import { termsOfFix, withoutBentGreen } from "../../runs/judging/weakened.ts";
import { isInPart, type NamedPart, nothingNamed, readPart } from "../../runs/part.ts";
import { readSettledState } from "../../runs/project.ts";
import { recordRun } from "../../runs/record-run.ts";
import type { JudgedRun } from "../../runs/run.ts";
import type { RunRecord } from "../../runs/run-record.ts";
import { openStore } from "../../store/store.ts";
import { fitToTests } from "../../triage/needs/first-run.ts";
import { type FixerName, isOutside } from "../fixers.ts";
import { isOpen, newIssues } from "../issues.ts";
import { screen } from "../screening.ts";
import type { Agenda } from "../session.ts";
import type { IssueRecord } from "../session-record.ts";
import { isElsewhere, otherCommitWarning, type Reproduction, reproduce, requireItsBranch } from "./reproduce.ts";

export interface FixTerms {
  /** Take only the failures that this run had; or else those of this test file, folder or name. */
  run?: string;
  fixer?: FixerName;
  retrySkipped?: boolean;
  /** For the model: what the person knows of the fault. */
  hint?: string;
}

export interface FixJudging extends Judging {
  context: TrialContext;
  earlier: StoredRun | null;
  part?: NamedPart;
  /** Names the fixers that will work, for the rule on passing over a test. */
  fixers: string;
}

export interface FixPlan extends Agenda {
  start: JudgedRun;
  /** The one that was opened, with what the tests were found to need. */
  context: TrialContext;
}

/** Ids are hexadecimal, and are shown by their last eight digits. */
export const namesRun = (typed: string): boolean =>
  typed === "latest" || (/^[\da-f-]{4,}$/i.test(typed) && /\d|.{8}/.test(typed));

export async function openFixJudging(from: Invocation, { run, fixer }: FixTerms): Promise<FixJudging> {
  const state = await readSettledState(await openSandboxedRepo(from.cwd));
  const part = run === undefined || namesRun(run) ? undefined : await readPart({ state }, from.cwd, run);
  const earlier = run === undefined || part ? null : await loadRun(await openStore(state.repo), run);
  if (earlier) await requireItsBranch(state.repo, earlier.record, state.head);
  const { context, store } = await openJudging(from, state, await termsOfFix(state, earlier?.record ?? null));
  const warning = earlier && otherCommitWarning(earlier.record, state.head);
  if (warning) from.say(warning);
  return { state, store, earlier, part, context: underTrial(context), fixers: nameFixers(context, fixer) };
}

export function nameFixers({ repo, contract }: JudgeContext, fixer: FixerName | undefined): string {
  const { model, enabled } = contract.config.agent;
  // The arguments of a command may hold a key, so only its name is recorded.
  const named = isOutside(fixer) ? findAgent(fixer ?? "", repo.root).name : fixer;
  return model && enabled && (fixer ?? "model") === "model" ? modelName(model) : (named ?? "rules");
}

/** A breach is for a person to settle first: any patch would be judged a breach with it. */
async function failuresToFix(
  { judgement: start, record }: JudgedRun,
  earlier: StoredRun | null,
): Promise<Reproduction> {
  if (earlier && (earlier.record.source === "import" || isElsewhere(earlier.record, record)))
    return reproduce(earlier, start);
  const wanted = new Set<string>();
  for await (const test of earlier?.readTests() ?? []) if (test.status === "failed") wanted.add(testKey(test));
  const tests = start.verdict === "red" ? testsOf(start.runs) : [];
  return { failures: tests.filter((test) => !earlier || wanted.has(testKey(test))), skipped: [] };
}

/** Recorded only once the tests lack nothing, or triage would hold the policy's doing against them. */
async function firstRun({ state, context: given, store }: FixJudging): Promise<Pick<FixPlan, "context" | "start">> {
  const startedAt = new Date();
  const { tree, head } = state;
  const fitted = await fitToTests(given, { tree, run: (each) => judge(each, tree) });
  const { context, judgement } = await withoutBentGreen(fitted.context, state, fitted.result);
  const record = await recordRun(store, { context, judgement, head, source: "fix", startedAt });
  return { context, start: { judgement, record } };
}

/** Runs the tests, and sorts their failures into issues. It costs nothing. */
export async function planFix(judging: FixJudging, terms: FixTerms): Promise<FixPlan> {
  // With a hint, the attempt is not the one that failed before.
  const retrySkipped = Boolean(terms.retrySkipped || terms.hint);
  const { state, store, earlier, fixers } = judging;
  const { context, start } = await firstRun(judging);
  const { failures, skipped } = await failuresToFix(start, earlier);
  const { part } = judging;
  if (part && !testsOf(start.judgement.runs).some((test) => isInPart(part, test) || test.standIn)) {
    throw nothingNamed([part.place, part.name].filter(Boolean).join("::"), context.contract.suites);
  }
  const wanted = failures.filter((test) => countsAsFailure(test) && (!part || isInPart(part, test)));
  const issues = newIssues(context.contract, wanted, []);
  for (const record of skipped) issues.push({ number: issues.length + 1, targets: [], record });
  const flaky = await screen(
    { context, store, tree: state.tree, runId: start.record.id, fixers, retrySkipped },
    issues,
  );
  return { context, start, issues, flaky };
}

/**
 * Patches are held against the tree that the session found, not against an older seal. So tests written since the
 * seal are frozen too, and the fix of a regression is probed like any other.
 */
export async function startingContext({ repo, tree }: WorkingState, context: TrialContext): Promise<TrialContext> {
  const { seal, config, pins, tree: sealed } = context.contract;
  const found =
    sealed === tree ? context.contract : await describeContract(repo, { origin: "session", tree, seal, config });
  return context.under({ ...found, pins, admitsAdditions: false });
}

interface DryRun {
  run: RunRecord;
  /** `outcome` is null for an issue that a fixer would be given. */
  issues: (Pick<IssueRecord, "title" | "tests"> & { outcome: IssueRecord["outcome"] | null; reason: string | null })[];
  maxSpendUsd: number;
}

export async function dryRun(from: Invocation, terms: FixTerms): Promise<DryRun> {
  const judging = await openFixJudging(from, terms);
  const { start, issues } = await planFix(judging, terms);
  const { model, fix, enabled } = judging.context.contract.config.agent;
  const price = model?.pricePerMillion;
  const isFree =
    !model || model.provider === "local" || (price && Object.values(price).every((dollars) => dollars === 0));
  const mayPay = enabled && issues.some(isOpen) && (isOutside(terms.fixer) || (terms.fixer !== "rules" && !isFree));
  return {
    run: start.record,
    issues: issues.map((issue) => {
      const { title, tests, outcome, reason } = issue.record;
      return isOpen(issue) ? { title, tests, outcome: null, reason: null } : { title, tests, outcome, reason };
    }),
    maxSpendUsd: mayPay ? fix.maxBudgetUsd : 0,
  };
}
