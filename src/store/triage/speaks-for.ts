import type { RunRow } from "../schema/records.ts";
import type { RunReach } from "../schema/standing.ts";

/** Where a run was made. `reach` is null for a run from before that was recorded. */
export type RunPlace = Pick<
  RunRow,
  "branch" | "head_commit" | "worktree" | "is_uncommitted" | "has_own_tests" | "on_offer" | "on_default_branch"
> & { reach: RunReach | null };

/**
 * How much a later run says about the place of an earlier one.
 * - `replaces`: whatever it found takes the place of the earlier word.
 * - `clears`: its passes count, and so does a test that is gone. Its failures stand beside the earlier ones.
 * - `passes`: only its passes count.
 */
export type Say = "replaces" | "clears" | "passes";

function hasEndedIn(run: RunPlace, { branch }: RunPlace): boolean {
  return run.reach ? branch !== null && run.reach.merged.includes(branch) : run.on_default_branch === 1;
}

/** `git switch` takes uncommitted work along. */
function tookItsWork(run: RunPlace, earlier: RunPlace): boolean {
  return Boolean(run.is_uncommitted && earlier.is_uncommitted) && run.head_commit === earlier.head_commit;
}

export function sayOver(run: RunPlace, earlier: RunPlace): Say | null {
  if (earlier.on_offer === 1) return "replaces";
  // An unmerged change, or a fix that started from edited tests, says nothing of the branch's own failures.
  if (run.on_offer === 1 || (run.has_own_tests && !earlier.has_own_tests)) return null;
  const isSameLine = run.branch === earlier.branch || hasEndedIn(run, earlier);
  const isSameTree = run.worktree !== null && run.worktree === earlier.worktree;
  if (isSameTree && (isSameLine || tookItsWork(run, earlier))) return "replaces";
  if (isSameLine && !earlier.reach) return "replaces";
  // A working tree's failures are closed by its next edit, so they must not replace those of the commit.
  if (isSameLine && !run.is_uncommitted && !earlier.is_uncommitted) return run.worktree ? "clears" : "replaces";
  // A failure with no known branch is ended by a pass on any.
  return earlier.branch === null && (isSameTree || !earlier.is_uncommitted) ? "passes" : null;
}
