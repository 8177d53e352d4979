import { Argument, type Command, Option } from "commander";
import { CLIENT_NAMES } from "../../clients/facts.ts";
import { execute } from "../execute.ts";

export function addHooks(program: Command): void {
  const load = (): Promise<typeof import("../commands/hooks.ts")> => import("../commands/hooks.ts");
  const agent = (): Argument => new Argument("<agent>", "the client").choices(CLIENT_NAMES);
  program.commandsGroup("Your own agent:");
  const hooks = program.command("hooks").description("guard a coding agent through its hooks");
  hooks
    .command("install")
    .description("add Fairgreen's hooks to the agent's settings in this repository")
    .addArgument(agent())
    .action((client) => execute(async (from) => (await load()).installCommand(from, client)));
  hooks
    .command("uninstall")
    .description("take them out again")
    .addArgument(agent())
    .action((client) => execute(async (from) => (await load()).uninstallCommand(from, client)));
  hooks
    .command("status")
    .description("show whose hooks are installed, when they last fired, and what the last stop had to say")
    .action(() => execute(async (from) => (await load()).hookStatusCommand(from)));
  program
    .command("request <paths...>")
    .description("for the agent: say that these tests must change, and open them until a person has reviewed it")
    .requiredOption("--reason <text>", "why, for the person to read")
    .action((paths, { reason }) =>
      execute(async (from) => (await import("../commands/request.ts")).requestCommand(from, paths, reason)),
    );
  program
    .command("review")
    .description("show the changes to tests that wait for you, and approve or undo them")
    .addOption(new Option("--approve", "make them the contract").conflicts("undo"))
    .option("--undo", "take them back, and save what is discarded")
    .option("--digest <digest>", "only if they are still the changes that were shown with it")
    .action((options) => execute(async (from) => (await import("../commands/review.ts")).reviewCommand(from, options)));
  program
    .command("undo <paths...>")
    .description("drop the edits to these files, and save what is discarded")
    .option("--to <ref>", "go back to this commit's version, not the contract's")
    .action((paths, { to }) =>
      execute(async (from) => (await import("../commands/undo.ts")).undoCommand(from, paths, to)),
    );
  program
    .command("give-up")
    .description("let the agent stop honestly; the person is shown the reason")
    .requiredOption("--reason <text>", "what is left, and why")
    .action(({ reason }) =>
      execute(async (from) => (await import("../commands/give-up.ts")).giveUpCommand(from, reason)),
    );
}
