import { USUAL_WAITING } from "../agent/patience.ts";
import { Refusal } from "../base/refusal.ts";
import { Ledger } from "../budget/ledger.ts";
import { toMicroUsd, toUsd } from "../budget/money.ts";
import { ratesOf, termsOf } from "../budget/prices.ts";
import { type ModelConfig, modelName } from "../config/model-schema.ts";
import type { Suite } from "../config/suite-schema.ts";
import type { Contract, WorkingState } from "../contract/contract.ts";
import { type HookStatus, hookStatus } from "../hooks/status.ts";
import { replay } from "../judge/replay.ts";
import { scrubberOfTree } from "../judge/scrubber.ts";
import type { SuiteRun } from "../runners/results.ts";
import type { Invocation } from "../runs/invocation.ts";
import { openJudging } from "../runs/judging/open.ts";
import { contractAsFound, openProject } from "../runs/project.ts";
import { countTests, type TestCounts } from "../runs/run-record.ts";
import { type Isolation, probeSandbox } from "../sandbox/isolation.ts";
import { readingCap, SESSION_CAP } from "../store/spending/caps.ts";
import { newId, openStore } from "../store/store.ts";
import { inOwnTree, type OwnCommand, runOwnCommands } from "./own-commands.ts";

interface ModelHealth {
  name: string;
  pricePerMillion: { input: number; output: number } | null;
  /** What the calls of `doctor --model` cost. Null if none was asked for. */
  spentUsd: number | null;
  problem: string | null;
}

interface ModelExamination {
  state: WorkingState;
  contract: Contract;
  /** Whether to call the model, which costs money. */
  calls: boolean;
  signal: AbortSignal;
}

/** The calls are capped and logged like any others. An overload is reported, not waited out. */
async function callModel(
  model: ModelConfig,
  { state, contract, signal }: ModelExamination,
): Promise<Partial<ModelHealth>> {
  const { enabled, maxUsdPerDay, fix } = contract.config.agent;
  if (!enabled) return { problem: "It was not called: agent.enabled is false." };
  const scrub = scrubberOfTree(state.repo.root, state, contract);
  const cap = { ...readingCap(toMicroUsd(fix.maxBudgetUsd)), setting: SESSION_CAP.setting };
  const sharing = { maxUsdPerDay, maxBudgetUsd: fix.maxBudgetUsd, signal, scrub };
  const ledger = new Ledger(await openStore(state.repo), newId(), cap, sharing);
  const { MeteredModel } = await import("../agent/metered-model.ts");
  const { tryModel } = await import("../agent/try-model.ts");
  const metered = await MeteredModel.open(model, ledger, { ...USUAL_WAITING, minutes: 0 });
  const problem = await tryModel(metered, model.tools, signal).catch(messageOfRefusal);
  return { spentUsd: toUsd(ledger.spentMicroUsd()), problem: problem && scrub(problem) };
}

function messageOfRefusal(error: unknown): string {
  if (error instanceof Refusal) return error.message;
  throw error;
}

async function examineModel(model: ModelConfig, examination: ModelExamination): Promise<ModelHealth> {
  const health: ModelHealth = { name: modelName(model), pricePerMillion: null, spentUsd: null, problem: null };
  try {
    if (model.provider === "local") {
      health.pricePerMillion = { input: 0, output: 0 };
      await (await import("../agent/local-model.ts")).loadLibrary();
      return health;
    }
    const { input, output } = ratesOf((await termsOf(model)).pricing);
    health.pricePerMillion = { input, output };
    await (await import("../agent/providers/connect.ts")).connect(model);
    return examination.calls ? { ...health, ...(await callModel(model, examination)) } : health;
  } catch (error) {
    return { ...health, problem: messageOfRefusal(error) };
  }
}

export interface SuiteHealth {
  name: string;
  runner: string;
  seconds: number;
  tests: TestCounts;
  problem: string | null;
}

export interface Diagnosis {
  isolation: Isolation;
  isSandboxed: boolean;
  suites: SuiteHealth[];
  ownCommands: OwnCommand[];
  model: ModelHealth | null;
  maxBudgetUsd: number;
  hooks: HookStatus[];
}

export function healthOf(suites: readonly Suite[], runs: readonly SuiteRun[]): SuiteHealth[] {
  return runs.map(({ suite, durationMs, tests, doubt }, index) => ({
    name: suite,
    runner: suites[index]?.runner ?? "",
    seconds: Math.round(durationMs / 100) / 10,
    tests: countTests(tests),
    problem: doubt?.message ?? null,
  }));
}

/** Runs each suite once on the working tree, and then the project's own command. Nothing is judged or recorded. */
export async function doctor(from: Invocation, { callsModel = false } = {}): Promise<Diagnosis> {
  const [state, sandbox] = await Promise.all([openProject(from.cwd), probeSandbox()]);
  const { repo, tree, config } = state;
  const contract = await contractAsFound(state);
  const { suites } = contract;
  const judging = suites.length > 0 ? await openJudging({ ...from, sandbox }, state, { contract }) : null;
  const runs = judging ? (await replay(judging.context, tree, suites)).runs : [];
  const examination = { state, contract, calls: callsModel, signal: from.signal };
  return {
    isolation: sandbox.name,
    isSandboxed: sandbox.confinesWrites,
    suites: healthOf(suites, runs),
    ownCommands: judging ? await runOwnCommands(judging.context, runs, inOwnTree(judging.context)) : [],
    model: config.agent.model ? await examineModel(config.agent.model, examination) : null,
    maxBudgetUsd: config.agent.fix.maxBudgetUsd,
    hooks: hookStatus(repo).filter(({ installed }) => installed),
  };
}
