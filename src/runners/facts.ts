import * as ALL from "./all-facts.ts";
import type { RunnerFacts } from "./common/facts.ts";

export type RunnerName = keyof typeof ALL;

const FACTS: Record<RunnerName, RunnerFacts> = ALL;

export const RUNNER_NAMES = (Object.keys(FACTS) as RunnerName[]).sort((a, b) => FACTS[a].rank - FACTS[b].rank);

export const ALL_FACTS: readonly RunnerFacts[] = RUNNER_NAMES.map((name) => FACTS[name]);

export const factsOf = ({ runner }: { runner: RunnerName }): RunnerFacts => FACTS[runner];

export const isJudgedByExitCode = (suite: { runner: RunnerName }): boolean => factsOf(suite).tells === "exit-code";

/** The suite is the project's own command, which takes no list of files or tests. */
export const runsOnlyWhole = (suite: { runner: RunnerName }): boolean => factsOf(suite).tells !== "tests";
