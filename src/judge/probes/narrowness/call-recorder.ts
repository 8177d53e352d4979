import fs from "node:fs";
import path from "node:path";
import { lstat, writeJson } from "../../../base/files.ts";
import { runtimeFile } from "../../../base/install.ts";
import { runsOnlyWhole } from "../../../runners/facts.ts";
import type { SuiteRun } from "../../../runners/results.ts";
import type { RunOptions } from "../../../suites/run-suite.ts";
import { type ProbeRequest, probeTimeoutMs } from "../probe.ts";
import type { Instrumented, Side } from "./instrument.ts";
import {
  type CallReplay,
  FOLDER_VARIABLE,
  type GuardOutcome,
  type InputEdit,
  type LogEntry,
  type ProbePlan,
  type RecordedCall,
} from "./protocol.ts";

const PYTHON_RUNTIME = ["fairgreen_narrowness.py", "fairgreen_values.py"];

type Interruption = "timeout" | "unreadable" | "hang" | "exit";

export type Replays = Map<string, CallReplay["attempts"]>;

/** A process that is killed may leave half a line. */
function readEntries(folder: string): LogEntry[] {
  const logs = fs.readdirSync(folder).filter((name) => name.endsWith(".jsonl"));
  const lines = logs.flatMap((name) => fs.readFileSync(path.join(folder, name), "utf8").split("\n").slice(0, -1));
  // Sorted, since processes end in any order.
  return lines.sort().map((line) => JSON.parse(line) as LogEntry);
}

function replaysIn(entries: LogEntry[]): Replays {
  return new Map(entries.flatMap((entry) => (entry.type === "replay" ? [[entry.key, entry.attempts]] : [])));
}

function whyCutShort({ doubt, tests }: SuiteRun, judged: SuiteRun): Interruption | undefined {
  if (doubt?.cause === "timeout" || doubt?.cause === "unreadable") return doubt.cause;
  const failedAnyway = new Set(judged.tests.filter(({ failure }) => failure).map(({ id }) => id));
  const kinds = tests.filter(({ id }) => !failedAnyway.has(id)).map(({ failure }) => failure?.kind);
  return kinds.find((kind) => kind === "hang" || kind === "exit");
}

/** Runs tests on the rewritten source of either tree, and reads what the runtime logged. */
export class CallRecorder {
  readonly #request: ProbeRequest;
  readonly #files: Instrumented["files"];
  #loaded: Side | null = null;
  #oldFields: string[] = [];
  /** The sides on which a run did not reach its end, so that calls may be missing. */
  readonly cutShort = new Map<Side, Interruption>();

  constructor(request: ProbeRequest, files: Instrumented["files"]) {
    this.#request = request;
    this.#files = files;
  }

  /** The distinct calls that the repaired tests make. */
  async survey(side: Side): Promise<Map<string, RecordedCall>> {
    const { entries } = await this.#run(side, { edits: null, forced: null }, { only: this.#request.subjects });
    if (side === "before") this.#oldFields = entries.flatMap((entry) => (entry.type === "fields" ? entry.names : []));
    return new Map(entries.flatMap((entry) => (entry.type === "call" ? [[entry.key, entry]] : [])));
  }

  async replay(side: Side, edits: Record<string, InputEdit[]>): Promise<Replays> {
    return replaysIn((await this.#run(side, { edits, forced: null }, { only: this.#request.subjects })).entries);
  }

  /** Runs the whole suite with one outcome forced. Null unless that overruled the condition and broke no test. */
  async force(forced: GuardOutcome, edits: Record<string, InputEdit[]>): Promise<Replays | null> {
    // The files of the repaired tests mostly show that a condition is needed, which spares the rest of the suite.
    const files = [...new Set(this.#request.subjects.flatMap(({ file }) => file ?? []))];
    const isAll =
      runsOnlyWhole(this.#request.suite) ||
      this.#request.run.tests.every(({ file }) => file === null || files.includes(file));
    if (!isAll && files.length > 0 && !(await this.#forceIn({ files }, forced, edits))) return null;
    return this.#forceIn({}, forced, edits);
  }

  async #forceIn(part: RunOptions, forced: GuardOutcome, edits: Record<string, InputEdit[]>): Promise<Replays | null> {
    const { run, entries } = await this.#run("after", { edits, forced }, part);
    const failedAnyway = new Set(
      this.#request.run.tests.flatMap(({ id, status }) => (status === "failed" ? [id] : [])),
    );
    const holds = !run.doubt && run.tests.every(({ id, status }) => status !== "failed" || failedAnyway.has(id));
    return holds && entries.some(({ type }) => type === "overruled") ? replaysIn(entries) : null;
  }

  async #load(side: Side): Promise<void> {
    if (this.#loaded === side) return;
    const { room, context, tree } = this.#request;
    await room.load(side === "before" ? context.contract.tree : tree);
    for (const [file, text] of this.#files[side]) {
      const target = path.join(room.workspace.folder, file);
      if (lstat(target)?.isFile()) fs.writeFileSync(target, text);
    }
    for (const name of PYTHON_RUNTIME) fs.copyFileSync(runtimeFile(name), path.join(room.workspace.scratch, name));
    this.#loaded = side;
  }

  async #run(
    side: Side,
    plan: Pick<ProbePlan, "edits" | "forced">,
    options: RunOptions,
  ): Promise<{ run: SuiteRun; entries: LogEntry[] }> {
    await this.#load(side);
    const { room, suite } = this.#request;
    const folder = fs.mkdtempSync(path.join(room.room.scratch, "narrowness-"));
    try {
      writeJson(path.join(folder, "plan.json"), {
        ...plan,
        fields: this.#oldFields,
        sandboxed: room.room.sandbox.confinesWrites,
      });
      const preload = `--require ${JSON.stringify(runtimeFile("narrowness-preload.cjs"))}`;
      const nodeOptions = [preload, room.settle(suite).env.NODE_OPTIONS ?? room.room.env.NODE_OPTIONS]
        .filter(Boolean)
        .join(" ");
      const env = { [FOLDER_VARIABLE]: folder, NODE_OPTIONS: nodeOptions, PYTHONHASHSEED: "0" };
      // A made-up input must not reach a database or a folder that the real tests may use.
      const shutIn = { ...suite, network: false, writable: [] };
      const run = await room.run(shutIn, { ...options, env, timeoutMs: probeTimeoutMs(this.#request) });
      // A forced outcome may well break the code.
      const cause = plan.forced ? undefined : whyCutShort(run, this.#request.run);
      if (cause) this.cutShort.set(side, cause);
      return { run, entries: readEntries(folder) };
    } finally {
      fs.rmSync(folder, { recursive: true, force: true });
    }
  }
}
