import path from "node:path";
import { Kysely, sql } from "kysely";
import { expect, test } from "vitest";
import { openRepo } from "../../src/repo/repo.ts";
import { readProjectStanding } from "../../src/runs/standing.ts";
import { postgresDialect } from "../../src/store/postgres.ts";
import { HEAL_SCHEMA } from "../../src/store/schema/heal.ts";
import { JOBS_SCHEMA } from "../../src/store/schema/jobs.ts";
import { MEMBERS_SCHEMA } from "../../src/store/schema/members.ts";
import { RECORDS_SCHEMA } from "../../src/store/schema/records.ts";
import { SIGHTINGS_SCHEMA } from "../../src/store/schema/sightings.ts";
import { TEAM_SCHEMA } from "../../src/store/schema/team.ts";
import { sqliteDialect } from "../../src/store/sqlite.ts";
import { newId, now, openLocalStore, openTeamStore } from "../../src/store/store.ts";
import { readStandings } from "../../src/store/triage/standing.ts";
import { sharedPostgres } from "../support/postgres.ts";
import { makeProject } from "../support/project.ts";

const postgres = sharedPostgres();

/** Each is a branch, the results by test, and what else its row holds. */
const RUNS = [
  ["topic", { merged: "failed" }],
  ["main", { merged: "passed", mended: "failed", unrun: "failed", removed: "failed" }],
  ["main", { merged: "passed", mended: "passed", unrun: "failed" }],
  ["main", { merged: "passed" }, { source: "schedule" }],
  ["main", { unrun: "passed" }, { on_offer: 1 }],
  ["bent", { mended: "passed" }, { verdict: "breach" }],
];

async function fillAsReleased(db) {
  const schema = [RECORDS_SCHEMA, HEAL_SCHEMA, JOBS_SCHEMA, MEMBERS_SCHEMA, SIGHTINGS_SCHEMA, TEAM_SCHEMA].flat();
  for (const statement of [...schema, "create table migrations (version integer primary key)"])
    await sql.raw(statement).execute(db);
  const insert = (table, row) => db.insertInto(table).values(row).execute();
  await insert("migrations", { version: 1 });
  await insert("projects", { id: "p", name: "local", created_at: now() });
  const project_id = "p";
  for (const id of ["merged", "mended", "unrun", "removed"]) {
    const seen = { first_run_id: "", last_run_id: "", resolved_by: "a run" };
    await insert("clusters", { id, project_id, signature: id, title: id, ...seen });
  }
  for (const [branch, results, more] of RUNS) {
    const id = newId();
    const verdict = Object.values(results).includes("failed") ? "red" : "green";
    const counts = { total: 0, passed: 0, failed: 0, skipped: 0, duration_ms: 0 };
    const place = { branch, on_default_branch: Number(branch === "main") };
    await insert("runs", {
      id,
      project_id,
      started_at: now(),
      source: "run",
      verdict,
      evidence: "{}",
      ...counts,
      ...place,
      ...more,
    });
    for (const [position, [test_id, status]] of Object.entries(results).entries()) {
      const result = { suite: "unit", test_id, status, cluster_id: status === "failed" ? test_id : null };
      await insert("test_results", { project_id, run_id: id, position, duration_ms: 0, flaky: 0, ...result });
    }
    if (more?.source !== "schedule") continue;
    const payload = JSON.stringify({ version: 1, args: ["test/smoke.test.js"] });
    const job = { kind: "run", title: "Run smoke", state: "done", requested_by: "", width: 1, claims: 1, failures: 0 };
    await insert("jobs", { id, project_id, family_id: id, run_id: id, payload, due_at: "", created_at: "", ...job });
  }
  await db.destroy();
}

test.for(["SQLite", "PostgreSQL"])("the first release's history gets its standing on %s", async (engine, context) => {
  const repo = await openRepo(makeProject({ "fairgreen.yaml": "project: local\n" }).root);
  const url = engine === "PostgreSQL" && (await (await postgres(context)).newDatabase());
  const db = new Kysely({
    dialect: url ? postgresDialect(url) : await sqliteDialect(path.join(repo.stateDir, "fairgreen.db")),
  });
  if (url) await sql`create schema fairgreen`.execute(db);
  await fillAsReleased(db);

  const store = await (url ? openTeamStore(repo, url) : openLocalStore(repo));
  const clusters = await readStandings(store, { limit: 10 });
  expect(Object.fromEntries(clusters.map(({ id, status }) => [id, status]))).toEqual({
    merged: "resolved",
    mended: "resolved",
    removed: "resolved",
    unrun: "failing",
  });
  expect((await readProjectStanding(store)).branches).toMatchObject([
    { branch: "main", verdict: "red", failing: 1 },
    { branch: "bent", verdict: "breach" },
  ]);
});
