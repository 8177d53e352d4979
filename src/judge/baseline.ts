import { plural } from "../base/text.ts";
import type { Suite } from "../config/suite-schema.ts";
import { diffTrees, readChanges } from "../repo/trees.ts";
import type { SuiteRun, TestResult } from "../runners/results.ts";
import { Cache } from "../store/cache.ts";
import { readGraph } from "./affected.ts";
import { inCleanRoom } from "./clean-room.ts";
import type { JudgeContext } from "./context.ts";
import { withExcuses } from "./quarantine.ts";
import type { Traced } from "./reach.ts";
import { type Baseline, baselineKey, baselineOf, during, type FormRun, recordedBaseline } from "./replay.ts";
import { quoteSecrets } from "./scrubber.ts";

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

/** Gives the reason where the whole suite has to run. */
async function runPart(context: JudgeContext, traced: Traced, suite: Suite, run: SuiteRun): Promise<Part | string> {
  const { reachOfSource } = await import("./reach.ts");
  const reach = reachOfSource(traced, suite, run);
  if ("whole" in reach) return reach.whole;
  const files = new Set<string | null>(reach.files);
  if (run.tests.every(({ file }) => files.has(file))) return "the change can affect every test";
  // No skip is taken on trust. These cost nothing to run, if they are skipped there too.
  const only = run.tests.filter(({ file, status }) => status === "skipped" && !files.has(file));
  if (files.size === 0 && only.length === 0) return { files: [], tests: [] };
  const related = traced.changes.filter(({ before }) => before !== null).map(({ path }) => path);
  context.progress(`running ${plural(files.size, "test file")} of ${suite.name}`);
  return inCleanRoom(context, context.contract.tree, async (room) => {
    const affected =
      files.size > 0 ? withExcuses(await room.run(suite, { files: reach.files, related }), context.excuses) : null;
    const skipped = only.length > 0 ? await room.run(suite, { only }) : null;
    if ([affected, skipped].some((each) => each?.doubt && each.doubt.cause !== "no-tests"))
      return "a part of it gave no result";
    const wasSkipped = new Set(only.map(({ id }) => id));
    if (skipped?.tests.some(({ id, status }) => wasSkipped.has(id) && status !== "skipped"))
      return "a test is newly skipped";
    const tests = affected?.tests ?? [];
    return { files: [...new Set([...reach.files, ...tests.flatMap(({ file }) => file ?? [])])], tests };
  });
}

/**
 * The baseline for a run of the contract's tests on other source: its record, or else a run of those test files that
 * the change can affect. The others do on the contract's tree what they did in `result`.
 */
export async function narrowBaseline(
  context: JudgeContext,
  result: FormRun,
  suites: readonly Suite[],
): Promise<Baseline> {
  const { repo, contract } = context;
  const cache = new Cache<Part>(repo.stateDir, "baseline-parts", ({ tests }) => quoteSecrets(context, tests));
  const [narrow, how] = [new Map<string, TestResult[]>(), new Map<string, string>()];
  let traced: Promise<Traced | null> | undefined;
  for (const suite of suites.filter((each) => !recordedBaseline(context, each))) {
    const run = result.runs.find((each) => each.suite === suite.name);
    if (!run) continue;
    const key = [baselineKey(context, contract.tree, suite), result.tree];
    const work = async (): Promise<Part | string> => {
      const why = (await import("./reach.ts")).whyUntraceable(suite, run);
      if (why) return why;
      traced ??= trace(context, contract.tree, result.tree);
      const change = await traced;
      return change
        ? runPart(during("baseline", context), change, suite, run)
        : "the change or the tree is too large to trace";
    };
    const part = cache.get(key) ?? (await work());
    if (typeof part === "string") {
      how.set(suite.name, `which ran whole, since ${part}`);
      continue;
    }
    cache.set(key, part);
    const files = new Set<string | null>(part.files);
    narrow.set(suite.name, [...run.tests.filter(({ file }) => !files.has(file)), ...part.tests]);
    how.set(suite.name, `of which the change can affect ${plural(files.size, "test file")}`);
  }
  const whole = await baselineOf(
    context,
    suites.filter(({ name }) => !narrow.has(name)),
  );
  return {
    ...whole,
    how,
    tests: new Map([...whole.tests, ...narrow]),
    isSecondHand: whole.isSecondHand || narrow.size > 0,
  };
}
