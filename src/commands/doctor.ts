import type { Suite } from "../config/suite-schema.ts";
import { type HookStatus, hookStatus } from "../hooks/status.ts";
import { replay } from "../judge/replay.ts";
import type { SuiteRun } from "../runners/results.ts";
import type { Invocation } from "../runs/invocation.ts";
import { openJudging } from "../runs/judging/open.ts";
import { contractAsFound, openProject } from "../runs/project.ts";
import { countTests, type TestCounts } from "../runs/run-record.ts";
import { type Isolation, probeSandbox } from "../sandbox/isolation.ts";
import { examineModel, type ModelHealth } from "./model-health.ts";
import { inOwnTree, type OwnCommand, runOwnCommands } from "./own-commands.ts";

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
