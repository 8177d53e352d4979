import { unique } from "../base/lists.ts";
import { plural } from "../base/text.ts";
import type { Suite } from "../config/suite-schema.ts";
import type { Comparison } from "../contract/compare.ts";
import { diffTrees, readChanges } from "../repo/trees.ts";
import { judgesStyle } from "../runners/command/programs.ts";
import type { TestResult } from "../runners/results.ts";
import { Cache } from "../store/cache.ts";
import { isTraceable, readGraph } from "./affected.ts";
import { inCleanRoom } from "./clean-room.ts";
import type { JudgeContext } from "./context.ts";
import type { JudgedSuite } from "./judgement.ts";
import { withExcuses } from "./quarantine.ts";
import type { Traced } from "./reach.ts";
import { type Baseline, baselineKey, baselineOf, during, type FormRun, recordedBaseline } from "./replay.ts";
import { quoteSecrets } from "./scrubber.ts";
import { isSkipped } from "./test-inventory.ts";

/** What the contract's tree does in the tests that a change can affect. */
interface Part {
  files: string[];
  tests: TestResult[];
}

/** Null for a tree or a change that is too large to trace. */
export async function trace(context: JudgeContext, from: string, to: string): Promise<Traced | null> {
  const { repo, contract } = context;
  const changes = await diffTrees(repo, from, to);
  const read = await readGraph(context, { tree: to, changed: changes.map(({ path }) => path) });
  return read && { ...read, contract, changes: await readChanges(repo, changes) };
}

/** By the comparison's tree, the change to its source that was traced while its tests ran. */
export type TracedAhead = Map<string, Traced | null>;

/** Tracing needs no result, so it can go on beside the tests. */
export async function traceAhead(
  context: JudgeContext,
  { roomTree }: Comparison,
  suites: readonly Suite[],
): Promise<TracedAhead> {
  const { tree } = context.contract;
  const isDue = roomTree !== tree && suites.some((suite) => isTraceable(suite) && !recordedBaseline(context, suite));
  return new Map(isDue ? [[roomTree, await trace(context, tree, roomTree)]] : []);
}

/** The test files to run, the changed files that lead to them, and the skipped tests of other files. */
interface Selection {
  files: string[];
  related: string[];
  skipped: TestResult[];
}

function runPart(
  context: JudgeContext,
  suite: Suite,
  { files, related, skipped: only }: Selection,
): Promise<Part | string> {
  context.progress(`running ${plural(files.length, "test file")} of ${suite.name}`);
  return inCleanRoom(context, context.contract.tree, async (room) => {
    const affected = files.length > 0 ? withExcuses(await room.run(suite, { files, related }), context.excuses) : null;
    const skipped = only.length > 0 ? await room.run(suite, { only }) : null;
    if ([affected, skipped].some((each) => each?.doubt && each.doubt.cause !== "no-tests"))
      return "a part of it gave no result";
    const wasSkipped = new Set(only.map(({ id }) => id));
    if (skipped?.tests.some(({ id, status }) => wasSkipped.has(id) && status !== "skipped"))
      return "a test is newly skipped";
    const tests = affected?.tests ?? [];
    return { files: unique([...files, ...tests.flatMap(({ file }) => file ?? [])]), tests };
  });
}

/** Gives the reason where the whole suite has to run. */
async function partOf(
  context: JudgeContext,
  { suite, run }: JudgedSuite,
  files: string[],
  related: string[] = [],
): Promise<Part | string> {
  const isRun = new Set<string | null>(files);
  if (run.tests.every(({ file }) => isRun.has(file))) return "the change can affect every test";
  // No skip is taken on trust. These cost nothing to run, if they are skipped there too.
  const skipped = run.tests.filter((test) => isSkipped(test) && !isRun.has(test.file));
  if (files.length === 0 && skipped.length === 0) return { files: [], tests: [] };
  // The old source is the same after each further edit, so the record goes by what is run.
  const cache = new Cache<Part>(context.repo.stateDir, "baseline-parts", ({ tests }) => quoteSecrets(context, tests));
  const key = [baselineKey(context, context.contract.tree, suite), files, related, skipped.map(({ id }) => id)];
  const known = cache.get(key);
  if (known) return known;
  const part = await runPart(during("baseline", context), suite, { files, related, skipped });
  if (typeof part !== "string") cache.set(key, part);
  return part;
}

interface Needs {
  /** Whether it matters which tests were red. A run that fails is not probed, so there only its skips do. */
  repairs: boolean;
  /** Whether a linter that was red counts as a repair, as it does for a fixer. */
  linters: boolean;
}

/**
 * The baseline for a run of the contract's tests on other source: its record, or else a run of those test files that
 * the change can affect. The others do on the contract's tree what they did in `result`.
 */
export async function narrowBaseline(
  context: JudgeContext,
  result: FormRun,
  suites: readonly Suite[],
  needs: Needs,
  ahead?: TracedAhead,
): Promise<Baseline> {
  const { contract } = context;
  const [narrow, how] = [new Map<string, TestResult[]>(), new Map<string, string>()];
  let traced = ahead?.get(result.tree);
  async function work({ suite, run }: JudgedSuite): Promise<Part | string> {
    const hasSkips = run.tests.some(isSkipped);
    if ((judgesStyle(suite) && !needs.linters) || !(needs.repairs || hasSkips)) return { files: [], tests: [] };
    const { reachOfSource, whyOnlyWhole, whyUntraceable } = await import("./reach.ts");
    if (!needs.repairs) return whyOnlyWhole(suite, run) ?? partOf(context, { suite, run }, []);
    const why = whyUntraceable(suite, run);
    if (why) return why;
    if (traced === undefined) traced = await trace(context, contract.tree, result.tree);
    if (!traced) return "the change or the tree is too large to trace";
    const reach = reachOfSource(traced, suite, run);
    if ("whole" in reach) return reach.whole;
    const related = traced.changes.filter(({ before }) => before !== null).map(({ path }) => path);
    return partOf(context, { suite, run }, reach.files, related);
  }
  for (const suite of suites.filter((each) => !recordedBaseline(context, each))) {
    const run = result.runs.find((each) => each.suite === suite.name);
    if (!run) continue;
    const part = await work({ suite, run });
    if (typeof part === "string") {
      how.set(suite.name, `which ran whole, since ${part}`);
      continue;
    }
    const files = new Set<string | null>(part.files);
    narrow.set(suite.name, [...run.tests.filter(({ file }) => !files.has(file)), ...part.tests]);
    how.set(
      suite.name,
      files.size > 0
        ? `of which the change can affect ${plural(files.size, "test file")}`
        : "of which no whole file had to run",
    );
  }
  const others = suites.filter(({ name }) => !narrow.has(name));
  const whole = await baselineOf(context, others);
  return {
    ...whole,
    how,
    tests: new Map([...whole.tests, ...narrow]),
    isSecondHand: whole.isSecondHand || narrow.size > 0,
  };
}
