import path from "node:path";
import { parse as parseJsonc } from "jsonc-parser";
import { checkerIn } from "../../runners/command/checkers.ts";
import { valuesOf } from "../../runners/common/words.ts";
import type { ShellStep } from "./nodes.ts";
import {
  endsShell,
  isOnlyForShow,
  isTestProgram,
  looksLikeACheck,
  neverEnds,
  onlyPrints,
  prepares,
  readsCoverage,
  setsShellState,
  tidiesUp,
  uploads,
} from "./programs.ts";
import { type PackageReader, runnerSuite } from "./runners.ts";

/**
 * What a step is to its script.
 * - `runner`, `command`: a suite of its own. `members`: the suites of other packages.
 * - `shell`, `before`, `coverage`, `after`: it runs around those suites.
 * - `harmless`: it can neither fail the script nor change what the tests see.
 * - `upload`, `endless`: it must not be run for every verdict, or cannot be.
 */
export type StepRole =
  "runner" | "command" | "members" | "shell" | "before" | "coverage" | "after" | "harmless" | "upload" | "endless";

export interface ScriptSetting {
  /** The package's, from the repository's root. */
  folder: string;
  /** For a step that runs in this folder of the package. */
  surroundingsOf(cwd: string): PackageReader;
  /** Whether the step is the `test` scripts of packages that have suites of their own. */
  isLeftToMembers(step: ShellStep): boolean;
}

export const isSuite = (role: StepRole | undefined): boolean =>
  role === "runner" || role === "command" || role === "members";

export const isStaticCheck = ({ words }: ShellStep): boolean => checkerIn(valuesOf(words)) !== undefined;

/** TypeScript's compiler checks, and unless it is told otherwise also builds what later steps run. */
export function alsoBuilds({ words, cwd }: ShellStep, setting: ScriptSetting): boolean {
  const values = valuesOf(words);
  if (!/^(tsc|tsgo|vue-tsc)$/.test(checkerIn(values)?.name ?? "") || values.includes("--noEmit")) return false;
  const at = values.findIndex((word) => /^(-p|--project)$/.test(word));
  const named = at < 0 ? "." : (values[at + 1] ?? ".");
  const config = setting
    .surroundingsOf(cwd ?? ".")
    .read(named.endsWith(".json") ? named : path.posix.join(named, "tsconfig.json"));
  return parseJsonc(config ?? "{}")?.compilerOptions?.noEmit !== true;
}

/** Undefined where it depends on the steps around it. */
function ownRole(step: ShellStep, setting: ScriptSetting): StepRole | undefined {
  if (setting.isLeftToMembers(step)) return "members";
  if (isOnlyForShow(step.tail) && runnerSuite(step.words, setting.surroundingsOf(step.cwd ?? "."))) return "runner";
  if (setsShellState(step) || endsShell(step)) return "shell";
  if (onlyPrints(step)) return "harmless";
  if (uploads(step)) return "upload";
  if (neverEnds(step) && !step.isInBackground) return "endless";
  if (readsCoverage(step)) return "coverage";
  if (isTestProgram(step)) return "command";
  if (isStaticCheck(step) && step.canFail && !neverEnds(step)) return "command";
  if (isStaticCheck(step)) return alsoBuilds(step, setting) ? "before" : "harmless";
  return step.isInBackground && (prepares(step) || !looksLikeACheck(step)) ? "before" : undefined;
}

/** A step that we know nothing about is a suite, unless tests come after it, which may need what it does. */
export function rolesOf(steps: readonly ShellStep[], setting: ScriptSetting): Map<ShellStep, StepRole> {
  const own = steps.map((step) => ownRole(step, setting));
  const roles = new Map<ShellStep, StepRole>();
  let suiteFollows = false;
  for (const [index, step] of [...steps.entries()].reverse()) {
    const earlier = own.slice(0, index);
    const followsTests = earlier.includes("runner") || earlier.includes("members");
    const followsAnything = earlier.some((role) => role === undefined || isSuite(role));
    const byPlace = (): StepRole => {
      if (!suiteFollows) return followsAnything && tidiesUp(step) ? "after" : "command";
      if (prepares(step) || tidiesUp(step) || step.tail.includes("|| exit 0")) return "before";
      return step.canFail && (followsTests || looksLikeACheck(step)) ? "command" : "before";
    };
    const role = own[index] === "coverage" && !followsAnything ? byPlace() : (own[index] ?? byPlace());
    suiteFollows ||= isSuite(role);
    roles.set(step, role);
  }
  return roles;
}
