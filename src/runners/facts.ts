import * as ALL from "./all-facts.ts";

/** What is known about a runner as plain data, which the config's schema and the before-tool hook can afford to load. */
export interface RunnerFacts {
  /** Runners are asked, and listed, in this order. */
  rank: number;
  /**
   * How its results are known.
   * - `tests`: Fairgreen starts it, can choose tests, and learns the file of each.
   * - `report`: the project's own command runs whole, and prints or writes a report.
   * - `exit-code`: the project's own command runs whole, and is one test.
   */
  tells: "tests" | "report" | "exit-code";
  /** The keys that its suites must have. */
  needs: readonly ("command" | "reports")[];
  /** By the programs that start it, the words that make it rewrite snapshots. Both are lists with spaces between. */
  updateWords: Readonly<Record<string, string>>;
  /** Patterns for the variables with which whoever starts Fairgreen could steer it. */
  steeringVariables: readonly string[];
  /** The keys of `package.json` that it reads. */
  manifestKeys: readonly string[];
  /** What its tests run in. Null where the project's command decides. */
  environment: "node" | "browser" | "python" | "toolchain" | null;
  /** Whether each test has had its turn after a failure: once its report ends, once it exits with 0, or not for sure. */
  goesOn: "to-its-end" | "if-it-exits-0" | "unknown";
  /** Whether every skip is settled before the first test runs, so that none can come from a failure. */
  skipsInAdvance: boolean;
  /** Whether its tests reach the source by imports that can be read from their text. */
  isTraceable: boolean;
  /** Whether each test file gets modules and globals of its own, unless its settings speak of isolation. */
  isolatesFiles: boolean;
  /** Whether it may compile or lint the source, and so heed a comment such as `@ts-ignore`. */
  checksSource: boolean;
  /** How the names end of tests that cannot be asked for by name, and that run outside its usual harness. */
  unnamedTests: string | null;
}

export type RunnerName = keyof typeof ALL;

const FACTS: Record<RunnerName, RunnerFacts> = ALL;

export const RUNNER_NAMES = (Object.keys(FACTS) as RunnerName[]).sort((a, b) => FACTS[a].rank - FACTS[b].rank);

export const ALL_FACTS: readonly RunnerFacts[] = RUNNER_NAMES.map((name) => FACTS[name]);

export const factsOf = ({ runner }: { runner: RunnerName }): RunnerFacts => FACTS[runner];

export const isJudgedByExitCode = (suite: { runner: RunnerName }): boolean => factsOf(suite).tells === "exit-code";

/** The suite is the project's own command, which takes no list of files or tests. */
export const runsOnlyWhole = (suite: { runner: RunnerName }): boolean => factsOf(suite).tells !== "tests";
