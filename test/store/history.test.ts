import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { nodeTests } from "../support/median.ts";
import { query, sharedPostgres } from "../support/postgres.ts";
import { makeProject } from "../support/project.ts";
import { startServer } from "../support/server.ts";
import { bothEngines } from "./engines.ts";

const postgres = sharedPostgres();
const TEST = "test/button.test.js";
const STALE = nodeTests('import { label } from "../src/button.js";', { label: 'assert.equal(label(), "Buy")' });
const SHOP = {
  "package.json": '{ "type": "module", "scripts": { "test": "node --test" } }',
  "fairgreen.yaml": "store: { keepEvidenceDays: 30 }\n",
  "src/button.js": 'export const label = () => "Add to cart";\n',
  [TEST]: STALE,
};

/** Makes a red run, and heals it up to a verified campaign. */
async function heal(project) {
  project.replace(TEST, "Buy", "Add to cart");
  project.write({ "../heal.patch": project.git("diff"), [TEST]: STALE });
  const red = await project.json("run");
  await project.json("triage", red.clusters[0].id, "maintenance");
  const { id } = await project.json("heal", "start", red.clusters[0].id, "--patch", "../heal.patch");
  expect(await project.json("heal", "approve", id)).toMatchObject({ state: "verified" });
  return { red, campaign: id };
}

async function joinAsAdmin(project) {
  project.env.FAIRGREEN_TOKEN = (await project.json("members", "add", "admin", "--role", "admin")).token;
}

test("a laptop's history moves into a team's that has seen the same failure", async (context) => {
  const url = await (await postgres(context)).newDatabase();
  const laptop = makeProject(SHOP);
  const teams = JSON.parse(
    (await laptop.start(["run", "--json"], { env: { FAIRGREEN_DATABASE_URL: url } }).done).stdout,
  );
  const session = await laptop.json("fix", "--fixer", "rules");
  const { red, campaign } = await heal(laptop);
  await laptop.json("quarantine", "label", "--until", "2999-01-01", "--reason", "for now");
  await laptop.json("members", "add", "local", "--role", "admin");
  const history = () => Promise.all([laptop.json("runs"), laptop.json("log", "audit"), laptop.json("log", "ai")]);
  const [{ runs }, audit, spending] = await history();
  expect(await laptop.json("store", "copy")).toMatchObject({ error: { code: "TEAM_MODE_OFF" } });

  laptop.env.FAIRGREEN_DATABASE_URL = url;
  await joinAsAdmin(laptop);
  const copied = await laptop.json("store", "copy");
  expect(copied).toMatchObject({ mergedClusters: 1, tables: { runs: { copied: runs.length, present: 0 } } });
  // What the team has ended since does not come back.
  expect(await laptop.json("quarantine", "label", "--release")).toMatchObject({ exit: 0 });
  await query(url, "delete from heal_places");
  const { tables } = await laptop.json("store", "copy");
  expect(tables).toMatchObject({ runs: { copied: 0, present: runs.length }, quarantines: { copied: 0, present: 1 } });
  expect(tables.heal_places).toEqual({ copied: 0, present: copied.tables.heal_places.copied });
  expect(await query(url, "select name from members")).toEqual([{ name: "admin" }]);
  for (const name of fs.readdirSync(path.join(laptop.root, ".git/fairgreen"))) {
    if (/^(fairgreen\.db|blobs|runs|sessions)/.test(name)) laptop.write({ [`.git/fairgreen/${name}`]: null });
  }

  const [cluster] = teams.clusters;
  const after = await history();
  expect(after[0].runs.slice(0, -1)).toEqual(runs);
  const renamed = JSON.parse(JSON.stringify(audit).replaceAll(red.clusters[0].id, cluster.id));
  expect(after[1].entries).toEqual(expect.arrayContaining(renamed.entries));
  expect(after[2]).toEqual(spending);
  expect(await laptop.json("report", session.id)).toMatchObject({ id: session.id, exit: 0 });
  expect(await laptop.json("report", red.id)).toMatchObject({
    clusters: [cluster],
    failures: [{ cluster: cluster.id }],
  });
  await laptop.json("report", red.id, "--export", "../export");
  execFileSync("sha256sum", ["--check", "SHA256SUMS"], { cwd: path.join(laptop.scratch, "export") });
  const reverted = await laptop.json("heal", "revert", campaign, "--reason", "a mistake");
  expect([reverted.state, reverted.clusterId, laptop.read(TEST)]).toEqual(["reverted", cluster.id, STALE]);
});

test.for(bothEngines(postgres))(
  "on $name, retention drops old evidence and nothing else",
  async ({ open }, context) => {
    const { project, store } = await open(context, SHOP);
    if (store.engine === "postgres") await joinAsAdmin(project);
    const { red, campaign } = await heal(project);
    const audit = await project.json("log", "audit");
    const output = JSON.parse(
      (await store.db.selectFrom("runs").selectAll().orderBy("id").executeTakeFirst()).evidence,
    )[red.suites[0].output];
    expect(await project.json("store", "prune")).toMatchObject({ runs: 0, freedBytes: 0 });

    const longAgo = new Date(Date.now() - 31 * 86_400_000);
    await store.db.updateTable("runs").set({ started_at: longAgo.toISOString() }).execute();
    await store.db.updateTable("blobs").set({ put_at: longAgo.toISOString() }).execute();
    const folder = path.join(project.root, ".git/fairgreen");
    for (const file of fs.readdirSync(folder, { recursive: true }).filter((name) => name.startsWith("blobs"))) {
      fs.utimesSync(path.join(folder, file), longAgo, longAgo);
    }
    // A laptop's server prunes by itself, and ends a prune before it stops.
    if (store.engine === "sqlite") await (await startServer(project)).stop();
    else expect(await project.json("store", "prune")).toMatchObject({ runs: 1 });

    await expect(store.blobs.get(output)).rejects.toMatchObject({ code: "EVIDENCE_DAMAGED" });
    expect(fs.readdirSync(path.join(folder, "runs", red.id)).sort()).toEqual(["run.json", "tests.jsonl"]);
    expect((await project.text("report", red.id, "--format", "junit")).stdout).toContain("<failure");
    expect((await project.json("report", red.id, "--export", "../old")).error.code).toBe("EVIDENCE_EXPIRED");
    expect(await project.json("report", "--export", "../latest")).toMatchObject({ exit: 0 });
    expect((await project.json("log", "audit")).entries).toMatchObject([{ action: "store prune" }, ...audit.entries]);
    expect(await project.json("heal", "revert", campaign, "--reason", "a mistake")).toMatchObject({
      state: "reverted",
    });
    expect(project.read(TEST)).toBe(STALE);
  },
);
