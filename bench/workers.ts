// One session of 40 issues against a slow model, with one worker and with four, and what it asks of the database.
// Linux only.
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { bugFiles, bugNumbers, bugOf, bugsProject } from "../test/support/bugs.ts";
import { call, startModel } from "../test/support/model.ts";
import { query, startPostgres } from "../test/support/postgres.ts";
import { makeProject } from "../test/support/project.ts";
import { addRemote, cloneOf, startDaemon } from "../test/support/team.ts";

const ISSUES = Number(process.env.ISSUES ?? 40);
const TURNS = 3;
/** Four workers share this machine's cores, so the wait for the model has to outweigh the tests. */
const TURN_SECONDS = Number(process.env.TURN_SECONDS ?? 6);
const TICKS_PER_SECOND = 100;

/** All the tests in one process, for the same reason. */
const RUNNER = `import fs from "node:fs";
let cases = "";
for (const name of fs.readdirSync("test").filter((name) => name.endsWith(".test.js"))) {
  const { title, check } = await import("./" + name);
  const failure = await check().then(() => "", (error) => '<failure type="AssertionError" message="got ' + error.actual + '"/>');
  if (failure) process.exitCode = 1;
  cases += '<testcase name="' + title + '" file="test/' + name + '">' + failure + "</testcase>";
}
fs.writeFileSync("report.xml", "<testsuite>" + cases + "</testsuite>");
`;

const filesOf = (n) => ({
  ...bugFiles(n),
  [`test/scale${n}.test.js`]: `import assert from "node:assert/strict";
import { scale${n} } from "../src/scale${n}.js";
export const title = "bug-${n}-shows";
export const check = async () => assert.equal(scale${n}(10), ${10 * (n + 1)});
`,
});

async function slowly(request) {
  await sleep(TURN_SECONDS * 1000);
  const n = bugOf(request);
  const turn = request.body.messages.filter(({ role }) => role === "tool").length + 1;
  if (turn < TURNS) return call("read", { path: Object.keys(filesOf(n))[turn % 2] });
  return call("edit", { path: `src/scale${n}.js`, old_text: "=> value;", new_text: `=> value * ${n + 1};` });
}

const statOf = (pid) => fs.readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ").map(Number);

/** The server's CPU time includes that of the connections that have ended. */
async function loadOn(url) {
  const [{ pid, ...counts }] = await query(
    url,
    `select xact_commit::float as transactions, pg_database_size(datname)::float as bytes,
       pg_wal_lsn_diff(pg_current_wal_lsn(), '0/0')::float as wal,
       (select pid from pg_stat_activity where backend_type = 'checkpointer') as pid
     from pg_stat_database where datname = current_database()`,
  );
  const server = statOf(pid)[1];
  const children = fs.readFileSync(`/proc/${server}/task/${server}/children`, "utf8").trim().split(" ");
  const ticks = [server, ...children].flatMap((one) =>
    fs.existsSync(`/proc/${one}`) ? statOf(one).slice(11, 15) : [],
  );
  return { ...counts, cpuMs: (ticks.reduce((sum, part) => sum + part) * 1000) / TICKS_PER_SECOND };
}

async function measure(database, model, count) {
  const url = await database.newDatabase();
  const unit = { runner: "junit", command: "node test/run.js", reports: "report.xml" };
  const config = { rules: {}, suites: { unit }, agent: { model, fix: { maxParallelWorkers: 4 } } };
  const files = Object.assign(bugsProject(0, config), { "test/run.js": RUNNER }, ...bugNumbers(ISSUES).map(filesOf));
  const project = makeProject({ ...files, ".gitignore": "report.xml\n" }, { env: { FAIRGREEN_DATABASE_URL: url } });
  addRemote(project);
  const workers = await Promise.all(bugNumbers(count).map((n) => startDaemon(cloneOf(project, `w${n}`), ["worker"])));
  await sleep(3000);

  const [before, startedAt] = [await loadOn(url), performance.now()];
  const done = project.json("fix", "--fixer", "model", "--queue", "--wait");
  let connections = 0;
  while (!(await Promise.race([done, sleep(15_000)]))) {
    const open = await query(url, "select 1 from pg_stat_activity where datname = current_database()");
    connections = Math.max(connections, open.length - 1);
  }
  const seconds = (performance.now() - startedAt) / 1000;
  expect(await done).toMatchObject({ verdict: "green", tests: { passed: ISSUES } });
  await Promise.all(workers.map((worker) => worker.kill("SIGTERM")));
  const after = await loadOn(url);
  const each = (key, unit = 1) => Math.round((after[key] - before[key]) / ISSUES / unit);
  return {
    workers: count,
    seconds: Math.round(seconds),
    connections,
    "transactions/issue": each("transactions"),
    "database CPU ms/issue": each("cpuMs"),
    "WAL KB/issue": each("wal", 1024),
    "stored KB/issue": each("bytes", 1024),
  };
}

test("four workers finish at least three times as fast as one", async () => {
  const [database, model] = await Promise.all([startPostgres(["fsync=on"]), startModel(slowly)]);
  onTestFinished(database.remove);
  const four = await measure(database, model.config, 4);
  console.table([four]);
  const one = await measure(database, model.config, 1);
  console.table([one]);
  console.log(`Four workers are ${(one.seconds / four.seconds).toFixed(2)} times as fast as one.`);
  expect(one.seconds / four.seconds).toBeGreaterThanOrEqual(3);
});
