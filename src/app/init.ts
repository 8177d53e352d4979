import path from "node:path";
import { readBytes, writeAtomically } from "../base/files.ts";
import { CONFIG_FILE } from "../config/file-name.ts";
import { configTemplate } from "../config/template.ts";
import { approveFiles } from "../contract/amendments.ts";
import { describeContract } from "../contract/contract.ts";
import { detectSuitesIn } from "../contract/footprint.ts";
import { openRepo, type Repo } from "../repo/repo.ts";
import { snapshotWorkingTree } from "../repo/snapshot.ts";
import { type ContractView, viewContract } from "./contract-view.ts";
import { readWorkingState, requireSuites } from "./project.ts";

export interface InitResult extends ContractView {
  /** False when a config was there already, and was left alone. */
  written: boolean;
  /** Where the replaced config was saved. */
  backup: string | null;
}

async function writeConfig(repo: Repo, existing: Buffer | null): Promise<string | null> {
  const suites = await detectSuitesIn(repo, (await snapshotWorkingTree(repo)).tree);
  requireSuites(Object.keys(suites));
  const backup = existing && path.join(repo.stateDir, "saved", `${Date.now()}-${CONFIG_FILE}`);
  if (backup) writeAtomically(backup, existing);
  writeAtomically(path.join(repo.root, CONFIG_FILE), configTemplate(suites));
  await approveFiles(repo, [CONFIG_FILE]);
  return backup;
}

export async function init(cwd: string, { force }: { force: boolean }): Promise<InitResult> {
  const repo = await openRepo(cwd);
  const existing = readBytes(path.join(repo.root, CONFIG_FILE));
  const written = existing === null || force;
  const backup = written ? await writeConfig(repo, existing) : null;
  const state = await readWorkingState(repo);
  const contract = await describeContract(repo, {
    origin: "session",
    tree: state.tree,
    seal: null,
    config: state.config,
  });
  return { ...(await viewContract(state, contract)), written, backup };
}
