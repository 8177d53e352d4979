// Loaded into every Node process of a probed run. The rewritten source calls it.
import { createHash, randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { RUNTIME_PROPERTY } from "../../../../languages/javascript/runtime-names.ts";
import { type CallReplay, FOLDER_VARIABLE, type GuardOutcome, type LogEntry, type ProbePlan } from "../protocol.ts";
import { hasNativeCode, raiseFence, stop, trials } from "./fence.ts";
import { type CallEnding, copyOf, type FunctionCall, replay, showAnswer, showInput } from "./replay.ts";
import { Copier, classFields } from "./values.ts";

/** Of one function, in one process. */
const MAX_CALLS = 5000;
/** A forced condition may keep a loop from ending. Ending the process shows that it was needed. */
const MAX_OVERRULED = 20_000;
const STACK_FRAMES = 60;

const folder = process.env[FOLDER_VARIABLE] ?? "";
const plan = JSON.parse(fs.readFileSync(path.join(folder, "plan.json"), "utf8")) as ProbePlan;
const logFile = path.join(folder, `${randomUUID()}.jsonl`);
// Taken now, since a test may mock it.
const { appendFileSync } = fs;

classFields.old = new Set(plan.fields);
let fieldsLogged = 0;

const seen = new Set<string>();
const callCounts = new Map<string, number>();
let isForcing = true;
let overruled = 0;

function log(entry: LogEntry): void {
  appendFileSync(logFile, `${JSON.stringify(entry)}\n`);
}

function callers(): string {
  const limit = Error.stackTraceLimit;
  Error.stackTraceLimit = STACK_FRAMES;
  const { stack = "" } = new Error();
  Error.stackTraceLimit = limit;
  return stack.replace(/^.*(node:|node_modules|narrowness-preload).*\n?/gm, "");
}

function run({ body, self, args }: FunctionCall): unknown {
  return body.apply(self, args);
}

function survey(call: FunctionCall, key: string, input: string): unknown {
  const copier = new Copier(null);
  copyOf(call, copier);
  const known = { key, site: call.site, input, leaves: copier.leaves, lists: copier.lists, callers: callers() };
  const record = (ending: CallEnding): unknown => {
    log({ type: "call", ...known, answer: showAnswer(call, input, ending) });
    if (classFields.seen.size > fieldsLogged) log({ type: "fields", names: [...classFields.seen].slice(fieldsLogged) });
    fieldsLogged = classFields.seen.size;
    if ("threw" in ending) throw ending.threw;
    return ending.returned;
  };
  let result: unknown;
  try {
    result = run(call);
  } catch (threw) {
    return record({ threw });
  }
  if (!call.isAsync) return record({ returned: result });
  return (result as Promise<unknown>).then(
    (returned) => record({ returned }),
    (threw) => record({ threw }),
  );
}

function explore(call: FunctionCall, key: string): unknown {
  const finish = (attempts: CallReplay["attempts"]): unknown => {
    log({ type: "replay", key, attempts });
    return runForced(call);
  };
  if (!plan.sandboxed && hasNativeCode()) return finish("may reach native code, and there is no sandbox");
  const steps = replay(call, plan.edits?.[key] ?? []);
  const advance = (): unknown => {
    const step = steps.next();
    return step.done ? finish(step.value) : Promise.resolve().then(advance);
  };
  return advance();
}

/** A general formula may divide by zero on a lone element. That is a boundary, and no reason for the condition. */
function runForced(call: FunctionCall): unknown {
  if (!plan.forced) return run(call);
  const before = overruled;
  const result = run(call);
  if (overruled === before) return result;
  const isLone = call.args.some((arg) => Array.isArray(arg) && arg.length <= 1);
  if (!isLone || typeof result !== "number" || Number.isFinite(result)) {
    log({ type: "overruled" });
    return result;
  }
  overruled = before;
  isForcing = false;
  try {
    return run(call);
  } finally {
    isForcing = true;
  }
}

function step(): void {
  const trial = trials.getStore();
  if (trial && --trial.stepsLeft < 0) stop(trial);
}

function enter(call: FunctionCall): unknown {
  step();
  if (trials.getStore()) return run(call);
  const count = (callCounts.get(call.site) ?? 0) + 1;
  callCounts.set(call.site, count);
  const input = count <= MAX_CALLS ? showInput(call) : null;
  const key = createHash("sha256").update(`${call.site}${input}`).digest("hex").slice(0, 24);
  if (input === null || seen.has(key)) return runForced(call);
  seen.add(key);
  if (!plan.edits) return survey(call, key, input);
  return key in plan.edits ? explore(call, key) : runForced(call);
}

const isAsync = (body: object): boolean => Object.prototype.toString.call(body) === "[object AsyncFunction]";

const runtime = {
  step,
  isReplay: (): boolean => trials.getStore() !== undefined,

  call(site: string, self: unknown, args: ArrayLike<unknown>, body: FunctionCall["body"]): unknown {
    return enter({ site, self, args: Array.from(args), body, isAsync: isAsync(body) });
  },

  wrap(site: string, value: unknown): unknown {
    if (typeof value !== "function") return value;
    return new Proxy(value, {
      apply: (target, self, args) =>
        enter({ site, self: undefined, args, body: target.bind(self), isAsync: isAsync(target) }),
    });
  },

  guard(id: number, value: unknown): unknown {
    const trial = trials.getStore();
    const outcome: GuardOutcome = `${id}:${Boolean(value)}`;
    trial?.outcomes.add(outcome);
    if (!isForcing || plan.forced !== `${id}:${!value}`) return value;
    if (!trial && ++overruled > MAX_OVERRULED) process.exit(1);
    return !value;
  },
};

raiseFence();
Object.assign(process, { [RUNTIME_PROPERTY]: () => runtime });
