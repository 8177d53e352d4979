import { listSome } from "../base/lists.ts";
import { ruleApplies } from "../config/rule-settings.ts";
import type { Repo } from "../repo/repo.ts";
import type { Contract } from "./contract.ts";
import { editedDependencies } from "./dependencies.ts";
import { breach, type Finding, FROZEN_RULE } from "./findings.ts";
import { hooksSwitchedOff, weakenedHooks } from "./hook-settings.ts";
import { rawHash } from "./seal.ts";
import type { Supplies } from "./supplies.ts";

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

export async function dependencyFindings(repo: Repo, contract: Contract, supplies: Supplies): Promise<Finding[]> {
  if (!ruleApplies(contract.config, "changed-dependency")) return [];
  const found = await editedDependencies(repo.root, supplies.dependencies, contract.seal?.sealedAt ?? null);
  const edited = found.filter((file) => ruleApplies(contract.config, "changed-dependency", file));
  if (edited.length === 0) return [];
  const message = `${listSome(edited)} changed inside the installed dependencies. Install them again, and fix the source.`;
  return [breach("changed-dependency", edited[0] ?? null, message)];
}
