import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { sameTestFinder } from "../src/judge/same-test.ts";
import { BUGGY, FIXED, medianProject, nodeTests } from "./support/median.ts";
import { call, startModel } from "./support/model.ts";
import { makeProject, writeFiles } from "./support/project.ts";

const suite = (...cases) => `<testsuite>${cases.join("")}</testsuite>`;
const pass = (name, inner = "") => `<testcase name="${name}">${inner}</testcase>`;
const fail = (name, message = "no") => pass(name, `<failure message="${message}"/>`);
const GOOD = { "out/a[1].xml": suite(pass("a")) };

test.for([
  ["one file by four names", GOOD, ["out", "out/*.xml", "out/a[1].xml", "./out/../out"], "green", 1],
  ["coverage in the folder", { ...GOOD, "out/c.xml": "<coverage/>" }, ["out"], "green", 1],
  ["a truncated shard", { ...GOOD, "out/b.xml": `<testsuite>${pass("b")}` }, ["out"], "inconclusive", 2],
  ["an empty shard", { ...GOOD, "out/b.xml": suite() }, ["out"], "inconclusive", 1],
  ["a missing shard", GOOD, ["out", "gone/*.xml"], "inconclusive", 1],
  ["only skips", { "a.xml": suite(pass("a", "<skipped/>")) }, ["a.xml"], "inconclusive", 1],
  ["a childless duplicate", { "a.xml": suite(fail("a")), ...GOOD }, ["a.xml", "out"], "red", 2],
  ["a suite's own error", { "a.xml": suite(pass("a"), "<error>crash</error>") }, ["a.xml"], "red", 1],
])("import: %s", async ([, files, args, verdict, total]) => {
  expect(await makeProject(files).json("import", ...args)).toMatchObject({ verdict, tests: { total } });
});

test("reruns, the commit and attachments are kept, and nothing from outside", async () => {
  const project = makeProject({ ".env": "A=1" }, { env: { GITHUB_SHA: "b".repeat(40) } });
  const named = ["/ci/work/shot.png", "../outside.txt", "link.txt", path.join(project.scratch, "outside.txt"), ".env"];
  writeFiles(project.scratch, {
    "outside.txt": "private",
    "ci/shot.png": "picture",
    "ci/a.xml": suite(
      '<properties><property name="git.commit" value="abcdef1"/></properties>',
      pass("a", `<flakyFailure/><system-out>${named.map((file) => `[[ATTACHMENT|${file}]]`).join("\n")}</system-out>`),
    ),
  });
  fs.symlinkSync("../outside.txt", path.join(project.scratch, "ci/link.txt"));
  expect(await project.json("import", "../ci")).toMatchObject({ exit: 0, commit: "abcdef1" });
  const { results, folder } = await project.json("report");
  expect(results).toMatchObject([
    { flaky: true, attachments: [{ kind: "screenshot", file: "attachments/1-shot.png" }] },
  ]);
  expect(fs.readdirSync(path.join(folder, "attachments"))).toEqual(["1-shot.png"]);
});

test("the secrets of a package's .env files are scrubbed, and a committed .env.test's leave a test's name alone", async () => {
  const project = makeProject({ ".gitignore": ".env\n", "apps/web/.env.test": "API_KEY=Made-Up-0001" });
  project.write({
    "apps/web/.env": "STRIPE_KEY=Sk-Live-0002",
    "apps/api/staging.env": "DB_PASSWORD=Hunter-0003",
    "a.xml": suite(fail("takes Made-Up-0001", "sent Made-Up-0001, Sk-Live-0002, Hunter-0003")),
  });
  const { failures } = await project.json("import", "a.xml");
  expect(JSON.stringify(failures)).toContain("sent [secret API_KEY], [secret STRIPE_KEY], [secret DB_PASSWORD]");
  expect(failures[0].id).toContain("takes Made-Up-0001");
});

test("cases of one name get ids of their own, and a later pass is flaky", async () => {
  const between = Array.from({ length: 1200 }, (_, n) => pass(`t${n}`));
  const project = makeProject({ "a.xml": suite(fail("a"), ...between, pass("a")) });
  expect(await project.json("import", "a.xml")).toMatchObject({ verdict: "red", tests: { total: 1202, failed: 1 } });
  const { results } = await project.json("report");
  expect(results.filter(({ id }) => id.includes("#"))).toMatchObject([{ id: "a #2", flaky: true }]);
  expect((await project.json("clusters")).clusters).toMatchObject([{ suggestion: { label: "flaky" } }]);
});

test("a large run lists some failures, and reports them all", async () => {
  const cases = Array.from({ length: 3000 }, (_, n) => fail(`t${n}`, n % 2 ? "no" : `TypeError: port ${n}`));
  const project = makeProject({ "a.xml": suite(...cases) });
  const first = await project.json("import", "a.xml");
  expect(first).toMatchObject({ exit: 1, causes: 1501, tests: { failed: 3000 } });
  expect(first.failures.length).toBeLessThan(1501);
  project.write({ "b.xml": (await project.text("report", "--format", "junit")).stdout });
  const second = await project.json("import", "b.xml");
  expect(second.tests).toEqual(first.tests);
  expect(second.clusters[0]).toMatchObject({ id: first.clusters[0].id, failures: 1500 });
});

const LOCAL = [
  ["web/a.test.js", "cart > adds 1.5"],
  ["web/a.test.js", "list > adds 1.5"],
  ["web/b.test.js", "list > adds 1.5"],
  ["tests/test_a.py", "TestCart > test_add[1-2]"],
  ["tests/test_b.py", "(whole file)"],
].map(([file, name]) => ({ file, name, standIn: name === "(whole file)" }));

test.for([
  ["Vitest", "web/b.test.js > list > adds 1.5", [2]],
  ["Jest", "cart > cart adds 1.5", [0]],
  ["node:test", "cart > test > adds 1.5", [0]],
  ["Mocha", "cart > adds 1.5 > cart adds 1.5", [0]],
  ["pytest", "pytest > tests.test_a.TestCart > test_add[1-2]", [3]],
  ["pytest, a module that does not load", "pytest > tests.test_b", [4]],
  ["another module", "pytest > tests.test_c.TestCart > test_add[1-2]", []],
  ["another file", "web/c.test.js > cart > adds 1.5", []],
])("a reported name finds its test: %s", ([, name, expected]) => {
  expect(sameTestFinder(LOCAL)({ file: null, name })).toEqual(expected.map((index) => LOCAL[index]));
});

test("fix takes the imported failures that fail here, and skips the rest", async () => {
  const server = await startModel([call("edit", { path: "src/median.js", old_text: BUGGY, new_text: FIXED })]);
  const project = makeProject({
    ...medianProject({ agent: { model: server.config } }),
    "test/other.test.js": nodeTests("", { "red only here": "assert.fail()" }),
    "ci.xml": suite(fail("even"), fail("odd"), fail("unknown")),
  });
  const { id } = await project.json("import", "ci.xml", "--commit", "a".repeat(40));
  const { stdout, stderr, exit } = await project.text("fix", id, "--fixer", "model", "--json");
  expect(stderr).toContain("tested commit aaaaaaaa, and HEAD is");
  expect(JSON.parse(stdout).issues).toMatchObject([
    { title: "even", outcome: "fixed" },
    { title: "odd", outcome: "skipped", spentUsd: 0, reason: expect.stringContaining("passes here") },
    { title: "unknown", outcome: "skipped", spentUsd: 0, reason: expect.stringContaining("no test of that name") },
  ]);
  expect([exit, server.requests.length]).toEqual([1, 1]);
});
