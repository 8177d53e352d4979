import fs from "node:fs";
import path from "node:path";
import { PassThrough } from "node:stream";
import { isDeepStrictEqual } from "node:util";
import type { Suite } from "../config/suite-schema.ts";
import { type StandbyOrder, TAKEN_MARK } from "../runners/common/runtime/standby-order.ts";
import type { SuiteRun } from "../runners/results.ts";
import type { StandbyCommand } from "../runners/runner.ts";
import { runnerOf } from "../runners/runners.ts";
import type { ProcessResult } from "../sandbox/process.ts";
import type { Room, RoomCommand } from "../sandbox/room.ts";
import { environment, type RunOptions, runSuite } from "./run-suite.ts";

const MAX_WAIT_MS = 3600 * 1000;
/** These would load code, perhaps the project's, before the order comes. */
const LOADS_CODE = /(^|\s)"?(-r|--require|--import|--(experimental[-_])?loader|--env[-_]file)/;

export function canStandBy(suite: Suite): boolean {
  return runnerOf(suite).standby !== null && !suite.command && !suite.setup && !suite.around;
}

/**
 * A runner that is started ahead of its run. It loads itself and none of the project, waits, and serves one run only,
 * so nothing of one run reaches the next. Whenever it cannot serve, the run starts cold. Never for a verdict.
 */
export class Standby {
  private readonly orders = new PassThrough();
  private readonly stopper = new AbortController();
  private readonly expiresAt = performance.now() + MAX_WAIT_MS;
  private readonly ended: Promise<ProcessResult>;
  private command: RoomCommand | undefined;

  private constructor(
    private readonly suite: Suite,
    private readonly room: Room,
    private readonly prepared: NonNullable<RunOptions["prepared"]>,
    private readonly started: StandbyCommand & { env: NodeJS.ProcessEnv },
  ) {
    const { cwd, network = false, writable } = suite;
    this.ended = room.exec({
      argv: started.argv,
      env: started.env,
      cwd,
      network,
      writable,
      stdin: this.orders,
      signal: this.stopper.signal,
      timeoutMs: MAX_WAIT_MS + suite.timeout * 1000,
      findOverflow: () => this.command?.findOverflow?.(),
    });
  }

  /** `files`: how many test files the run is likely to have. Null if this suite's runner cannot wait. */
  static async start(suite: Suite, room: Room, files: number): Promise<Standby | null> {
    if (!canStandBy(suite)) return null;
    const folder = fs.mkdtempSync(path.join(room.scratch, "suite-"));
    const env = environment(suite, room, folder, {});
    const plan = await runnerOf(suite).plan({
      suite,
      room,
      folder,
      env,
      selection: null,
      isFull: false,
      bail: false,
      updateSnapshots: false,
      exec: () => Promise.reject(new Error(`A waiting ${suite.runner} has no steps before its tests.`)),
    });
    if (!("argv" in plan) || LOADS_CODE.test(env.NODE_OPTIONS ?? "")) return null;
    const launch = runnerOf(suite).standby?.(plan.argv, { room, folder, files });
    return launch ? new Standby(suite, room, { folder, env }, { ...launch, env: { ...env, ...plan.env } }) : null;
  }

  run(options: Pick<RunOptions, "only" | "files" | "related" | "timeoutMs" | "signal">): Promise<SuiteRun> {
    const exec = async (command: RoomCommand): Promise<ProcessResult> =>
      (await this.serve(command)) ?? this.room.exec(command);
    return runSuite(this.suite, { ...this.room, exec }, { ...options, prepared: this.prepared });
  }

  /** Resolves once no process of it is left. */
  async stop(): Promise<void> {
    this.stopper.abort();
    await this.ended;
  }

  private orderFor({ argv, env = {} }: RoomCommand): StandbyOrder | null {
    const { standsFor, env: first } = this.started;
    const changed = Object.keys({ ...first, ...env }).filter((name) => first[name] !== env[name]);
    const fits =
      isDeepStrictEqual(argv.slice(0, standsFor.length), standsFor) &&
      changed.every((name) => name.startsWith("FAIRGREEN_") && env[name] !== undefined);
    if (!fits || performance.now() > this.expiresAt) return null;
    return {
      args: argv.slice(standsFor.length),
      env: Object.fromEntries(changed.map((name) => [name, env[name] ?? ""])),
    };
  }

  /** Null if nothing was run. */
  private async serve(command: RoomCommand): Promise<ProcessResult | null> {
    const order = this.orderFor(command);
    if (!order || command.signal?.aborted) return this.stop().then(() => null);
    this.command = command;
    const startedAt = performance.now();
    const timer = setTimeout(() => this.stopper.abort("timeout"), command.timeoutMs);
    command.signal?.addEventListener("abort", () => this.stopper.abort());
    this.orders.end(JSON.stringify(order));
    const result = await this.ended;
    clearTimeout(timer);
    if (!fs.existsSync(path.join(this.prepared.folder, TAKEN_MARK))) return null;
    const end = result.end === "aborted" && this.stopper.signal.reason === "timeout" ? "timeout" : result.end;
    return { ...result, end, durationMs: Math.round(performance.now() - startedAt) };
  }
}
