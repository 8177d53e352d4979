import type { JudgeContext } from "../judge/context.ts";
import { applyChanges } from "../repo/trees.ts";

/** The tree as a fixer or a reader may see it. */
export function withoutHoldouts({ repo, contract }: JudgeContext, tree: string): Promise<string> {
  const holdouts = [...contract.frozen.keys()].filter((file) => contract.isHoldout(file));
  const removals = holdouts.map((path) => ({ path, after: null }));
  return applyChanges(repo, tree, removals);
}
