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

// These hold only what follows from a runner's kind, and the answers that assume least. What guards the tests has no default.

/** For a runner that Fairgreen starts itself. */
export const STARTED_HERE = {
  tells: "tests",
  needs: [],
  skipsInAdvance: false,
  isolatesFiles: false,
  unnamedTests: null,
} as const;

/** For the project's own command, of which nothing is known. */
export const ANY_COMMAND = {
  needs: ["command"],
  environment: null,
  goesOn: "unknown",
  skipsInAdvance: false,
  isTraceable: false,
  isolatesFiles: false,
  checksSource: true,
  unnamedTests: null,
} as const;
