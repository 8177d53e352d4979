import { type Command, Option } from "commander";
import { JOB_STATES } from "../../store/schema/jobs.ts";
import { execute } from "../execute.ts";
import { count, port } from "./values.ts";

const jobs = (): Promise<typeof import("../commands/jobs.ts")> => import("../commands/jobs.ts");
const schedules = (): Promise<typeof import("../commands/schedules.ts")> => import("../commands/schedules.ts");
const sessions = (): Promise<typeof import("../commands/sessions.ts")> => import("../commands/sessions.ts");

export function addTeam(program: Command): void {
  program.commandsGroup("Schedules and teams:");
  addSchedules(program.command("schedules").description("list the next firings, or fire one now"));
  addSessions(program.command("sessions").description("list fix sessions, stop one, or take its fixes"));
  addJobs(program.command("jobs").description("list the workers and the jobs, or retry or dismiss a parked one"));
  program
    .command("worker")
    .description("take jobs from the queue; SIGTERM lets those under way end")
    .option("--concurrency <n>", "jobs at once; their tests still run in turn", count, 1)
    .option("--name <name>", "for the workers page; the host and process id unless given")
    .option("--lease-seconds <n>", "how long after its last sign of life its jobs go to another", count, 20)
    .option("--port <n>", "answer /healthz and /api/metrics there", port)
    .option("--host <address>", "with --port: where to listen", "127.0.0.1")
    .action((options) => execute(async (from) => (await import("../commands/worker.ts")).workerCommand(from, options)));
}

function addSchedules(group: Command): void {
  group
    .command("list", { isDefault: true })
    .description("each schedule, with its next firing and its last")
    .action(() => execute(async (from) => (await schedules()).schedulesCommand(from)));
  group
    .command("fire <name>")
    .description("fire it now; where no server runs, a laptop does the work at once")
    .option("--wait", "wait for the run, and for its fix")
    .action((name, { wait }) => execute(async (from) => (await schedules()).fireCommand(from, name, wait)));
}

function addSessions(group: Command): void {
  group
    .command("list", { isDefault: true })
    .description("the latest sessions")
    .option("--limit <n>", "how many", count, 20)
    .action(({ limit }) => execute(async (from) => (await sessions()).sessionsCommand(from, limit)));
  group
    .command("stop <id>")
    .description("stop a session, wherever it runs; what it has fixed is kept")
    .action((id) => execute(async (from) => (await sessions()).stopCommand(from, id)));
  group
    .command("fetch <id>")
    .description("bring a queued session's fixes into this clone, as branches and patches")
    .action((id) => execute(async (from) => (await sessions()).fetchCommand(from, id)));
  group
    .command("apply <id>")
    .description("judge a queued session's fixes on your files as they are now, and write them there")
    .action((id) => execute(async (from) => (await sessions()).applyCommand(from, id)));
}

function addJobs(group: Command): void {
  group
    .command("list", { isDefault: true })
    .description("the workers, and the latest jobs")
    .addOption(new Option("--state <state>", "only these jobs").choices(JOB_STATES))
    .option("--limit <n>", "how many", count, 20)
    .action((filter) => execute(async (from) => (await jobs()).jobsCommand(from, filter)));
  group
    .command("retry <id>")
    .description("put a parked job back in the queue")
    .action((id) => execute(async (from) => (await jobs()).retryCommand(from, id)));
  group
    .command("dismiss <id>")
    .description("give up a parked job, so that it leaves the inbox")
    .option("--reason <text>", "for the audit log")
    .action((id, { reason }) => execute(async (from) => (await jobs()).dismissCommand(from, id, reason)));
}
