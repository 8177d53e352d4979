import { expect, test } from "vitest";
import { Ledger, NO_TOKENS } from "../../../src/budget/ledger.ts";
import { formatSpend } from "../../../src/budget/money.ts";
import { COST_UNKNOWN } from "../../../src/store/spending/calls.ts";
import { readingCap } from "../../../src/store/spending/caps.ts";
import { costByDay, pageAiLog, readAiLog } from "../../../src/store/spending/log.ts";
import { sharedBooks } from "../../support/books.ts";

const openBooks = sharedBooks();

const call = (usd, more) => ({ task: { id: "a", title: "A" }, model: "m", worstCaseMicroUsd: usd * 1e6, ...more });
const cost = (usd, more) => ({ microUsd: usd * 1e6, usage: NO_TOKENS, ...more });

async function spend(ledger, usd, more, charge) {
  const reservation = await ledger.reserve(call(usd, more));
  if (reservation) await ledger.settle(reservation, cost(usd, charge));
  return reservation ? "paid" : ledger.deniedBy;
}

test.for([
  ["a session's cap", (books) => books.session(5), "agent.fix.maxBudgetUsd"],
  ["the day's cap", (books) => books.session(50, { maxUsdPerDay: 5 }), "agent.maxUsdPerDay"],
  ["the dollars of a heal", (books) => books.campaign(1e6, { maxBudgetUsd: 5 }), "agent.fix.maxBudgetUsd"],
  [
    "a reading's cap",
    ({ store }) =>
      () =>
        new Ledger(store, "r", readingCap(5e6)),
    "agent.reader.maxUsd",
  ],
])("%s turns away what could pass it, and takes nothing for that", async ([, open, limit]) => {
  const books = await openBooks();
  const ledger = (await open(books))();
  expect([await spend(ledger, 6), await spend(ledger, 3), await spend(ledger, 3)]).toEqual([limit, "paid", limit]);
  expect([await ledger.freeMicroUsd(), await spend(ledger, 2)]).toEqual([2e6, "paid"]);
  expect([ledger.spentMicroUsd(), ledger.spentMicroUsd("a"), ledger.spentMicroUsd("b")]).toEqual([5e6, 5e6, 0]);
  const refusals = await readAiLog(books.store, { refusalsOnly: true, limit: 9 });
  expect(refusals.map(({ reason }) => reason)).toEqual(
    Array(2).fill(`its worst case would pass ${limit.split(".").at(-1)}`),
  );
});

test("a heal counts each token once, and all that was reserved where none were counted", async () => {
  const ledger = (await (await openBooks()).campaign(1000))();
  const usage = { ...NO_TOKENS, input: 900, output: 100 };
  expect(await spend(ledger, 0, { worstCaseTokens: 500 }, { usage, repeatedTokens: 800 })).toBe("paid");
  expect(await spend(ledger, 0, { worstCaseTokens: 500 }, { isUncounted: true })).toBe("paid");
  expect(await spend(ledger, 0, { worstCaseTokens: 301 })).toBe("agent.heal.maxTokensPerTask");
  expect(await spend(ledger, 0, { worstCaseTokens: 300 })).toBe("paid");
});

test("a smaller call is reserved where the wanted one does not fit", async () => {
  const ledger = (await (await openBooks()).session(5, null))();
  const reservation = await ledger.reserve(call(6), call(4));
  expect(reservation).toMatchObject({ worstCaseMicroUsd: 4e6 });
  await ledger.settle(reservation, cost(4));
  expect(await ledger.reserve(call(6), call(2))).toBeNull();
});

test.for([
  ["this process", (first) => first, {}],
  ["another process", (_, open) => open(), {}],
  ["another process, under the day's cap", (_, open) => open(), { maxUsdPerDay: 4 }],
])("a call that does not fit waits for one in flight in %s", async ([, second, shared]) => {
  const open = await (await openBooks()).session(shared.maxUsdPerDay ? 50 : 4, shared);
  const first = open();
  const held = await first.reserve(call(3));
  const other = second(first, open);
  let tries = 0;
  const reservation = await other.reserve(async () => {
    // After the first try has failed.
    if (++tries === 1) setImmediate(() => first.settle(held, cost(1)));
    return call(3);
  });
  expect([reservation.worstCaseMicroUsd, tries > 1]).toEqual([3e6, true]);
  await other.settle(reservation, cost(0));
});

test("a call that was never settled stays counted, and a second charge changes nothing", async () => {
  const books = await openBooks();
  const open = await books.session(5, null);
  await open().reserve(call(2));
  const ledger = open();
  const reservation = await ledger.reserve(call(2));
  for (const usd of [1, 2]) await ledger.settle(reservation, cost(usd));
  expect(await ledger.freeMicroUsd()).toBe(2e6);
  expect(await readAiLog(books.store, { limit: 9 })).toMatchObject([{ calls: 2, usd: 3 }]);
});

test.for([
  ["DATABASE_UNREACHABLE", 4e6],
  ["DISK_FULL", 3e6],
])("a charge that fails with %s leaves %i free", async ([code, free]) => {
  const books = await openBooks();
  const store = { ...books.store };
  const ledger = (await books.session(5, null))(store);
  const reservation = await ledger.reserve(call(2));
  const fail = () => {
    store.db = books.store.db;
    return Promise.reject(Object.assign(new Error("It failed."), { code }));
  };
  store.db = { transaction: () => ({ execute: fail }) };
  const outcome = await ledger.settle(reservation, cost(1)).catch((error) => error.code);
  expect([outcome, await ledger.freeMicroUsd()]).toEqual([code === "DISK_FULL" ? code : undefined, free]);
});

test("a ledger outside any session only records refusals", async () => {
  const { store } = await openBooks();
  const ledger = new Ledger(store, null);
  expect(await ledger.reserve(call(0))).toBeNull();
  await ledger.refuse({ id: "", title: "fix" }, "m", "AI is off");
  expect(await readAiLog(store, { limit: 1 })).toMatchObject([
    { kind: "refusal", session: "", calls: 0, reason: "AI is off" },
  ]);
});

test("the log has an entry for each task, scrubbed, which can be filtered, paged and summed by day", async () => {
  const books = await openBooks();
  const { store } = books;
  const ledger = (await books.session(50, { scrub: (text) => text.replace("hunter2", "[secret]") }))();
  const usage = { input: 10, cacheRead: 4, cacheWrite: 0, output: 2 };
  for (const usd of [1, 2]) await spend(ledger, usd, { model: "big" }, { usage });
  await spend(ledger, 4, { task: { id: "b", title: "hunter2" } }, { reason: `${COST_UNKNOWN}: hunter2` });

  const first = await pageAiLog(store, { limit: 1 });
  expect(first.items).toMatchObject([{ subject: "[secret]", reason: "cost unknown: [secret]", spendUnknown: true }]);
  const big = { model: "big", calls: 2, usd: 3, inputTokens: 20, outputTokens: 4 };
  for (const filter of [{ before: first.next }, { model: "bi", session: first.items[0].session, since: "2000" }])
    expect(await readAiLog(store, { limit: 9, ...filter })).toMatchObject([
      { ...big, cachedTokens: 8, spendUnknown: false },
    ]);
  expect(await costByDay(store)).toMatchObject([big, { model: "m", usd: 4 }]);
  expect(await costByDay(store, { since: "2999" })).toEqual([]);
});

test.for([
  [0, undefined, "$0.00"],
  [0.01234, false, "$0.0123"],
  [1.5, true, "$1.50 and an unknown amount"],
  [0, true, "an unknown amount"],
])("%d, partly unknown: %s, reads as %s", ([dollars, partlyUnknown, text]) => {
  expect(formatSpend(dollars, partlyUnknown)).toBe(text);
});
