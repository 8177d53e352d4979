import fs from "node:fs";
import path from "node:path";
import type { Suite } from "../config/suite-schema.ts";
import { couldNotStart, lastWords } from "../runners/common/output.ts";
import { scriptFolders, shellArgv, withPreloads } from "../runners/common/programs.ts";
import { installGuard, WAS_GUARDED, withPython } from "../runners/common/python-room.ts";
import { type Activity, type RunRequest, type Selection, type Step, standIn, WHOLE_FILE } from "../runners/plan.ts";
import { readLocatorNotes } from "../runners/playwright/locator-notes.ts";
import type { SuiteRun, TestResult } from "../runners/results.ts";
import { runnerOf } from "../runners/runners.ts";
import type { ProcessResult } from "../sandbox/process.ts";
import type { Room } from "../sandbox/room.ts";
import { type RunnerInside, wrapStep } from "./around.ts";
import { RunAttachments } from "./attachments.ts";
import { type Conclusion, conclude, neverStarted, overflowed, withLateFailure } from "./conclude.ts";
import { normalizeCases, withoutRoomPath } from "./normalize.ts";
import { inScriptShell, packageVariables } from "./package-variables.ts";

const WATCH_EVERY_MS = 1000;

/** Follows a run of a runner that reports as it goes. Files are from the repository's root. */
export interface RunWatcher {
  /** Asked every second. The run is ended if it says so. */
  hangs(activity: Activity, isWhole: boolean): boolean;
  /** After a run that reached its end. `tests` is null for a part of the suite. */
  learn(silences: ReadonlyMap<string, number>, tests: number | null): void;
}

export interface RunOptions {
  /** Run just these tests, as narrowly as the runner allows. Others may come back too. A stand-in selects its file. */
  only?: TestResult[];
  /** Run just these test files, whole. From the repository's root. */
  files?: string[];
  /** With `files`: also the tests that the runner itself finds related to these changed files. */
  related?: string[];
  /** Stop at the first failure. */
  bail?: boolean;
  /** For tests that are known to fail: no retries, where each would wait out a browser's timeout. Never for a verdict. */
  once?: boolean;
  /** In place of the suite's `timeout`. */
  timeoutMs?: number;
  env?: NodeJS.ProcessEnv;
  /** CommonJS files of `dist/runtime` that each Node process of the run loads first. */
  preload?: string[];
  /** Has Playwright, Jest or Vitest rewrite the snapshots that differ, in the room. Never for a verdict. */
  updateSnapshots?: boolean;
  /** The folder and environment that a runner was started with, ahead of this run. */
  prepared?: Pick<RunRequest, "folder" | "env">;
  signal?: AbortSignal;
  watcher?: RunWatcher;
}

/** Past these sizes a selection would not fit on a command line, so more is run. */
const MAX_SELECTED_FILES = 2000;
const MAX_SELECTED_NAME_CHARACTERS = 20_000;

const PLAIN_RUN: NodeJS.ProcessEnv = {
  CI: "true",
  UPDATE_SNAPSHOT: undefined,
  // Inherited from an outer node:test run, it makes the inner one skip its files.
  NODE_TEST_CONTEXT: undefined,
  PYTHONDONTWRITEBYTECODE: "1",
};

function select(suite: Suite, { only = [], files = [], related }: RunOptions): Selection | null {
  const fromCwd = (file: string): string => path.posix.relative(suite.cwd, file);
  const tests = only.flatMap(({ file, name }) => (file === null ? [] : [{ file: fromCwd(file), name }]));
  const selected = [...new Set([...files.map(fromCwd), ...tests.map(({ file }) => file)])];
  if (tests.length < only.length || selected.length === 0 || selected.length > MAX_SELECTED_FILES) return null;
  const whole =
    files.length > 0 ||
    only.some((test) => test.standIn || test.name === WHOLE_FILE) ||
    tests.reduce((sum, { name }) => sum + name.length, 0) > MAX_SELECTED_NAME_CHARACTERS;
  return { files: selected, tests: whole ? null : tests, related: related?.map(fromCwd) };
}

/** The commands of one run of one suite, and what they printed. */
class Execution {
  readonly steps: { argv: string[]; result: ProcessResult }[] = [];
  private readonly request: Omit<RunRequest, "exec">;
  private readonly signal: AbortSignal | undefined;
  private readonly timeoutMs: number;
  private readonly watcher: RunWatcher | undefined;
  /** For how long the run was silent, if it was ended for that. */
  private silentMs: number | undefined;
  /** The last time that the suite's `around` ran. */
  private wrapped: { whole: ProcessResult; runner: RunnerInside } | undefined;

  constructor(request: Omit<RunRequest, "exec">, { signal, timeoutMs, watcher }: RunOptions) {
    this.watcher = watcher;
    this.request = request;
    this.signal = signal;
    this.timeoutMs = timeoutMs ?? request.suite.timeout * 1000;
  }

  private fromRoot(file: string): string {
    const { room, suite } = this.request;
    return path.relative(room.root, path.resolve(room.root, suite.cwd, file));
  }

  private watch({ follow }: Pick<Step, "follow">, stop: () => void): NodeJS.Timeout | undefined {
    const { watcher } = this;
    if (!watcher || !follow) return undefined;
    const activityAfter = follow();
    return setInterval(() => {
      const activity = activityAfter(WATCH_EVERY_MS);
      const open = activity.open.map((file) => this.fromRoot(file));
      if (!watcher.hangs({ ...activity, open }, !this.request.selection)) return;
      this.silentMs = activity.silentMs;
      stop();
    }, WATCH_EVERY_MS).unref();
  }

  private async exec(
    { argv, env, onStdout, isQuiet, hasOwnNetwork, findOverflow, follow }: Step,
    { keepsWrites = false, shown = argv } = {},
  ): Promise<ProcessResult> {
    const { suite, room } = this.request;
    const enough = new AbortController();
    const stop = (): void => enough.abort();
    this.signal?.throwIfAborted();
    this.signal?.addEventListener("abort", stop);
    const watch = this.watch({ follow }, stop);
    const result = await room
      .exec({
        argv: inScriptShell(argv, this.request.env, room),
        cwd: suite.cwd,
        env: { ...this.request.env, ...env },
        timeoutMs: this.timeoutMs,
        network: suite.network === true && !hasOwnNetwork,
        writable: suite.writable,
        keepsWrites,
        signal: enough.signal,
        findOverflow,
        onStdout: (chunk) => onStdout?.(chunk) && stop(),
      })
      .finally(() => clearInterval(watch));
    this.signal?.removeEventListener("abort", stop);
    this.signal?.throwIfAborted();
    this.steps.push({ argv: shown, result: isQuiet ? { ...result, output: "" } : result });
    return result;
  }

  /** Starts a step of the runner's, inside the suite's `around`. The exit code is the runner's own. */
  private async start(step: Step): Promise<ProcessResult> {
    if (!this.request.suite.around) return this.exec(step);
    const { env, room } = this.request;
    const { argv, inside } = wrapStep(this.request, { ...step, argv: inScriptShell(step.argv, env, room) });
    const whole = await this.exec({ ...step, argv, env: undefined }, { shown: [...argv, ...step.argv] });
    const runner = inside();
    this.wrapped = { whole, runner };
    return whole.end === "exited" && runner.hasStarted ? { ...whole, exitCode: runner.exitCode } : whole;
  }

  /** Null if the build worked. */
  private async setUp(command: string): Promise<Conclusion | null> {
    const { room, suite } = this.request;
    const result = await this.exec({ argv: shellArgv(command), env: installGuard(suite, room) }, { keepsWrites: true });
    if (result.overflow) return overflowed(result.overflow);
    if (result.exitCode === 0) return null;
    if (result.end === "timeout") {
      const message = `\`${command}\` did not end within ${this.timeoutMs / 1000} s. Raise the suite's \`timeout\`.`;
      return { cases: [], doubt: { cause: "timeout", message } };
    }
    if (WAS_GUARDED.test(result.output)) {
      const message = `\`${command}\` would install into your own Python. Use a virtual environment, or set \`PIP_REQUIRE_VIRTUALENV: "0"\` in the suite's \`env\`.`;
      return { cases: [], doubt: { cause: "no-start", message } };
    }
    if (couldNotStart(result)) {
      const message = `\`${command}\` could not start. Install it, or correct the suite's \`setup\`.\n${lastWords(result)}`;
      return { cases: [], doubt: { cause: "no-start", message } };
    }
    const message = `\`${command}\` failed:\n${lastWords(result)}`;
    return { cases: [standIn(null, { kind: "build", message, stack: lastWords(result) })], doubt: null };
  }

  async run(): Promise<Conclusion> {
    const { refusal, setup } = this.request.suite;
    if (refusal) return { cases: [], doubt: { cause: "no-start", message: refusal } };
    return (setup ? await this.setUp(setup) : null) ?? this.test();
  }

  private async test(): Promise<Conclusion> {
    const plan = await runnerOf(this.request.suite).plan({
      ...this.request,
      signal: this.signal,
      exec: (step) => this.start(step),
    });
    const overflow = this.steps.find(({ result }) => result.overflow)?.result.overflow;
    if (overflow) return overflowed(overflow);
    if ("cause" in plan) return { cases: [], doubt: plan };
    const result = "result" in plan ? plan.result : await this.start(plan);
    if (result.overflow) return overflowed(result.overflow);
    const { suite, bail, isFull } = this.request;
    const { whole, runner } = this.wrapped ?? {};
    if (runner && !runner.hasStarted) return neverStarted(suite, result, this.timeoutMs);
    const ending = { result, endedAt: Date.now(), timeoutMs: this.timeoutMs, silentMs: this.silentMs, bail, isFull };
    const report = "result" in plan ? plan.report : await plan.read(result);
    const conclusion = conclude(report, ending);
    // A file that fails may end early, and so tells nothing of how long it takes.
    const failing = new Set(
      report.cases.flatMap(({ file, status }) => (status === "failed" && file ? [this.fromRoot(file)] : [])),
    );
    const silences = [...(report.silences ?? [])]
      .map(([file, ms]) => [this.fromRoot(file), ms] as const)
      .filter(([file]) => !failing.has(file));
    if (report.complete && silences.length > 0)
      this.watcher?.learn(new Map(silences), isFull ? report.cases.length : null);
    return whole && whole.exitCode !== 0 && isFull ? withLateFailure(conclusion, suite, whole) : conclusion;
  }
}

export function environment(suite: Suite, room: Room, folder: string, options: RunOptions): NodeJS.ProcessEnv {
  const env = withPython(suite, room, {
    ...room.env,
    ...PLAIN_RUN,
    ...packageVariables(suite, room),
    ...suite.env,
    ...options.env,
  });
  if (options.preload?.length) env.NODE_OPTIONS = withPreloads(env, options.preload);
  const folders = [...scriptFolders([suite], room, folder), env.PATH];
  return { ...env, PWD: path.join(room.root, suite.cwd), PATH: folders.filter(Boolean).join(path.delimiter) };
}

/** Runners report the tests that a name filter left out as skipped. */
function withoutDeselected(tests: TestResult[], only: TestResult[]): TestResult[] {
  const wanted = new Set(only.map(({ id }) => id));
  return tests.filter((test) => test.status !== "skipped" || wanted.has(test.id));
}

/** A runner may run more than it is asked for. A report that names no files can only be taken whole. */
function isOfPart({ file, name, standIn }: TestResult, part: NonNullable<Suite["part"]>): boolean {
  return (file === null || part.files.includes(file)) && (Boolean(standIn) || name.includes(part.name ?? ""));
}

/** Builds and runs one suite in a room. Throws the signal's reason if it is aborted. */
export async function runSuite(suite: Suite, room: Room, options: RunOptions = {}): Promise<SuiteRun> {
  const folder = options.prepared?.folder ?? fs.mkdtempSync(path.join(room.scratch, "suite-"));
  try {
    const part = options.only || options.files ? undefined : suite.part;
    const selection = select(suite, { files: part?.files, ...options });
    const env = options.prepared?.env ?? environment(suite, room, folder, options);
    const { bail = false, once, updateSnapshots = false } = options;
    // A run that watches the code, as a probe's does, is not the project's own.
    const isFull = !selection && !bail && !updateSnapshots && !options.env && !options.preload;
    const execution = new Execution(
      { suite, room, folder, env, selection, isFull, bail, once, updateSnapshots },
      options,
    );
    const { cases, doubt, brokeOff } = await execution.run();
    const attachments = new RunAttachments(room);
    const tests = normalizeCases(cases, room, suite.cwd, attachments).filter((test) => !part || isOfPart(test, part));
    const results = execution.steps.map(({ result }) => result);
    return {
      suite: suite.name,
      tests: selection?.tests ? withoutDeselected(tests, options.only ?? []) : tests,
      doubt: doubt && { ...doubt, message: withoutRoomPath(room, doubt.message) },
      ...(brokeOff && { brokeOff }),
      exitCode: results.at(-1)?.exitCode ?? null,
      commands: execution.steps.map(({ argv }) => argv),
      output: withoutRoomPath(room, results.map(({ output }) => output).join("")) + attachments.notice(),
      ...(attachments.files.size > 0 ? { files: attachments.files } : {}),
      locatorNotes: readLocatorNotes(folder, room),
      durationMs: results.reduce((sum, { durationMs }) => sum + durationMs, 0),
    };
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}
