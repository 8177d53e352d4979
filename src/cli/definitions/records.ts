import { type Command, Option } from "commander";
import { execute } from "../execute.ts";
import { define } from "./define.ts";
import { count, isoTime } from "./values.ts";

const log = (): Promise<typeof import("../commands/log.ts")> => import("../commands/log.ts");
const replay = (): Promise<typeof import("../commands/replay.ts")> => import("../commands/replay.ts");
const store = (): Promise<typeof import("../commands/store.ts")> => import("../commands/store.ts");
const history = (): Promise<typeof import("../commands/history.ts")> => import("../commands/history.ts");

export function addRecords(program: Command): void {
  program.commandsGroup("Records:");
  define(program, "import <reports...>", () => import("../commands/import.ts"), "importCommand")
    .description("record JUnit or Playwright blob reports from elsewhere as one run: files, folders or globs")
    .option("--commit <ref>", "the commit that they tested, if neither they nor CI's variables tell")
    .option("--branch <name>", "the branch that they tested");
  define(program, "runs", history, "runsCommand")
    .description("list the runs, newest first")
    .option("--limit <n>", "how many", count, 20);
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
  define(program, "replay <folder>", replay, "replayCommand")
    .description("judge a recorded run again, and compare the verdicts")
    .option("--yes", "run someone else's record without asking", false)
    .option("--install <command>", "for an export: what installs its dependencies");
  addLogs(program.command("log").description("show what was spent, refused and decided"));
  addStore(program.command("store").description("copy this clone's history to a team, or drop old evidence"));
}

function addStore(group: Command): void {
  define(group, "copy", store, "copyCommand").description(
    "copy this clone's history into the team's database; the clone keeps its own",
  );
  define(group, "prune", store, "pruneCommand")
    .description("drop bytes that no record names, and the output, screenshots and traces of old runs")
    .option("--days <n>", "how old; store.keepEvidenceDays unless given", count);
}

function addLogs(logs: Command): void {
  define(logs, "ai", log, "aiCommand")
    .description("every task with its tokens and cost, and every refusal with its reason")
    .option("--since <date>", "from this day or time on, as in 2026-03-01", isoTime)
    .option("--session <id>", "one fix session or campaign")
    .option("--model <text>", "models with this in their name")
    .option("--refusals", "only the refusals")
    .option("--csv", "print CSV")
    .option("--limit <n>", "how many", count, 1000);
  define(logs, "failures", log, "failuresCommand")
    .description("why attempts failed, and the lever against each cause")
    .option("--limit <n>", "how many to list", count, 10);
  define(logs, "audit", log, "auditCommand")
    .description("who decided what, and why")
    .option("--limit <n>", "how many", count, 100);
}
