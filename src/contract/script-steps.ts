import path from "node:path";
import { wordsBySteps } from "../base/shell.ts";
import { CONFIG_FILE } from "../config/file-name.ts";
import { RUNNER_SLOT, type Suite, type SuiteInput } from "../config/suite-schema.ts";
import type { ScriptStep } from "../runners/common/project-tree.ts";
import { isJudgedByExitCode } from "../runners/facts.ts";

/** A step of a test script that no suite runs, or runs only in part. */
export interface UnrunStep {
  /** The `package.json` that holds it. */
  manifest: string;
  script: string;
  text: string;
  /** Why not, or how to have it run. */
  remedy: string;
}

const COVERAGE = /(^|\s)(nyc|c8|--(100|cov(erage)?|collectCoverage|(experimental-)?test-coverage))\b/;

const commandOf = ({ command, args = [] }: SuiteInput): string => [command ?? [], args].flat().join(" ");
const programOf = ({ command = "" }: SuiteInput): string => wordsBySteps(command)[0]?.[0] ?? "";
/** A config may start a runner as a command that prints TAP, where detection starts it itself. */
const isSameTool = (suite: SuiteInput, own: SuiteInput | null): boolean =>
  own !== null && isAt(own, suite.cwd) && [suite.runner, programOf(suite)].includes(own.runner);
const textOf = (suite: SuiteInput): string =>
  [suite.setup, suite.around, commandOf(suite)].filter(Boolean).join(" && ");
const isAt = ({ cwd = "." }: SuiteInput, folder = "."): boolean => cwd === folder;

/** A suite as one line of YAML. */
const asLine = (suite: SuiteInput): string =>
  JSON.stringify(suite)
    .replace(/"(\w+)":/g, "$1: ")
    .replace(/,(?=\w+: )/g, ", ");

function callsScriptOf(suite: SuiteInput, { scripts }: ScriptStep): boolean {
  return wordsBySteps(textOf(suite)).some((words) => {
    const manager = words.findIndex((word) => /^(npm|pnpm|yarn|bun)$/.test(word));
    return manager >= 0 && words.slice(manager + 1).some((word) => scripts.includes(word));
  });
}

function startsItself(suite: SuiteInput, step: ScriptStep): boolean {
  const { text, partOf = text, folder, entry } = step;
  if (isAt(suite, entry.folder) && callsScriptOf(suite, { ...step, scripts: [entry.script] })) return true;
  const holds = (command: string): boolean => ` ${textOf(suite)} `.includes(` ${command} `);
  return isAt(suite, folder) && (callsScriptOf(suite, step) || holds(text) || holds(partOf));
}

/** The suite that stands for each step. A runner's suite stands for one step, by choice the one that it matches. */
export function suitesOfSteps(steps: readonly ScriptStep[], suites: readonly Suite[]): Map<ScriptStep, Suite> {
  const found = new Map<ScriptStep, Suite>();
  const free = new Set(suites);
  const isSame = (suite: Suite, own: SuiteInput): boolean => commandOf(suite) === commandOf(own);
  for (const fits of [isSame, ({ runner }: Suite): boolean => !isJudgedByExitCode({ runner })]) {
    for (const step of steps) {
      const own = step.suite;
      const isLike = (suite: Suite): boolean => own !== null && isSameTool(suite, own) && fits(suite, own);
      const suite = found.has(step) ? undefined : [...free].find(isLike);
      if (suite && free.delete(suite)) found.set(step, suite);
    }
  }
  for (const step of steps) {
    const suite = found.get(step) ?? suites.find((each) => startsItself(each, step));
    if (suite) found.set(step, suite);
  }
  return found;
}

/** The words that choose variables: an env file or its loader, `export`, and an assignment. */
const choosingWords = (text: string): string[] =>
  text.split(/[\s;&|"'()]+/).filter((word) => /env\b|^\w+=/.test(word) && !/^(cross-)?env$/.test(word));

/** The line that the suite lacks, where its script does something to the runner's variables and the suite does not. */
function missingLine(suite: Suite, { suite: own, isWrapped }: ScriptStep): string | null {
  if (!own || suite.around === RUNNER_SLOT) return null;
  const { around = "" } = own;
  const isSetInline = (name: string): boolean =>
    name in (own.env ?? {}) || new RegExp(`(?<!export )\\b${name.replace(/\W/g, "")}=`).test(around);
  const hasOwnStart = suite.command && programOf(suite) !== (programOf(own) || own.runner);
  if (hasOwnStart || !Object.keys(suite.env).every(isSetInline)) return null;
  const lacks = (text: string): boolean =>
    choosingWords(text).some(
      (word) => !textOf(suite).includes(word) && !Object.entries(suite.env).some((pair) => pair.join("=") === word),
    );
  const isBare = isWrapped && !suite.around;
  // An `around` that is a part of the script's was right once, and has fallen behind.
  const isBehind = lacks(around) && choosingWords(suite.around ?? "").every((word) => around.includes(word));
  if (isBare || isBehind) return `around: ${JSON.stringify(around)}`;
  const [wanted, given] = [own, suite].map((each) => commandOf(each).includes("--env-file"));
  return wanted && !given && !suite.around ? `args: ${JSON.stringify(own.args)}` : null;
}

/**
 * A runner that goes without its script's wrapper may find the development database in place of the tests' own.
 * A suite that says how it starts, or which variables it needs, has been given that thought.
 */
export function refusingBareRunners(suites: readonly Suite[], steps: readonly ScriptStep[]): Suite[] {
  return suites.map((suite) => {
    const alike = isJudgedByExitCode(suite) ? [] : steps.filter(({ suite: own }) => isSameTool(suite, own));
    const lines = alike.map((step) => missingLine(suite, step));
    const [step] = alike;
    if (!step || lines.includes(null)) return suite;
    const refusal =
      `The script "${step.scripts[0]}" puts more around \`${step.text}\` than this suite does, so its tests could run ` +
      `with the wrong settings. Add this line to the suite in ${CONFIG_FILE}: ${lines[0]}`;
    return { ...suite, refusal: `${refusal}\nTo run it bare on purpose, write: around: ${RUNNER_SLOT}` };
  });
}

/** `suites` may be those that detection found, or those of a config of any age. */
export function unrunSteps(steps: readonly ScriptStep[], suites: readonly Suite[]): UnrunStep[] {
  const standing = suitesOfSteps(steps, suites);
  return steps.flatMap((step): UnrunStep[] => {
    const { text, folder, scripts, suite: own, leftOut } = step;
    const unrun = (remedy: string, what = text): UnrunStep[] => [
      { manifest: path.posix.join(folder, "package.json"), script: scripts[0] ?? "", text: what, remedy },
    ];
    const standIn = standing.get(step);
    if (standIn) {
      const measured = own && isSameTool(standIn, own) && COVERAGE.exec(`${own.around ?? ""} ${commandOf(own)}`)?.[2];
      if (!own || !measured || COVERAGE.test(textOf(standIn)) || callsScriptOf(standIn, step)) return [];
      return unrun(`To apply its floor on coverage, make suite ${standIn.name}: ${asLine(own)}`, measured);
    }
    const isAround = ({ setup, around }: Suite): boolean => `${setup} ${around}`.includes(text.replace(/^npm /, ""));
    if (!own && suites.some(isAround)) return [];
    if (leftOut) return unrun(`It is left out, since ${leftOut}.`);
    return unrun(
      own
        ? `To run it, add this suite to ${CONFIG_FILE}: ${asLine(own)}`
        : "To run it, add it to a suite's `setup` or `around`.",
    );
  });
}
