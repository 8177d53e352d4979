import { sessionText } from "../../fix/session-text.ts";
import { type Firing, fireNow } from "../../jobs/schedules/fire-now.ts";
import { listSchedules } from "../../jobs/schedules/schedules.ts";
import type { ScheduleView } from "../../jobs/shapes.ts";
import type { Invocation } from "../../runs/invocation.ts";
import { openRecords } from "../../runs/records.ts";
import { textReport } from "../../runs/reports/text.ts";
import { shortId } from "../../runs/run-record.ts";
import { type CommandOutcome, EXIT, VERDICT_EXIT } from "../outcome.ts";
import { localTime, paint, table } from "../terminal.ts";
import { jobLines } from "./jobs.ts";

const NONE = `No schedules. Add one to fairgreen.yaml, as in: schedules: { nightly: { cron: "0 2 * * *", autofix: true } }`;

function rowOf({ name, cron, timezone, branch, suite, args, autofix, next, isRunning, last }: ScheduleView): string[] {
  const what = `${[suite ?? "every suite", ...args].join(" ")} on ${branch ?? "the default branch"}`;
  const lastTime = last ? `${localTime(last.createdAt)}${last.state === "parked" ? " parked" : ""}` : "never";
  const nextTime = next[0] ? localTime(next[0]) : "never";
  return [
    name,
    `${cron} ${timezone}`,
    nextTime,
    isRunning ? "under way" : lastTime,
    autofix ? `${what}, then a fix` : what,
  ];
}

export async function schedulesCommand({ cwd }: Invocation): Promise<CommandOutcome> {
  const schedules = await listSchedules(await openRecords(cwd));
  const lines = table([["name", "cron", "next", "last", "runs"], ...schedules.map(rowOf)]);
  const note = paint("dim", "Times are this machine's. Schedules fire while `fairgreen serve` runs.");
  return { json: { schedules }, text: () => (schedules.length > 0 ? [...lines, note].join("\n") : NONE) };
}

function firingText({ job, run, session, parked }: Firing): string {
  if (!run) return `Fired ${job.schedule} as job ${shortId(job.id)}. \`fairgreen jobs\` shows how far it is.`;
  const parts = [textReport(run, { paint, whole: false }), ...(session ? [sessionText(session, paint)] : [])];
  return [...parts, ...jobLines(parked)].join("\n\n");
}

export async function fireCommand(from: Invocation, name: string, { wait = false }): Promise<CommandOutcome> {
  const firing = await fireNow(from, name, wait);
  const { job, run, session, results, parked } = firing;
  const verdict = session?.verdict ?? run?.verdict ?? null;
  return {
    exit: (verdict && VERDICT_EXIT[verdict]) || (parked.length > 0 ? EXIT.notDone : EXIT.done),
    json: { ...job, session: session?.id ?? null, verdict, results, parked },
    text: () => firingText(firing),
  };
}
