import { Refusal } from "../../base/refusal.ts";
import type { Suite } from "../../config/suite-schema.ts";
import { type Contract, resolveContract, type WorkingState } from "../../contract/contract.ts";
import { hiddenEdits } from "../../contract/surroundings.ts";
import type { JudgeContext } from "../../judge/context.ts";
import { type JudgeOptions, judge } from "../../judge/judge.ts";
import type { Judgement } from "../../judge/judgement.ts";
import { openSandboxedRepo } from "../../repo/read-only.ts";
import { probeSandbox } from "../../sandbox/isolation.ts";
import { openStore, type Store } from "../../store/store.ts";
import { listQuarantines } from "../../triage/quarantine.ts";
import type { Invocation } from "../invocation.ts";
import { judgeContext, mentionHalfDelivery, readSettledState } from "../project.ts";
import { acceptanceCheck } from "./accept.ts";
import { recordRun } from "./record-run.ts";
import type { RunRecord } from "./run-record.ts";

/** A tree to judge, what to judge it by, and where to record the run. */
export interface Scene {
  state: WorkingState;
  context: JudgeContext;
  store: Store;
}

export interface JudgedRun {
  judgement: Judgement;
  record: RunRecord;
}

interface RunRequest extends Pick<JudgeOptions, "suites" | "deep" | "partial"> {
  /** The command that asks. */
  source: string;
  id?: string;
  onOffer?: boolean;
}

/** Judges the user's tree as it is, and records the run. */
export async function judgeWorkingTree(
  { state, context, store }: Scene,
  { source, ...options }: RunRequest,
): Promise<JudgedRun> {
  const startedAt = new Date();
  const judgement = await judge({ ...context, excuses: await listQuarantines(store) }, state.tree, {
    ...options,
    findings: ({ refused, source: changed }) =>
      hiddenEdits(state.repo, context.contract, new Set([...refused, ...changed].map(({ path }) => path))),
    isAccepted: acceptanceCheck(store),
  });
  const finished = { context, judgement, head: state.head, source, startedAt, ...options };
  return { judgement, record: await recordRun(store, finished) };
}

export function selectSuites({ suites }: Contract, name: string | undefined): Suite[] {
  const selected = suites.filter((suite) => name === undefined || suite.name === name);
  if (selected.length > 0) return selected;
  throw new Refusal("SUITE_UNKNOWN", {
    problem: `The contract has no suite "${name}".`,
    remedy: `Its suites are: ${suites.map((suite) => suite.name).join(", ")}.`,
  });
}

export async function run(from: Invocation, { suite, deep }: { suite?: string; deep?: boolean }): Promise<RunRecord> {
  const [state, sandbox] = await Promise.all([openSandboxedRepo(from.cwd).then(readSettledState), probeSandbox()]);
  await mentionHalfDelivery(state.repo, from);
  const [contract, store] = await Promise.all([resolveContract(state), openStore(state.repo)]);
  const context = judgeContext(state, contract, sandbox, from);
  const request = { source: "run", suites: selectSuites(contract, suite), deep };
  return (await judgeWorkingTree({ state, context, store }, request)).record;
}
