import type { SuiteInput } from "../config/suite-schema.ts";
import { type FoundSuite, type ProjectTree, type ScriptStep, tidy } from "../runners/common/project-tree.ts";
import { isJudgedByExitCode } from "../runners/facts.ts";
import { ALL_RUNNERS } from "../runners/runners.ts";
import { javascriptSuites } from "./detect/javascript.ts";
import { standaloneSuites } from "./detect/standalone.ts";

export interface Detection {
  suites: Record<string, SuiteInput>;
  /** By suite: why it cannot be run as it is, and what to write instead. */
  refusals: Record<string, string>;
  /** The steps of the test scripts that the suites were made from. */
  steps: ScriptStep[];
  /** Suites that would show more, but that only a person may add. */
  advice: string[];
}

function freeName({ name, suite: { cwd = ".", runner } }: FoundSuite, taken: ReadonlyMap<string, unknown>): string {
  const others = isJudgedByExitCode({ runner }) ? [] : [cwd === "." ? name : cwd, `${name}-${runner}`];
  const candidates = [name, ...others].map((text) => text.replace(/[^\w-]+/g, "-"));
  let free = candidates.find((candidate) => !taken.has(candidate));
  for (let count = 2; free === undefined || taken.has(free); count++) free = `${candidates[0]}-${count}`;
  return free;
}

/** The suites that a project has when `fairgreen.yaml` names none. */
export function detect(project: ProjectTree): Detection {
  const present = new Set(project.paths);
  const tree = { ...project, read: (file: string) => (present.has(file) ? project.read(file) : null) };
  const scripted = javascriptSuites(tree);
  const standalone = standaloneSuites(tree, scripted.suites);
  const isScripted = ({ suite: { runner, cwd = "." } }: FoundSuite): boolean =>
    !isJudgedByExitCode({ runner }) &&
    scripted.suites.some(({ suite }) => suite.runner === runner && (suite.cwd ?? ".") === cwd);
  const found = [...scripted.suites, ...standalone.suites];
  for (const [, runner] of ALL_RUNNERS)
    found.push(...(runner.detect?.(tree, found) ?? []).filter((each) => !isScripted(each)));

  // Runners choose first, since quarantines and history go by a suite's name.
  const named = new Map<string, FoundSuite>();
  const isCommand = ({ suite }: FoundSuite): number => Number(isJudgedByExitCode(suite));
  for (const each of found.toSorted((a, b) => isCommand(a) - isCommand(b))) named.set(freeName(each, named), each);
  const inOrder = [...named].sort(([, a], [, b]) => found.indexOf(a) - found.indexOf(b));
  return {
    suites: Object.fromEntries(inOrder.map(([name, { suite }]) => [name, tidy(suite)])),
    refusals: Object.fromEntries(inOrder.flatMap(([name, { refusal }]) => (refusal ? [[name, refusal]] : []))),
    steps: [...scripted.steps, ...standalone.steps],
    advice: scripted.advice,
  };
}
