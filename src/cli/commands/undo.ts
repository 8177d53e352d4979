import { listSome } from "../../base/lists.ts";
import { type Undone, undo } from "../../commands/contract/undo.ts";
import type { Invocation } from "../../runs/invocation.ts";
import type { CommandOutcome } from "../outcome.ts";

function undoneText({ restored, removed, savedIn }: Undone, ref: string | undefined): string {
  if (savedIn === null) {
    const hint = ref === undefined ? " To go back further, add --to HEAD." : "";
    return `Nothing to undo: it is as ${ref ?? "the contract"} has it.${hint}`;
  }
  return [
    ...(restored.length > 0 ? [`Restored ${listSome(restored, 10)}.`] : []),
    ...(removed.length > 0 ? [`Removed ${listSome(removed, 10)}.`] : []),
    `What was discarded is saved in ${savedIn}.`,
  ].join("\n");
}

export async function undoCommand(
  { cwd }: Invocation,
  paths: string[],
  { to: ref }: { to?: string },
): Promise<CommandOutcome> {
  const undone = await undo(cwd, paths, ref);
  return { json: undone, text: () => undoneText(undone, ref) };
}
