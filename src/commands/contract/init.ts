import fs from "node:fs";
import path from "node:path";
import { readBytes, readText, repoPath, writeAtomically } from "../../base/files.ts";
import { Refusal } from "../../base/refusal.ts";
import { CLIENTS } from "../../clients/client.ts";
import { CLIENT_NAMES } from "../../clients/facts.ts";
import { CONFIG_FILE, RULES_FILE } from "../../config/file-name.ts";
import { BUDGET_PRESETS, type BudgetPreset } from "../../config/presets.ts";
import { modelWithKey } from "../../config/providers.ts";
import {
  type FromStably,
  readStably,
  requireLimitsRead,
  STABLY_DIFFERENCES,
  STABLY_FILE,
  STABLY_RULES_FILE,
} from "../../config/stably.ts";
import { configTemplate } from "../../config/template.ts";
import { approveFiles } from "../../contract/amendments.ts";
import type { Contract } from "../../contract/contract.ts";
import { sealInForce } from "../../contract/seal.ts";
import { surveyAfresh } from "../../contract/suites.ts";
import { unrunNotes } from "../../judge/notes.ts";
import { openRepo, type Repo, readHead } from "../../repo/repo.ts";
import { snapshotWorkingTree } from "../../repo/snapshot.ts";
import { writeAsAsked } from "../../repo/write-files.ts";
import { findOnPath } from "../../runners/common/programs.ts";
import type { SuiteRun } from "../../runners/results.ts";
import { runnerOf } from "../../runners/runners.ts";
import { recordDecision } from "../../runs/decider.ts";
import { contractAsFound, readWorkingState, requireSuites } from "../../runs/project.ts";
import { type ContractView, viewContract } from "./view.ts";

/** What this machine has that can fix more than the free rules. */
interface FirstFixer {
  /** The model that was set, since its key was found. */
  model: string | null;
  /** A coding agent that is installed, if there is no key. */
  agent: string | null;
  advice: string;
}

function firstFixer(): FirstFixer {
  const found = modelWithKey();
  if (found) return { model: found.model, agent: null, advice: `${found.key} is set, so the model is ${found.model}.` };
  const agent = CLIENT_NAMES.find((name) => CLIENTS[name].driver && findOnPath(name, process.env)) ?? null;
  const instead = agent
    ? `\`fairgreen fix --fixer ${agent}\` uses the agent that is installed here.`
    : "To use a model, export its key and set agent.model.";
  return {
    model: null,
    agent,
    advice: `No key was found, so no model is set, and \`fix\` tries its free rules. ${instead}`,
  };
}

interface InitResult extends ContractView {
  /** False when a config was there already, and was left alone. */
  written: boolean;
  /** Where the replaced config was saved. */
  backup: string | null;
  /** Null when no config was written. */
  fixer: FirstFixer | null;
  /** What the new file may upset in the project's own build, and what its suites cannot see. */
  warnings: string[];
  /** The steps of the test scripts, and the files that look like tests, which no suite runs. */
  notRun: string[];
  stably: { carried: string[]; notCarried: string[]; differences: string[] } | null;
}

export interface InitRequest {
  force: boolean;
  budget?: BudgetPreset;
}

/** The project's own rules are never overwritten. Returns what was carried, and what was not. */
async function carryFromStably(repo: Repo, stably: FromStably): Promise<NonNullable<InitResult["stably"]>> {
  const { root } = repo;
  const { fix, schedules } = stably;
  const carried = [
    ...Object.keys(fix).map((key) => `agent.fix.${key}`),
    ...Object.keys(schedules).map((name) => `schedules.${name}`),
  ];
  const notCarried = [...stably.notCarried];
  const sources = {
    [STABLY_RULES_FILE]: readText(path.join(root, STABLY_RULES_FILE)),
    "agent.fix.rules": stably.rules,
  };
  const prose = Object.entries(sources).filter(([, text]) => text?.trim());
  if (fs.existsSync(path.join(root, RULES_FILE)))
    notCarried.push(...prose.map(([name]) => `${name} (${RULES_FILE} exists)`));
  else if (prose.length > 0) {
    const bytes = Buffer.from(`${prose.map(([, text]) => text?.trim()).join("\n\n")}\n`);
    await writeAsAsked(repo, [{ path: RULES_FILE, bytes }]);
    carried.push(...prose.map(([name]) => `${name} (into ${RULES_FILE})`));
  }
  return { carried, notCarried, differences: STABLY_DIFFERENCES };
}

async function writeConfig(
  repo: Repo,
  existing: Buffer | null,
  budget?: BudgetPreset,
): Promise<Pick<InitResult, "backup" | "fixer" | "stably" | "warnings">> {
  // What `init` writes joins the contract, so under a seal it must not come from a test script that was edited since.
  const seal = await sealInForce(repo, await readHead(repo));
  const { suites, refusals, advice } = await surveyAfresh(repo, (seal ?? (await snapshotWorkingTree(repo))).tree);
  const [remedy] = Object.values(refusals);
  if (remedy) throw new Refusal("SCRIPT_UNSUPPORTED", { problem: "The test script cannot be run as it is.", remedy });
  const stablyText = readText(path.join(repo.root, STABLY_FILE));
  const stably =
    stablyText !== null || fs.existsSync(path.join(repo.root, STABLY_RULES_FILE)) ? readStably(stablyText ?? "") : null;
  if (!stably) requireSuites(Object.keys(suites));
  if (stably && !budget) requireLimitsRead(stably);
  const fixer = firstFixer();
  const fix = { ...BUDGET_PRESETS.standard, ...stably?.fix, ...(budget && BUDGET_PRESETS[budget]) };
  const backup = existing && path.join(repo.stateDir, "saved", `${Date.now()}-${CONFIG_FILE}`);
  if (backup) writeAtomically(backup, existing);
  const bytes = Buffer.from(configTemplate({ suites, fix, schedules: stably?.schedules, fixer }));
  // A link to a file of the project stays a link.
  const file = (existing && repoPath(repo.root, fs.realpathSync(path.join(repo.root, CONFIG_FILE)))) || CONFIG_FILE;
  await writeAsAsked(repo, [{ path: file, bytes }]);
  await approveFiles(repo, [file]);
  if (existing) await recordDecision(repo, { action: "init", subject: CONFIG_FILE, reason: "written anew" });
  return { backup, fixer, warnings: advice, stably: stably && (await carryFromStably(repo, stably)) };
}

export async function notRunOf(terms: { repo: Repo; contract: Contract }, runs?: SuiteRun[]): Promise<string[]> {
  const notes = await unrunNotes(terms, { roomTree: terms.contract.tree, additions: [], source: [] }, runs);
  return notes.map(({ message }) => message);
}

export async function init(cwd: string, { force, budget }: InitRequest): Promise<InitResult> {
  const repo = await openRepo(cwd);
  const existing = readBytes(path.join(repo.root, CONFIG_FILE));
  const written = existing === null || force;
  if (budget && !written) {
    throw new Refusal("CONFIG_EXISTS", {
      problem: `${CONFIG_FILE} is there already, so --budget would change nothing.`,
      remedy: `Set agent.fix in it to ${JSON.stringify(BUDGET_PRESETS[budget])}, or write it anew with --force.`,
    });
  }
  const outcome = written
    ? await writeConfig(repo, existing, budget)
    : { backup: null, fixer: null, stably: null, warnings: [] };
  const state = await readWorkingState(repo);
  const contract = await contractAsFound(state);
  const warnings = written
    ? contract.suites.flatMap((suite) => runnerOf(suite).warnings?.(suite, repo.root) ?? [])
    : [];
  return {
    ...(await viewContract(state, contract)),
    written,
    notRun: await notRunOf({ repo, contract }),
    ...outcome,
    warnings: [...outcome.warnings, ...warnings],
  };
}
