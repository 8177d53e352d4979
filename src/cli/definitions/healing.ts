import type { Command } from "commander";

export function addHealing(program: Command): void {
  program.commandsGroup("Heal a stale test:");
}
