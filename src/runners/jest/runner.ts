import type { SuiteInput } from "../../config/suite-schema.ts";
import { expectWriter, globalExpectWriter } from "../../languages/javascript/canary.ts";
import { BABEL_STEERING, PACKAGE_MANAGER_STEERING, scriptTestFiles } from "../common/arguments.ts";
import { numbers } from "../common/output.ts";
import { packageVersion } from "../common/versions.ts";
import { fromDependency, suiteOf, withoutNoise } from "../common/words.ts";
import { cannot, type Runner, type ScriptCommand } from "../runner.ts";
import { plan, SYNTAX } from "./plan.ts";

function fromCommand({ program, start, words }: ScriptCommand): SuiteInput | null {
  const kept = withoutNoise(words, /^-u$/);
  if (program === "jest") return suiteOf("jest", start, kept, start === program);
  const isReactTest = /^(react-scripts|react-app-rewired|craco)$/.test(program) && words[0]?.value === "test";
  return isReactTest ? suiteOf("jest", `${start} test`, kept.slice(1), false) : null;
}

export const jest: Runner = {
  plan,
  byHand: { start: () => "jest", passed: numbers(/^Tests: .*?\b(\d+) passed/gm) },
  versions: packageVersion("jest"),

  inPackages: {
    suiteName: "unit",
    fromCommand,
    fromFiles: fromDependency("jest"),
    reach: "by-config",
    standalone: null,
  },

  testFiles: scriptTestFiles(["**/__tests__/**/*", "**/*.{test,spec}", "**/{test,spec}"], SYNTAX),
  optionSyntax: SYNTAX,
  steering: () => [...PACKAGE_MANAGER_STEERING, ...BABEL_STEERING, "jest.config.*", "jest.*.config.*", "jest-preset.*"],

  canary: (host) =>
    host.text.includes("@jest/globals") ? expectWriter(host, "@jest/globals") : globalExpectWriter(host),
  reorder: (seed) => ({ args: ["--randomize", `--seed=${seed}`] }),
  repeat: { how: "when run twice in one process", args: null },
  startsAlone: 4,
  snapshots: { args: [] },

  ...cannot("standby", "downloads", "detect", "warnings", "settings", "frozenBy", "build", "manifests", "inlineTests"),
  ...cannot("waitsMs"),
};
