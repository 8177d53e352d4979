import { findAgent } from "../../clients/drivers/find-agent.ts";
import { modelName } from "../../config/model-schema.ts";
import type { WorkingState } from "../../contract/contract.ts";
import { sessionContract } from "../../contract/sealing.ts";
import { type FixerName, isOutside } from "../../fix/fixers.ts";
import { isOpen, newIssues } from "../../fix/issues.ts";
import { screen } from "../../fix/screening.ts";
import type { Agenda } from "../../fix/session.ts";
import type { IssueRecord } from "../../fix/session-record.ts";
import type { JudgeContext } from "../../judge/context.ts";
import type { Judgement } from "../../judge/judgement.ts";
import { countsAsFailure } from "../../judge/quarantine.ts";
import { testKey, testsOf } from "../../judge/roll-call.ts";
import { probeSandbox } from "../../sandbox/isolation.ts";
import { openStore, type Store } from "../../store/store.ts";
import { listQuarantines } from "../../triage/quarantine.ts";
import { otherCommitWarning, type Reproduction, reproduce } from "../import/reproduce.ts";
import type { Invocation } from "../invocation.ts";
import { judgeContext, openProject } from "../project.ts";
import { loadRun, type StoredRun } from "../runs/history.ts";
import { type JudgedRun, judgeWorkingTree } from "../runs/run.ts";
import type { RunRecord } from "../runs/run-record.ts";

export interface FixTerms {
  /** Take only the failures that this run had. */
  run?: string;
  fixer?: FixerName;
  retrySkipped?: boolean;
}

export interface FixScene {
  state: WorkingState;
  context: JudgeContext;
  store: Store;
  earlier: StoredRun | null;
  /** Names the fixers that will work, for the rule on passing over a test. */
  fixers: string;
}

export interface FixPlan extends Agenda {
  start: JudgedRun;
}

export async function openFixScene(from: Invocation, { run, fixer }: FixTerms): Promise<FixScene> {
  const [state, sandbox] = await Promise.all([openProject(from.cwd), probeSandbox()]);
  const [contract, store] = await Promise.all([sessionContract(state), openStore(state.repo)]);
  const earlier = run === undefined ? null : await loadRun(store, run);
  const warning = earlier && otherCommitWarning(earlier.record, state.head);
  if (warning) from.say(warning);
  const context = { ...judgeContext(state, contract, sandbox, from), excuses: await listQuarantines(store) };
  return { state, store, earlier, context, fixers: nameFixers(context, fixer) };
}

export function nameFixers({ repo, contract }: JudgeContext, fixer: FixerName | undefined): string {
  const { model, enabled } = contract.config.agent;
  // The arguments of a command may hold a key, so only its name is recorded.
  const named = isOutside(fixer) ? findAgent(fixer ?? "", repo.root).name : fixer;
  return model && enabled && (fixer ?? "model") === "model" ? modelName(model) : (named ?? "rules");
}

/** A breach is for a person to settle first: any patch would be judged a breach with it. */
async function failuresToFix(start: Judgement, earlier: StoredRun | null): Promise<Reproduction> {
  if (earlier?.record.source === "import") return reproduce(earlier, start);
  const wanted = new Set<string>();
  for await (const test of earlier?.readTests() ?? []) if (test.status === "failed") wanted.add(testKey(test));
  const tests = start.verdict === "red" ? testsOf(start.runs) : [];
  return { failures: tests.filter((test) => !earlier || wanted.has(testKey(test))), skipped: [] };
}

/** Runs the tests, and sorts their failures into issues. It costs nothing. */
export async function planFix(scene: FixScene, { retrySkipped = false }: FixTerms): Promise<FixPlan> {
  const { state, context, store, earlier, fixers } = scene;
  const start = await judgeWorkingTree(scene, { source: "fix" });
  const { failures, skipped } = await failuresToFix(start.judgement, earlier);
  const issues = newIssues(context.contract, failures.filter(countsAsFailure), []);
  for (const record of skipped) issues.push({ number: issues.length + 1, targets: [], record });
  const flaky = await screen(
    { context, store, tree: state.tree, runId: start.record.id, fixers, retrySkipped },
    issues,
  );
  return { start, issues, flaky };
}

export interface DryRun {
  run: RunRecord;
  /** `outcome` is null for an issue that a fixer would be given. */
  issues: (Pick<IssueRecord, "title" | "tests"> & { outcome: IssueRecord["outcome"] | null; reason: string | null })[];
  maxSpendUsd: number;
}

export async function dryRun(from: Invocation, terms: FixTerms): Promise<DryRun> {
  const scene = await openFixScene(from, terms);
  const { start, issues } = await planFix(scene, terms);
  const { model, fix, enabled } = scene.context.contract.config.agent;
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
