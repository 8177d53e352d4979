import { hash } from "node:crypto";
import type { TestResult } from "../runners/results.ts";

/** 52 bits, which a number holds exactly, and never 0. */
const fingerprintOf = (id: string): number => Number.parseInt(hash("sha256", id).slice(0, 13), 16) + 1;

/** A hash table outside the heap. A Map of a million numbers doubled the memory of an import. */
class Counts {
  private keys = new Float64Array(1024);
  private values = new Int32Array(1024);
  private size = 0;

  private slotOf(key: number): number {
    let slot = key % this.keys.length;
    while (this.keys[slot] !== 0 && this.keys[slot] !== key) slot = (slot + 1) % this.keys.length;
    return slot;
  }

  get(key: number): number {
    return this.values[this.slotOf(key)] ?? 0;
  }

  set(key: number, value: number): void {
    const slot = this.slotOf(key);
    if (this.keys[slot] === 0) this.size++;
    this.keys[slot] = key;
    this.values[slot] = value;
    if (2 * this.size > this.keys.length) this.grow();
  }

  private grow(): void {
    const { keys, values } = this;
    this.keys = new Float64Array(2 * keys.length);
    this.values = new Int32Array(2 * keys.length);
    this.size = 0;
    for (const [slot, key] of keys.entries()) if (key !== 0) this.set(key, values[slot] ?? 0);
  }
}

/** Tells apart the cases of one name, across all the reports of a run. */
export class RepeatedNames {
  /** How often each id was seen; negative once it has failed. */
  private readonly seen = new Counts();

  /** A pass after a failure of the same name is marked flaky. The failure stands: the pass may be another test's. */
  settle<T extends TestResult>(test: T): T {
    const key = fingerprintOf(test.id);
    const before = this.seen.get(key);
    const count = Math.abs(before) + 1;
    this.seen.set(key, before < 0 || test.status === "failed" ? -count : count);
    if (count === 1) return test;
    return { ...test, id: `${test.id} #${count}`, ...(before < 0 && test.status === "passed" ? { flaky: true } : {}) };
  }
}
