// Mocha loads this before any test. It listens beside the project's own reporter, which may write files that a later step reads.
import type { EventEmitter } from "node:events";
import fs from "node:fs";
import { createRequire } from "node:module";
import { causesOf, EVENTS_VARIABLE, eventWriter, showValue, type Thrown } from "../../common/events.ts";
import { type ReportedCase, type ReportedError, standIn, WHOLE_FILE } from "../../plan.ts";
import { WISHES_VARIABLE, type Wishes } from "./wishes.ts";

/** The fields that we read, which Mocha 5 to 11 share. */
interface MochaTitled {
  title: string;
  file?: string;
  parent?: Group;
}

interface MochaTest extends MochaTitled {
  type: string;
  duration?: number;
  currentRetry(): number;
}

interface Group extends MochaTitled {
  tests: MochaTest[];
  suites: Group[];
  bail(bail: boolean): unknown;
}

interface Mocha {
  files: string[];
  suite: Group;
  options: { bail?: boolean; grep?: unknown; parallel?: boolean; isWorker?: boolean };
  loadFilesAsync?(...args: unknown[]): Promise<void>;
  run(...args: unknown[]): EventEmitter & { _abort?: boolean };
}

interface MochaError extends Thrown {
  /** Chai sets it to false where it gives no expected value, as for `to.be.null`. */
  showDiff?: boolean;
}

const write = eventWriter(process.env[EVENTS_VARIABLE] ?? "");
const wishes: Wishes = JSON.parse(fs.readFileSync(process.env[WISHES_VARIABLE] ?? "", "utf8"));
const isReversed = Boolean(process.env.FAIRGREEN_REVERSE);

const titlesOf = ({ title, parent }: MochaTitled): string[] => (parent ? [...titlesOf(parent), title] : []);
const nameOf = (test: MochaTitled): string => titlesOf(test).join(" > ");
const fileOf = ({ file, parent }: MochaTitled): string | null => file ?? (parent ? fileOf(parent) : null);

function errorOf(thrown: MochaError, kind: ReportedError["kind"]): ReportedError {
  const { name = "", message = showValue(thrown), stack, expected, actual, showDiff } = thrown ?? {};
  const isAssertion = name.includes("Assertion");
  const hasValues = expected !== undefined || (actual !== undefined && showDiff !== false);
  return {
    kind: isAssertion ? "assertion" : /^Timeout of \d+ms exceeded/.test(message) ? "hang" : kind,
    message: isAssertion || !name ? message : `${name}: ${message}${causesOf(thrown)}`,
    stack,
    ...(hasValues ? { expected: showValue(expected), actual: showValue(actual) } : {}),
  };
}

function isWanted(test: MochaTest): boolean {
  const file = fileOf(test) ?? "";
  return (
    wishes.tests?.some((each) => each.file === file && each.name === nameOf(test)) ??
    wishes.files?.includes(file) ??
    true
  );
}

/** Tests are chosen once all files have loaded, since any of them may hold hooks or globals for the others. */
function arrange(group: Group): void {
  group.bail(wishes.bail);
  group.tests = group.tests.filter(isWanted);
  group.suites.forEach(arrange);
  if (isReversed) for (const list of [group.tests, group.suites]) list.reverse();
}

function listen(runner: EventEmitter): void {
  const ended = new WeakSet<MochaTest>();
  let open: string | null = null;
  const turnTo = (file: string | null): void => {
    if (open && open !== file) write({ type: "file-end", file: open });
    open = file;
  };
  const begin = (test: MochaTest): void => {
    turnTo(fileOf(test) ?? open);
    if (open) write({ type: "test-start", file: open, name: nameOf(test) });
  };
  const end = (test: MochaTest, outcome: Pick<ReportedCase, "status" | "flaky" | "error">): void => {
    ended.add(test);
    write({ type: "case", case: { file: fileOf(test), name: nameOf(test), durationMs: test.duration, ...outcome } });
  };
  runner.on("test", begin).on("hook", begin);
  runner.on("pass", (test: MochaTest) => end(test, { status: "passed", flaky: test.currentRetry() > 0 }));
  runner.on("pending", (test: MochaTest) => end(test, { status: "skipped" }));
  // The reporter turns the values into text.
  runner.prependListener("fail", (test: MochaTest, thrown: MochaError) => {
    const error = errorOf(thrown, "error");
    if (test.type === "test" && !ended.has(test)) return end(test, { status: "failed", error });
    const name = (test.type === "test" ? nameOf(test) : test.parent && nameOf(test.parent)) || WHOLE_FILE;
    const file = fileOf(test);
    write({ type: "case", case: { ...standIn(file, error), ...(file && { name }) } });
  });
  runner.on("end", () => turnTo(null));
}

const loaded = createRequire(fs.realpathSync(process.argv[1] ?? ""))("mocha");
const prototype: Mocha = (loaded.default ?? loaded).prototype;
const { loadFilesAsync, run } = prototype;

/** A test may run a Mocha of its own, whose results are not the suite's. */
let own: Mocha | null = null;

function isOwn(mocha: Mocha): boolean {
  own ??= mocha;
  return own === mocha;
}

/** One file that cannot be loaded would keep all the others from running. */
async function loadEach(this: Mocha, ...args: unknown[]): Promise<void> {
  const { files, suite } = this;
  if (!isOwn(this) || files.length === 0) return loadFilesAsync?.apply(this, args);
  for (const file of files) {
    const groups = suite.suites.length;
    this.files = [file];
    write({ type: "file-start", file });
    await loadFilesAsync?.apply(this, args).catch((thrown: MochaError) => {
      // After an error inside a `describe`, Mocha would put all later tests into that group.
      const isStuck = suite.suites.length > groups;
      const isAskedFor = wishes.files?.includes(file) ?? true;
      if (isStuck || isAskedFor) write({ type: "case", case: standIn(file, errorOf(thrown, "load")) });
      if (isStuck) throw thrown;
    });
    write({ type: "file-end", file });
  }
  this.files = files;
}

if (loadFilesAsync) prototype.loadFilesAsync = loadEach;

prototype.run = function (this: Mocha, ...args: unknown[]): ReturnType<Mocha["run"]> {
  if (!isOwn(this)) return run.apply(this, args);
  const { options } = this;
  options.bail = wishes.bail;
  if (wishes.tests) options.grep = undefined;
  // Before Mocha 7, `run` loads the files, and makes its reporter just after that.
  const old = this as unknown as { loadFiles(): void };
  const { loadFiles } = old;
  old.loadFiles = () => {
    loadFiles.call(this);
    arrange(this.suite);
  };
  if (loadFilesAsync) arrange(this.suite);
  const runner = run.apply(this, args);
  // In parallel, each worker tells of its own tests.
  if (options.isWorker || !options.parallel) listen(runner);
  runner.on("end", () => {
    if (options.isWorker) own = null;
    else if (!runner._abort) write({ type: "end" });
  });
  return runner;
};
