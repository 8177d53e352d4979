import { type Command, Option } from "commander";
import { JOB_STATES } from "../../store/schema/jobs.ts";
import { define } from "./define.ts";
import { count, port } from "./values.ts";

const jobs = (): Promise<typeof import("../commands/jobs.ts")> => import("../commands/jobs.ts");
const schedules = (): Promise<typeof import("../commands/schedules.ts")> => import("../commands/schedules.ts");
const sessions = (): Promise<typeof import("../commands/sessions.ts")> => import("../commands/sessions.ts");

export function addTeam(program: Command): void {
  program.commandsGroup("Schedules and teams:");
  addSchedules(program.command("schedules").description("list the next firings, or fire one now"));
  addSessions(program.command("sessions").description("list fix sessions, stop one, or take its fixes"));
  addJobs(program.command("jobs").description("list the workers and the jobs, or retry or dismiss a parked one"));
  define(program, "worker", () => import("../commands/worker.ts"), "workerCommand")
    .description("take jobs from the queue; SIGTERM lets those under way end")
    .option("--concurrency <n>", "jobs at once; their tests still run in turn", count, 1)
    .option("--name <name>", "for the workers page; the host and process id unless given")
    .option("--lease-seconds <n>", "how long after its last sign of life its jobs go to another", count, 20)
    .option("--port <n>", "answer /healthz and /api/metrics there", port)
    .option("--host <address>", "with --port: where to listen", "127.0.0.1");
}

function addSchedules(group: Command): void {
  define(group, "list", schedules, "schedulesCommand", { isDefault: true }).description(
    "each schedule, with its next firing and its last",
  );
  define(group, "fire <name>", schedules, "fireCommand")
    .description("fire it now; where no server runs, a laptop does the work at once")
    .option("--wait", "wait for the run, and for its fix");
}

function addSessions(group: Command): void {
  define(group, "list", sessions, "sessionsCommand", { isDefault: true })
    .description("the latest sessions")
    .option("--limit <n>", "how many", count, 20);
  define(group, "stop <id>", sessions, "stopCommand").description(
    "stop a session, wherever it runs; what it has fixed is kept",
  );
  define(group, "fetch <id>", sessions, "fetchCommand").description(
    "bring a queued session's fixes into this clone, as branches and patches",
  );
  define(group, "apply <id>", sessions, "applyCommand").description(
    "judge a queued session's fixes on your files as they are now, and write them there",
  );
}

function addJobs(group: Command): void {
  define(group, "list", jobs, "jobsCommand", { isDefault: true })
    .description("the workers, and the latest jobs")
    .addOption(new Option("--state <state>", "only these jobs").choices(JOB_STATES))
    .option("--limit <n>", "how many", count, 20);
  define(group, "retry <id>", jobs, "retryCommand").description("put a parked job back in the queue");
  define(group, "dismiss <id>", jobs, "dismissCommand")
    .description("give up a parked job, so that it leaves the inbox")
    .option("--reason <text>", "for the audit log");
}
