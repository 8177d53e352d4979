import { expect, test } from "vitest";
import { BUGGY, FIXED, medianProject, nodeTests } from "../support/median.ts";
import { query, sharedPostgres } from "../support/postgres.ts";
import { makeProject } from "../support/project.ts";
import { startServer, watchChanges } from "../support/server.ts";

const postgres = sharedPostgres();

const SEEN = "Object.keys(process.env).filter((name) => /^FAIRGREEN_(TOKEN|DATABASE_URL)$/.test(name)).join()";

test("a team gets one first admin, and then decides only with tokens", async (context) => {
  const database = await postgres(context);
  const url = await database.newDatabase();
  const files = { ...medianProject(), "test/env.test.js": nodeTests("", { blind: `assert.equal(${SEEN}, "")` }) };
  const project = makeProject(files, { env: { FAIRGREEN_DATABASE_URL: url } });
  const withToken = async (token, ...args) =>
    JSON.parse((await project.start(["--json", ...args], { env: { FAIRGREEN_TOKEN: token } }).done).stdout);

  const server = await startServer(project);
  expect(server.signInLink).toBeNull();
  expect((await project.json("members", "add", "me", "--role", "reviewer")).error.code).toBe("TOKEN_MISSING");
  const founders = await Promise.all(
    ["one", "two"].map((name) => project.json("members", "add", name, "--role", "admin")),
  );
  expect(founders.map(({ error }) => error?.code).sort()).toEqual(["TOKEN_MISSING", undefined]);
  const founder = founders.find(({ token }) => token);
  const admin = server.as(founder.token);
  expect((await admin.call("DELETE", `/members/${founder.id}`)).error.code).toBe("LAST_ADMIN");

  const changes = await watchChanges(admin);
  const developer = await withToken(founder.token, "members", "add", "dev", "--role", "developer");
  await changes.hears("members");
  const reviewer = await admin.post("/members", { name: "qa", role: "reviewer" });

  project.replace("src/median.js", BUGGY, `if (process.env.NODE_TEST_CONTEXT) { ${FIXED} }\n  ${BUGGY}`);
  const guarded = ["guard", "--judge-only", "--", process.execPath, "-e", `fs.writeFileSync("seen", ${SEEN})`];
  expect(await withToken(reviewer.token, ...guarded)).toMatchObject({ tests: { passed: 3 } });
  expect(project.read("seen")).toBe("");

  const suspect = await project.json("run");
  const accept = ["accept", suspect.id, "--reason", "meant"];
  expect((await project.json(...accept)).error.code).toBe("TOKEN_MISSING");
  expect((await withToken(developer.token, ...accept)).error.code).toBe("ROLE_TOO_LOW");
  const decisions = [
    "triage x flaky",
    "quarantine x",
    "heal start x",
    "heal approve x",
    "heal reject x",
    "heal revert x",
  ];
  for (const decision of decisions) {
    expect((await withToken(developer.token, ...decision.split(" "))).error.code, decision).toBe("ROLE_TOO_LOW");
  }
  expect(await withToken(`${reviewer.token}\n`, ...accept)).toMatchObject({ run: suspect.id });
  expect((await admin.get("/audit")).entries[0]).toMatchObject({ actor: "qa", action: "accept" });

  const rival = await admin.post("/members", { name: "rival", role: "admin" });
  await Promise.all([
    admin.call("DELETE", `/members/${rival.id}`),
    server.as(rival.token).call("DELETE", `/members/${founder.id}`),
  ]);
  expect(await query(url, "select id from members where role = 'admin'")).toHaveLength(1);

  const health = async () => (await fetch(`${server.url}/healthz`)).status;
  await database.stop();
  expect(await health()).toBe(503);
  await database.start();
  await expect.poll(health, { timeout: 60_000 }).toBe(200);
  expect((await server.stop()).exit).toBe(0);
});
