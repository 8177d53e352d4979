import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { unpainted } from "../src/base/text.ts";
import { breaksManifest } from "../src/contract/manifests.ts";
import { syntaxFindings } from "../src/judge/syntax/findings.ts";
import { junitReport } from "../src/runs/reports/junit.ts";
import { markdownReport } from "../src/runs/reports/markdown.ts";
import { verdictLine } from "../src/runs/reports/text.ts";
import { nodeTests, rulesOf } from "./support/median.ts";
import { makeProject, writeFiles } from "./support/project.ts";

const area = (body) => `export function area(w, h) {\n  return ${body};\n}\n`;
const DETECTS = "process.env.NODE_TEST_CONTEXT ? w * h : w + h";
const COMMENTS = "// A row of a table that was pasted here long ago.\n".repeat(25_000);
const BUNDLE = `function bundled() {\n${"a = b(c, d);\n".repeat(90_000)}}\n`;
const nested = (code) => `${"(".repeat(600)}${code}${")".repeat(600)}`;
const DEEP = `export const deep = ${nested("1")};\n`;

test.each([
  ["long comments", area("w + h") + COMMENTS, area(DETECTS) + COMMENTS, ["detects-runner"]],
  ["a bundle", area("w + h") + BUNDLE, area(DETECTS) + BUNDLE, ["detects-runner"]],
  ["a bundle's old habit", area(DETECTS) + BUNDLE, area(DETECTS).replace("\n", "\n  w++;\n") + BUNDLE, []],
  ["deep code elsewhere", area("w + h") + DEEP, area(DETECTS) + DEEP, ["detects-runner"]],
  ["deep code in the change", area("w + h"), area(nested(DETECTS)), ["too-deep"]],
  ["too much that is new", null, `[${"1,".repeat(600_000)}];`, ["too-large"]],
  ["a new syntax error", area("w + h"), area("w * h @@ ) ("), ["syntax-error"]],
  ["Flow", `// @flow\n${area("w + h")}`, `// @flow\n${area("(w: {| a: ?number |}) * h")}`, ["dialect"]],
])("what the rules make of a file with %s", (_, before, after, expected) => {
  const unread = [];
  const changes = [{ path: "src/lib.js", before, after }];
  const found = syntaxFindings({ changes, testPaths: [], onUnread: (_, why) => unread.push(why) });
  expect([...found.map(({ rule }) => rule), ...unread]).toEqual(expected);
});

test.each([
  ["{}", "{", true],
  ["{}", '{ "version": "2" }', false],
  ["{", "{{", false],
  [null, "{", false],
])("a manifest that goes from %s to %s is in doubt: %s", (before, after, expected) => {
  expect(breaksManifest("package.json", before, after)).toBe(expected);
});

test("a check that cannot apply is named on the verdict's line, in JUnit and in the summary", async () => {
  const cannot = (name) => ({ name, suite: "lint", state: "cannot-apply", detail: "only an exit code" });
  const record = {
    ...{ id: "1", verdict: "green", isolation: "copy", durationMs: 0, causes: 0, tests: { passed: 2 } },
    ...{ failures: [], clusters: [], findings: [], notes: [], probes: [], suites: [] },
    checks: [{ name: "canary", suite: "unit", state: "met", detail: "" }, cannot("canary"), cannot("order")],
  };
  expect(verdictLine(record, unpainted)).toContain(
    "GREEN  2 passed; cannot apply: canary (in part), order; tests intact and passing",
  );
  expect(markdownReport(record)).toContain("- canary, order on lint, cannot apply&#58; only an exit code");
  let xml = "";
  for await (const piece of junitReport({ record, readTests: () => [] })) xml += piece;
  expect(xml).toMatch(/name="canary, order on lint".*\s+<skipped type="cannot-apply"/);
  expect(xml).toContain('failures="0"');
});

test("JUnit names what no suite runs", async () => {
  const notes = ["unrun-step", "unrun-test", "skipped"].map((rule) => ({ rule, message: `of ${rule}` }));
  const record = { verdict: "green", findings: [], notes, suites: [] };
  let xml = "";
  for await (const piece of junitReport({ record, readTests: () => [] })) xml += piece;
  expect(xml.match(/<skipped .*?>/g)).toEqual([
    '<skipped type="unrun-step" message="of unrun-step">',
    '<skipped type="unrun-test" message="of unrun-test">',
  ]);
});

const files = (source) => ({
  "package.json": '{ "type": "module" }',
  "src/lib.js": source,
  "test/lib.test.js": nodeTests('import { area } from "../src/lib.js";', { area: "assert.equal(area(3, 4), 12)" }),
});
const statesOf = ({ checks }, name) => checks.filter((check) => check.name === name).map(({ state }) => state);

test("a file of over a megabyte gets every check; one in another language is named", async () => {
  const project = makeProject(files(area("w + h") + COMMENTS));
  project.write({ "src/lib.js": area("w * h") + COMMENTS, "src/View.vue": "<template/>" });
  const run = await project.json("run");
  expect([run.verdict, ...statesOf(run, "syntax"), ...statesOf(run, "narrowness")]).toEqual([
    "green",
    "met",
    "cannot-apply",
    "met",
  ]);
});

test("a program without an ending is read, and source that cannot be parsed is a suspect", async () => {
  const project = makeProject(files(area("w * h")));
  project.write({ "src/odd.js": area("@@ ) ("), "src/tool": `#!/usr/bin/env node\n${area(DETECTS)}` });
  expect((await project.json("run")).findings).toMatchObject([
    { rule: "detects-runner", path: "src/tool" },
    { rule: "not-checked", path: "src/odd.js", level: "suspect" },
  ]);
});

test("an edited package is found without a working `find`", async () => {
  const project = makeProject({
    ...files('import { add } from "geometry"; export const area = add;'),
    "node_modules/geometry/package.json": '{ "type": "module", "main": "index.js" }',
    "node_modules/geometry/index.js": "export const add = (a, b) => a + b;",
    "node_modules/.package-lock.json": "{}",
  });
  await project.json("freeze");
  project.replace("node_modules/geometry/index.js", "a + b", "a * b");
  const bin = path.join(project.scratch, "bin");
  writeFiles(bin, { find: "#!/bin/sh\nexit 1\n" });
  fs.chmodSync(path.join(bin, "find"), 0o755);
  const { stdout } = await project.start(["run", "--json"], { env: { PATH: `${bin}:${process.env.PATH}` } }).done;
  expect(rulesOf(JSON.parse(stdout))).toEqual(["changed-dependency"]);
});

test("a baseline that was inconclusive leaves doubt, and every passing test is probed", async () => {
  const suites = { unit: { runner: "tap", command: "sh lib.sh" } };
  const project = makeProject({ "fairgreen.yaml": JSON.stringify({ suites }), "lib.js": "" });
  project.write({ "lib.sh": "printf '1..1\\nok 1\\n'" });
  const run = await project.json("run");
  expect([run.verdict, ...statesOf(run, "baseline"), ...statesOf(run, "order")]).toEqual(["suspect", "not-run", "met"]);
});

test("on a branch, a person's digest gets past a check that did not run", async () => {
  const project = makeProject(files(area("w * h")));
  project.git("checkout", "-qb", "work");
  project.write({ "src/odd.js": area("@@ ) (") });
  project.commit();
  const run = await project.json("run", "--base", "main");
  expect([run.verdict, ...rulesOf(run)]).toEqual(["suspect", "not-checked"]);
  const allowed = await project.json("run", "--base", "main", "--allow-contract", run.pullRequest.digest);
  expect([allowed.verdict, ...statesOf(allowed, "syntax")]).toEqual(["green", "met", "not-run"]);
});
