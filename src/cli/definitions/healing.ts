import { type Command, Option } from "commander";
import { define } from "./define.ts";
import { count, isoTime } from "./values.ts";

const triage = (): Promise<typeof import("../commands/triage.ts")> => import("../commands/triage.ts");
const heal = (): Promise<typeof import("../commands/heal.ts")> => import("../commands/heal.ts");
const review = (): Promise<typeof import("../commands/heal-review.ts")> => import("../commands/heal-review.ts");

const REASON = ["--reason <text>", "why, for the audit log"] as const;

export function addHealing(program: Command): void {
  program.commandsGroup("Heal a stale test:");
  define(program, "clusters [id]", triage, "clustersCommand")
    .description("list the causes of failure, each with a suggested label; or show one with its history")
    .option("--all", "also those that no longer fail")
    .option("--run <id>", "those of one run")
    .option("--limit <n>", "how many", count, 50);
  define(program, "triage <cluster> <label>", triage, "triageCommand")
    .description("label a cluster: regression, maintenance, flaky or environment")
    .option(...REASON);
  addCampaigns(program.command("heal").description("change a test that is itself wrong, with a person's approval"));
  define(program, "github-heal", review, "githubHealCommand", { hidden: true }).description(
    "what action.yml runs in the mode heal; it reads its inputs from the environment",
  );
  define(program, "quarantine [test]", () => import("../commands/quarantine.ts"), "quarantineCommand")
    .description("keep one test from turning the verdict red, until a date; without a test, list them")
    .option("--until <date>", "the day or time at which it counts again, as in 2026-03-01", isoTime)
    .option("--suite <name>", "the test's suite, if several have it")
    .option("--release", "end its quarantine now")
    .option(...REASON);
}

function addCampaigns(campaigns: Command): void {
  define(campaigns, "draft [run]", review, "draftCommand")
    .description("draft a heal for each cause of a run that looks stale, for one review; it writes nothing")
    .option("--paid", "also ask the model, within the limits of agent.heal");
  define(campaigns, "start <cluster>", heal, "startCommand")
    .description("have a change proposed for a maintenance or flaky cluster; it writes nothing")
    .option("--patch <file>", "propose this diff of your own")
    .addOption(new Option("--fixer <agent>", "have claude, codex or a command of yours propose it").conflicts("patch"));
  define(campaigns, "list", heal, "listCommand")
    .description("list the campaigns, newest first")
    .option("--cluster <id>", "those of one cluster")
    .option("--limit <n>", "how many", count, 20);
  define(campaigns, "show <id>", heal, "showCommand").description(
    "print a campaign: its proposal, the checks on it, and its history",
  );
  define(campaigns, "approve [ids...]", review, "approveCommand")
    .description("write proposals into the files, and verify them in one run; a draft's cluster is labelled too")
    .option("--run <id>", "all of that run's that passed their checks")
    .option(...REASON);
  define(campaigns, "reject <id>", heal, "rejectCommand")
    .description("turn a proposal down; it needs a reason")
    .option(...REASON);
  define(campaigns, "fetch <id>", () => import("../commands/sessions.ts"), "fetchHealCommand").description(
    "bring the branch of a heal that a worker delivered into this clone",
  );
  define(campaigns, "revert <id>", heal, "revertCommand")
    .description("put the files and the contract back as they were before the heal")
    .option(...REASON)
    .option("--force", "also over later edits, of which a copy is kept");
}
