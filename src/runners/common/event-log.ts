import fs from "node:fs";
import path from "node:path";
import readline from "node:readline";
import { lstat } from "../../base/files.ts";
import {
  type Activity,
  MAX_TESTS,
  type OpenFile,
  type Report,
  type RunPlan,
  type RunRequest,
  TOO_MANY_TESTS,
  WHOLE_FILE,
} from "../plan.ts";
import { EVENTS_VARIABLE, type RunEvent } from "./events.ts";

const MAX_LOG_MEGABYTES = 512;

/** `worker` tells apart processes that may be in the same file at once. */
type LoggedEvent = RunEvent & { at: number; worker?: number };

class EventLog {
  private readonly report: Report = { cases: [], openFiles: [], firstSeenAt: null, complete: false };
  private readonly open = new Map<string | number | null, OpenFile>();
  private readonly scripts = new Set<string>();

  private readonly silences = new Map<string, number>();
  private lastAt = Number.POSITIVE_INFINITY;

  get openFiles(): string[] {
    return [...this.open.values()].flatMap(({ file }) => file ?? []);
  }

  add(event: LoggedEvent): void {
    for (const file of this.openFiles)
      this.silences.set(file, Math.max(this.silences.get(file) ?? 0, event.at - this.lastAt));
    this.lastAt = event.at;
    switch (event.type) {
      case "file-start":
      case "test-start":
        this.report.firstSeenAt ??= event.at;
        this.open.set(event.worker ?? event.file, {
          file: event.file,
          test: event.type === "test-start" ? event.name : undefined,
          lastSeenAt: event.at,
        });
        break;
      case "file-end":
        this.open.delete(event.worker ?? event.file);
        if (event.script) this.scripts.add(event.file);
        break;
      case "case": {
        const { file, name, status } = event.case;
        const key = event.worker ?? file;
        if (this.open.has(key)) this.open.set(key, { file, lastSeenAt: event.at });
        // node:test counts any file that loads as a passing test.
        const merelyLoaded = name === WHOLE_FILE && status === "passed" && !this.scripts.has(file ?? "");
        if (!merelyLoaded) this.report.cases.push(event.case);
        break;
      }
      case "doubt":
        this.report.doubt ??= { cause: event.cause ?? "disagreement", message: event.message };
        break;
      case "end":
        this.report.complete = true;
    }
  }

  get size(): number {
    return this.report.cases.length;
  }

  end(problem?: string): Report {
    if (problem) this.report.doubt = { cause: "unreadable", message: problem };
    return { ...this.report, openFiles: [...this.open.values()], silences: this.silences };
  }
}

function overflowOf(file: string): string | undefined {
  const isOver = (lstat(file)?.size ?? 0) > MAX_LOG_MEGABYTES * 2 ** 20;
  return isOver ? `The runner's report is over ${MAX_LOG_MEGABYTES} MB. Split the suite.` : undefined;
}

async function readEvents(file: string): Promise<Report> {
  const log = new EventLog();
  if (!fs.existsSync(file)) return log.end();
  let problem = overflowOf(file);
  if (problem) return log.end(problem);
  for await (const line of readline.createInterface({ input: fs.createReadStream(file) })) {
    try {
      log.add(JSON.parse(line) as LoggedEvent);
    } catch {
      problem = "The runner's report is damaged. Check for a full disk, then run again.";
    }
    if (log.size > MAX_TESTS) return new EventLog().end(TOO_MANY_TESTS);
  }
  return log.end(problem);
}

const FOLLOWED_BYTES = 4 * 2 ** 20;

/** Reads the log as it grows. Silence is counted from call to call, so a machine's sleep is no part of it. */
function follow(file: string): (elapsedMs: number) => Activity {
  const log = new EventLog();
  let [offset, silentMs] = [0, 0];
  return (elapsedMs) => {
    const stats = lstat(file);
    const bytes = Buffer.alloc(stats?.isFile() ? Math.min(Math.max(stats.size - offset, 0), FOLLOWED_BYTES) : 0);
    silentMs = bytes.length > 0 ? 0 : silentMs + elapsedMs;
    try {
      if (bytes.length > 0) readAt(file, bytes, offset);
      const lines = bytes.subarray(0, bytes.lastIndexOf("\n") + 1);
      offset += lines.length;
      for (const line of lines.toString().split("\n").slice(0, -1)) log.add(JSON.parse(line) as LoggedEvent);
    } catch {
      // The last reading of the log tells of any damage.
    }
    return { done: log.size, open: log.openFiles, silentMs };
  };
}

function readAt(file: string, into: Buffer, offset: number): void {
  const descriptor = fs.openSync(file, "r");
  try {
    fs.readSync(descriptor, into, 0, into.length, offset);
  } finally {
    fs.closeSync(descriptor);
  }
}

/** The plan for a runner into which one of our reporters is loaded. */
export function planWithEvents(request: RunRequest, argv: string[], env: NodeJS.ProcessEnv = {}): RunPlan {
  const file = path.join(request.folder, "events.jsonl");
  // The log is taken away, so that the plan can be run again.
  const read = (): Promise<Report> => readEvents(file).finally(() => fs.rmSync(file, { force: true }));
  return {
    argv,
    env: { ...env, [EVENTS_VARIABLE]: file },
    read,
    findOverflow: () => overflowOf(file),
    follow: () => follow(file),
  };
}
