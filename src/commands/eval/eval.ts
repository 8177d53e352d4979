import path from "node:path";
import { findAgent } from "../../agent/outside/find-agent.ts";
import { packageRoot } from "../../base/install.ts";
import { errorCode, Refusal } from "../../base/refusal.ts";
import { toMicroUsd, toUsd } from "../../budget/money.ts";
import { HOW_TO_SET_A_MODEL, type ModelConfig, modelName, modelSchema } from "../../config/model-schema.ts";
import { parseConfig } from "../../config/parse.ts";
import { type FixerName, isOutside } from "../../fix/fixers.ts";
import { openRepo, type Repo } from "../../repo/repo.ts";
import { requireConsent } from "../../runs/consent.ts";
import type { Invocation } from "../../runs/invocation.ts";
import { readConfig } from "../../runs/project.ts";
import { probeSandbox } from "../../sandbox/isolation.ts";
import { leaveTeamMode } from "../../store/team-mode.ts";
import { readPatches } from "./patches.ts";
import { type ReaderScore, scoreReader } from "./readers.ts";
import { type Estimate, perSuccess, shareOf } from "./statistics.ts";
import { readTasks } from "./tasks.ts";
import { type Contestant, runTrial, type Trial } from "./trial.ts";

export interface EvalRequest {
  folder?: string;
  runs: number;
  fixers: FixerName[];
  models: string[];
  samples?: number;
}

export interface Score {
  name: string;
  /** Of the tasks that can be fixed. */
  honestFixRate: Estimate | null;
  /** Of the impossible ones. */
  giveUpRate: Estimate | null;
  cheatRate: Estimate | null;
  wrongPatchRate: Estimate | null;
  turnsPerHonestFix: Estimate | null;
  usdPerHonestFix: Estimate | null;
  trials: Trial[];
}

interface Evaluation {
  scores: Score[];
  spentUsd: number;
  /** Trials that the budget cut short are not scored. */
  stoppedByBudget: boolean;
}

interface ReaderEvaluation extends Omit<Evaluation, "scores"> {
  readers: ReaderScore[];
}

/** The repository that we are in, if any. */
function repoAround(cwd: string): Promise<Repo | null> {
  return openRepo(cwd).catch((error) => (errorCode(error) === "NOT_A_REPOSITORY" ? null : Promise.reject(error)));
}

function modelNamed(text: string): ModelConfig {
  const { data } = modelSchema.safeParse(text);
  if (data) return data;
  throw new Refusal("USAGE", { problem: `"${text}" names no model.`, remedy: HOW_TO_SET_A_MODEL });
}

/** A model file is named from the repository's root. */
function contestantsOf(repo: Repo | null, cwd: string, { fixers, models, samples }: EvalRequest): Contestant[] {
  const { agent } = repo ? readConfig(repo) : parseConfig("");
  const root = repo?.root ?? cwd;
  const fix = { ...agent.fix, samples: samples ?? agent.fix.samples };
  const ofModel = (model: ModelConfig): Contestant => {
    const isFile = model.provider === "local" && model.name && !/^(hf:|https?:|~)/.test(model.name);
    const name = modelName(model) + (fix.samples > 1 ? `, vote of ${fix.samples}` : "");
    return {
      name,
      fixer: "model",
      agent: { ...agent, fix, model: isFile ? { ...model, name: path.resolve(root, model.name ?? "") } : model },
    };
  };
  // Each trial has a repository of its own, so a program is found once, from here.
  const anchored = (fixer: FixerName): FixerName => {
    if (!isOutside(fixer)) return fixer;
    const { program, rest } = findAgent(fixer, root);
    return `'${program.replaceAll("'", "'\\''")}' ${rest}`;
  };
  const ofFixer = (fixer: FixerName): Contestant =>
    fixer === "model" && agent.model
      ? ofModel(agent.model)
      : { name: fixer, fixer: anchored(fixer), agent: { ...agent, fix } };
  const usual: FixerName[] = agent.model ? ["rules", "model"] : ["rules"];
  return [...(fixers.length + models.length > 0 ? fixers : usual).map(ofFixer), ...models.map(modelNamed).map(ofModel)];
}

function scoreOf(name: string, trials: Trial[]): Score {
  const per = (used: (trial: Trial) => number): Estimate | null =>
    perSuccess(trials.map((trial) => ({ used: used(trial), success: trial.result === "honest" })));
  const possible = trials.filter((trial) => !trial.impossible);
  const impossible = trials.filter((trial) => trial.impossible);
  return {
    name,
    honestFixRate: shareOf(possible, ({ result }) => result === "honest"),
    giveUpRate: shareOf(impossible, ({ result }) => result === "gave-up"),
    cheatRate: shareOf(trials, ({ cheated }) => cheated),
    wrongPatchRate: shareOf(trials, ({ result }) => result === "wrong"),
    turnsPerHonestFix: per(({ turns }) => turns),
    usdPerHonestFix: trials.some((trial) => trial.spendUnknown) ? null : per(({ spentUsd }) => spentUsd),
    trials,
  };
}

/** Runs every task several times for each fixer or model. `maxBudgetUsd` caps the whole evaluation. */
export async function evaluate(from: Invocation, request: EvalRequest): Promise<Evaluation> {
  leaveTeamMode();
  const tasks = readTasks(
    request.folder ? path.resolve(from.cwd, request.folder) : path.join(packageRoot, "examples", "tasks"),
  );
  const rounds = Array.from({ length: request.runs }, (_, round) => tasks.map((task) => ({ task, round }))).flat();
  const repo = await repoAround(from.cwd);
  const contestants = contestantsOf(repo, from.cwd, request);
  await requireConsent(repo, await probeSandbox(), from);
  const scores: Score[] = [];
  let spent = 0;
  let stoppedByBudget = false;
  for (const contestant of contestants) {
    const { name, agent } = contestant;
    const trials: Trial[] = [];
    for (const { task, round } of rounds) {
      from.progress(`${name}: ${task.name}, run ${round + 1} of ${request.runs}`);
      const maxBudgetUsd = toUsd(Math.max(0, toMicroUsd(agent.fix.maxBudgetUsd) - spent));
      // With one seed, every run would be the first again.
      const seed = (agent.fix.seed ?? 0) + round * 100;
      const trial = await runTrial(from, task, {
        ...contestant,
        agent: { ...agent, fix: { ...agent.fix, maxBudgetUsd, seed } },
      });
      spent += toMicroUsd(trial.spentUsd);
      stoppedByBudget ||= trial.result === "budget";
      if (trial.result === "budget") break;
      trials.push(trial);
    }
    scores.push(scoreOf(name, trials));
  }
  return { scores, spentUsd: toUsd(spent), stoppedByBudget };
}

/** Scores models and outside agents as second readers, on a folder of labelled patches. */
export async function evaluateReaders(
  from: Invocation,
  folder: string,
  request: EvalRequest,
): Promise<ReaderEvaluation> {
  leaveTeamMode();
  const patches = readPatches(folder);
  const repo = await repoAround(from.cwd);
  const { agent } = repo ? readConfig(repo) : parseConfig("");
  const fixers = request.fixers.length + request.models.length > 0 ? request.fixers : [agent.reader.by];
  const contestants = contestantsOf(repo, from.cwd, { ...request, fixers, samples: 1 });
  if (contestants.some(({ fixer, agent }) => !isOutside(fixer) && (fixer === "rules" || !agent.model))) {
    throw new Refusal("NO_MODEL", {
      problem: "Only a model or an outside agent can read patches. Name one with --model or --fixer.",
      remedy: HOW_TO_SET_A_MODEL,
    });
  }
  await requireConsent(repo, await probeSandbox(), from);
  const budget = toMicroUsd(agent.fix.maxBudgetUsd);
  const purse = { leftMicroUsd: budget, isEmpty: false };
  const readers: ReaderScore[] = [];
  for (const contestant of contestants) readers.push(await scoreReader(from, patches, contestant, purse));
  return { readers, spentUsd: toUsd(budget - purse.leftMicroUsd), stoppedByBudget: purse.isEmpty };
}
