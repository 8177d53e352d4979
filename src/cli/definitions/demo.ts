import type { Command } from "commander";
import { define } from "./define.ts";
import { collect, count } from "./values.ts";

export function addDemo(program: Command): void {
  program.commandsGroup("Try it:");
  define(program, "demo [name]", () => import("../commands/demo.ts"), "demoCommand")
    .description(
      "see it work in a scratch repository: median, semver, heal, wheel-regex or dashboard; the first two by default",
    )
    .option("--keep", "leave the scratch repository in place", false);
  define(program, "eval [folder]", () => import("../commands/eval.ts"), "evalCommand")
    .description(
      "score fixers and models on a folder of tasks, ours by default; or as second readers, on labelled patches",
    )
    .option("--runs <n>", "how often to run each task", count, 3)
    .option("--fixer <names...>", "the fixers to score, named as for `fix`", [])
    .option("--model <name>", "a model to score, as in anthropic/MODEL; may be repeated", collect)
    .option("--samples <n>", "attempts to vote among", count);
}
