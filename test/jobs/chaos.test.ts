import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { bugNumbers, bugOf, bugsProject, mend, right } from "../support/bugs.ts";
import { call, startModel } from "../support/model.ts";
import { query, sharedPostgres } from "../support/postgres.ts";
import { makeProject } from "../support/project.ts";
import { addRemote, cloneOf, startDaemon, startGitHub, until } from "../support/team.ts";

const postgres = sharedPostgres();
const SEED = Number(process.env.CHAOS_SEED ?? 9);
/** The model mends these. One more, it reads about until the money is gone. */
const BUGS = 2;
const KILLS = 4;
const TOKEN = "ghp_0123456789abcdefghij";

/** Only a reply costs: $0.05, of the $0.10 that its call reserves. */
const PRICE = { pricePerMillion: { input: 0, output: 500 }, maxOutputTokens: 200 };
const [COST, RESERVED] = [50_000, 100_000];
/** Enough for the mends and their readings, if each kill and the restart lose two calls. */
const BUDGET = 2 * (KILLS + 2 + BUGS) * RESERVED;

test("two servers and three workers, killed at random and with the database restarted, do each job once", async (context) => {
  const database = await postgres(context);
  const url = await database.newDatabase();
  const ask = (sql) => query(url, sql);
  const count = async (where) => (await ask(`select 1 from jobs where ${where}`)).length;
  const exposures = [];
  const model = await startModel(async (request) => {
    const [{ committed }] = await ask("select committed_micro_usd::int as committed from fix_sessions").catch(() => [
      {},
    ]);
    exposures.push(committed ?? 0);
    // The first call dies with its worker, whose number ends its key.
    if (exposures.length === 1) await replace(Number(request.headers.authorization.at(-1)));
    if (bugOf(request) <= BUGS) return mend(request);
    await until(async () => (await count("kind = 'issue' and state = 'done'").catch(() => 0)) === BUGS);
    return call("search", { pattern: `guess${exposures.length}` });
  });
  const github = await startGitHub(TOKEN);
  const config = {
    agent: {
      model: { ...model.config, ...PRICE, apiKeyEnv: "MODEL_KEY" },
      fix: { maxBudgetUsd: BUDGET / 1e6, maxParallelWorkers: 2, rulesSeconds: 0.001 },
    },
    schedules: { yearly: { cron: "0 0 1 1 *", autofix: true } },
    delivery: { github: github.config },
  };
  const project = makeProject(bugsProject(BUGS + 1, config), {
    env: { FAIRGREEN_DATABASE_URL: url, GITHUB_TOKEN: TOKEN, FAIRGREEN_ALLOW_UNSANDBOXED: "1" },
  });
  const remote = addRemote(project);

  // Both servers were down at the last firing, and both see that as they start.
  await project.json("schedules");
  await ask(
    "insert into schedule_marks select id, 'yearly', '0 0 1 1 * UTC', '2020-06-01T00:00:00.000Z' from projects",
  );
  const clones = [0, 1, 2].map((at) => cloneOf(project, `worker${at}`));
  const start = (at) =>
    startDaemon(clones[at], ["worker", "--lease-seconds", "6"], { MODEL_KEY: `key-of-worker-${at}` });
  const starting = clones.map((_, at) => start(at));
  function replace(at) {
    starting[at] = starting[at].then((worker) => worker.kill()).then(() => start(at));
    return starting[at];
  }
  await Promise.all(starting);
  const servers = await Promise.all(
    ["a", "b"].map((name) => startDaemon(cloneOf(project, name), ["serve", "--port", "0"])),
  );

  const kills = fc.sample(fc.record({ victim: fc.nat(2), afterMs: fc.nat(1500) }), { seed: SEED, numRuns: KILLS - 1 });
  for (const [at, { victim, afterMs }] of kills.entries()) {
    await until(async () => (await count("state = 'done'")) >= [0, 2, 5][at] && (await count("true")) > 0);
    await sleep(afterMs);
    // The victim is one that has a job, if any has.
    const busy = await ask(
      "select name from workers join jobs on worker_id = workers.id where jobs.state = 'running' order by 1",
    );
    const pids = (await Promise.all(starting)).map(({ child }) => `${child.pid}`);
    const places = busy.map(({ name }) => pids.indexOf(name.split(":").at(-1))).filter((place) => place >= 0);
    await replace(places[victim % places.length] ?? victim);
    if (at !== 1) continue;
    // A worker that starts while the database is down exits, and there is no supervisor here.
    await until(() => exposures.length > 0);
    await Promise.all(starting);
    await database.restart({ crash: true });
  }
  await until(async () => (await count("state not in ('done', 'parked')")) === 0);

  const jobs = await ask("select kind, state, count(*)::int from jobs group by 1, 2 order by 1");
  const expected = { close: 1, fix: 1, issue: BUGS + 1, publish: BUGS, run: 1 };
  expect(jobs).toEqual(Object.entries(expected).map(([kind, count]) => ({ kind, count, state: "done" })));
  expect(await count("claims > 1")).toBeGreaterThan(0);
  expect(await ask("select verdict from runs where source = 'schedule'")).toEqual([{ verdict: "red" }]);
  expect(github.pulls).toHaveLength(BUGS);
  const delivered = github.pulls.map(({ head }) => remote("diff", "main", head.ref)).join("");
  for (const n of bugNumbers(BUGS)) expect(delivered.split(`+${right(n)}`)).toHaveLength(2);

  const { sessions } = await project.json("sessions");
  expect(sessions).toMatchObject([{ state: "ended", verdict: "red", issues: { fixed: BUGS } }]);
  const calls = await ask("select state, charged_micro_usd::int as charged from ledger where state <> 'denied'");
  // A call that was cut off, by a kill or by a lost lease, costs its reservation.
  const answered = calls.filter(({ charged }) => charged === COST).length;
  const total = answered * COST + (calls.length - answered) * RESERVED;
  expect(calls.map(({ state }) => state)).toContain("reserved");
  expect(calls.length).toBeGreaterThanOrEqual(model.everyRequest.length);
  expect(answered).toBeLessThan(model.everyRequest.length);
  expect([sessions[0].spentUsd, sessions[0].committedUsd]).toEqual([total / 1e6, total / 1e6]);
  expect(Math.max(total, ...exposures)).toBeLessThanOrEqual(BUDGET);
  expect(total).toBeGreaterThan(BUDGET - RESERVED);
  for (const { child } of [...servers, ...(await Promise.all(starting))]) expect(child.exitCode).toBeNull();
});
