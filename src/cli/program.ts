import { Command } from "commander";
import { description, version } from "../../package.json";
import { addContract } from "./definitions/contract.ts";
import { addDemo } from "./definitions/demo.ts";
import { addHealing } from "./definitions/healing.ts";
import { addHooks } from "./definitions/hooks.ts";
import { addJudging } from "./definitions/judging.ts";
import { addRecords } from "./definitions/records.ts";
import { addServer } from "./definitions/server.ts";
import { addTeam } from "./definitions/team.ts";

export function buildProgram(): Command {
  const program = new Command("fairgreen")
    .description(description)
    .version(version)
    .option("--json", "print one JSON object")
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: () => {} })
    .exitOverride()
    .addHelpText("after", "\nExit codes: 0 green or done, 1 red, 2 refused, 3 breach, 4 suspect, 5 inconclusive.");
  addJudging(program);
  addContract(program);
  addHooks(program);
  addHealing(program);
  addRecords(program);
  addServer(program);
  addTeam(program);
  addDemo(program);
  return program;
}
