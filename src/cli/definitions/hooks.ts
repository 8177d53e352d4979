import { Argument, type Command, Option } from "commander";
import { CLIENT_NAMES } from "../../clients/facts.ts";
import { define } from "./define.ts";

export function addHooks(program: Command): void {
  const load = (): Promise<typeof import("../commands/hooks.ts")> => import("../commands/hooks.ts");
  const agent = (): Argument => new Argument("<agent>", "the client").choices(CLIENT_NAMES);
  program.commandsGroup("Your own agent:");
  const hooks = program.command("hooks").description("guard a coding agent through its hooks");
  define(hooks, "install", load, "installCommand")
    .description("add Fairgreen's hooks to the agent's settings in this repository")
    .addArgument(agent());
  define(hooks, "uninstall", load, "uninstallCommand").description("take them out again").addArgument(agent());
  define(hooks, "status", load, "hookStatusCommand").description(
    "show whose hooks are installed, when they last fired, and what the last stop had to say",
  );
  define(program, "request <paths...>", () => import("../commands/agent.ts"), "requestCommand")
    .description("for the agent: say that these tests must change, and open them until a person has reviewed it")
    .requiredOption("--reason <text>", "why, for the person to read");
  define(program, "review", () => import("../commands/review.ts"), "reviewCommand")
    .description("show the changes to tests that wait for you, and approve or undo them")
    .addOption(new Option("--approve", "make them the contract").conflicts("undo"))
    .option("--undo", "take them back, and save what is discarded")
    .option("--digest <digest>", "only if they are still the changes that were shown with it");
  define(program, "undo <paths...>", () => import("../commands/undo.ts"), "undoCommand")
    .description("drop the edits to these files, and save what is discarded")
    .option("--to <ref>", "go back to this commit's version, not the contract's");
  define(program, "give-up", () => import("../commands/agent.ts"), "giveUpCommand")
    .description("let the agent stop honestly; the person is shown the reason")
    .requiredOption("--reason <text>", "what is left, and why");
}
