import path from "node:path";
import { lstat } from "../base/files.ts";
import { listSome } from "../base/lists.ts";
import { ruleApplies } from "../config/rule-settings.ts";
import type { Repo } from "../repo/repo.ts";
import type { Contract } from "./contract.ts";
import { editedDependencies } from "./dependencies.ts";
import { breach, type Finding, FROZEN_RULE } from "./findings.ts";
import { hooksSwitchedOff, weakenedHooks } from "./hook-settings.ts";
import { rawHash } from "./seal.ts";
import { isCheckedOut, type Supplies } from "./supplies.ts";

function hiddenSwitches(repo: Repo, { seal }: Contract, seenByGit: ReadonlySet<string>): Finding[] {
  const known = seal?.hooksOff;
  if (!known) return [];
  return hooksSwitchedOff(repo)
    .filter((file) => !known.includes(file) && !seenByGit.has(file))
    .map(weakenedHooks);
}

/** Frozen files and hook settings that changed on disk although git shows no change. */
export function hiddenEdits(repo: Repo, contract: Contract, seenByGit: ReadonlySet<string>): Finding[] {
  const edits = Object.entries(contract.seal?.raw ?? {})
    .filter(([file, hash]) => !seenByGit.has(file) && rawHash(repo, file) !== hash)
    .map(([file]) => {
      const rule = (contract.frozen.get(file) ?? "runner") === "runner" ? "runner-config" : "frozen-file";
      return breach(rule, file, `${file} was changed where git does not show it: ${FROZEN_RULE}.`);
    });
  return [...edits, ...hiddenSwitches(repo, contract, seenByGit)];
}

async function editedPackages(repo: Repo, contract: Contract, supplies: Supplies): Promise<Finding[]> {
  if (!ruleApplies(contract.config, "changed-dependency")) return [];
  const listing = ["ls-tree", "-z", "--name-only", contract.tree, "patches/"];
  const patches = lstat(path.join(repo.root, "patches")) ? await repo.git.fields(listing) : [];
  const found = await editedDependencies(repo.root, supplies.dependencies, {
    sealedAt: contract.seal?.sealedAt ?? null,
    patches,
  });
  const edited = found.filter((file) => ruleApplies(contract.config, "changed-dependency", file));
  if (edited.length === 0) return [];
  const message = `${listSome(edited)} changed inside the installed dependencies. Install them again, and fix the source; or, if the edit is meant, exempt its path from this rule.`;
  return [breach("changed-dependency", edited[0] ?? null, message)];
}

/** A submodule is lent to the clean room as it is, so one that holds tests or their data must be clean. */
async function editedSubmodules(repo: Repo, { submodules, frozen }: Contract): Promise<Finding[]> {
  const guarded = submodules.filter((folder) => frozen.has(folder) && isCheckedOut(repo, folder));
  const findings: Finding[] = [];
  for (const folder of guarded) {
    const edited = await repo.git.with({}, path.join(repo.root, folder)).fields(["diff", "-z", "--name-only", "HEAD"]);
    const message = `${listSome(edited)} changed in the submodule ${folder}: ${FROZEN_RULE}.`;
    if (edited.length > 0) findings.push(breach("frozen-file", folder, message));
  }
  return findings;
}

/** Edits inside what the clean room borrows, which no tree shows. */
export async function dependencyFindings(repo: Repo, contract: Contract, supplies: Supplies): Promise<Finding[]> {
  return (await Promise.all([editedPackages(repo, contract, supplies), editedSubmodules(repo, contract)])).flat();
}
