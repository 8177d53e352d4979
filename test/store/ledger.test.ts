import fc from "fast-check";
import { expect, test } from "vitest";
import { Ledger, NO_TOKENS } from "../../src/budget/ledger.ts";
import { insertSession } from "../../src/store/sessions.ts";
import { readAiLog } from "../../src/store/spending/log.ts";
import { newId } from "../../src/store/store.ts";
import { medianProject } from "../support/median.ts";
import { bothEngines } from "./engines.ts";

/** A call costs a share of its worst case. After a `crash` it is never settled, and its process is gone. */
const calls = fc.record({
  worstCase: fc.integer({ min: 0, max: 400_000 }),
  share: fc.constantFrom(0, 0.1, 0.5, 1),
  ticks: fc.nat(3),
  crash: fc.integer({ min: 0, max: 7 }).map((roll) => roll === 0),
});

const pause = async (ticks) => {
  for (let tick = 0; tick < ticks; tick++) await new Promise(setImmediate);
};

test.for(bothEngines())(
  "on $name, over random workers, prices and crashes, the cap holds and no charge is lost",
  async ({ open }, context) => {
    const { project, store } = await open(context, medianProject());
    const { id: runId } = await project.json("run");

    const property = fc.asyncProperty(
      fc.nat(2_000_000),
      fc.array(fc.array(calls, { maxLength: 8 }), { minLength: 1, maxLength: 5 }),
      async (cap, workers) => {
        const session = newId();
        await insertSession(store, {
          id: session,
          run_id: runId,
          asked_run_id: null,
          cap_micro_usd: cap,
          record: null,
        });
        const exposure = { billed: 0, inFlight: 0 };
        const work = async (planned, worker) => {
          let ledger = new Ledger(store, session);
          for (const { worstCase, share, ticks, crash } of planned) {
            const reservation = await ledger.reserve({
              task: { id: `${worker}`, title: "t" },
              model: "m",
              worstCaseMicroUsd: worstCase,
            });
            if (!reservation) continue;
            exposure.inFlight += worstCase;
            expect(exposure.billed + exposure.inFlight).toBeLessThanOrEqual(cap);
            await pause(ticks);
            const microUsd = crash ? worstCase : Math.floor(share * worstCase);
            exposure.inFlight -= worstCase;
            exposure.billed += microUsd;
            if (crash) ledger = new Ledger(store, session);
            else await ledger.settle(reservation, { microUsd, usage: NO_TOKENS });
          }
        };
        await Promise.all(workers.map(work));
        const logged = await readAiLog(store, { session, limit: 1000 });
        expect(Math.round(logged.reduce((sum, { usd }) => sum + usd * 1e6, 0))).toBe(exposure.billed);
      },
    );
    await fc.assert(property, { seed: 6, numRuns: 60 });
  },
);
