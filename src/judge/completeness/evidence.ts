import path from "node:path";
import { RUNNER_SLOT, type Suite } from "../../config/suite-schema.ts";
import { factsOf, runsOnlyWhole } from "../../runners/facts.ts";
import type { SuiteRun, TestResult } from "../../runners/results.ts";
import { hasPassed, isSkipped } from "../test-inventory.ts";
import type { Located } from "./leave-out.ts";

const RUNS_STEPS =
  /^(g?make|just|task|rake|tox|nox|npm|pnpm|yarn|turbo|nx|lerna|run-[sp]|npm-run-all2?|mvnw?|gradlew?|cargo|--run|(ba|da|z)?sh|.*\.sh)$/;

const hasLaterSteps = ({ around = "" }: Suite): boolean =>
  /[&;|\n]/.test(around.trim().split(RUNNER_SLOT).at(-1) ?? "");

export function reachedEveryTest(suite: Suite, { brokeOff, exitCode }: SuiteRun): boolean {
  const { goesOn } = factsOf(suite);
  return (
    !brokeOff && !hasLaterSteps(suite) && (goesOn === "to-its-end" || (goesOn === "if-it-exits-0" && exitCode === 0))
  );
}

/** One failure explains the exit code, and so hides a floor on coverage, or a wrapper's own complaint. */
const mayFailLater = ({ around }: Suite, { output }: SuiteRun): boolean =>
  Boolean(around) || /\bcoverage\b/i.test(output);

/** Whether the run speaks for itself. */
export function isPlainlyComplete(suite: Suite, run: SuiteRun): boolean {
  return (
    reachedEveryTest(suite, run) &&
    !mayFailLater(suite, run) &&
    (factsOf(suite).skipsInAdvance || !run.tests.some(isSkipped))
  );
}

function isOneProgram(command: string): boolean {
  const bare = command.trim().replace(/^((cd|export) [^&;|\n]*&&\s*)+|\d?>&\d/g, "");
  return !/[&;|\n`(]/.test(bare) && !bare.split(/\s+/).some((word) => RUNS_STEPS.test(path.basename(word)));
}

/** Where a test cannot be left out: whether the runner is seen to have gone on past its failure. */
export function wentOnPast(suite: Suite, run: SuiteRun, test: TestResult): boolean {
  const neighbours = run.tests.filter(({ file }) => file === test.file);
  if (!runsOnlyWhole(suite)) return reachedEveryTest(suite, run) && !neighbours.some(isSkipped);
  const later = neighbours.slice(neighbours.findIndex(({ id }) => id === test.id) + 1);
  const stoppedNoStep = run.exitCode === 0 || (isOneProgram(suite.command ?? "") && !hasLaterSteps(suite));
  return !run.brokeOff && stoppedNoStep && later.some(hasPassed);
}

/** A test that fails before it declares its subtests hides them, and a run without it hides them too. */
export function hidesSubtests({ test, subtests }: Located, { tests }: SuiteRun): boolean {
  // Tape prints a subtest without its parent's title.
  const children = tests.filter(({ name, file }) => file === null || name.startsWith(`${test.name} > `));
  return subtests.some(({ titleLength, fits }) => titleLength === 0 || !children.some(({ name }) => fits(name)));
}

/** A crash or a hang ends the run wherever it is. Go tells a panic again for each file that it cut off. */
export function brokeDown({ doubt, tests }: SuiteRun, failed: readonly TestResult[]): boolean {
  const messages = new Set(failed.map(({ failure }) => failure?.message));
  const ends = ({ failure }: TestResult): boolean =>
    failure?.kind === "hang" || failure?.kind === "exit" || messages.has(failure?.message);
  return doubt !== null || tests.some((test) => test.standIn && ends(test));
}
