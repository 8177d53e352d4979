import { hash } from "node:crypto";
import type { TestResult } from "../../suites/results.ts";

/** 52 bits, which a number holds exactly. Keeping a million names would take several times the memory. */
const fingerprintOf = (id: string): number => Number.parseInt(hash("sha256", id).slice(0, 13), 16);

/** Tells apart the cases of one name, across all the reports of a run. */
export class Repeats {
  /** How often each id was seen; negative once it has failed. */
  private readonly seen = new Map<number, number>();

  /** A pass after a failure of the same name is marked flaky. The failure stands: the pass may be another test's. */
  settle(test: TestResult): TestResult {
    const key = fingerprintOf(test.id);
    const before = this.seen.get(key) ?? 0;
    const count = Math.abs(before) + 1;
    this.seen.set(key, before < 0 || test.status === "failed" ? -count : count);
    if (count === 1) return test;
    return { ...test, id: `${test.id} #${count}`, ...(before < 0 && test.status === "passed" ? { flaky: true } : {}) };
  }
}
