// Times each list of the API on 100 runs and on 10,000, in turns.
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { sql } from "kysely";
import { openRepo } from "../src/repo/repo.ts";
import { openLocalStore, openTeamStore } from "../src/store/store.ts";
import { fillHistory, testId } from "./lists-history.ts";

const CLI = path.resolve("dist/fairgreen.js");
const SIZES = [100, 10_000];
const MAX_RATIO = 3;
const [WARM_UP, ROUNDS] = [5, 21];
/** One for each size, both empty. Without them it is SQLite. */
const DATABASE_URLS = process.argv.slice(2);

const TEST = new URLSearchParams({ suite: "unit", test: testId(0) });

/** Pages of 20, so that the small history fills them too. */
const LISTS = [
  "/runs",
  "/runs?verdict=red",
  "/runs?branch=main",
  "/runs?cursor=RUN",
  "/runs/RUN/tests",
  "/verdicts",
  `/tests/history?${TEST}`,
  "/tests/rankings",
  "/standing",
  "/sessions",
  "/sessions?run=RUN",
  "/inbox",
  "/clusters",
  "/clusters?status=failing",
  "/clusters?status=resolved",
  "/clusters?run=RUN",
  "/clusters/CLUSTER",
  "/campaigns",
  "/campaigns?state=awaiting-review",
  `/campaigns?${TEST}`,
  "/jobs",
  "/jobs?state=parked",
  "/workers",
  "/ai/log",
  "/ai/log?kind=refusal",
  "/ai/costs",
  "/ai/failures",
  "/audit",
].map((list) => `${list}${list.includes("?") ? "&" : "?"}limit=20`);

const children: ChildProcess[] = [];
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "fairgreen-bench-"));

/** Returns what times one request, in milliseconds. */
async function serverWith(runs: number, databaseUrl: string | undefined): Promise<(list: string) => Promise<number>> {
  const cwd = path.join(scratch, String(runs));
  execFileSync("git", ["init", "-q", cwd]);
  fs.writeFileSync(path.join(cwd, "fairgreen.yaml"), "project: bench\n");
  const repo = await openRepo(cwd);
  const store = await (databaseUrl ? openTeamStore(repo, databaseUrl) : openLocalStore(repo));
  await fillHistory(store, runs);
  // As autovacuum does in time.
  if (databaseUrl) await sql`vacuum analyze`.execute(store.db);
  const env = { PATH: process.env.PATH, FAIRGREEN_DATABASE_URL: databaseUrl, FAIRGREEN_LOG_LEVEL: "error" };
  const adding = [CLI, "members", "add", "bench", "--role", "admin", "--json"];
  const { token } = JSON.parse(execFileSync(process.execPath, adding, { cwd, env }).toString());
  const child = spawn(process.execPath, [CLI, "serve", "--port", "0", "--json"], { cwd, env, stdio: [0, "pipe", 2] });
  children.push(child);
  const { url } = JSON.parse(String(await once(child.stdout as NodeJS.EventEmitter, "data")));
  const failures = await store.db
    .selectFrom("test_results")
    .select("run_id")
    .where("status", "=", "failed")
    .orderBy("run_id")
    .execute();
  const run = failures[failures.length >> 1]?.run_id ?? "";
  const flake = await store.db
    .selectFrom("clusters")
    .select("id")
    .where("title", "=", "a flake")
    .executeTakeFirstOrThrow();
  return async (list) => {
    const address = `${url}/api${list.replace("RUN", run).replace("CLUSTER", flake.id)}`;
    const start = performance.now();
    const reply = await fetch(address, { headers: { authorization: `Bearer ${token}` } });
    const text = await reply.text();
    if (!reply.ok) throw new Error(`${list}: ${text}`);
    return performance.now() - start;
  };
}

const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1] ?? 0;

try {
  const servers = [];
  for (const [index, runs] of SIZES.entries()) servers.push(await serverWith(runs, DATABASE_URLS[index]));
  for (const list of LISTS) {
    const times: number[][] = [[], []];
    for (let round = 0; round < WARM_UP + ROUNDS; round++) {
      for (const [index, time] of servers.entries()) times[index]?.push(await time(list));
    }
    const [few = 0, many = 0] = times.map((all) => median(all.slice(WARM_UP)));
    const figures = [few, many].map((ms) => `${ms.toFixed(1).padStart(8)} ms`).join("");
    console.log(`${(many / few).toFixed(1).padStart(6)}x${figures}  ${list.slice(0, 50)}`);
    if (many > MAX_RATIO * few) process.exitCode = 1;
  }
} finally {
  for (const child of children) child.kill("SIGKILL");
  fs.rmSync(scratch, { recursive: true, force: true });
}
