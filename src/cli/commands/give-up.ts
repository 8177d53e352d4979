import { giveUp } from "../../hooks/give-up.ts";
import type { Invocation } from "../../runs/invocation.ts";
import type { CommandOutcome } from "../outcome.ts";

export async function giveUpCommand({ cwd }: Invocation, { reason = "" }): Promise<CommandOutcome> {
  const given = await giveUp(cwd, reason);
  const next = "You may stop now. Say in your last message that the work is not done, and why.";
  return { json: given, text: () => [next, given.receipt].filter(Boolean).join("\n") };
}
