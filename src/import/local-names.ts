import { globMatcher } from "../base/globs.ts";
import { groupBy } from "../base/lists.ts";
import { Refusal } from "../base/refusal.ts";
import type { Suite } from "../config/suite-schema.ts";
import { IMPORTED_SUITE, sameTestFinder } from "../judge/same-test.ts";
import type { SuiteTest } from "../judge/test-inventory.ts";
import type { Repo } from "../repo/repo.ts";
import { factsOf } from "../runners/facts.ts";
import type { TestResult } from "../runners/results.ts";
import { runnerOf } from "../runners/runners.ts";
import { loadRun } from "../runs/history.ts";
import { contractAsFound, readWorkingState } from "../runs/project.ts";
import type { Store } from "../store/store.ts";
import { nameOfTest } from "../store/triage/test-name.ts";
import { localNamer, localRunIds } from "../store/triage/twins.ts";

const SEARCHED_RUNS = 10;

/** The tests of each suite, back to its latest whole run. */
async function knownTests(store: Store): Promise<SuiteTest[]> {
  const known = new Map<string, SuiteTest>();
  const whole = new Set<string>();
  for (const id of await localRunIds(store, SEARCHED_RUNS)) {
    const { record, readTests } = await loadRun(store, id);
    if (record.suites.every(({ name }) => whole.has(name))) continue;
    for await (const test of readTests()) {
      if (!test.standIn && !whole.has(test.suite))
        known.set(`${test.suite} ${test.id}`, { ...nameOfTest(test), status: test.status, durationMs: 0 });
    }
    if (!record.partial) for (const { name } of record.suites) whole.add(name);
  }
  return [...known.values()];
}

/** An import needs no config, so one that cannot be read only leaves its tests unnamed. */
async function browserSuites(repo: Repo): Promise<Suite[]> {
  try {
    const { suites } = await contractAsFound(await readWorkingState(repo));
    return suites.filter((suite) => factsOf(suite).environment === "browser");
  } catch (error) {
    if (error instanceof Refusal) return [];
    throw error;
  }
}

/** Gives a reported test the suite and the name that it has here. `isBlob`: the report names it as a run here would. */
export type LocalNames = (test: TestResult, isBlob: boolean) => SuiteTest;

export async function localNames(repo: Repo, store: Store, hasBlobs: boolean): Promise<LocalNames> {
  const [known, byAlias, suites] = await Promise.all([
    knownTests(store),
    localNamer(store),
    hasBlobs ? browserSuites(repo) : [],
  ]);
  const byId = groupBy(known, ({ id }) => id);
  const findSame = sameTestFinder(known);
  const runs = suites.map((suite) => ({ name: suite.name, holds: globMatcher(runnerOf(suite).testFiles(suite)) }));
  return (reported, isBlob) => {
    const test = { ...reported, suite: IMPORTED_SUITE };
    if (test.standIn) return test;
    const [same, other] = byId.get(test.id) ?? (isBlob || known.length === 0 ? [] : findSame(test));
    if (same && !other) return { ...test, ...nameOfTest(same) };
    const [suite, rival] = isBlob ? runs.filter(({ holds }) => holds(test.file ?? "")) : [];
    return suite && !rival ? { ...test, suite: suite.name } : byAlias(test);
  };
}
