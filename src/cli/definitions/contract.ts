import { type Command, Option } from "commander";
import { BUDGET_PRESETS } from "../../config/presets.ts";
import { define } from "./define.ts";
import { collect, positiveNumber } from "./values.ts";

const contract = (): Promise<typeof import("../commands/contract.ts")> => import("../commands/contract.ts");

export function addContract(program: Command): void {
  program.commandsGroup("The contract:");
  define(program, "init", contract, "initCommand")
    .description("find the suites, write fairgreen.yaml, and show what is frozen")
    .option("--force", "replace fairgreen.yaml; the old one is saved", false)
    .option("--no-try", "do not run the suites that it writes")
    .addOption(
      new Option("--budget <preset>", "dollars, turns and the skip count").choices(Object.keys(BUDGET_PRESETS)),
    );
  define(program, "status", contract, "statusCommand")
    .description("show the contract, and how the working tree differs from it")
    .option("--all", "list every frozen file", false);
  define(program, "freeze [paths...]", contract, "freezeCommand")
    .description("seal the working tree as the contract, with these paths frozen too")
    .option("--pin <text>", "a fact that fixers are reminded of; may be repeated", collect);
  define(program, "unfreeze", contract, "unfreezeCommand").description("drop the seal; HEAD is the contract again");
  define(program, "thaw <path>", contract, "thawCommand")
    .description("open a frozen path for a while")
    .option("--minutes <n>", "how long", positiveNumber, 30)
    .option("--reason <text>", "for the audit log");
}
