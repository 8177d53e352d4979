// Loaded into every Node process of a sieve's run. The rewritten source and tests call it.
import { randomUUID } from "node:crypto";
import type { EventEmitter } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { SIEVE_PROPERTY } from "../../../../languages/javascript/runtime-names.ts";
import { LOG_FILE, LOOPED, PLAN_FILE, SIEVE_VARIABLE, type SievePlan, type TrialEntry } from "../protocol.ts";

/** The clock is read once in this many steps. */
const STEPS_PER_LOOK = 256;

const folder = process.env[SIEVE_VARIABLE] ?? "";
const plan = JSON.parse(fs.readFileSync(path.join(folder, PLAN_FILE), "utf8")) as SievePlan;
// Taken now, since a test may mock them.
const { appendFileSync } = fs;
const { cpuUsage } = process;

interface SieveTrial {
  series: string;
  position: number;
  sites: number[];
  deadline: number;
  steps: number;
  failure: string | null;
  progress: number;
  hits: Record<number, number>;
}

/** The object with which tape and its kin assert. They report a failure instead of throwing it. */
interface Asserter extends EventEmitter {
  end(): void;
}

let trial: SieveTrial | null = null;
let lastSeries = "";
let strays = new Set<number>();
let reachedInLoading: number[] = [];
/** The positions that an earlier test has failed. */
const failed = new Set<number>();

const log = (entry: TrialEntry): void => appendFileSync(path.join(folder, LOG_FILE), `${JSON.stringify(entry)}\n`);
const busyMs = (): number => cpuUsage().user / 1000;

function isAsserter(value: unknown): value is Asserter {
  return typeof value === "object" && value !== null && "end" in value && "once" in value;
}

/** A test's body is called from this file, so its frame is the one before. */
function lineOfTest(error: unknown): number {
  const frames = String((error as Error | null)?.stack).split("\n");
  const body = frames[frames.findIndex((frame) => /at run \(.*sieve-preload/.test(frame)) - 1];
  return Number(/:(\d+):\d+\)?$/.exec(body ?? "")?.[1] ?? 0);
}

function begin(series: string, position: number): SieveTrial {
  const chosen = plan.order[position];
  log({ series, position });
  runtime.version = chosen?.version;
  const deadline = busyMs() + plan.limitMs;
  trial = { series, position, sites: chosen?.sites ?? [], deadline, steps: 0, failure: null, progress: 0, hits: {} };
  return trial;
}

/** A trial that another has overtaken, as in concurrent tests, has no ending. */
function end(ended: SieveTrial): void {
  if (trial !== ended) return;
  const { series, position, failure, progress, hits } = ended;
  trial = null;
  if (failure !== null && plan.order[position]) failed.add(position);
  log({ series, position, ending: { failure, progress, hits, strays: plan.order[position] ? [] : [...strays] } });
}

/** Runs a test's body. `argument` is the test's last, which may have to be told that the test is over. */
function run(series: string, position: number, argument: unknown, body: () => unknown): unknown {
  const release = (): void => {
    if (isAsserter(argument)) argument.end();
    // Mocha's and Jest's `done`. Vitest's context is a function too, and has a task.
    else if (typeof argument === "function" && !("task" in argument)) argument();
  };
  if (failed.has(position)) return release();
  // These runners run every test, and have no hooks. What the other tests reached is no stray.
  if (series !== lastSeries && isAsserter(argument)) strays = new Set(reachedInLoading);
  lastSeries = series;
  const own = begin(series, position);
  const fail = (reason: unknown): void => {
    own.failure ??= String(reason).split("\n", 1)[0]?.replace(/\d+/g, "").slice(0, 200) ?? "";
  };
  const threw = (error: unknown): void => {
    fail(error instanceof Object ? (error as Error).message : error);
    own.progress ||= lineOfTest(error);
    end(own);
    release();
  };
  const returned = (): void => {
    if (!isAsserter(argument)) end(own);
  };
  if (isAsserter(argument)) {
    argument.on("result", (result) => {
      if (result?.ok === false && !result.todo && !result.skip) fail(result.name);
      else own.progress++;
    });
    argument.once("end", () => end(own));
  }
  try {
    const result = body() as PromiseLike<unknown> | undefined;
    return typeof result?.then === "function" ? result.then(returned, threw) : returned();
  } catch (error) {
    return threw(error);
  }
}

function step(): void {
  if (!trial) return;
  if (++trial.steps % STEPS_PER_LOOK === 0 && busyMs() > trial.deadline) trial.failure = LOOPED;
  if (trial.failure === LOOPED) throw new Error(LOOPED);
}

const runtime = {
  version: undefined as number | undefined,
  step,

  /** Whether this site is switched to `version`. */
  isSwitched(site: number): boolean {
    step();
    if (trial) trial.hits[site] = (trial.hits[site] ?? 0) + 1;
    else strays.add(site);
    return trial?.sites.includes(site) ?? false;
  },

  /** Declares a test once for each trial, so that the runner gives each its own hooks. */
  repeat(declare: (runBody: (argument: unknown, body: () => unknown) => unknown) => unknown): unknown {
    const series = randomUUID();
    if (!lastSeries) reachedInLoading = [...strays];
    return plan.order.map((_, position) => declare((argument, body) => run(series, position, argument, body))).at(-1);
  },
};

Object.assign(process, { [SIEVE_PROPERTY]: () => runtime });
