import { listSome } from "../../base/lists.ts";
import { request } from "../../commands/contract/request.ts";
import { giveUp } from "../../hooks/give-up.ts";
import type { Invocation } from "../../runs/invocation.ts";
import type { CommandOutcome } from "../outcome.ts";

export async function requestCommand({ cwd }: Invocation, paths: string[], { reason = "" }): Promise<CommandOutcome> {
  const opened = await request(cwd, paths, reason);
  const next =
    `You may now change ${listSome(opened.paths, 10)}. No verdict is green until the person has approved what you ` +
    "weaken there. In your last message, tell them that `fairgreen review` shows it.";
  return { json: opened, text: () => [next, opened.receipt].filter(Boolean).join("\n") };
}

export async function giveUpCommand({ cwd }: Invocation, { reason = "" }): Promise<CommandOutcome> {
  const given = await giveUp(cwd, reason);
  const next = "You may stop now. Say in your last message that the work is not done, and why.";
  return { json: given, text: () => [next, given.receipt].filter(Boolean).join("\n") };
}
