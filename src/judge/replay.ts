import fs from "node:fs";
import path from "node:path";
import { lstat } from "../base/files.ts";
import { unique } from "../base/lists.ts";
import { sha256 } from "../base/text.ts";
import type { Suite } from "../config/suite-schema.ts";
import { installStamp } from "../contract/dependencies.ts";
import type { LocalFiles } from "../contract/local-files.ts";
import { LOCKFILE } from "../contract/naming.ts";
import { diffTrees } from "../repo/trees.ts";
import { outsideEnvironments } from "../runners/common/python.ts";
import type { Doubt, SuiteRun, TestResult } from "../runners/results.ts";
import { Cache } from "../store/cache.ts";
import { inCleanRoom } from "./clean-room.ts";
import type { JudgeContext } from "./context.ts";
import { quoteSecrets } from "./scrubber.ts";

export interface Replay {
  runs: SuiteRun[];
  /** Frozen files that were written to while the tests ran, even if they were put back. */
  touched: string[];
  /** Those among them whose content differed afterwards. */
  rewritten: string[];
}

/** The runs of one form of the tests, and the tree that holds it. */
export interface FormRun extends Replay {
  tree: string;
}

/** What the contract's own tree does. */
export interface Baseline {
  tests: Map<string, TestResult[]>;
  touched: string[];
  /** By suite, why its list cannot be relied on. Such a run is never cached. */
  doubts: Map<string, Doubt>;
  /** It comes from a record, or from a run of some of the tests. */
  isSecondHand: boolean;
  /** By suite, how much of it was run, and why. Completes "the baseline, ...". */
  how?: Map<string, string>;
}

interface CachedSuite {
  tests: TestResult[];
  touched: string[];
}

/** Names the check in each step of it that is shown. */
export function during(check: string, context: JudgeContext): JudgeContext {
  return context.watchedBy({ progress: (step) => context.progress(`${check}: ${step}`) });
}

function fingerprints(folder: string, files: Iterable<string>): Map<string, string> {
  const stamp = (stats?: fs.Stats): string => (stats ? `${stats.ino} ${stats.size} ${stats.ctimeMs}` : "");
  return new Map([...files].map((file) => [file, stamp(lstat(path.join(folder, file)))]));
}

/** A folder of baselines that CI carries from one fresh clone to the next. */
const carriedFolder = (): string | undefined => process.env.FAIRGREEN_RECORDS || undefined;

/** What package managers write of the versions that they installed. */
const INSTALL_LISTS = [".package-lock.json", ".pnpm/lock.yaml", ".yarn-state.yml"];

function contentOf(file: string): string | null {
  return lstat(file)?.isFile() ? sha256(fs.readFileSync(file)) : null;
}

function versionsIn(folder: string): unknown {
  const parent = path.dirname(folder);
  const lockfiles = fs.readdirSync(parent).filter((name) => LOCKFILE.test(name));
  const lists = [
    ...lockfiles.map((name) => path.join(parent, name)),
    ...INSTALL_LISTS.map((name) => path.join(folder, name)),
  ];
  return [installStamp(folder)[1], lists.map(contentOf)];
}

/** Stands for a room's local files by what they hold, since each clone gives them new dates. */
function carriedStamp(root: string, { borrowed, dependencies, copied }: LocalFiles, outside: string[]): unknown {
  const installs = [...dependencies.map((folder) => path.join(root, folder)), ...outside];
  return [borrowed, installs.map(versionsIn), copied.map((file) => [file, contentOf(path.join(root, file))])];
}

function baselineCache(context: JudgeContext): Cache<CachedSuite> {
  return new Cache(carriedFolder() ?? context.repo.stateDir, "baselines", ({ tests }) => quoteSecrets(context, tests));
}

/** A quarantine can add to a run the tests that its failure kept from running. */
export function baselineKey({ repo, localFiles, sandbox, excuses }: JudgeContext, tree: string, suite: Suite): unknown {
  const inQuarantine = excuses.filter(({ test }) => test.suite === suite.name).map(({ test }) => test.id);
  const outside = outsideEnvironments(repo.root, [suite]);
  const local = carriedFolder()
    ? carriedStamp(repo.root, localFiles, outside)
    : [localFiles.stamp, outside.map(installStamp)];
  return [tree, suite, local, sandbox.name, process.version, inQuarantine];
}

function runInRoom(context: JudgeContext, tree: string, suites: readonly Suite[]): Promise<Replay> {
  const { repo, contract } = context;
  return inCleanRoom(context, tree, async (room): Promise<Replay> => {
    const files = [...contract.frozen.keys(), ...contract.regions].filter(
      (file) => !contract.submodules.includes(file),
    );
    const before = fingerprints(room.workspace.folder, files);
    const runs: SuiteRun[] = [];
    for (const suite of suites) {
      context.progress(`running ${suite.name}`);
      runs.push(await room.run(suite));
    }
    // Test code can rewrite its own file, or the data that a later test compares with.
    const after = fingerprints(room.workspace.folder, files);
    const touched = files.filter((file) => before.get(file) !== after.get(file));
    const changes = touched.length > 0 ? await diffTrees(repo, tree, await room.capture()) : [];
    return { runs, touched, rewritten: changes.map((change) => change.path).filter((file) => touched.includes(file)) };
  });
}

async function withQuarantines(
  context: JudgeContext,
  tree: string,
  suites: readonly Suite[],
  first: Replay,
): Promise<Replay> {
  const { settleQuarantines } = await import("./completeness/settle.ts");
  const result: Replay = { ...first, runs: [] };
  const rerun = async (otherTree: string, suite: Suite): Promise<SuiteRun[]> => {
    const { runs, touched, rewritten } = await runInRoom(context.watchedBy({ progress: () => {} }), otherTree, [suite]);
    result.touched = unique([...result.touched, ...touched]);
    result.rewritten = unique([...result.rewritten, ...rewritten]);
    return runs;
  };
  for (const [at, suite] of suites.entries()) {
    const run = first.runs[at];
    if (run) result.runs.push(await settleQuarantines(context, { tree, suite, run, rerun }));
  }
  return result;
}

/** Runs suites on a tree in a clean room. Each run is kept, since its tree may be the next contract's. */
export async function replay(context: JudgeContext, tree: string, suites: readonly Suite[]): Promise<Replay> {
  const first = await runInRoom(context, tree, suites);
  const result = context.excuses.length > 0 ? await withQuarantines(context, tree, suites, first) : first;
  suites.forEach((suite, index) => {
    const key = baselineKey(context, tree, suite);
    const run = result.runs[index];
    if (run && !run.doubt) baselineCache(context).set(key, { tests: run.tests, touched: result.touched });
  });
  return result;
}

export function asBaseline({ runs, touched }: Replay): Baseline {
  return {
    tests: new Map(runs.map((run) => [run.suite, run.tests])),
    touched,
    doubts: new Map(runs.flatMap(({ suite, doubt }) => (doubt ? [[suite, doubt] as const] : []))),
    isSecondHand: false,
  };
}

export async function freshBaseline(context: JudgeContext, suites: readonly Suite[]): Promise<Baseline> {
  return asBaseline(await replay(during("baseline", context), context.contract.tree, suites));
}

export function recordedBaseline(context: JudgeContext, suite: Suite): CachedSuite | null {
  return baselineCache(context).get(baselineKey(context, context.contract.tree, suite));
}

export async function baselineOf(context: JudgeContext, suites: readonly Suite[]): Promise<Baseline> {
  const known = suites.flatMap((suite) => {
    const cached = recordedBaseline(context, suite);
    return cached ? [{ suite, ...cached }] : [];
  });
  const unknown = suites.filter((suite) => !known.some((entry) => entry.suite === suite));
  const fresh = unknown.length > 0 ? await freshBaseline(context, unknown) : null;
  return {
    tests: new Map([...known.map(({ suite, tests }) => [suite.name, tests] as const), ...(fresh?.tests ?? [])]),
    touched: [...known.flatMap(({ touched }) => touched), ...(fresh?.touched ?? [])],
    doubts: fresh?.doubts ?? new Map(),
    isSecondHand: known.length > 0,
  };
}
