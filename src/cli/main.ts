import { CommanderError } from "commander";
import { withholdPersonalToken } from "../base/personal-token.ts";
import { errorCode, Refusal } from "../base/refusal.ts";
import { refuse, wantsJson } from "./execute.ts";
import { EXIT } from "./outcome.ts";
import { buildProgram } from "./program.ts";

withholdPersonalToken();

// Node's own exit code for a crash is 1, which a script would take for red tests.
process.once("uncaughtException", (error) => {
  refuse(error);
  process.exit();
});

// A reader such as `head` may leave early. The command still ends in order.
for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error) => {
    if (errorCode(error) !== "EPIPE") throw error;
  });
}

export async function main(): Promise<void> {
  try {
    await buildProgram().parseAsync();
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.code === "commander.help" && !wantsJson) process.exitCode = error.exitCode && EXIT.refused;
    else if (error.exitCode !== 0) {
      const problem = error.code === "commander.help" ? "No command was given." : error.message.replace(/^error: /, "");
      refuse(new Refusal("USAGE", { problem, remedy: "`fairgreen --help` lists the commands and their options." }));
    }
  }
}
