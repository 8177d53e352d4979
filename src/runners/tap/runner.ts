import { shellWord } from "../../base/shell.ts";
import type { SuiteInput } from "../../config/suite-schema.ts";
import { BABEL_STEERING, PACKAGE_MANAGER_STEERING, splitArguments } from "../common/arguments.ts";
import { anyWriter } from "../common/canaries/any.ts";
import { COMMAND_STEERING, commandTestFiles } from "../common/command-files.ts";
import { numbers } from "../common/output.ts";
import { noVersions } from "../common/versions.ts";
import { importing, NODE_PROGRAM, scriptText, textOf, valuesOf, type Word, withoutNoise } from "../common/words.ts";
import { NODE_SYNTAX } from "../node/plan.ts";
import { cannot, type Runner, type ScriptCommand, type TestGroup } from "../runner.ts";
import { plan } from "./plan.ts";

function fromCommand(command: ScriptCommand): SuiteInput | null {
  const { program, start, words, majorOf } = command;
  const printingTap = (option: string, kept: Word[]): SuiteInput => ({
    runner: "tap",
    command: [start, option, textOf(kept)].filter(Boolean).join(" "),
  });
  if (program === "ava") return printingTap("--tap", withoutNoise(words, /^-[uwvt]$/));
  if (program === "tap" && !valuesOf(words).includes("-")) {
    return printingTap(
      (majorOf("tap") ?? 1) < 1 ? "--tap" : "--reporter=tap",
      withoutNoise(words, /^-([wb]|R.+|-colors?)$/),
    );
  }
  const [script] = NODE_PROGRAM.test(program) ? splitArguments(valuesOf(words), NODE_SYNTAX).paths : [];
  return program === "tape" || (script && /["']tape?["']/.test(scriptText(command, script)))
    ? printingTap("", words)
    : null;
}

function fromFiles(groups: TestGroup[]): SuiteInput | null {
  const globs = importing(groups, "tape").map(({ glob }) => shellWord(glob));
  return globs.length > 0 ? { runner: "tap", command: `tape ${globs.join(" ")}` } : null;
}

export const tap: Runner = {
  plan,
  // Mocha and AVA count tests. Other producers count assertions.
  byHand: { start: null, passed: numbers(/^ {2}(\d+) (?:passing \(|tests? passed$)/gm) },
  versions: noVersions,

  inPackages: { suiteName: "unit", fromCommand, fromFiles, reach: "none", standalone: null },

  testFiles: commandTestFiles,
  optionSyntax: null,
  steering: () => [...PACKAGE_MANAGER_STEERING, ...BABEL_STEERING, ...COMMAND_STEERING],

  canary: anyWriter,
  startsAlone: 0,

  ...cannot("standby", "downloads", "detect", "warnings", "settings", "frozenBy", "build", "manifests", "inlineTests"),
  ...cannot("reorder", "repeat", "snapshots", "waitsMs"),
};
