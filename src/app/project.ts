import fs from "node:fs";
import path from "node:path";
import { readText, writeAtomically } from "../base/files.ts";
import { Refusal } from "../base/refusal.ts";
import { CONFIG_FILE } from "../config/file-name.ts";
import { parseConfig } from "../config/parse.ts";
import type { Config } from "../config/schema.ts";
import type { Contract, WorkingState } from "../contract/contract.ts";
import { gatherSupplies } from "../contract/supplies.ts";
import type { JudgeContext } from "../judge/context.ts";
import { openSandboxedRepo } from "../repo/read-only.ts";
import { openRepo, type Repo, readHead } from "../repo/repo.ts";
import { snapshotWorkingTree } from "../repo/snapshot.ts";
import type { Sandbox } from "../sandbox/isolation.ts";
import type { Invocation } from "./invocation.ts";
import { RULE_IDS } from "./rules.ts";

const MISNAMED_CONFIG = "fairgreen.yml";

export function readConfig({ root }: Repo): Config {
  const text = readText(path.join(root, CONFIG_FILE));
  if (text === null && fs.existsSync(path.join(root, MISNAMED_CONFIG))) {
    throw new Refusal("CONFIG_MISNAMED", {
      problem: `${MISNAMED_CONFIG} is not read, and its limits would not apply.`,
      remedy: `Rename it to ${CONFIG_FILE}.`,
    });
  }
  return parseConfig(text ?? "", { ruleIds: RULE_IDS });
}

export async function readWorkingState(repo: Repo): Promise<WorkingState> {
  const [head, snapshot, config] = await Promise.all([
    readHead(repo),
    snapshotWorkingTree(repo),
    Promise.resolve(repo).then(readConfig),
  ]);
  return { repo, head, config, ...snapshot };
}

export async function openProject(cwd: string): Promise<WorkingState> {
  return readWorkingState(await openRepo(cwd));
}

/** For the commands that an agent may run in its own sandbox. They decide nothing. */
export async function openProjectToRead(cwd: string): Promise<WorkingState> {
  return readWorkingState(await openSandboxedRepo(cwd));
}

export function requireSuites(suites: readonly unknown[]): void {
  if (suites.length > 0) return;
  throw new Refusal("NO_SUITES", {
    problem: "No test suite was found in this repository.",
    remedy: `Name one in ${CONFIG_FILE}, as in: suites: { unit: { runner: tap, command: "tape test/*.js" } }`,
  });
}

function mentionMissingSandbox({ stateDir }: Repo, { say }: Invocation): void {
  const marker = path.join(stateDir, "told-no-sandbox");
  if (fs.existsSync(marker)) return;
  say(
    "Tests run without a sandbox here: in a copy of the project, with all your rights. " +
      "Verdicts hold all the same. On Linux, install bubblewrap to get one.",
  );
  writeAtomically(marker, "");
}

export function judgeContext(
  state: WorkingState,
  contract: Contract,
  sandbox: Sandbox,
  from: Invocation,
): JudgeContext {
  const { repo, ignored } = state;
  requireSuites(contract.suites);
  if (sandbox.isolation === "copy") mentionMissingSandbox(repo, from);
  const supplies = gatherSupplies(repo, contract, ignored);
  return { repo, contract, supplies, sandbox, withheld: from.withheld, signal: from.signal, progress: from.progress };
}
