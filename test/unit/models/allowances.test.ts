import { setImmediate as tick } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Allowances } from "../../../src/agent/outside/allowances.ts";
import { NO_TOKENS } from "../../../src/budget/ledger.ts";
import { sharedBooks } from "../../support/books.ts";

const openBooks = sharedBooks();

/** Agents that never finish. One that does not stop itself has begun its next call by the time it is stopped. */
async function billOf({ capCents, callCents, workers, keepsAllowance }) {
  const ledger = (await (await openBooks()).session(capCents, null))();
  const allowances = new Allowances(ledger, "agent", { keepsAllowance, sharedAmong: 1 });
  const dearestCall = callCents * 1e6;
  let calls = 0;
  const work = async () => {
    for (;;) {
      const allowance = await allowances.take({ id: "i", title: "t" });
      if (!allowance) return;
      const limit = allowances.limitOf(allowance);
      let [microUsd, goesOn] = [0, true];
      while (goesOn) {
        await tick();
        calls++;
        microUsd += dearestCall;
        goesOn = allowances.mayGoOn(allowance, { microUsd, dearestCall }) && !(keepsAllowance && microUsd >= limit);
      }
      if (!keepsAllowance && microUsd <= capCents * 1e6) calls++;
      await allowances.settle(allowance, { microUsd, usage: NO_TOKENS }, !keepsAllowance);
    }
  };
  await Promise.all(Array.from({ length: workers }, () => allowances.during(work)));
  return calls * callCents;
}

test("however many agents share a cap, they use it up, and pass it by one call at most", async () => {
  const terms = fc.record({
    capCents: fc.integer({ min: 1, max: 200 }),
    callCents: fc.integer({ min: 1, max: 60 }),
    workers: fc.integer({ min: 1, max: 5 }),
    keepsAllowance: fc.boolean(),
  });
  const property = fc.asyncProperty(terms, async (each) => {
    const bill = await billOf(each);
    expect(Math.abs(bill - each.capCents)).toBeLessThanOrEqual(each.callCents);
  });
  await fc.assert(property, { seed: 19, numRuns: 80 });
});
