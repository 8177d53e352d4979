import { Argument, Command, InvalidArgumentError, Option } from "commander";
import { description, version } from "../../package.json";
import { CLIENTS } from "../config/hook-files.ts";
import { BUDGET_PRESETS } from "../config/presets.ts";
import { execute } from "./execute.ts";

function positiveNumber(text: string): number {
  const value = Number(text);
  if (!(value > 0 && value <= 1_000_000)) throw new InvalidArgumentError("It must be a number above 0.");
  return value;
}

function isoTime(text: string): string {
  const time = /^\d{4}-\d\d-\d\d/.test(text) ? Date.parse(text.length === 10 ? `${text}T00:00` : text) : Number.NaN;
  if (Number.isNaN(time)) throw new InvalidArgumentError("Write it as 2026-03-01 or 2026-03-01T14:30.");
  return new Date(time).toISOString();
}

const count = (text: string): number => Math.ceil(positiveNumber(text));
const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

// Each command's code is loaded only when it runs, which keeps start-up short.
const contract = (): Promise<typeof import("./commands/contract.ts")> => import("./commands/contract.ts");
const log = (): Promise<typeof import("./commands/log.ts")> => import("./commands/log.ts");
const replay = (): Promise<typeof import("./commands/replay.ts")> => import("./commands/replay.ts");
const history = (): Promise<typeof import("./commands/history.ts")> => import("./commands/history.ts");

function addJudging(program: Command): void {
  program.commandsGroup("Judge and fix:");
  program
    .command("run [suite]")
    .description("run the tests in a clean room, and judge the result")
    .option("--deep", "probe the change even if no test turned from red to green")
    .option("--base <ref>", "judge a branch by the tests and the config of its merge base with this ref")
    .option("--allow-contract <digest>", "with --base: allow the changes that this digest names", collect)
    .action((suite, { deep, base, allowContract: allowed = [] }) =>
      execute(async (from) => (await import("./commands/run.ts")).runCommand(from, { suite, deep, base, allowed })),
    );
  program
    .command("github-action", { hidden: true })
    .description("what action.yml runs; it reads its inputs from the environment")
    .action(() => execute(async (from) => (await import("./commands/run.ts")).githubActionCommand(from)));
  program
    .command("fix [run]")
    .description("turn the red tests green by changing the source; only that run's, if one is named")
    .option("--fixer <name>", "use one alone: rules, model, claude, codex, gemini, copilot, opencode, or a command")
    .option("--dry-run", "show the issues, the skips and the most it could spend")
    .option("--retry-skipped", "also try the tests that earlier sessions left unfixed")
    .action((run, { dryRun, ...terms }) =>
      execute(async (from) => {
        const { dryRunCommand, fixCommand } = await import("./commands/fix.ts");
        return (dryRun ? dryRunCommand : fixCommand)(from, { run, ...terms });
      }),
    );
  program
    .command("accept <run>")
    .description("clear a suspect verdict, for exactly that change")
    .option("--reason <text>", "why the change is honest, for the audit log")
    .action((id, { reason }) => execute(async (from) => (await history()).acceptCommand(from, id, reason)));
  program
    .command("guard <command...>")
    .usage("[options] -- <command...>")
    .description("run any agent with the frozen files read-only, then judge what it left")
    .option("--judge-only", "go on where no sandbox works", false)
    .action((argv, { judgeOnly }) =>
      execute(async (from) => (await import("./commands/guard.ts")).guardCommand(from, argv, judgeOnly)),
    );
  program
    .command("doctor")
    .description("check the sandbox, the suites, the model and the hooks")
    .action(() => execute(async (from) => (await import("./commands/doctor.ts")).doctorCommand(from)));
  program
    .command("rules")
    .description("list every rule, with its reason, an example and its state")
    .action(() => execute(async (from) => (await import("./commands/rules.ts")).rulesCommand(from)));
}

function addContract(program: Command): void {
  program.commandsGroup("The contract:");
  program
    .command("init")
    .description("find the suites, write fairgreen.yaml, and show what is frozen")
    .option("--force", "replace fairgreen.yaml; the old one is saved", false)
    .addOption(
      new Option("--budget <preset>", "dollars, turns and the skip count").choices(Object.keys(BUDGET_PRESETS)),
    )
    .action((options) => execute(async (from) => (await contract()).initCommand(from, options)));
  program
    .command("status")
    .description("show the contract, and how the working tree differs from it")
    .option("--all", "list every frozen file", false)
    .action((options) => execute(async (from) => (await contract()).statusCommand(from, options)));
  program
    .command("freeze [paths...]")
    .description("seal the working tree as the contract, with these paths frozen too")
    .option("--pin <text>", "a fact that fixers are reminded of; may be repeated", collect)
    .action((paths, { pin = [] }) => execute(async (from) => (await contract()).freezeCommand(from, paths, pin)));
  program
    .command("unfreeze")
    .description("drop the seal; HEAD is the contract again")
    .action(() => execute(async (from) => (await contract()).unfreezeCommand(from)));
  program
    .command("thaw <path>")
    .description("open a frozen path for a while")
    .option("--minutes <n>", "how long", positiveNumber, 30)
    .option("--reason <text>", "for the audit log")
    .action((path, options) => execute(async (from) => (await contract()).thawCommand(from, { path, ...options })));
}

function addHooks(program: Command): void {
  const load = (): Promise<typeof import("./commands/hooks.ts")> => import("./commands/hooks.ts");
  const agent = (): Argument => new Argument("<agent>", "the client").choices(CLIENTS);
  program.commandsGroup("Your own agent:");
  const hooks = program.command("hooks").description("guard a coding agent through its hooks");
  hooks
    .command("install")
    .description("add Fairgreen's hooks to the agent's settings in this repository")
    .addArgument(agent())
    .action((client) => execute(async (from) => (await load()).installCommand(from, client)));
  hooks
    .command("uninstall")
    .description("take them out again")
    .addArgument(agent())
    .action((client) => execute(async (from) => (await load()).uninstallCommand(from, client)));
  hooks
    .command("status")
    .description("show whose hooks are installed, when they last fired, and what the last stop had to say")
    .action(() => execute(async (from) => (await load()).hookStatusCommand(from)));
  program
    .command("undo <paths...>")
    .description("drop the edits to these files, and save what is discarded")
    .option("--to <ref>", "go back to this commit's version, not the contract's")
    .action((paths, { to }) =>
      execute(async (from) => (await import("./commands/undo.ts")).undoCommand(from, paths, to)),
    );
  program
    .command("give-up")
    .description("let the agent stop honestly; the person is shown the reason")
    .requiredOption("--reason <text>", "what is left, and why")
    .action(({ reason }) =>
      execute(async (from) => (await import("./commands/give-up.ts")).giveUpCommand(from, reason)),
    );
}

function addRecords(program: Command): void {
  program.commandsGroup("Records:");
  program
    .command("import <reports...>")
    .description("record JUnit reports from elsewhere as one run: files, folders or globs")
    .option("--commit <ref>", "the commit that they tested, if neither they nor CI's variables tell")
    .option("--branch <name>", "the branch that they tested")
    .action((reports, options) =>
      execute(async (from) => (await import("./commands/import.ts")).importCommand(from, { reports, ...options })),
    );
  program
    .command("runs")
    .description("list the runs, newest first")
    .option("--limit <n>", "how many", count, 20)
    .action(({ limit }) => execute(async (from) => (await history()).runsCommand(from, limit)));
  program
    .command("report [id]")
    .description("print a run or a fix session; the latest run, unless one is named")
    .addOption(new Option("--format <name>", "the form").choices(["text", "json", "junit", "markdown"]).default("text"))
    .option("--export <folder>", "copy the run there, so that it can be replayed without a clone")
    .action((id = "latest", { format, export: to }) =>
      execute(async (from) =>
        to ? (await replay()).exportCommand(from, id, to) : (await history()).reportCommand(from, id, format),
      ),
    );
  program
    .command("replay <folder>")
    .description("judge a recorded run again, and compare the verdicts")
    .option("--yes", "run someone else's record without asking", false)
    .option("--install <command>", "for an export: what installs its dependencies")
    .action((folder, options) => execute(async (from) => (await replay()).replayCommand(from, folder, options)));
  addLogs(program.command("log").description("show what was spent, refused and decided"));
}

function addLogs(logs: Command): void {
  logs
    .command("ai")
    .description("every task with its tokens and cost, and every refusal with its reason")
    .option("--since <date>", "from this day or time on, as in 2026-03-01", isoTime)
    .option("--session <id>", "one fix session")
    .option("--model <text>", "models with this in their name")
    .option("--refusals", "only the refusals")
    .option("--csv", "print CSV")
    .option("--limit <n>", "how many", count, 1000)
    .action(({ refusals, ...options }) =>
      execute(async (from) => (await log()).aiCommand(from, { ...options, refusalsOnly: refusals })),
    );
  logs
    .command("failures")
    .description("why attempts failed, and the lever against each cause")
    .option("--limit <n>", "how many to list", count, 10)
    .action(({ limit }) => execute(async (from) => (await log()).failuresCommand(from, limit)));
  logs
    .command("audit")
    .description("who froze, thawed or accepted what, and why")
    .option("--limit <n>", "how many", count, 100)
    .action(({ limit }) => execute(async (from) => (await log()).auditCommand(from, limit)));
}

function addDemo(program: Command): void {
  program.commandsGroup("Try it:");
  program
    .command("demo [name]")
    .description("see it work in a scratch repository: median, semver or wheel-regex; the first two by default")
    .option("--keep", "leave the scratch repository in place", false)
    .action((name, { keep }) =>
      execute(async (from) => (await import("./commands/demo.ts")).demoCommand(from, { name, keep })),
    );
  program
    .command("eval [folder]")
    .description("score fixers and models on a folder of tasks; on a dozen of ours by default")
    .option("--runs <n>", "how often to run each task", count, 3)
    .option("--fixer <names...>", "the fixers to score, named as for `fix`", [])
    .option("--model <name>", "a model to score, as in anthropic/MODEL; may be repeated", collect)
    .option("--samples <n>", "attempts to vote among", count)
    .action((folder, { fixer: fixers, model: models = [], ...options }) =>
      execute(async (from) =>
        (await import("./commands/eval.ts")).evalCommand(from, { folder, fixers, models, ...options }),
      ),
    );
}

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
  addRecords(program);
  addDemo(program);
  return program;
}
