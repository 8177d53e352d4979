import path from "node:path";
import type { Repo } from "./repo.ts";

/** The hooks' state for one worktree. A hook finds it without asking git. */
export function hookFolder({ gitDir, commonDir }: Pick<Repo, "gitDir" | "commonDir">): string {
  const name = gitDir === commonDir ? "main" : `worktree-${path.basename(gitDir)}`;
  return path.join(commonDir, "fairgreen", "hooks", name);
}

/** Holds a log for each agent that is in the middle of a turn. */
export function turnsFolder(hooks: string): string {
  return path.join(hooks, "turns");
}

export const OPEN_TURN = ".jsonl";

/** An interrupted turn sends no event to say so. It counts as over once it has been silent this long. */
export const TURN_SILENCE_MS = 10 * 60_000;
