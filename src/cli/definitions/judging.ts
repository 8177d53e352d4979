import { type Command, Option } from "commander";
import { define } from "./define.ts";
import { collect } from "./values.ts";

const run = (): Promise<typeof import("../commands/run.ts")> => import("../commands/run.ts");

export function addJudging(program: Command): void {
  program.commandsGroup("Judge and fix:");
  define(program, "run [what]", run, "runCommand")
    .description("run the tests in a clean room, and judge the result; only a suite, file or test, if one is named")
    .option("--deep", "probe the change even if no test turned from red to green")
    .option("--second-reader", "also have a model read the change; it can only object")
    .option("--base <ref>", "judge a branch by the tests and the config of its merge base with this ref")
    .option("--allow-contract <digest>", "with --base: allow the changes that this digest names", collect);
  define(program, "github-action", run, "githubActionCommand", { hidden: true }).description(
    "what action.yml runs; it reads its inputs from the environment",
  );
  define(program, "fix [what]", () => import("../commands/fix.ts"), "fixCommand")
    .description("turn the red tests green by changing the source; only those of a run, file or test, if one is named")
    .option("--fixer <name>", "use one alone: rules, model, claude, codex, gemini, copilot, opencode, or a command")
    .option("--hint <text>", "tell the model what you know of the fault")
    .option("--dry-run", "show the issues, the skips and the most it could spend")
    .option("--retry-skipped", "also try the tests that earlier sessions left unfixed")
    .addOption(new Option("--queue", "let workers do it; the fixes come back as a branch").conflicts("dryRun"))
    .addOption(new Option("--wait", "queue it, and wait for the result").implies({ queue: true }).conflicts("dryRun"));
  define(program, "accept <run>", () => import("../commands/accept.ts"), "acceptCommand")
    .description("clear a suspect verdict, for exactly that change")
    .option("--reason <text>", "why the change is honest, for the audit log");
  define(program, "guard <command...>", () => import("../commands/guard.ts"), "guardCommand")
    .usage("[options] -- <command...>")
    .description("run any agent with the frozen files read-only, then judge what it left")
    .option("--judge-only", "go on where no sandbox works", false);
  define(program, "doctor", () => import("../commands/doctor.ts"), "doctorCommand")
    .description("check the sandbox, the suites, the model and the hooks")
    .option("--model", "also make two real calls to the model, which cost a few cents");
  define(program, "rules", () => import("../commands/rules.ts"), "rulesCommand").description(
    "list every rule, with its reason, an example and its state",
  );
}
