import { unique } from "../base/lists.ts";
import type { Suite } from "../config/suite-schema.ts";
import { CODE } from "../contract/naming.ts";
import { listTree, readBlobs } from "../repo/trees.ts";
import { factsOf } from "../runners/facts.ts";
import type { RunOptions } from "../suites/run-suite.ts";
import type { JudgeContext } from "./context.ts";
import { ImportGraph, isInGraph } from "./import-graph.ts";
import type { SuiteTest } from "./test-inventory.ts";

/** Past these sizes, tracing a change would cost more than it saves. */
const MAX_GRAPH_FILES = 20_000;
const MAX_CHANGED_FILES = 200;

export interface EditedTree {
  /** The tree with the change in it. */
  tree: string;
  /** From the repository's root, deleted files included. */
  changed: readonly string[];
  /** The results of an earlier whole run. They tell which files belong to which suite. */
  known?: readonly SuiteTest[];
  /** Run whether the change affects them or not. */
  targets?: readonly SuiteTest[];
}

/** What to pass to a room's `run`. Empty options run the whole suite. */
export interface SuiteToRun {
  suite: Suite;
  options: RunOptions;
}

type Project = Pick<JudgeContext, "repo" | "contract">;

/** The graph of a tree, and the texts that it was made from. Null past its limit. */
export async function readGraph(
  { repo, contract }: Project,
  { tree, changed }: EditedTree,
): Promise<{ graph: ImportGraph; texts: Map<string, string> } | null> {
  const entries = [...(await listTree(repo, tree))].filter(([file]) => isInGraph(file));
  if (entries.length > MAX_GRAPH_FILES || changed.length > MAX_CHANGED_FILES) return null;
  const hashes = entries.map(([, { blob }]) => blob);
  const blobs = await readBlobs(repo, hashes);
  const texts = new Map(changed.map((file) => [file, ""]));
  for (const [index, [file]] of entries.entries()) texts.set(file, blobs[index]?.toString() ?? "");
  return { graph: new ImportGraph(texts, (file) => isLoadedForAll(contract, file)), texts };
}

export function isLoadedForAll(contract: Project["contract"], file: string): boolean {
  return CODE.test(file) && (contract.steers(file) || contract.frozen.get(file) === "runner");
}

/** What a build writes has no imports that lead back to its source. */
export const isTraceable = (suite: Suite): boolean => factsOf(suite).isTraceable && !suite.setup && !suite.around;

/** The test files that import a changed file, at any distance. Null if the change cannot be traced: any test may be affected. */
export async function affectedTestFiles(context: Project, edit: EditedTree): Promise<string[] | null> {
  const { contract } = context;
  const { changed } = edit;
  if (!changed.every((file) => CODE.test(file))) return null;
  const graph = (await readGraph(context, edit))?.graph;
  if (!graph) return null;
  // A source file may hold tests too, such as doctests.
  const known = new Set(edit.known?.map(({ file }) => file));
  const hasTests = (file: string): boolean =>
    known.has(file) || contract.isTest(file) || contract.frozen.get(file) === "test";
  const reaches = changed.map((file) => [...graph.dependentsOf(file)]);
  const isTraced = (reach: string[]): boolean =>
    reach.some((file) => hasTests(file)) && !reach.some((file) => isLoadedForAll(contract, file));
  return reaches.every(isTraced) ? unique(reaches.flat()).filter((file) => hasTests(file)) : null;
}

/**
 * The tests that a change can affect, by suite; a suite that it cannot affect is left out. In doubt it selects more.
 * This is for quick feedback: a verdict always runs everything.
 */
export async function selectAffected(context: Project, edit: EditedTree): Promise<SuiteToRun[]> {
  const affected = await affectedTestFiles(context, edit);
  return context.contract.suites.flatMap((suite): SuiteToRun[] => {
    const filesOf = (tests: readonly SuiteTest[]): (string | null)[] =>
      unique(tests.filter((test) => test.suite === suite.name).map(({ file }) => file));
    const known = filesOf(edit.known ?? []);
    if (!affected || !isTraceable(suite) || known.length === 0 || known.includes(null)) return [{ suite, options: {} }];
    const wanted = new Set([...affected, ...filesOf(edit.targets ?? [])]);
    const files = known.filter((file) => file !== null).filter((file) => wanted.has(file));
    return files.length > 0 ? [{ suite, options: { files, related: [...edit.changed] } }] : [];
  });
}
