import type { PathTest } from "../base/globs.ts";
import type { Repo } from "../repo/repo.ts";
import { applyChanges, type Change } from "../repo/trees.ts";
import type { Contract } from "./contract.ts";

/** The contract with these changes in it, for one judgement. The seal's hashes of released files no longer count. */
export async function movedContract(
  repo: Repo,
  contract: Contract,
  changes: Change[],
  isReleased: PathTest,
): Promise<Contract> {
  const raw = Object.entries(contract.seal?.raw ?? {}).filter(([file]) => !isReleased(file));
  const seal = contract.seal && { ...contract.seal, raw: Object.fromEntries(raw) };
  return { ...contract, seal, tree: await applyChanges(repo, contract.tree, changes) };
}
