import { PACKAGE_MANAGER_STEERING } from "../common/arguments.ts";
import { anyWriter } from "../common/canaries/any.ts";
import { COMMAND_STEERING, commandTestFiles } from "../common/command-files.ts";
import { noVersions } from "../common/versions.ts";
import type { Runner } from "../runner.ts";
import { toolBuild, toolSteering, toolTestFiles } from "../tools/tools.ts";
import { plan } from "./plan.ts";

const OTHER_LANGUAGES = ["**/test_*.py", "**/*_test.{py,go,exs,rb}", "**/*_spec.rb", "**/src/test/**", "tests/**/*.rs"];

export const junit: Runner = {
  plan,
  standby: null,
  downloads: null,
  byHand: { start: null, passed: null },
  versions: noVersions,

  detect: null,
  inPackages: null,
  warnings: null,

  testFiles: (suite) => [...commandTestFiles(suite, OTHER_LANGUAGES), ...toolTestFiles(suite)],
  steering: (suite) => [
    ...PACKAGE_MANAGER_STEERING,
    ...COMMAND_STEERING,
    "conftest.py",
    "pytest.ini",
    ...toolSteering(suite),
  ],
  settings: null,
  frozenBy: null,
  build: toolBuild,
  manifests: null,
  inlineTests: null,

  canary: anyWriter,
  reorder: null,
  repeat: null,
  startsAlone: 0,
  snapshots: null,
  waitsMs: null,
};
