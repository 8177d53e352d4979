import type { Command } from "commander";

export function addServer(program: Command): void {
  program.commandsGroup("The dashboard:");
}
