import type { Suite, SuiteInput } from "../config/suite-schema.ts";
import type { CanaryWriter, Host } from "../languages/canary.ts";
import type { Room } from "../sandbox/room.ts";
import type { OptionSyntax } from "./common/arguments.ts";
import type { FoundSuite, ProjectTree } from "./common/project-tree.ts";
import type { Word } from "./common/words.ts";
import type { Finished, RunPlan, RunRequest } from "./plan.ts";
import type { Doubt } from "./results.ts";

/**
 * All that is known about one runner, beside its facts. Every key is required, so that a gap is a type error; null
 * means that it cannot. Timeouts, ids, paths and the meaning of exit codes are the same for all, and live in `suites`.
 */
export interface Runner {
  /** A doubt means that the runner cannot be started. */
  plan(request: RunRequest): Promise<RunPlan | Finished | Doubt>;
  /** Starts it ahead of a run. `cold` is how it would start otherwise. */
  standby: ((cold: string[], place: { room: Room; folder: string; files: number }) => StandbyCommand | null) | null;
  downloads: Downloads | null;
  byHand: ByHand;
  /** Read from files and from its output, since asking would cost every run a process. */
  versions(place: { root: string; suite: Suite; output: string }): Record<string, string | undefined>;

  /** The suites that the project's files show. `found` are those of the scripts and of the runners before this one. */
  detect: ((project: ProjectTree, found: readonly FoundSuite[]) => FoundSuite[]) | null;
  inPackages: InPackages | null;
  /** What a new `fairgreen.yaml` may upset in the project's own build. */
  warnings: ((suite: Suite, root: string) => string[]) | null;

  /** Globs, from the repository's root, of the files that this suite runs as tests. Match them with `dot: true`. */
  testFiles(suite: Suite): string[];
  /** For a runner whose arguments can narrow it to some of those files. */
  optionSyntax: OptionSyntax | null;
  /** Globs of the files that the runner, or the package manager, loads by itself, from any folder above a test. */
  steering(suite: Suite): string[];
  /** Globs, from the repository's root, of more such files, which count wherever the tests are. */
  settings: ((suite: Suite) => string[]) | null;
  /** The files that it loads only as its config says. `configs` holds the text of each file that steers it. */
  frozenBy: ((suite: Suite, configs: ReadonlyMap<string, string>, paths: readonly string[]) => string[]) | null;
  /** For a build that is set up in files of its own, which only a project with this suite has to answer for. */
  build: ((suite: Suite) => Build | null) | null;
  /** By a file's name, the reader of its frozen keys. These count in any project, since any command may start the runner. */
  manifests: Readonly<Record<string, (text: string) => TestKeys>> | null;
  inlineTests: InlineTests | null;

  /** Writes tests that must fail into a test file. Its answer is null for a file whose framework it does not know. */
  canary: ((host: Host) => CanaryWriter | null) | null;
  reorder: ((seed: number) => { args?: string[]; env?: Record<string, string> }) | null;
  repeat: Repeat | null;
  /** The most tests that the order probe starts it for, one by one. */
  startsAlone: number;
  /** `args` make a failure show at its first try. */
  snapshots: { args: string[] } | null;
  /** Its assertions can wait for a value, this long unless told otherwise. */
  waitsMs: number | null;
}

/** Each key is named, so that one which is added later is still a gap in every runner. */
export function cannot<Key extends keyof Runner>(...keys: Key[]): Record<Key, null> {
  return Object.fromEntries(keys.map((key) => [key, null])) as Record<Key, null>;
}

/** What follows for a runner that can only run the project's own command whole. */
export const RUNS_WHOLE = {
  versions: (): Record<string, never> => ({}),
  startsAlone: 0,
  ...cannot("standby", "downloads", "warnings", "frozenBy", "manifests", "inlineTests"),
  ...cannot("reorder", "repeat", "snapshots", "waitsMs"),
};

/** `argv` waits, and then does what `standsFor` would, followed by the order's arguments. */
export interface StandbyCommand {
  argv: string[];
  standsFor: string[];
}

/** For a runner that downloads packages as it builds. */
export interface Downloads {
  /** Where its plan downloads to, in a room's cache. */
  pattern: string;
  /** Has it take its packages from this folder, or else from the usual one, with no network. */
  variables(folder: string | undefined, env: Suite["env"]): Suite["env"];
  /** The places, other than the usual ones, where the user's settings keep its packages. */
  ownFolders(): string[];
}

/** For a runner that one variable leads to its packages. */
export function downloadsBy(variable: string, pattern: string): Downloads {
  return { pattern, variables: (folder) => (folder ? { [variable]: folder } : {}), ownFolders: () => [] };
}

export interface ByHand {
  /** What a person types to start it in this folder. Null where the suite's `command` says it. */
  start: ((folder: string, args: readonly string[]) => string) | null;
  /** Finds the numbers of passed tests in its output, which add up. Null where it counts something else. */
  passed: ((output: string) => number[]) | null;
}

/** The parts of a file that steer the tests, by the name that a person would look for. */
export type TestKeys = Record<string, unknown>;

/** Globs are from the suite's folder. */
export interface Build {
  /** The files that set up the product and its tests alike, so that only their keys are frozen. */
  files: string[];
  keys(text: string, file: string): TestKeys;
  /** What it makes anew in each run. Ignored files there stay behind, so that no old build answers for the source. */
  output: string[];
  /** The files are ordinary source, of which few have any key. */
  isSource?: true;
}

/** The value of a key that can only bring more tests, as a module does. To remove it is still a change. */
export const MAY_BE_ADDED = Symbol("may be added");

/** Tests that lie inside source files. */
export interface InlineTests {
  names: RegExp;
  /** Extended regular expressions for `git grep`, of which a file with such tests holds one. */
  marks: string[];
  areRun(suite: Suite, configs: ReadonlyMap<string, string>): boolean;
  /** The name of the manifest that makes a folder one of its own, even without a test file. */
  manifest: string | null;
  /** Texts for `git grep` that show a file to bring in others with such tests, and those others. */
  includes: { marks: string[]; of(file: string, text: string): string[] } | null;
  /** The files and folders that this file declares to be tests whole, which may include itself. */
  wholeTests: ((file: string, text: string) => string[]) | null;
}

export interface Repeat {
  /** Completes "it fails ...". */
  how: string;
  /** Null where it has no option for it, and a copy of the test file is loaded beside the first. */
  args: string[] | null;
}

/** A command of a package's script. */
export interface ScriptCommand {
  program: string;
  /** The typed way to start the program. */
  start: string;
  words: Word[];
  /** The major version of a package, installed or else declared. */
  majorOf(name: string): number | undefined;
  /** A file's text, by its path from where the command runs. */
  read(file: string): string | null;
}

/** The files of a package that look like tests and share a glob. `text` is that of a few of them. */
export interface TestGroup {
  glob: string;
  files: string[];
  text: string;
}

/** For a runner that a `package.json` may start. */
export interface InPackages {
  /** The name of its suite at the root. */
  suiteName: string;
  /** The suite that this command is, if it starts this runner. */
  fromCommand(command: ScriptCommand): SuiteInput | null;
  /** With no script to go by. `isAlone`: no other package has a suite, so it need not be told where to look. */
  fromFiles: ((groups: TestGroup[], uses: Record<string, unknown>, isAlone: boolean) => SuiteInput | null) | null;
  /** Without paths, it runs the tests of the packages below it: all of them, those that its config lets in, or none. */
  reach: "all" | "by-config" | "none";
  /** Where its tests usually have a script and a config of their own, beside those of `test`. */
  standalone: { scripts: string[]; config: RegExp; imports: RegExp } | null;
}
