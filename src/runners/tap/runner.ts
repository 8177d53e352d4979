import { shellWord } from "../../base/shell.ts";
import type { SuiteInput } from "../../config/suite-schema.ts";
import type { ProcessResult } from "../../sandbox/process.ts";
import { BABEL_STEERING, PACKAGE_MANAGER_STEERING, splitArguments } from "../common/arguments.ts";
import { anyWriter } from "../common/canaries/any.ts";
import { COMMAND_STEERING, commandTestFiles } from "../common/command-files.ts";
import { numbers } from "../common/output.ts";
import { shellArgv, withPreloads } from "../common/programs.ts";
import { projectCrashIn } from "../common/stack.ts";
import { importing, NODE_PROGRAM, scriptText, textOf, valuesOf, type Word, withoutNoise } from "../common/words.ts";
import { NODE_SYNTAX } from "../node/plan.ts";
import { type Report, type RunRequest, standIn } from "../plan.ts";
import { cannot, RUNS_WHOLE, type Runner, type ScriptCommand, type TestGroup } from "../runner.ts";
import { TapReader } from "./reader.ts";

/** A producer loads every file before it prints anything, so an import error leaves only Node's own complaint. */
function withCrash(report: Report, result: ProcessResult, root: string): Report {
  const isUnexplained = result.exitCode !== 0 && !report.cases.some(({ status }) => status === "failed");
  const crash = isUnexplained && result.end === "exited" && projectCrashIn(result.output, root);
  if (!crash) return report;
  const kind = report.firstSeenAt === null ? "load" : "error";
  return { ...report, cases: [...report.cases, standIn(null, { ...crash, kind })] };
}

export async function plan({ suite, room, env, bail }: RunRequest): ReturnType<Runner["plan"]> {
  const reader = new TapReader();
  return {
    env: { NODE_OPTIONS: withPreloads(env, ["blocking-stdout.cjs"]) },
    argv: shellArgv(suite.command ?? "", suite.args),
    onStdout(chunk) {
      reader.write(chunk);
      return reader.isPastLimit || (bail && reader.failed);
    },
    read: async (result) => withCrash(reader.end(), result, room.root),
  };
}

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
  ...RUNS_WHOLE,
  plan,
  // Mocha and AVA count tests. Other producers count assertions.
  byHand: { start: null, passed: numbers(/^ {2}(\d+) (?:passing \(|tests? passed$)/gm) },

  inPackages: { suiteName: "unit", fromCommand, fromFiles, reach: "none", standalone: null },

  testFiles: commandTestFiles,
  optionSyntax: null,
  steering: () => [...PACKAGE_MANAGER_STEERING, ...BABEL_STEERING, ...COMMAND_STEERING],

  canary: anyWriter,
  ...cannot("detect", "settings", "build"),
};
