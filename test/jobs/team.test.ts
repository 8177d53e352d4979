import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { openRepo } from "../../src/repo/repo.ts";
import { openLocalStore } from "../../src/store/store.ts";
import { bugFiles, bugOf, bugsProject, mend, right } from "../support/bugs.ts";
import { nodeTests } from "../support/median.ts";
import { startModel } from "../support/model.ts";
import { query, sharedPostgres } from "../support/postgres.ts";
import { need } from "../support/programs.ts";
import { makeProject } from "../support/project.ts";
import { addRemote, cloneOf, startDaemon, until } from "../support/team.ts";

const postgres = sharedPostgres();
const KEY = "sk-0123456789abcdef";

/** It fails on a worker whose secrets it can find, or whose dependencies are not installed. */
const snoop = nodeTests('import fs from "node:fs";\nimport installed from "installed";', {
  "finds no secret": `
    const read = (file) => { try { return fs.readFileSync(file, "utf8"); } catch { return ""; } };
    const places = [...fs.readdirSync("/proc").map((pid) => "/proc/" + pid + "/environ"), ".env", process.env.HOME + "/.pgpass"];
    assert.doesNotMatch(JSON.stringify([installed, process.env, places.map(read)]), /Passw0r[d]|sk-01234[5]/);
    assert.equal(process.env.SHOP_PASSWORD, "the tests' own")`,
});

const INSTALL = `mkdir -p node_modules/installed && node -p '"module.exports = " + JSON.stringify(process.env)' > node_modules/installed/index.js`;

test("a worker's plain run gets only the secrets that its own config passes on, and no login of git's", async (context) => {
  need(context, "bubblewrap");
  const url = await (await postgres(context)).newDatabase();
  const configWith = (...names) => {
    const env = Object.fromEntries(names.map((name) => [name, `$${name}`]));
    return JSON.stringify({ suites: { unit: { runner: "node", env } } });
  };
  const looks = nodeTests('import fs from "node:fs";\nimport { execSync } from "node:child_process";', {
    looks: `
      const git = String(execSync("git config --list; cat ~/.gitconfig || true"));
      assert.doesNotMatch(JSON.stringify([process.env, git]), /made-u[p]/);
      assert.match(git, /user.name=Worker[^]*example.invalid.shop/);
      assert.deepEqual([process.env.SHOP_TOKEN, process.env.REGION], ["for-the-tests-1", "north"])`,
  });
  const files = {
    "package.json": '{"type":"module"}',
    "fairgreen.yaml": configWith("SHOP_TOKEN"),
    "test/a.test.js": looks,
  };
  const project = makeProject(files, { env: { FAIRGREEN_DATABASE_URL: url } });
  addRemote(project);
  const clone = cloneOf(project, "one");
  clone.git("remote", "add", "other", "https://me:made-up-1@example.invalid/shop");
  const personal =
    '[user]\nname = Worker\nemail = w@example.invalid\n[url "https://made-up-2@example.invalid/"]\ninsteadOf = shop:\n';
  fs.writeFileSync(path.join(project.env.HOME, ".gitconfig"), personal);
  const own = { DEPLOY_TOKEN: "made-up-3", CACHE: "redis://me:made-up-4@cache" };
  await startDaemon(clone, ["worker"], { ...own, SHOP_TOKEN: "for-the-tests-1", REGION: "north" });
  const schedules = { s: { cron: "0 2 1 1 *", branch: "main" } };
  project.write({
    "fairgreen.yaml": JSON.stringify({ ...JSON.parse(configWith("SHOP_TOKEN", "DEPLOY_TOKEN")), schedules }),
  });
  project.commit();
  project.git("push", "-q");
  await project.json("schedules", "fire", "s", "--wait");
  expect(await project.json("report")).toMatchObject({ verdict: "green", tests: { passed: 1 }, failures: [] });
});

test("uncommitted work goes to two workers in other clones, and comes back fixed on a branch", async (context) => {
  need(context, "bubblewrap");
  const url = await (await postgres(context)).newDatabase();
  const asked = new Set();
  let isHeld = false;
  const model = await startModel(async (request) => {
    asked.add(bugOf(request));
    // Neither is answered before both are being worked on.
    await until(() => asked.size >= 2 && !isHeld);
    return { ...mend(request), text: `I saw ${KEY}` };
  });
  // The job gets the tests' own password by asking, and none of the worker's secrets.
  const env = { SHOP_PASSWORD: "$SHOP_PASSWORD", MODEL_KEY: "$MODEL_KEY", DATABASE_URL: "$DATABASE_URL" };
  const config = {
    suites: { unit: { runner: "node", env, carry: [".env"], readable: ["~/.pgpass"] } },
    agent: { model: { ...model.config, apiKeyEnv: "MODEL_KEY" } },
    worker: { install: INSTALL },
  };
  const files = { ...bugsProject(1, config), ".gitignore": "node_modules\n.env\n", "test/snoop.test.js": snoop };
  const project = makeProject(files, { env: { FAIRGREEN_DATABASE_URL: url } });
  addRemote(project);
  fs.writeFileSync(path.join(project.env.HOME, ".pgpass"), url);
  const secrets = { MODEL_KEY: KEY, DATABASE_URL: url, SHOP_PASSWORD: "the tests' own" };
  const clones = ["one", "two"].map((name) => cloneOf(project, name));
  for (const { root } of clones) fs.writeFileSync(path.join(root, ".env"), `FAIRGREEN_DATABASE_URL=${url}\n`);
  const workers = await Promise.all(clones.map((clone) => startDaemon(clone, ["worker"], secrets)));
  // A commit that the workers have yet to fetch, one that was never pushed, and files in no commit.
  project.commit();
  project.git("push", "-q");
  project.commit();
  project.write({ ...bugFiles(2), "deploy.key": "private" });
  const before = project.git("status", "--short", "--branch");

  const session = await project.json("fix", "--fixer", "model", "--queue", "--wait");
  expect(session).toMatchObject({ exit: 0, verdict: "green", spentUsd: 0.027, tests: { passed: 3 } });
  expect(project.git("status", "--short", "--branch")).toBe(before);
  // One of the files that it fixes is in no commit, so no branch could hold the fix alone.
  expect([session.branch, project.git("branch", "--list", "fairgreen/*")]).toEqual([null, ""]);
  project.git("apply", session.patch);
  expect([1, 2].map((n) => project.read(`src/scale${n}.js`))).toEqual([right(1), right(2)]);
  const said = (worker, message) => worker.logs().filter(({ msg }) => msg === message);
  for (const worker of workers) {
    expect(said(worker, "job done").filter(({ kind }) => kind === "issue")).toHaveLength(1);
    expect(said(worker, "installing the dependencies")).toHaveLength(1);
  }
  expect(clones.map(({ git }) => git("status", "--short"))).toEqual(["", ""]);
  expect(JSON.stringify(await query(url, "select event from session_events"))).toMatch(
    /^(?!.*sk-0).*\[secret MODEL_KEY\]/,
  );

  // A job's own config cannot send the worker's key elsewhere.
  const elsewhere = { ...config.agent.model, baseUrl: `${model.origin}/elsewhere` };
  project.write({ "fairgreen.yaml": JSON.stringify({ ...config, agent: { model: elsewhere } }) });
  expect((await project.json("fix", "--wait")).error.code).toBe("MODEL_NOT_ALLOWED");

  // SIGTERM lets the job under way end, and here a person's stop ends it.
  project.write({ "fairgreen.yaml": files["fairgreen.yaml"], ...bugFiles(3) });
  isHeld = true;
  const { id } = await project.json("fix", "--fixer", "model", "--queue");
  await until(() => asked.has(3));
  const busy = workers.find((worker) => said(worker, "job started").at(-1).title.includes("bug-3"));
  const drained = busy.kill("SIGTERM");
  await until(async () => (await query(url, "select 1 from workers where state = 'draining'")).length > 0);
  await project.json("sessions", "stop", id.slice(-8));
  expect(await drained).toBe(0);
  await until(async () => (await query(url, "select 1 from fix_sessions where ended_at is null")).length === 0);
  isHeld = false;
  expect(await project.json("report", id)).toMatchObject({
    state: "interrupted",
    stoppedBy: { code: "SESSION_STOPPED" },
  });
  expect(await query(url, "select kind from jobs where claims > 1")).toEqual([]);
});

test("a job that keeps killing its worker is parked, and a retry finishes the session", async () => {
  let worker = null;
  let isFatal = true;
  const model = await startModel(async (request) => {
    if (isFatal) await worker.kill();
    return mend(request);
  });
  const project = makeProject(bugsProject(1, { agent: { model: model.config } }));
  const { id } = await project.json("fix", "--fixer", "model", "--queue");
  const start = async () => {
    worker = await startDaemon(project, ["worker", "--lease-seconds", "2"]);
  };
  const ended = (kind) => worker.logs().filter((line) => line.kind === kind && /^job (done|parked)/.test(line.msg));
  const { db } = await openLocalStore(await openRepo(project.root));
  expect(await project.json("report", id)).toMatchObject({ id, state: "queued" });
  await start();
  while (ended("close").length === 0) {
    await until(() => worker.child.signalCode || ended("close").length > 0);
    if (!worker.child.signalCode) break;
    // Two of the five crashes are real.
    await db.updateTable("jobs").set({ failures: 3 }).where("kind", "=", "issue").where("failures", "=", 0).execute();
    await start();
  }
  const { jobs } = await project.json("jobs", "--state", "parked");
  expect(jobs).toMatchObject([{ kind: "issue", session: id, error: { code: "WORKER_LOST" } }]);
  const parked = await project.json("report", id);
  expect(parked).toMatchObject({
    state: "ended",
    issues: [{ outcome: "unfixed", reason: expect.stringMatching(/parked/) }],
  });
  // Each call that was in flight stays charged at its reservation, which is mostly its longest reply.
  expect(parked.spentUsd).toBeGreaterThan(model.requests.length * 8192 * 15e-6);

  isFatal = false;
  await project.json("jobs", "retry", jobs[0].id);
  await until(() => ended("close").length === 2);
  const { results } = await project.json("sessions", "fetch", id);
  expect(project.git("show", `${results[0].branch}:src/scale1.js`)).toBe(right(1));
});
