import { type Command, Option } from "commander";
import { execute } from "../execute.ts";
import { count, isoTime } from "./values.ts";

const triage = (): Promise<typeof import("../commands/triage.ts")> => import("../commands/triage.ts");
const heal = (): Promise<typeof import("../commands/heal.ts")> => import("../commands/heal.ts");
const review = (): Promise<typeof import("../commands/heal-review.ts")> => import("../commands/heal-review.ts");

const REASON = ["--reason <text>", "why, for the audit log"] as const;

export function addHealing(program: Command): void {
  program.commandsGroup("Heal a stale test:");
  program
    .command("clusters [id]")
    .description("list the causes of failure, each with a suggested label; or show one with its history")
    .option("--all", "also those that no longer fail")
    .option("--run <id>", "those of one run")
    .option("--limit <n>", "how many", count, 50)
    .action((id, options) =>
      execute(async (from) =>
        id ? (await triage()).clusterCommand(from, id) : (await triage()).clustersCommand(from, options),
      ),
    );
  program
    .command("triage <cluster> <label>")
    .description("label a cluster: regression, maintenance, flaky or environment")
    .option(...REASON)
    .action((id, label, { reason }) =>
      execute(async (from) => (await triage()).triageCommand(from, id, { label, reason })),
    );
  addCampaigns(program.command("heal").description("change a test that is itself wrong, with a person's approval"));
  program
    .command("github-heal", { hidden: true })
    .description("what action.yml runs in the mode heal; it reads its inputs from the environment")
    .action(() => execute(async (from) => (await review()).githubHealCommand(from)));
  program
    .command("quarantine [test]")
    .description("keep one test from turning the verdict red, until a date; without a test, list them")
    .option("--until <date>", "the day or time at which it counts again, as in 2026-03-01", isoTime)
    .option("--suite <name>", "the test's suite, if several have it")
    .option("--release", "end its quarantine now")
    .option(...REASON)
    .action((test, options) =>
      execute(async (from) =>
        (await import("../commands/quarantine.ts")).quarantineCommand(from, { test, ...options }),
      ),
    );
}

function addCampaigns(campaigns: Command): void {
  campaigns
    .command("draft [run]")
    .description("draft a heal for each cause of a run that looks stale, for one review; it writes nothing")
    .option("--paid", "also ask the model, within the limits of agent.heal")
    .action((run = "latest", options) => execute(async (from) => (await review()).draftCommand(from, run, options)));
  campaigns
    .command("start <cluster>")
    .description("have a change proposed for a maintenance or flaky cluster; it writes nothing")
    .option("--patch <file>", "propose this diff of your own")
    .addOption(new Option("--fixer <agent>", "have claude, codex or a command of yours propose it").conflicts("patch"))
    .action((cluster, options) => execute(async (from) => (await heal()).startCommand(from, cluster, options)));
  campaigns
    .command("list")
    .description("list the campaigns, newest first")
    .option("--cluster <id>", "those of one cluster")
    .option("--limit <n>", "how many", count, 20)
    .action((options) => execute(async (from) => (await heal()).listCommand(from, options)));
  campaigns
    .command("show <id>")
    .description("print a campaign: its proposal, the checks on it, and its history")
    .action((id) => execute(async (from) => (await heal()).showCommand(from, id)));
  campaigns
    .command("approve [ids...]")
    .description("write proposals into the files, and verify them in one run; a draft's cluster is labelled too")
    .option("--run <id>", "all of that run's that passed their checks")
    .option(...REASON)
    .action((ids, options) => execute(async (from) => (await review()).approveCommand(from, ids, options)));
  campaigns
    .command("reject <id>")
    .description("turn a proposal down; it needs a reason")
    .option(...REASON)
    .action((id, options) => execute(async (from) => (await heal()).rejectCommand(from, id, options)));
  campaigns
    .command("fetch <id>")
    .description("bring the branch of a heal that a worker delivered into this clone")
    .action((id) => execute(async (from) => (await import("../commands/sessions.ts")).fetchHealCommand(from, id)));
  campaigns
    .command("revert <id>")
    .description("put the files and the contract back as they were before the heal")
    .option(...REASON)
    .option("--force", "also over later edits, of which a copy is kept")
    .action((id, options) => execute(async (from) => (await heal()).revertCommand(from, id, options)));
}
