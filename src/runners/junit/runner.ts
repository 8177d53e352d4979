import { PACKAGE_MANAGER_STEERING } from "../common/arguments.ts";
import { anyWriter } from "../common/canaries/any.ts";
import { COMMAND_STEERING, commandTestFiles } from "../common/command-files.ts";
import { noVersions } from "../common/versions.ts";
import { cannot, type Runner } from "../runner.ts";
import { toolBuild, toolSteering, toolTestFiles } from "../tools/tools.ts";
import { plan } from "./plan.ts";

const OTHER_LANGUAGES = ["**/test_*.py", "**/*_test.{py,go,exs,rb}", "**/*_spec.rb", "**/src/test/**", "tests/**/*.rs"];

export const junit: Runner = {
  plan,
  byHand: { start: null, passed: null },
  versions: noVersions,

  testFiles: (suite) => [...commandTestFiles(suite, OTHER_LANGUAGES), ...toolTestFiles(suite)],
  optionSyntax: null,
  steering: (suite) => [
    ...PACKAGE_MANAGER_STEERING,
    ...COMMAND_STEERING,
    "conftest.py",
    "pytest.ini",
    ...toolSteering(suite),
  ],
  build: toolBuild,

  canary: anyWriter,
  startsAlone: 0,

  ...cannot(
    "standby",
    "downloads",
    "detect",
    "inPackages",
    "warnings",
    "settings",
    "frozenBy",
    "manifests",
    "inlineTests",
  ),
  ...cannot("reorder", "repeat", "snapshots", "waitsMs"),
};
