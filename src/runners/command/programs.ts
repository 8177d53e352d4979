import path from "node:path";
import { wordsBySteps } from "../../base/shell.ts";
import type { Suite } from "../../config/suite-schema.ts";
import { isJudgedByExitCode } from "../facts.ts";
import { CHECKERS, type Checker, checkerIn, checksTypes } from "./checkers.ts";

/** These hide what they start, which may be any tool. */
const STARTS_OTHERS = /^(npm|pnpm|yarn|bun|make|just|gulp|grunt|turbo|nx|lerna|run-[sp]|concurrently|(ba)?sh|.*\.sh)$/;

const stepsOf = ({ command = "", args }: Suite): string[][] =>
  wordsBySteps([command, ...args].join(" ")).filter((words) => words.length > 0);

export const programsOf = (suite: Suite): string[] =>
  stepsOf(suite).map(([program = ""]) => path.posix.basename(program));

/** The checkers that the command starts, or may start out of sight. */
export function checkersOf(suite: Suite): Checker[] {
  const named = stepsOf(suite).map(checkerIn);
  const hidesSome = programsOf(suite).some((program, index) => !named[index] && STARTS_OTHERS.test(program));
  const words = stepsOf(suite).flat();
  return CHECKERS.filter(({ name }) => hidesSome || words.some((word) => path.posix.basename(word) === name));
}

/** Whether it only reads the source, as a linter or a compiler does. */
export const isStaticCheck = (suite: Suite): boolean => isJudgedByExitCode(suite) && stepsOf(suite).every(checkerIn);

/** A linter or formatter. A type checker is none, since tests may assert types. */
export const judgesStyle = (suite: Suite): boolean => isStaticCheck(suite) && !checkersOf(suite).some(checksTypes);
