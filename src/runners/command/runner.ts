import { clip } from "../../base/text.ts";
import type { ProcessResult } from "../../sandbox/process.ts";
import { PACKAGE_MANAGER_STEERING, underFolder } from "../common/arguments.ts";
import { COMMAND_STEERING, commandTestFiles } from "../common/command-files.ts";
import { couldNotStart } from "../common/output.ts";
import { shellArgv } from "../common/programs.ts";
import type { Report, ReportedCase, RunRequest } from "../plan.ts";
import type { Frame } from "../results.ts";
import { cannot, RUNS_WHOLE, type Runner } from "../runner.ts";
import { fallbackSuites, toolBuild, toolSteering, toolTestFiles } from "../tools/tools.ts";
import { checksTypes, usualConfigNames } from "./checkers.ts";
import { checkersOf, isStaticCheck, programsOf } from "./programs.ts";

const MAX_MESSAGE_LENGTH = 4000;

/** `src/a.ts(3,7)`, `src/a.ts:3:7`, or a file on a line of its own with `3:7` below it, as ESLint prints. */
const PLACE = /([^\s:()'"`]{1,300}\.\w{1,8})(?:[(:]|\n\s+(?:[✖⚠] +)?)(\d+)[,:)]/g;

function framesIn(output: string): Frame[] {
  const places = output.split(/\n(?!\s+[✖⚠\d])/).filter((line) => line.length < 2000);
  return places.flatMap((line) => [...line.matchAll(PLACE)].map(([, file = "", at]) => ({ file, line: Number(at) })));
}

function reportOf(name: string, result: ProcessResult): Report {
  const nothing: Report = { cases: [], openFiles: [], firstSeenAt: null, complete: false };
  if (result.end !== "exited" || result.exitCode === null || couldNotStart(result)) return nothing;
  const found: ReportedCase = { file: null, name, status: "passed", durationMs: result.durationMs };
  const message = clip(result.output.trim(), MAX_MESSAGE_LENGTH) || `It exited with code ${result.exitCode}.`;
  // The first complaint is the one to start from, and the outermost frame is taken for the place of a failure.
  const error = { kind: "exit" as const, message, stack: framesIn(result.output).slice(0, 20).reverse() };
  return { ...nothing, complete: true, cases: [result.exitCode === 0 ? found : { ...found, status: "failed", error }] };
}

export async function plan({ suite }: RunRequest): ReturnType<Runner["plan"]> {
  const { command = "", args } = suite;
  return { argv: shellArgv(command, args), read: async (result) => reportOf([command, ...args].join(" "), result) };
}

const OTHER_RUNNERS = ["{jest,vitest,playwright,karma,cypress}.{conf,config}.*", "conftest.py", "pytest.ini"];
const TASK_FILES: Record<string, string> = { gulp: "[Gg]ulpfile.*", grunt: "[Gg]runtfile.*", just: "{J,j,.j}ustfile" };

/** Any program that passes by exiting with 0: a compiler, a linter, a test program with no report. */
export const command: Runner = {
  ...RUNS_WHOLE,
  plan,
  byHand: { start: null, passed: null },

  detect: fallbackSuites,

  testFiles(suite) {
    const typeTests = checkersOf(suite).some(checksTypes) ? ["**/*.{test-d,tst}.{ts,tsx,mts,cts}", "test-d/**"] : [];
    return isStaticCheck(suite)
      ? underFolder(suite.cwd, typeTests)
      : [...commandTestFiles(suite, typeTests), ...toolTestFiles(suite)];
  },
  optionSyntax: null,
  steering(suite) {
    const own = programsOf(suite).flatMap((program) =>
      [...usualConfigNames(program), TASK_FILES[program] ?? []].flat(),
    );
    return isStaticCheck(suite)
      ? []
      : [...PACKAGE_MANAGER_STEERING, ...COMMAND_STEERING, ...OTHER_RUNNERS, ...own, ...toolSteering(suite)];
  },
  settings: (suite) =>
    underFolder(
      suite.cwd,
      checkersOf(suite).flatMap(({ cascading, atTop }) => [...cascading.map((name) => `**/${name}`), ...atTop]),
    ),
  build: toolBuild,

  ...cannot("inPackages", "canary"),
};
