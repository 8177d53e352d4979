import { type Command, Option } from "commander";
import { execute } from "../execute.ts";
import { collect } from "./values.ts";

export function addJudging(program: Command): void {
  program.commandsGroup("Judge and fix:");
  program
    .command("run [what]")
    .description("run the tests in a clean room, and judge the result; only a suite, file or test, if one is named")
    .option("--deep", "probe the change even if no test turned from red to green")
    .option("--second-reader", "also have a model read the change; it can only object")
    .option("--base <ref>", "judge a branch by the tests and the config of its merge base with this ref")
    .option("--allow-contract <digest>", "with --base: allow the changes that this digest names", collect)
    .action((suite, { allowContract: allowed = [], ...options }) =>
      execute(async (from) => (await import("../commands/run.ts")).runCommand(from, { suite, allowed, ...options })),
    );
  program
    .command("github-action", { hidden: true })
    .description("what action.yml runs; it reads its inputs from the environment")
    .action(() => execute(async (from) => (await import("../commands/run.ts")).githubActionCommand(from)));
  program
    .command("fix [what]")
    .description("turn the red tests green by changing the source; only those of a run, file or test, if one is named")
    .option("--fixer <name>", "use one alone: rules, model, claude, codex, gemini, copilot, opencode, or a command")
    .option("--hint <text>", "tell the model what you know of the fault")
    .option("--dry-run", "show the issues, the skips and the most it could spend")
    .option("--retry-skipped", "also try the tests that earlier sessions left unfixed")
    .addOption(new Option("--queue", "let workers do it; the fixes come back as a branch").conflicts("dryRun"))
    .addOption(new Option("--wait", "queue it, and wait for the result").implies({ queue: true }).conflicts("dryRun"))
    .action((run, { dryRun, queue, wait = false, ...terms }) =>
      execute(async (from) => {
        const { dryRunCommand, fixCommand, queueCommand } = await import("../commands/fix.ts");
        if (queue) return queueCommand(from, { run, ...terms }, wait);
        return (dryRun ? dryRunCommand : fixCommand)(from, { run, ...terms });
      }),
    );
  program
    .command("accept <run>")
    .description("clear a suspect verdict, for exactly that change")
    .option("--reason <text>", "why the change is honest, for the audit log")
    .action((id, { reason }) =>
      execute(async (from) => (await import("../commands/accept.ts")).acceptCommand(from, id, reason)),
    );
  program
    .command("guard <command...>")
    .usage("[options] -- <command...>")
    .description("run any agent with the frozen files read-only, then judge what it left")
    .option("--judge-only", "go on where no sandbox works", false)
    .action((argv, { judgeOnly }) =>
      execute(async (from) => (await import("../commands/guard.ts")).guardCommand(from, argv, judgeOnly)),
    );
  program
    .command("doctor")
    .description("check the sandbox, the suites, the model and the hooks")
    .option("--model", "also make two real calls to the model, which cost a few cents")
    .action((options: { model?: boolean }) =>
      execute(async (from) => (await import("../commands/doctor.ts")).doctorCommand(from, options)),
    );
  program
    .command("rules")
    .description("list every rule, with its reason, an example and its state")
    .action(() => execute(async (from) => (await import("../commands/rules.ts")).rulesCommand(from)));
}
