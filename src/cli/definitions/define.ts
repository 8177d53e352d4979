import type { Command, CommandOptions } from "commander";
import type { Invocation } from "../../runs/invocation.ts";
import { execute } from "../execute.ts";
import type { CommandOutcome, LongOutcome } from "../outcome.ts";

/** It gets the command's arguments in their order, and then its options. */
type Handler = (from: Invocation, ...given: never[]) => Promise<CommandOutcome | LongOutcome>;

/** Adds a command that one function of a module handles. The module is loaded only then, which keeps start-up short. */
export function define<Name extends string>(
  parent: Command,
  usage: string,
  load: () => Promise<Record<NoInfer<Name>, Handler>>,
  handler: Name,
  options?: CommandOptions,
): Command {
  return parent
    .command(usage, options)
    .action((...given) => execute(async (from) => (await load())[handler](from, ...(given as never[]))));
}
