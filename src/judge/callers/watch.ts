import fs from "node:fs";
import path from "node:path";
import { lstat, readText, writeJson } from "../../base/files.ts";
import { globMatcher } from "../../base/globs.ts";
import { runtimeFile } from "../../base/install.ts";
import { unique } from "../../base/lists.ts";
import type { Suite } from "../../config/suite-schema.ts";
import { CODE } from "../../contract/naming.ts";
import { type Change, listTree, readChanges } from "../../repo/trees.ts";
import { factsOf } from "../../runners/facts.ts";
import type { SuiteRun } from "../../runners/results.ts";
import { runnerOf } from "../../runners/runners.ts";
import { readGraph } from "../affected.ts";
import type { CleanRoom } from "../clean-room.ts";
import type { JudgeContext } from "../context.ts";
import { changedCode } from "./changed-code.ts";
import { type CallersEntry, type CallersPlan, FOLDER_VARIABLE, type Lines } from "./runtime/protocol.ts";

/** What one run showed of the changed functions. */
export interface Calls {
  /** The changed files whose functions were watched. */
  files: string[];
  /** The test files that the run reported, new ones too. */
  tests: string[];
  log: CallersEntry[];
  /** Test files whose results come from another run. */
  unwatched?: string[];
}

/** Runs a suite, and notes which tests call the changed source. Null, with no run, for a suite that is not watched. */
export type CallWatch = (room: CleanRoom, suite: Suite) => Promise<{ run: SuiteRun; calls: Calls } | null>;

const MAX_FILES = 20;
const MAX_FUNCTIONS = 100;
const MAX_LOG_BYTES = 32 * 2 ** 20;

/** Each watched test file starts more slowly. Where at most this share imports the change, a baseline of those is cheaper. */
const WORTH_WATCHING = 0.4;

/** These compile a function from its bytecode, and would stumble over the note that it is called. */
const COMPILES_FUNCTIONS = /^(import|from) (numba|torch|jax|triton|taichi|cython)\b/m;

/** With these, a runtime may count the lines otherwise than the parser. */
const SHIFTS_LINES = /\r(?!\n)|[\u2028\u2029]|sourceMappingURL/;

/** Empty, which spares no test, for a log that cannot be read whole. */
function readLog(file: string): CallersEntry[] {
  const stats = lstat(file);
  if (!stats?.isFile() || stats.size > MAX_LOG_BYTES) return [];
  try {
    return (readText(file) ?? "")
      .split("\n")
      .filter(Boolean)
      .map((line) => JSON.parse(line) as CallersEntry);
  } catch {
    return [];
  }
}

async function runWatched(room: CleanRoom, suite: Suite, plan: CallersPlan): ReturnType<CallWatch> {
  const folder = fs.mkdtempSync(path.join(room.room.scratch, "callers-"));
  try {
    writeJson(path.join(folder, "plan.json"), plan);
    const env: Suite["env"] = { ...suite.env, [FOLDER_VARIABLE]: folder };
    if (factsOf(suite).environment === "node") {
      // Coverage tools count every file that is loaded, except those in a `node_modules`.
      const preload = path.join(folder, "node_modules", "callers-preload.cjs");
      fs.cpSync(runtimeFile(path.basename(preload)), preload);
      const usual = room.settle(suite).env.NODE_OPTIONS ?? room.room.env.NODE_OPTIONS ?? "";
      env.NODE_OPTIONS = `--require ${JSON.stringify(preload)} ${usual}`.trim();
    }
    const run = await room.run({ ...suite, env });
    const tests = unique(run.tests.flatMap(({ file }) => file ?? []));
    return { run, calls: { files: Object.keys(plan.functions), tests, log: readLog(path.join(folder, "log.jsonl")) } };
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}

/** Undefined where no function changed, or too many did. */
export async function watchCalls(
  { repo, contract }: JudgeContext,
  tree: string,
  source: readonly Change[],
  suites: readonly Suite[],
): Promise<CallWatch | undefined> {
  const watchable = suites.filter((suite) => factsOf(suite).environment !== "toolchain");
  const code = source.filter((change) => CODE.test(change.path));
  if (watchable.length === 0 || code.length > MAX_FILES) return undefined;
  const functions = (await readChanges(repo, code)).flatMap((change): [string, Lines[]][] => {
    const isUnfit = [COMPILES_FUNCTIONS, SHIFTS_LINES].some((sign) => sign.test(change.after ?? ""));
    const changed = isUnfit ? [] : (changedCode(change)?.functions ?? []);
    return changed.length > 0 ? [[change.path, changed.map(({ startLine, endLine }) => [startLine, endLine])]] : [];
  });
  if (functions.length === 0 || functions.flatMap(([, lines]) => lines).length > MAX_FUNCTIONS) return undefined;
  const tests = [...(await listTree(repo, tree)).keys()].filter((file) => CODE.test(file) && contract.isTest(file));
  const changed = code.map((change) => change.path);
  const mayBeFew = watchable.some((suite) => factsOf(suite).isolatesFiles);
  const importers = mayBeFew
    ? (await readGraph({ repo, contract }, { tree, changed }))?.graph.dependentsOf(...changed)
    : undefined;
  return async (room, suite) => {
    if (!watchable.some(({ name }) => name === suite.name)) return null;
    const own = tests.filter(globMatcher(runnerOf(suite).testFiles(suite)));
    const importing = own.filter((file) => importers?.has(file));
    if (factsOf(suite).isolatesFiles && importing.length <= Math.max(1, own.length * WORTH_WATCHING)) return null;
    return runWatched(room, suite, { root: room.room.root, functions: Object.fromEntries(functions), tests: own });
  };
}
