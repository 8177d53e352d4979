import path from "node:path";
import { parentsOf } from "../../base/globs.ts";
import type { SuiteInput } from "../../config/suite-schema.ts";

export interface ProjectTree {
  /** The real tree, for looking at virtual environments and installed runners. */
  root: string;
  /** The files of a git tree. */
  paths: string[];
  read(path: string): string | null;
}

export interface FoundSuite {
  /** The name, if no other suite wants it too. */
  name: string;
  suite: SuiteInput;
  /** Why it cannot be run as it is, and what to write instead. */
  refusal?: string;
}

/** A step of a package's test script that does more than print. */
export interface ScriptStep {
  text: string;
  /** The step as it is written, where `text` is only some of its tasks. */
  partOf?: string;
  /** The package's folder. */
  folder: string;
  /** The script that holds it, then the scripts that led there. */
  scripts: string[];
  /** The script that a person runs to get here, which may be the workspace's. */
  entry: { folder: string; script: string };
  /** The suite that it is. Null if it runs around the suites, or not at all. */
  suite: SuiteInput | null;
  /** The script puts something around it that may decide what its tests connect to. */
  isWrapped: boolean;
  /** Why no detected suite runs it. */
  leftOut: string | null;
}

export interface Found {
  suites: FoundSuite[];
  steps: ScriptStep[];
}

/** Manifests and tests in these folders belong to something other than the project. */
export const FOREIGN =
  /(^|\/)(node_modules|site-packages|vendor|third[_-]party|_*fixtures?_*|testdata|examples?|samples?|templates?|\.[^/]+)\//;

/** The files by the nearest of these folders above each. Files under none of them belong to ".". */
export function groupByOwner(files: string[], folders: Iterable<string>): Map<string, string[]> {
  const groups = new Map([".", ...folders].map((folder): [string, string[]] => [folder, []]));
  for (const file of files) {
    let folder = path.posix.dirname(file);
    while (!groups.has(folder)) folder = path.posix.dirname(folder);
    groups.get(folder)?.push(file);
  }
  return groups;
}

export function foldersWith(project: ProjectTree, manifest: string): string[] {
  const manifests = project.paths.filter((file) => path.posix.basename(file) === manifest && !FOREIGN.test(file));
  return manifests.filter((file) => !/(^|\/)(tests?|src\/it|fuzz|_\w*)\//.test(file)).map(path.posix.dirname);
}

export function suiteIn(cwd: string, language: string, suite: SuiteInput): FoundSuite {
  return { name: cwd === "." ? language : path.posix.basename(cwd), suite: { ...suite, cwd } };
}

/** Those of the folders that no folder above them includes. */
export function outermost(folders: string[], includesOthers: (folder: string) => boolean): string[] {
  const roots = new Set(folders.filter(includesOthers));
  return folders.filter((folder) => folder === "." || ![".", ...parentsOf(folder)].some((above) => roots.has(above)));
}

/** Leaves out what is empty or the default, since a person will read the suite in fairgreen.yaml. */
export function tidy({ runner, cwd, command, args = [], reports, setup, around, env = {} }: SuiteInput): SuiteInput {
  return {
    runner,
    ...(cwd && cwd !== "." ? { cwd } : {}),
    ...(command ? { command } : {}),
    ...(args.length > 0 ? { args } : {}),
    ...(reports ? { reports } : {}),
    ...(setup ? { setup } : {}),
    ...(around ? { around } : {}),
    ...(Object.keys(env).length > 0 ? { env } : {}),
  };
}
