import { withPatch } from "../repo/trees.ts";
import type { Attempt, Fixer, FixTask } from "./fixer.ts";

/** Offers a patch that was paid for before. Like any other, it counts only if the judge accepts it now. */
export function earlierPatchFixer(patch: Uint8Array, reason: string): Fixer {
  async function attempt({ context, tree: base, examine }: FixTask): Promise<Attempt> {
    const tree = await withPatch(context.repo, base, patch);
    if (tree && tree !== base && (await examine(tree)).accepted) return { outcome: "fixed", tree, reason };
    return { outcome: "unfixed", reason: "The earlier patch no longer fixes it." };
  }
  return { name: "earlier patch", workers: 1, attempt };
}
