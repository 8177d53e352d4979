import { PACKAGE_MANAGER_STEERING, underFolder } from "../common/arguments.ts";
import { COMMAND_STEERING, commandTestFiles } from "../common/command-files.ts";
import { noVersions } from "../common/versions.ts";
import { cannot, type Runner } from "../runner.ts";
import { fallbackSuites, toolBuild, toolSteering, toolTestFiles } from "../tools/tools.ts";
import { checksTypes, usualConfigNames } from "./checkers.ts";
import { plan } from "./plan.ts";
import { checkersOf, isStaticCheck, programsOf } from "./programs.ts";

const OTHER_RUNNERS = ["{jest,vitest,playwright,karma,cypress}.{conf,config}.*", "conftest.py", "pytest.ini"];
const TASK_FILES: Record<string, string> = { gulp: "[Gg]ulpfile.*", grunt: "[Gg]runtfile.*", just: "{J,j,.j}ustfile" };

/** Any program that passes by exiting with 0: a compiler, a linter, a test program with no report. */
export const command: Runner = {
  plan,
  byHand: { start: null, passed: null },
  versions: noVersions,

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

  startsAlone: 0,

  ...cannot("standby", "downloads", "inPackages", "warnings", "frozenBy", "manifests", "inlineTests"),
  ...cannot("canary", "reorder", "repeat", "snapshots", "waitsMs"),
};
