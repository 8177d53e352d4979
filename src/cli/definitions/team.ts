import type { Command } from "commander";

export function addTeam(program: Command): void {
  program.commandsGroup("Schedules and teams:");
}
