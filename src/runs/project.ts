import fs from "node:fs";
import path from "node:path";
import { isInside, lstat, readStart } from "../base/files.ts";
import { Refusal } from "../base/refusal.ts";
import { decodeText } from "../base/text.ts";
import { CONFIG_FILE } from "../config/file-name.ts";
import { MAX_CONFIG_LENGTH, parseConfig } from "../config/parse.ts";
import type { Config } from "../config/schema.ts";
import { type Contract, describeContract, type WorkingState } from "../contract/contract.ts";
import { restoreLasting } from "../repo/lasting-state.ts";
import { requireNoConflicts } from "../repo/merge.ts";
import { openSandboxedRepo } from "../repo/read-only.ts";
import { openRepo, type Repo, readHead } from "../repo/repo.ts";
import { snapshotWorkingTree } from "../repo/snapshot.ts";
import { RULE_IDS } from "./rules.ts";

const MISNAMED_CONFIG = "fairgreen.yml";

/** Whether a link leads to the same file in any copy of the project. */
function linksWithin(root: string, link: string): boolean {
  const file = path.join(root, link);
  const target = fs.readlinkSync(file);
  return !path.isAbsolute(target) && isInside(root, path.resolve(file, "..", target));
}

export function readConfig({ root }: Repo): Config {
  const file = path.join(root, CONFIG_FILE);
  if (lstat(file)?.isSymbolicLink() && !linksWithin(root, CONFIG_FILE)) {
    throw new Refusal("CONFIG_OUTSIDE", {
      problem: `${CONFIG_FILE} is a link that git cannot follow, so it cannot be part of the contract.`,
      remedy: "Make it a file, or a relative link to a file in this repository.",
    });
  }
  // No character takes more than four bytes, so what is cut off here is over the limit.
  const bytes = readStart(file, 4 * (MAX_CONFIG_LENGTH + 2));
  const text = bytes && decodeText(bytes);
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
    // Parsed while git works. A bad config rejects, so that the others are not left unawaited.
    Promise.resolve(repo).then(readConfig),
    restoreLasting(repo),
  ]);
  return { repo, head, config, ...snapshot };
}

/** For what must work while fairgreen.yaml is broken, such as putting it back. The defaults stand in for it then. */
export async function readDespiteConfig(repo: Repo): Promise<{ state: WorkingState; configError: unknown }> {
  const [head, snapshot] = await Promise.all([readHead(repo), snapshotWorkingTree(repo)]);
  try {
    return { state: { repo, head, ...snapshot, config: readConfig(repo) }, configError: null };
  } catch (configError) {
    return { state: { repo, head, ...snapshot, config: parseConfig("") }, configError };
  }
}

/** For a command that seals, judges or changes the tree. A conflict comes first, since it may lie in the config. */
export async function readSettledState(repo: Repo): Promise<WorkingState> {
  const settled = requireNoConflicts(repo);
  // An error in `finally` takes the place of any other.
  const [state] = await Promise.all([readWorkingState(repo).finally(() => settled), settled]);
  return state;
}

export async function openProject(cwd: string): Promise<WorkingState> {
  return readSettledState(await openRepo(cwd));
}

/** For the commands that an agent may run in its own sandbox. They decide nothing. */
export async function openProjectToRead(cwd: string): Promise<WorkingState> {
  return readWorkingState(await openSandboxedRepo(cwd));
}

/** The tree as its own contract, whatever is sealed or committed. */
export function contractAsFound({ repo, tree, config }: WorkingState): Promise<Contract> {
  return describeContract(repo, { origin: "session", tree, seal: null, config });
}

export function requireSuites(suites: readonly unknown[]): void {
  if (suites.length > 0) return;
  throw new Refusal("NO_SUITES", {
    problem: "No test suite was found in this repository.",
    remedy: `Name one in ${CONFIG_FILE}, as in: suites: { unit: { runner: tap, command: "tape test/*.js" } }`,
  });
}
