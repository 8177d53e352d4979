import { describe, expect, test } from "vitest";
import { Ledger, NO_TOKENS } from "../../src/budget/ledger.ts";
import { parseConfig } from "../../src/config/parse.ts";
import { nextFiring } from "../../src/config/timing.ts";
import { retryJob } from "../../src/jobs/enqueue.ts";
import { fireIfDue } from "../../src/jobs/schedules/schedules.ts";
import { limitedBy } from "../../src/jobs/withheld.ts";
import { JobLease } from "../../src/store/job-lease.ts";
import { dueJobIds, insertJob, readFamily, readJob } from "../../src/store/jobs.ts";
import { insertRun } from "../../src/store/runs.ts";
import { appendEvents, readEvents } from "../../src/store/session-watch.ts";
import { insertSession } from "../../src/store/sessions.ts";
import { SESSION_CAP } from "../../src/store/spending/caps.ts";
import { readAiLog } from "../../src/store/spending/log.ts";
import { newId, now } from "../../src/store/store.ts";
import { bothEngines } from "../store/engines.ts";

const HOUR = 3_600_000;
const job = (title, fields) => ({ kind: "run", title, payload: "{}", ...fields });
const take = async (store, id, ms = HOUR) => JobLease.take(store, await readJob(store, id), "worker", ms);
const finish = async (store, id, followUps = []) => (await take(store, id)).end({ state: "done", followUps });
const scheduleOf = (settings) => parseConfig(`schedules: { s: { ${settings} } }`).schedules.s;

describe.each(bothEngines())("on $name", ({ open }) => {
  test("a schedule fires once for any number of servers, never overlaps, and catches up once", async (context) => {
    const { store } = await open(context, {});
    const jobs = { store, queue: { offer: async () => {} } };
    const tick = async (time, schedule = scheduleOf('cron: "0 2 * * *", timezone: Europe/Berlin')) => {
      const servers = [1, 2, 3].map(() => fireIfDue(jobs, "nightly", schedule, new Date(time)));
      return (await Promise.all(servers)).filter(Boolean);
    };
    expect(await tick("2027-01-01T12:00Z")).toEqual([]);
    expect(await tick("2027-01-02T00:59Z")).toEqual([]);
    const fired = await tick("2027-01-02T01:00Z");
    expect(fired).toHaveLength(1);

    const [fix] = await finish(store, fired[0].id, [job("its fix")]);
    expect(await tick("2027-01-03T01:00Z")).toEqual([]);
    await (await take(store, fix)).end({ state: "parked", followUps: [] });
    expect(await tick("2027-01-03T09:00Z")).toEqual([]);

    const afterDowntime = await tick("2027-01-09T09:00Z");
    expect(afterDowntime).toHaveLength(1);
    await expect(retryJob(jobs, fix, "me")).rejects.toMatchObject({ code: "SCHEDULE_RUNNING" });
    await finish(store, afterDowntime[0].id);
    await finish(store, (await retryJob(jobs, fix, "me")).id);
    expect(await tick("2027-01-09T09:01Z")).toEqual([]);
    expect(await tick("2027-01-09T15:00Z", scheduleOf('cron: "0 12 * * *"'))).toEqual([]);
  });

  test("a job has one holder, and a family keeps to its width and its lanes", async (context) => {
    const { store } = await open(context, {});
    const [{ id }, twin] = await Promise.all([1, 2].map(() => insertJob(store, job("root", { open_key: "k" }), "me")));
    expect(twin.id).toBe(id);
    const lapsed = await take(store, id, -1);
    const seen = await readJob(store, id);
    const takers = (await Promise.all([1, 2, 3].map(() => JobLease.take(store, seen, "other", HOUR)))).filter(Boolean);
    expect(takers.map((lease) => lease.job.failures)).toEqual([1]);
    await expect(lapsed.end({ state: "done", followUps: [job("twice")] })).rejects.toMatchObject({
      code: "LEASE_LOST",
    });

    const lanes = ["a", "a", "b", "c", "d", "e"].map((lane) => job(lane, { lane, width: 3 }));
    await takers[0].end({ state: "done", followUps: [...lanes, job("last")] });
    const rounds = [];
    for (let due = await dueJobIds(store, 99); due.length > 0; due = await dueJobIds(store, 99)) {
      rounds.push((await readFamily(store, id)).flatMap((row) => (due.includes(row.id) ? row.title : [])).join(" "));
      await Promise.all(due.map((one) => finish(store, one)));
    }
    expect(rounds).toEqual(["a b c", "a d e", "last"]);
  });

  test("the day's cap holds across sessions, waits for live calls, and not for dead ones", async (context) => {
    const { store } = await open(context, {});
    const counts = { total: 0, passed: 0, failed: 0, skipped: 0, duration_ms: 0 };
    await insertRun(store, { id: "r", started_at: now(), source: "fix", verdict: "red", evidence: "{}", ...counts });
    const session = async () => {
      const id = newId();
      await insertSession(store, { id, run_id: "r", asked_run_id: null, cap_micro_usd: 9e6, record: null });
      const scrub = (text) => text.replace("hunter2", "[secret]");
      return new Ledger(store, id, SESSION_CAP, { maxUsdPerDay: 1, signal: new AbortController().signal, scrub });
    };
    const call = { task: { id: "i", title: "t" }, model: "m", worstCaseMicroUsd: 400_000 };
    await (await session()).reserve(call);
    await store.db.updateTable("ledger").set({ held_until: "2000" }).execute();

    const spend = async (ledger) => {
      const reservation = await ledger.reserve(call);
      const charge = { microUsd: 100_000, usage: NO_TOKENS, reason: "bad key hunter2" };
      if (reservation) await Promise.all([1, 2].map(() => ledger.settle(reservation, charge)));
      return reservation ? "paid" : ledger.deniedBy;
    };
    const ledgers = await Promise.all([1, 2, 3, 4, 5].map(session));
    const outcomes = await Promise.all(ledgers.map(spend));
    expect(outcomes.sort()).toEqual(["agent.maxUsdPerDay", "agent.maxUsdPerDay", "paid", "paid", "paid"]);
    expect(await ledgers[0].freeMicroUsd()).toBe(300_000);
    expect(JSON.stringify(await readAiLog(store, { limit: 99 }))).toMatch(/^(?!.*hunter2).*\[secret\]/);
  });

  test("events from several workers get positions without a gap", async (context) => {
    const { store } = await open(context, {});
    await Promise.all([..."abcd"].map((name) => appendEvents(store, "s", [name, name])));
    const events = await readEvents(store, "s", { after: 2, limit: 99 });
    expect(events.map(({ position }) => position)).toEqual([3, 4, 5, 6, 7, 8]);
  });
});

test("a job cannot get past the worker's daily cap with prices of its own", () => {
  const priced = (name, input, more) => {
    const pricePerMillion = { input, output: input };
    const agent = { model: { provider: "openai", name, pricePerMillion }, outside: { pricePerMillion }, ...more };
    return parseConfig(JSON.stringify({ agent }));
  };
  const pricesOf = ({ agent }) => [agent.model, agent.outside].map(({ pricePerMillion }) => pricePerMillion?.input);
  const worker = priced("usual", 3, { maxUsdPerDay: 1 });
  expect(pricesOf(limitedBy(worker, priced("usual", 0)))).toEqual([3, 3]);
  expect(pricesOf(limitedBy(worker, priced("other", 0)))).toEqual([undefined, 3]);
  expect(pricesOf(limitedBy(priced("usual", 3), priced("other", 1)))).toEqual([1, 1]);
});

test("a time that the clocks skip or repeat fires once", () => {
  const schedule = scheduleOf('cron: "30 2 * * *", timezone: Europe/Berlin');
  const days = (from) => {
    const first = nextFiring(schedule, new Date(from));
    return [first, nextFiring(schedule, first)].map((time) => time.toISOString().slice(5, 10));
  };
  expect(days("2027-03-27T12:00Z")).toEqual(["03-28", "03-29"]);
  expect(days("2027-10-30T12:00Z")).toEqual(["10-31", "11-01"]);
  // A tick within the repeated hour.
  expect(nextFiring(schedule, new Date("2027-10-31T01:10Z")) > new Date("2027-10-31T01:10Z")).toBe(true);
});

test.each([
  ['cron: "0 25 * * *"', /fairgreen.yaml:1: .*cron.* is no cron expression/],
  ['cron: "0 0 31 2 *"', /never fires/],
  ['cron: "0 2 * * *", timezone: Berlin', /must be a time zone/],
])("the config refuses %s", (settings, message) => {
  expect(() => scheduleOf(settings)).toThrow(message);
});
