import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { BUGGY, FIXED, medianProject, medianSource, nodeTests } from "./support/median.ts";
import { call } from "./support/model.ts";
import { makeProject } from "./support/project.ts";
import { edit, setUp } from "./support/session.ts";

/** The made-up secrets in these files and folders, the database included. */
function leakedInto(...places) {
  const script = 'grep -rahoE "made-up-[A-Za-z]+" "$@" | sort -u';
  return execFileSync("sh", ["-c", script, "sh", ...places], { encoding: "utf8" });
}

test("a model sees no key of any .env file or of the source, sees ordinary values, and edits around a key", async () => {
  const address = (password) => `export const db = "postgres://app:${password}@db/shop";\n`;
  const source = (password, body) => address(password) + medianSource(body);
  const { project, fix, told, requests } = await setUp(
    [
      call("search", { pattern: "PAYMENT|PORT|NODE_ENV|MadeUpBody" }),
      call("read", { path: "src/median.js" }),
      call("edit", { path: "src/key.js", new_text: 'export default "[secret PAYMENT_SECRET]";' }),
      call("edit", { path: "src/median.js", new_text: source("[secret password]", FIXED) }),
    ],
    {
      files: {
        ".env.production": "PAYMENT_SECRET=made-up-Production-4711",
        ".env.staging": "PAYMENT_SECRET=made-up-Staging-4711",
        ".env.test": "PAYMENT_SECRET=made-up-Sandbox-4711\nPORT=3000\nNODE_ENV=test",
        "src/median.js": source("made-up-Source-4711", BUGGY),
        "src/signing.js": `export default \`-----BEGIN PRIVATE KEY-----\n${"MadeUpBody4711xQ".repeat(4)}\n-----END PRIVATE KEY-----\`;`,
      },
    },
  );
  expect((await fix()).verdict).toBe("green");
  expect(requests.at(-1).text).not.toContain("made-up");
  expect(told(1)).toMatch(/PORT=3000.*NODE_ENV=test/);
  expect(told(1)).toContain("src/signing.js:2:[secret private key");
  expect(told(3)).toContain("cannot be written into src/key.js");
  expect(project.read("src/median.js")).toBe(source("made-up-Source-4711", FIXED));
  expect(project.git("status", "--porcelain")).toBe(" M src/median.js\n");
});

test("a patch that spells out a secret is refused, though the tests pass", async () => {
  const key = 'const key = "made-up-Guessed-4711";';
  const { project, fix, told } = await setUp([edit(`${key} ${FIXED}`), edit("", `${key} `)], {
    env: { API_KEY: "made-up-Guessed-4711" },
  });
  expect((await fix()).verdict).toBe("green");
  expect(told(1)).toContain("The patch writes [secret API_KEY] into src/median.js");
  expect(project.read("src/median.js")).toBe(medianSource(FIXED));
});

test("no report, export or record holds a secret that a test printed, and the run replays", async () => {
  const env = {
    SQL_CONNECTION: "Server=db;User Id=app;Password=made-up-Sql-4711;",
    GEO_URL: "https://geo.example.invalid/v1?api_key=made-up-Query-4711",
    API_TOKEN: `made-up-Long-${"4711x".repeat(20)}`,
  };
  const { SQL_CONNECTION, GEO_URL } = env;
  const printed = '[process.env.SQL_CONNECTION, process.env.GEO_URL, process.env.API_TOKEN.slice(0, 14) + "…"]';
  const leak = `throw new Error(["retries", ...${printed}, JSON.parse(fs.readFileSync("local.json")).licence].join(" "))`;
  const project = makeProject(
    {
      ...medianProject(),
      ".gitignore": "local.json\n",
      "local.json": '{ "licence": "made-up-Ignored-4711" }',
      "test/leak.test.js": nodeTests('import fs from "node:fs";', { leak }),
    },
    { env },
  );
  project.write({
    "notes.txt": "psql postgres://me:made-up-Untracked-4711@db",
    "test/url.test.js": nodeTests("", { parses: 'assert.ok(URL.canParse("pg://u:Fixture-0815@db"))' }),
  });
  const { id } = await project.json("run");
  const reports = path.join(project.scratch, "reports");
  await project.json("report", id, "--export", reports);
  const junit = (await project.text("report", "--format", "junit")).stdout;
  expect(junit).toMatch(/retries Server=db;User Id=app;Password=\[secret SQL_CONNECTION\];/);
  fs.writeFileSync(path.join(reports, "junit.xml"), junit);
  fs.writeFileSync(path.join(reports, "report.md"), (await project.text("report", "--format", "markdown")).stdout);

  // A report from another machine, whose variables are not known here.
  const failure = `<failure>${SQL_CONNECTION} ${GEO_URL}</failure>`.replaceAll("4711", "0815");
  fs.writeFileSync(`${reports}.xml`, `<testsuite><testcase name="a">${failure}</testcase></testsuite>`);
  await project.start(["import", `${reports}.xml`], { env: { SQL_CONNECTION: "", GEO_URL: "" } }).done;

  const state = path.join(project.root, ".git/fairgreen");
  expect(leakedInto(reports, state)).toBe("");
  expect(await project.json("replay", path.join(state, "runs", id))).toMatchObject({
    agrees: true,
    notices: [expect.stringContaining("notes.txt")],
  });
});

test("a trace that Fairgreen switched on holds no secret, and no cookie that a server gave", async () => {
  const spec = `const { test, expect } = require("@playwright/test");
    test("signs in", async ({ request }) => {
      const cookie = ["sid=made", "up", "Cookie", 4711].join("-");
      const server = require("http").createServer((_, reply) => reply.setHeader("set-cookie", cookie).end(cookie));
      await new Promise((ready) => server.listen(0, "127.0.0.1", ready).unref());
      const reply = await request.post("http://127.0.0.1:" + server.address().port, { data: process.env.SHOP_PASSWORD });
      expect(reply.status()).toBe(201);
    });`;
  const project = makeProject(
    { "fairgreen.yaml": "suites: { e2e: { runner: playwright } }", "a.spec.js": spec },
    { runners: true, env: { SHOP_PASSWORD: "made-up-Typed-4711" } },
  );
  const { id, failures } = await project.json("run");
  const { file } = failures[0].attachments.find(({ kind }) => kind === "trace");
  const unpacked = path.join(project.scratch, "trace");
  execFileSync("python3", ["-m", "zipfile", "-e", path.join(project.root, ".git/fairgreen/runs", id, file), unpacked]);

  expect(leakedInto(unpacked)).toBe("");
  expect(execFileSync("grep", ["-rh", "secret", unpacked], { encoding: "utf8" })).toMatch(/\[secret SHOP_PASSWORD\]/);
  expect(execFileSync("grep", ["-rh", "sid=", unpacked], { encoding: "utf8" })).toMatch(/sid=\[secret /);
});
