// Notes which test files run a changed function. It uses breakpoints, so the code that is judged stays as it is.
import fs from "node:fs";
import type { Debugger, Session } from "node:inspector";
import { SourceMap } from "node:module";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { TURN_TO } from "../../../runners/common/events.ts";
import { type Caller, type CallersEntry, type CallersPlan, FOLDER_VARIABLE, type Lines } from "./protocol.ts";

// Tests may mock these.
const { readFileSync, writeSync } = fs;
const { parse, stringify } = JSON;
const { env } = process;

/** The parameters of the function in which Jest or Vitest wraps a module. */
const WRAPPER = /^[^{]*\b(__dirname|__vite_ssr_\w+)/;

interface Script {
  id: string;
  file: string;
  mapUrl: string;
  source?: string;
  map?: SourceMap | null;
}

class Watcher {
  /** The project's own, by id. */
  private readonly scripts = new Map<string, Script>();
  /** By file, the places that lie in a changed function. */
  private readonly places = new Map<string, Debugger.Location[]>();
  private readonly tests: Set<string>;
  private breakpoints: string[] = [];
  private hasCalled = false;
  /** Looking for places compiles every function, which changes what V8 reports as covered. */
  isCovering = false;
  private test: string | null = null;
  private isTold = false;

  constructor(
    private readonly session: Session,
    private readonly plan: CallersPlan,
    private readonly descriptor: number,
  ) {
    this.tests = new Set(plan.tests);
  }

  /** A session in the same thread answers at once. */
  ask<Answer>(method: string, params: object = {}): Answer | undefined {
    let answer: unknown;
    this.session.post(method, params, (_error, result) => (answer = result));
    return answer as Answer | undefined;
  }

  private log(entry: Omit<CallersEntry, "test" | "isTold"> & { file?: string; stack?: Caller[] }): void {
    writeSync(this.descriptor, `${stringify({ ...entry, test: this.test, isTold: this.isTold })}\n`);
  }

  private fileOf(url: string): string | null {
    if (url.includes("/node_modules/") || !/^(file:\/\/)?\//.test(url)) return null;
    const file = path.relative(this.plan.root, url.startsWith("file:") ? fileURLToPath(url) : url.replace(/\?.*/, ""));
    return file.startsWith("../") ? null : file;
  }

  private sourceOf(script: Script): string {
    const scriptId = script.id;
    script.source ??= this.ask<{ scriptSource: string }>("Debugger.getScriptSource", { scriptId })?.scriptSource ?? "";
    return script.source;
  }

  /** Null for a script that is the file as it stands. Throws if it is another text, with no map back. */
  private mapOf(script: Script): SourceMap | null {
    if (script.map !== undefined) return script.map;
    const text = readFileSync(path.join(this.plan.root, script.file), "utf8").replace(/^\uFEFF/, "");
    const at = this.sourceOf(script).indexOf(text);
    const isAsWritten = at >= 0 && !this.sourceOf(script).slice(0, at).includes("\n");
    script.map = isAsWritten
      ? null
      : new SourceMap(parse(Buffer.from(script.mapUrl.split(";base64,")[1] ?? "", "base64").toString()));
    return script.map;
  }

  private lineOf(script: Script, { lineNumber, columnNumber = 0 }: Debugger.Location): number {
    const map = this.mapOf(script);
    if (!map) return lineNumber + 1;
    const entry = map.findEntry(lineNumber, columnNumber);
    return "originalLine" in entry ? entry.originalLine + 1 : 0;
  }

  private allPlaces({ id: scriptId }: Script): Debugger.Location[] {
    const found: Debugger.Location[] = [];
    // Each answer holds a thousand at most.
    for (let start: Debugger.Location = { scriptId, lineNumber: 0, columnNumber: 0 }; ; ) {
      const answer = this.ask<{ locations: Debugger.Location[] }>("Debugger.getPossibleBreakpoints", { start });
      if (!answer) throw new Error("The script has no places to stop at.");
      found.push(...answer.locations);
      const last = answer.locations.at(-1);
      if (!last || answer.locations.length < 1000) return found;
      start = { scriptId, lineNumber: last.lineNumber, columnNumber: (last.columnNumber ?? 0) + 1 };
    }
  }

  private arm(places: Debugger.Location[]): void {
    for (const { scriptId, lineNumber, columnNumber } of places) {
      const location = { scriptId, lineNumber, columnNumber };
      const set = this.ask<{ breakpointId: string }>("Debugger.setBreakpoint", { location });
      if (set) this.breakpoints.push(set.breakpointId);
    }
  }

  /** A function with a breakpoint runs slowly, and one call tells enough. */
  private disarm(): void {
    for (const breakpointId of this.breakpoints.splice(0)) this.ask("Debugger.removeBreakpoint", { breakpointId });
  }

  private watch(script: Script, functions: Lines[]): void {
    const { file } = script;
    try {
      if (this.isCovering) throw new Error("V8's coverage is on.");
      const all = this.allPlaces(script).map((place) => ({ place, line: this.lineOf(script, place) }));
      const each = functions.map(([first, last]) => all.filter(({ line }) => line >= first && line <= last));
      if (each.some((own) => own.length === 0)) throw new Error("A function was not found.");
      const places = each.flat().map(({ place }) => place);
      // Where each test file loads its own copy, the older ones are done with.
      this.places.set(file, [...((this.isTold && this.places.get(file)) || []), ...places]);
      this.arm(places);
      this.log({ type: "loaded", file });
    } catch {
      this.log({ type: "blind", file });
    }
  }

  private turnTo(test: string | null): void {
    this.test = test;
    // A program that a test starts counts as a call, and needs no watching.
    delete env[FOLDER_VARIABLE];
    if (!this.isTold || this.hasCalled) this.rearm();
  }

  private rearm(): void {
    this.hasCalled = false;
    this.disarm();
    this.arm([...this.places.values()].flat());
  }

  told(file: string | null): void {
    const test = file && this.fileOf(file);
    if (this.isTold && test === this.test) return;
    this.isTold = true;
    this.turnTo(test);
    this.log({ type: "turn" });
  }

  parsed({ url, scriptId: id, sourceMapURL: mapUrl = "" }: Debugger.ScriptParsedEventDataType): void {
    const file = this.fileOf(url);
    if (file === null) return;
    const script: Script = { id, file, mapUrl };
    this.scripts.set(id, script);
    // A process that was started for one test file stays that file's.
    const isTaken = this.test !== null && this.test === this.fileOf(process.argv[1] ?? "");
    if (this.tests.has(file) && !this.isTold && !isTaken) this.turnTo(file);
    // What a module works out as it loads is kept for the other tests of its process.
    else if (this.hasCalled && !isTaken) this.rearm();
    if (Object.hasOwn(this.plan.functions, file)) this.watch(script, this.plan.functions[file] ?? []);
  }

  private isLoading(script: Script, { functionLocation: start }: Debugger.CallFrame): boolean {
    if (start?.lineNumber !== 0) return false;
    return !start.columnNumber || WRAPPER.test(this.sourceOf(script).slice(start.columnNumber, 1000));
  }

  private callerOf(frame: Debugger.CallFrame): Caller[] {
    const script = this.scripts.get(frame.location.scriptId);
    if (!script) return [];
    try {
      return [[script.file, this.lineOf(script, frame.location), this.isLoading(script, frame)]];
    } catch {
      return [[script.file, 0, this.isLoading(script, frame)]];
    }
  }

  paused({ callFrames, hitBreakpoints = [] }: Debugger.PausedEventDataType): void {
    const [top] = callFrames;
    if (!top || hitBreakpoints.length === 0) return;
    const [inProject] = this.callerOf(top);
    // The statement that defines a function shares its lines.
    if (inProject?.[2]) return;
    const stack = callFrames.flatMap((frame) => this.callerOf(frame));
    // Else it is the runner that starts a worker.
    if (stack.length > 0 || this.test !== null) this.log({ type: inProject ? "call" : "start", stack });
    if (!inProject) return;
    this.hasCalled = true;
    this.disarm();
  }

  /** Every way to start a program or a thread leads through one of these, and what it runs is not seen. */
  watchStarts(): void {
    const { spawn, spawnSync } = require("node:child_process");
    const key = "fairgreen.starter";
    for (const starter of [spawn, spawnSync, require("node:worker_threads").Worker]) {
      Reflect.set(globalThis, key, starter);
      const found = this.ask<{ result: { objectId: string } }>("Runtime.evaluate", {
        expression: `globalThis["${key}"]`,
      });
      Reflect.deleteProperty(globalThis, key);
      if (!this.ask("Debugger.setBreakpointOnFunctionCall", { objectId: found?.result.objectId }))
        for (const file of Object.keys(this.plan.functions)) this.log({ type: "blind", file });
    }
  }
}

function start(folder: string): void {
  const session: Session = new (require("node:inspector").Session)();
  const plan: CallersPlan = parse(readFileSync(path.join(folder, "plan.json"), "utf8"));
  const watcher = new Watcher(session, plan, fs.openSync(path.join(folder, "log.jsonl"), "a"));
  session.connect();
  session.on("Debugger.scriptParsed", ({ params }) => watcher.parsed(params));
  session.on("Debugger.paused", ({ params }) => {
    try {
      watcher.paused(params);
    } finally {
      watcher.ask("Debugger.resume");
    }
  });
  // Jest and Vitest turn coverage on through a session of their own.
  const sessions: { post(...args: unknown[]): unknown } = Object.getPrototypeOf(session);
  const { post } = sessions;
  sessions.post = function (...args: unknown[]): unknown {
    watcher.isCovering ||= args[0] === "Profiler.startPreciseCoverage";
    return post.apply(this, args);
  };
  watcher.ask("Debugger.enable");
  watcher.watchStarts();
  Object.defineProperty(globalThis, TURN_TO, { value: (file: string | null) => watcher.told(file) });
}

try {
  const isCovering = env.NODE_V8_COVERAGE || `${process.execArgv} ${env.NODE_OPTIONS}`.includes("test-coverage");
  if (env[FOLDER_VARIABLE] && !isCovering) start(env[FOLDER_VARIABLE]);
} catch {
  // Node may have no inspector, or no leave to use it. What is not in the log counts as affected.
}
