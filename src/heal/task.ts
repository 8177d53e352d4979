import { unique } from "../base/lists.ts";
import { clip, indent } from "../base/text.ts";
import { type CleanRoom, inCleanRoom } from "../judge/clean-room.ts";
import type { JudgeContext } from "../judge/context.ts";
import { describeFailure } from "../judge/describe-failure.ts";
import { type SuiteTest, testKey, testsOf } from "../judge/test-inventory.ts";
import { diffTrees } from "../repo/trees.ts";
import { VIEW_VARIABLE } from "../runners/playwright/runtime/locator-notes.ts";
import type { SuiteRun } from "../runners/results.ts";
import type { RunOptions } from "../suites/run-suite.ts";
import { fitToTests } from "../triage/needs/first-run.ts";
import { contentsOf, readFiles, treeWith } from "./changes.ts";
import { memoryOf } from "./locators/memory.ts";
import type { HealTask, TrialRequest, TrialRun } from "./proposer.ts";
import { mayHeal } from "./scope.ts";

const MAX_VALUE_LENGTH = 600;
const MAX_DETAIL_LENGTH = 3000;

/** The tests that a campaign is for. */
export interface Targets {
  tests: SuiteTest[];
  /** The keys of the other tests in their files, which tell a new title from an old neighbour. */
  neighbours: ReadonlySet<string>;
}

/** What became of each target: itself, the crash that hid it, or the tests that took its place in its file. */
export function resultsOf(
  { tests: targets, neighbours }: Targets,
  runs: readonly SuiteRun[],
): { found: SuiteTest[]; missing: SuiteTest[] } {
  const results = testsOf(runs);
  const byKey = new Map(results.map((test) => [testKey(test), test]));
  const old = new Set([...neighbours, ...targets.map(testKey)]);
  const fresh = results.filter((test) => !old.has(testKey(test)));
  const crashes = results.filter(({ standIn }) => standIn);
  const taken = new Set<SuiteTest>();
  const successorsOf = (target: SuiteTest): SuiteTest[] => {
    const isNear = ({ suite, file }: SuiteTest): boolean =>
      suite === target.suite && (file === null || target.file === null || file === target.file);
    if (crashes.some(isNear)) return crashes.filter(isNear);
    if (target.standIn) return results.filter((test) => isNear(test) && test.status !== "skipped");
    const renamed = fresh.filter((test) => isNear(test) && !taken.has(test)).slice(0, 1);
    for (const test of renamed) taken.add(test);
    return renamed;
  };
  const successors = targets.map((target) => {
    const same = byKey.get(testKey(target));
    return same ? [same] : successorsOf(target);
  });
  return { found: unique(successors.flat()), missing: targets.filter((_, index) => successors[index]?.length === 0) };
}

function describeResult(test: SuiteTest): string {
  if (test.status === "skipped") return `"${test.name}" is skipped.`;
  if (test.status === "passed") return `"${test.name}" passed only on a retry.`;
  return `"${test.name}" fails:\n${indent(describeFailure(test, MAX_VALUE_LENGTH).join("\n"), 2)}`;
}

/** Why these runs are no pass of the targets. Null if they are one. */
export function shortfallOf(targets: Targets, runs: readonly SuiteRun[]): string | null {
  const { found, missing } = resultsOf(targets, runs);
  const reasons = [
    ...runs.flatMap(({ suite, doubt }) => (doubt ? [`Suite ${suite} is inconclusive. ${doubt.message}`] : [])),
    ...found.filter(({ status, flaky }) => status !== "passed" || flaky).map(describeResult),
    ...missing.map(({ name }) => `"${name}" did not run.`),
  ];
  return reasons.length > 0 ? clip(reasons.join("\n"), MAX_DETAIL_LENGTH) : null;
}

/** Whole files, since a heal may retitle a test, and a test may pass alone and not among its neighbours. */
export function wholeFilesOf(tests: readonly SuiteTest[]): Pick<RunOptions, "files"> {
  const files = unique(tests.map(({ file }) => file));
  return { files: files.includes(null) ? [] : (files as string[]) };
}

type TaskFacts = Pick<HealTask, "context" | "store" | "cluster" | "isDraft" | "tree" | "commit" | "readEvidence"> &
  Targets;

async function runTrial(facts: TaskFacts, request: TrialRequest): Promise<TrialRun> {
  const { context, tests: targets } = facts;
  const { changes = [], args = [], collect, ...options } = request;
  const env = { ...options.env, [VIEW_VARIABLE]: "1" };
  const tree = await treeWith(context.repo, facts.tree, changes);
  return inCleanRoom(context, tree, async (room) => {
    const runs: SuiteRun[] = [];
    for (const suite of context.contract.suites) {
      const own = targets.filter((test) => test.suite === suite.name);
      const isOwn = (file: string): boolean =>
        own.some((test) => test.file === file) || !targets.some((test) => test.file === file);
      const selection = options.only || options.files ? { files: options.files?.filter(isOwn) } : { only: own };
      if (own.length > 0)
        runs.push(await room.run({ ...suite, args: [...suite.args, ...args] }, { ...options, ...selection, env }));
    }
    const written = collect
      ? await contentsOf(context.repo, await diffTrees(context.repo, tree, await room.capture()))
      : [];
    return { runs, written, tests: resultsOf(facts, runs).found, passed: shortfallOf(facts, runs) === null };
  });
}

/** Runs the tests as they are. Refuses if they lack something that trial code is not given. */
export async function openTask(given: TaskFacts): Promise<HealTask & Targets> {
  given.context.progress("running the tests as they are");
  const { context, result: asIs } = await fitToTests(given.context, {
    tree: given.tree,
    run: (each) => runTrial({ ...given, context: each }, { once: given.cluster.label !== "flaky" }),
    scope: ({ name }) => ({ only: given.tests.filter(({ suite }) => suite === name) }),
  });
  const failing = new Map(asIs.tests.filter(({ failure }) => failure).map((test) => [testKey(test), test]));
  const facts = { ...given, context, tests: given.tests.map((test) => failing.get(testKey(test)) ?? test) };
  const { repo, contract } = context;
  const task: Omit<HealTask, "lastPass"> & Targets = {
    ...facts,
    readEvidence: async (name) =>
      asIs.runs.find(({ files }) => files?.has(name))?.files?.get(name) ?? given.readEvidence(name),
    readFile: async (path) => (await readFiles(repo, facts.tree, [path]))[0] ?? null,
    mayChange: (path) => mayHeal(contract, path),
    run: (request = {}) => runTrial(facts, request),
    runAsIs: async () => asIs,
  };
  return { ...task, lastPass: memoryOf(task) };
}

/** Runs the files of these tests, suite by suite. */
export async function runFilesOf(
  room: CleanRoom,
  { contract }: JudgeContext,
  tests: readonly SuiteTest[],
): Promise<SuiteRun[]> {
  const runs: SuiteRun[] = [];
  for (const suite of contract.suites) {
    const own = tests.filter((test) => test.suite === suite.name);
    if (own.length > 0) runs.push(await room.run(suite, wholeFilesOf(own)));
  }
  return runs;
}
