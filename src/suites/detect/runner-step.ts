import path from "node:path";
import { unique } from "../../base/lists.ts";
import type { SuiteInput } from "../../config/suite-schema.ts";
import { ALWAYS_A_VALUE, splitArguments, withoutOptions } from "../arguments.ts";
import { NODE_SYNTAX } from "../runners/node.ts";
import type { Step, Word } from "./script.ts";

interface Surroundings {
  /** The major version of a runner, installed or else declared. */
  majorOf(name: string): number | undefined;
  /** A file's text, by its path from where the step runs. */
  read(file: string): string | null;
}

/** Watching, coverage, reporters and snapshot updates, in any runner's spelling. */
const NOISE =
  /^--(watch(All)?|no-watch|run|ui|ci|colors?|verbose|tap|update(Snapshot|-snapshots)?|snapshot|100|bail|cov|(no-|check-|collect)?[cC]overage(\.enabled)?|(experimental-)?test-(coverage|update-snapshots))(=|$)/;
const NOISE_WITH_VALUE =
  /^(-R|--(reporters?|reporter-options?|outputFile|coverage[-.]?\w+|test-reporter(-destination)?|test-coverage-\w+))(=|$)/;

const SHORT_NOISE: Record<string, string[]> = {
  vitest: ["-u", "-w", "run", "watch", "dev"],
  jest: ["-u"],
  mocha: ["-w", "-b"],
  ava: ["-u", "-w", "-v", "-t"],
};

function withoutNoise(program: string, words: Word[]): Word[] {
  return words.filter(({ value }, index) => {
    const before = words[index - 1]?.value ?? "";
    const isValue = NOISE_WITH_VALUE.test(before) && !NOISE.test(before) && !before.includes("=");
    const isSetting = NOISE.test(before) && !before.includes("=") && ALWAYS_A_VALUE.test(value);
    return !(
      isValue ||
      isSetting ||
      NOISE.test(value) ||
      NOISE_WITH_VALUE.test(value) ||
      SHORT_NOISE[program]?.includes(value)
    );
  });
}

function tapFlags(major = 18): string {
  if (major < 1) return "--tap";
  return `--reporter=tap ${major < 18 ? "--no-coverage" : "--disable-coverage --allow-empty-coverage"}`;
}

const valuesOf = (words: Word[]): string[] => words.map(({ value }) => value);
const commandOf = (start: string, words: Word[]): string => [start, ...words.map(({ text }) => text)].join(" ");

function fromProgram(program: string, words: Word[], around: Surroundings): SuiteInput | null {
  const kept = withoutNoise(program, words);
  switch (program) {
    case "vitest":
      return /^(bench|typecheck)$/.test(words[0]?.value ?? "") ? null : { runner: "vitest", args: valuesOf(kept) };
    case "jest":
      return { runner: "jest", args: valuesOf(kept) };
    case "react-scripts":
    case "craco":
      return words[0]?.value === "test"
        ? { runner: "jest", command: `${program} test`, args: valuesOf(kept.slice(1)) }
        : null;
    case "tape":
      return { runner: "tap", command: commandOf("tape", words) };
    case "tap":
      return { runner: "tap", command: commandOf(`tap ${tapFlags(around.majorOf("tap"))}`, kept) };
    case "ava":
      return { runner: "tap", command: commandOf("ava --tap", kept) };
    case "mocha":
      return { runner: "tap", command: commandOf("mocha --reporter=tap", kept) };
    default:
      return null;
  }
}

function programName(file: string): string {
  return path.posix.basename(file).replace(/^_|\.[cm]?js$/g, "");
}

function fromNode(program: string, words: Word[], around: Surroundings): SuiteInput | null {
  const { options, paths } = splitArguments(valuesOf(withoutNoise(program, words)), NODE_SYNTAX);
  const args = [...withoutOptions(options, /^--test$/), ...paths];
  const nodeTest: SuiteInput = { runner: "node", command: program === "node" ? undefined : program, args };
  if (words.some(({ value }) => value === "--test")) return nodeTest;
  const [script = ""] = paths;
  if (script.includes("node_modules/")) {
    const at = words.findIndex(({ value }) => value === script);
    const suite = fromProgram(programName(script), words.slice(at + 1), around);
    return suite && at > 0 ? { ...suite, env: { NODE_OPTIONS: valuesOf(words.slice(0, at)).join(" ") } } : suite;
  }
  const source = [script, `${script}.js`, `${script}/index.js`].map(around.read).find(Boolean) ?? "";
  if (/["']tape?["']/.test(source)) return { runner: "tap", command: commandOf(program, words) };
  return /["'](node:test|(node:)?assert(\/strict)?)["']/.test(source) && /test|spec/.test(script) ? nodeTest : null;
}

/** The suite that this command is, if it starts a runner that we know. */
export function suiteOfStep({ words: [first, ...words], env }: Step, around: Surroundings): SuiteInput | null {
  const program = programName(first?.value ?? "");
  const suite = ["node", "tsx"].includes(program)
    ? fromNode(program, words, around)
    : fromProgram(program, words, around);
  return suite && { ...suite, env: { ...env, ...suite.env } };
}

const BUILD_SCRIPT = /^(build|compile|bundle|generate|codegen|transpile|gen)\b/;
const BUILD_COMMAND =
  /^((tsc|tsup|tsdown|babel|swc|rollup|esbuild|webpack|unbuild|tshy|microbundle|coffee|peggy|make)(?![\w-])|(\S+|.* run|(pnpm|yarn|npm) .*) (build|generate)\b|(node|tsx) \S*(build|generate))/;

/** The `setup` that these commands, which come before a runner, amount to. Linters and type checks are left out. */
export function buildsAmong(steps: Step[]): string[] {
  const builds = steps.flatMap(({ scripts, cwd, env, words }) => {
    const script = scripts.findLast((name) => BUILD_SCRIPT.test(name) && /^[\w:.-]+$/.test(name));
    if (script) return [`npm run ${script}`];
    const command = words.map(({ text }) => text).join(" ");
    const isBuild = BUILD_COMMAND.test(command) && !/--noEmit|\blint\b/.test(command);
    if (!isBuild) return [];
    const withEnv = [...Object.entries(env).map(([name, value]) => `${name}=${shellWord(value)}`), command].join(" ");
    return [cwd === "." ? withEnv : `(cd ${shellWord(cwd)} && ${withEnv})`];
  });
  return unique(builds);
}

export function shellWord(text: string): string {
  return /^[\w@./:=-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}
