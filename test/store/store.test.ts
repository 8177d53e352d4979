import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { buffer } from "node:stream/consumers";
import { sql } from "kysely";
import { describe, expect, test } from "vitest";
import { openRepo } from "../../src/repo/repo.ts";
import { keepSightings, lastPassOf } from "../../src/runs/sightings.ts";
import { appendAudit, listAudit } from "../../src/store/audit.ts";
import { resultsOf } from "../../src/store/results.ts";
import { noteClusters } from "../../src/store/runs.ts";
import { openTeamStore } from "../../src/store/store.ts";
import { medianProject, nodeTests } from "../support/median.ts";
import { query, sharedPostgres } from "../support/postgres.ts";
import { makeProject } from "../support/project.ts";
import { bothEngines } from "./engines.ts";

const postgres = sharedPostgres();
const noise = (length) => createHash("shake256", { outputLength: length }).digest();
const decision = (reason) => ({ actor: "Tester", action: "accept", subject: "it", reason });

describe.each(bothEngines(postgres))("on $name", ({ open }) => {
  test("first commands at once share one store, and odd test names come back from it", async (context) => {
    const names = { "a\\0b 100% 'quoted' 🙂": "assert.fail()", [noise(4000).toString("hex")]: "assert.fail('\\0')" };
    const { project } = await open(context, { ...medianProject(), "test/odd.test.js": nodeTests("", names) });
    const report = path.join(project.scratch, "report.xml");
    fs.writeFileSync(report, '<testsuite name="s"><testcase name="t"/></testsuite>');
    const [run] = await Promise.all([project.json("run"), project.json("import", report)]);
    expect(run).toMatchObject({ verdict: "red", tests: { total: 4, failed: 3 } });
    expect((await project.json("runs")).runs.map(({ tests }) => tests.total).sort()).toEqual([1, 4]);
    expect((await project.text("report", run.id, "--format", "junit")).stdout).toContain("100% 'quoted' 🙂");
  });

  test("tests whose long names start alike have a history each", async (context) => {
    const { project, store } = await open(context, {});
    const ids = [399, 400, 401, 402].map((length) => "é".repeat(length));
    const cases = ids.map((id) => `<testcase name="${id}"/>`).join("");
    project.write({ "report.xml": `<testsuite>${cases}</testsuite>` });
    await project.json("import", "report.xml");
    for (const id of ids) {
      expect(await resultsOf(store, { suite: "imported", id }).select("test_id").execute()).toEqual([{ test_id: id }]);
    }
  });

  test("blobs of any size come back byte for byte, however many write them at once", async (context) => {
    const { project, store } = await open(context, {});
    const file = path.join(project.scratch, "file");
    for (const bytes of [noise(0), noise(1), noise(1024 * 1024), noise(2_500_000)]) {
      fs.writeFileSync(file, bytes);
      const [hash, ...same] = await Promise.all([bytes, bytes].map((one) => store.blobs.put(one)));
      expect([...same, await store.blobs.putFile(file)]).toEqual([hash, hash]);
      expect((await store.blobs.get(hash)).equals(bytes)).toBe(true);
      expect((await buffer(await store.blobs.open(hash))).equals(bytes)).toBe(true);
    }
    const hash = await store.blobs.put("kept");
    expect(await store.blobs.remove(hash, new Date(Date.now() - 60_000))).toBe(0);
    expect(await store.blobs.remove(hash, new Date(Date.now() + 60_000))).toBe(4);
    await expect(store.blobs.get(hash)).rejects.toMatchObject({ code: "EVIDENCE_DAMAGED" });
  });

  test("machines that record the same clusters and sightings at once get one row for each", async (context) => {
    const { store } = await open(context, {});
    const causes = Array.from({ length: 900 }, (_, at) => ({ signature: `${at}`, title: "t" }));
    const [one, other] = await Promise.all([causes, causes.toReversed()].map((all) => noteClusters(store, "r", all)));
    expect([one.size, one]).toEqual([900, other]);

    const keep = (selector) => {
      const locatorNotes = ["a", "b"].map((test) => ({ test, passed: true, sightings: [{ selector }] }));
      return keepSightings(store, [{ suite: "e2e", locatorNotes }], (text) => text);
    };
    await Promise.all(["#old", "#old"].map(keep));
    await keep("#new");
    // The old one stays, since the heal that replaced it may be undone.
    expect((await lastPassOf(store, "e2e", "b")).sightings).toEqual([{ selector: "#new" }, { selector: "#old" }]);
    expect((await lastPassOf({ ...store, projectId: "another" }, "e2e", "b")).sightings).toEqual([]);
  });

  test("the audit log can only be added to, and a later release's store is refused", async (context) => {
    const { project, store } = await open(context, {});
    await appendAudit(store, decision("before\0after"));
    await expect(store.db.deleteFrom("audit").execute()).rejects.toThrow("append-only");
    await expect(store.db.updateTable("audit").set({ actor: "other" }).execute()).rejects.toThrow("append-only");
    expect(await listAudit(store, 5)).toMatchObject([decision("before\ufffdafter")]);

    await sql`insert into migrations values (999)`.execute(store.db);
    expect(await project.json("runs")).toMatchObject({ exit: 2, error: { code: "STATE_TOO_NEW" } });
  });
});

describe("a team's database", () => {
  test("serves every clone of a project, and keeps projects apart", async (context) => {
    const env = { FAIRGREEN_DATABASE_URL: await (await postgres(context)).newDatabase() };
    const [shop, other] = [makeProject(medianProject(), { env }), makeProject({ "a.txt": "another" }, { env })];
    const runsIn = async (project, cwd = ".") =>
      JSON.parse((await project.start(["runs", "--json"], { cwd }).done).stdout);
    // All three find the database empty, and one of them migrates it.
    const [run, ...lists] = await Promise.all([shop.json("run"), runsIn(other), runsIn(other)]);
    expect(lists).toMatchObject([{ runs: [] }, { runs: [] }]);
    expect(await other.json("report", run.id)).toMatchObject({ error: { code: "RUN_NOT_FOUND" } });
    expect(shop.exists(".git/fairgreen/fairgreen.db")).toBe(false);

    shop.commit();
    shop.git("clone", "-q", ".", "../clone");
    const report = await shop.start(["report", run.id, "--format", "junit"], { cwd: "../clone" }).done;
    expect(report.stdout).toContain('name="even"');

    shop.git("clone", "-q", "--depth=1", `file://${shop.root}`, "../shallow");
    expect((await runsIn(shop, "../shallow")).error.message).toMatch(/shallow[\s\S]*--unshallow/);
    shop.write({ "../shallow/fairgreen.yaml": `project: "${run.commit}"`, "../clone/fairgreen.yaml": "project: fork" });
    expect((await runsIn(shop, "../shallow")).runs).toMatchObject([{ id: run.id }]);
    expect((await runsIn(shop, "../clone")).runs).toEqual([]);

    // A server that has let a member in goes on in that project.
    const repo = await openRepo(other.root);
    const { projectId } = await openTeamStore(repo, env.FAIRGREEN_DATABASE_URL);
    other.write({ "fairgreen.yaml": "project: fork" });
    expect((await openTeamStore(repo, env.FAIRGREEN_DATABASE_URL)).projectId).toBe(projectId);
  });

  test("names the cause when it cannot be used, and never the password", async (context) => {
    const url = await (await postgres(context)).newDatabase();
    await query(url, "create user guest password 'guest-Passw0rd'");
    const project = makeProject({ "a.txt": "a" });
    for (const [address, cause] of [
      [url.replace("Passw0rd", "Passw0rd2"), "password authentication failed"],
      [`${url}x`, "does not exist"],
      [url.replace("owner:scratch", "guest:guest"), "permission denied"],
      [url.replace("postgres:", "mysql:"), "no PostgreSQL URL"],
    ]) {
      const { exit, stderr } = await project.start(["runs"], { env: { FAIRGREEN_DATABASE_URL: address } }).done;
      expect([exit, stderr]).toEqual([2, expect.stringContaining(cause)]);
      expect(stderr).not.toMatch(/Passw0rd|fault in Fairgreen/);
    }
  });

  test("loses nothing in a crash, and notices changed evidence", async (context) => {
    const server = await postgres(context);
    const url = await server.newDatabase();
    const store = await openTeamStore(await openRepo(makeProject({ "a.txt": "a" }).root), url);
    const hash = await store.blobs.put("evidence");
    await appendAudit(store, decision("committed"));
    const cutOff = store.db.transaction().execute(async (db) => {
      await appendAudit({ ...store, db }, decision("never committed"));
      await server.stop({ crash: true });
    });
    await expect(cutOff).rejects.toMatchObject({ code: "DATABASE_UNREACHABLE" });
    const [audit] = await Promise.all([listAudit(store, 5), server.start()]);
    expect(audit).toMatchObject([{ reason: "committed" }]);
    expect(`${await store.blobs.get(hash)}`).toBe("evidence");

    await query(url, "update blob_parts set bytes = 'Evidence'");
    await expect(store.blobs.get(hash)).rejects.toMatchObject({ code: "EVIDENCE_DAMAGED" });
  });
});
