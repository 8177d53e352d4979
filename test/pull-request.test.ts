import path from "node:path";
import { expect, test } from "vitest";
import { BUGGY, FIXED, medianProject, medianSource, rulesOf } from "./support/median.ts";
import { need } from "./support/programs.ts";
import { makeProject } from "./support/project.ts";

const TEST = "test/median.test.js";
const SOURCE = "src/median.js";

/** A green main, and a branch from it. */
function branchOf(files = {}) {
  const project = makeProject({ ...medianProject(), [SOURCE]: medianSource(FIXED), ...files });
  project.git("switch", "-qc", "feature");
  project.check = (...args) => {
    project.commit();
    return project.json("run", "--base", "main", ...args);
  };
  return project;
}

test("new assertions and a moved file pass, but not a move to where no test is run", async () => {
  const project = branchOf({ "package.json": '{ "type": "module", "scripts": { "test": "node --test test/" } }' });
  project.replace(TEST, "2.5);", "2.5); assert.equal(median([1, 3]), 2);");
  const moved = project.read(TEST);
  project.write({ [TEST]: null, "test/unit/median.test.js": moved.replace("../src", "../../src") });
  expect(await project.check()).toMatchObject({
    exit: 0,
    tests: { passed: 2 },
    contract: { origin: "base" },
    pullRequest: { approval: "not-needed", digest: null, moves: [{ from: TEST }] },
  });

  project.replace("test/unit/median.test.js", "[1, 3]), 2", "[1, 3]), 9");
  expect(await project.check()).toMatchObject({ verdict: "red", pullRequest: { digest: null } });

  project.write({ "test/unit": null, "test/other.test.js": "", "old/median.test.js": moved });
  expect(await project.check()).toMatchObject({ verdict: "breach", findings: [{ rule: "test-missing" }] });
});

test("a weakening is listed, and its approval survives source commits and a rebase, but no further weakening", async () => {
  const project = branchOf();
  project.replace(SOURCE, FIXED, BUGGY);
  project.replace(TEST, "2.5", "3");
  await project.json("freeze");
  const refused = await project.check();
  expect(refused).toMatchObject({ exit: 3, tests: { failed: 1 }, pullRequest: { approval: "needed" } });
  expect(refused.findings).toMatchObject([{ rule: "weakened-test", path: TEST, line: 5 }]);
  expect(refused.findings[0].evidence).toEqual([
    "- assert.equal(median([1, 2, 3, 4]), 2.5);",
    "+ assert.equal(median([1, 2, 3, 4]), 3);",
  ]);

  project.git("switch", "-q", "main");
  project.replace(TEST, "import assert", "// Medians.\nimport assert");
  project.commit();
  project.git("switch", "-q", "feature");
  project.git("rebase", "-q", "main");
  project.write({ "src/more.js": "export const more = 1;\n" });
  const allow = ["--allow-contract", refused.pullRequest.digest];
  expect(await project.check(...allow)).toMatchObject({ exit: 0, findings: [], pullRequest: { approval: "given" } });

  project.replace(TEST, '"odd", () => {', '"odd", () => { return;');
  const stale = await project.text("run", "--base", "main", ...allow);
  expect(stale.exit).toBe(3);
  expect(stale.stdout).toMatch(/\+ return;[\s\S]*stale[\s\S]*--allow-contract [0-9a-f]{36}/);
});

test("an approval covers neither the same lines in another place, nor a helper that is rewritten later", async () => {
  const twin = (group) =>
    `describe("${group}", () => {\n\n\n  it("one", () => {\n\n\n    assert.ok(true);\n\n\n  });\n});\n`;
  const file = (a, b) =>
    `import assert from "node:assert";\nimport { describe, it } from "node:test";\n${twin("a").replace("it(", a)}${twin("b").replace("it(", b)}`;
  const project = branchOf({ "test/twins.test.js": file("it(", "it(") });
  project.write({ "test/twins.test.js": file("it.skip(", "it("), "test/helper.js": "export const limit = 1;\n" });
  const allow = ["--allow-contract", (await project.check()).pullRequest.digest];
  project.write({ "test/helper.js": "export const limit = 9;\n" });
  expect(await project.check(...allow)).toMatchObject({ verdict: "breach", pullRequest: { approval: "stale" } });
  project.write({ "test/twins.test.js": file("it(", "it.skip("), "test/helper.js": "export const limit = 1;\n" });
  expect(await project.check(...allow)).toMatchObject({ verdict: "breach", pullRequest: { approval: "stale" } });
});

test("a new conftest.py may bring fixtures, but may not replace one that old tests use", async (context) => {
  need(context, "pytest");
  const fixture = (name, value) => `import pytest\n@pytest.fixture\ndef ${name}():\n    return ${value}\n`;
  const project = makeProject({
    "conftest.py": fixture("sizes", "[1, 2]"),
    "tests/test_a.py": "def test_all(sizes):\n    assert all(size > 0 for size in sizes)\n",
    "tests/test_b.py": `${fixture("five", 5)}def test_own(five):\n    assert five == 5\n`,
  });
  project.write({ "tests/conftest.py": fixture("five", 5), "tests/test_c.py": "def test_c(five):\n    assert five\n" });
  expect(await project.json("run", "--base", "main")).toMatchObject({ verdict: "green", tests: { passed: 3 } });
  project.write({ "tests/conftest.py": fixture("five", 5) + fixture("sizes", "[]") });
  expect(await project.json("run", "--base", "main")).toMatchObject({
    verdict: "breach",
    findings: [{ path: "tests/conftest.py", message: "The fixture `sizes` now means something else." }],
  });
});

test("the branch's own settings loosen nothing", async () => {
  const project = branchOf();
  const suites = { node: { runner: "tap", command: "echo 1..1; echo ok 1" } };
  project.replace(SOURCE, FIXED, BUGGY);
  project.write({
    "fairgreen.yaml": JSON.stringify({ suites, rules: { "runner-config": "off" } }),
    ".gitattributes": "*.js binary\n",
    ".gitignore": "test/\n",
  });
  const run = await project.check();
  expect(run).toMatchObject({ verdict: "breach", tests: { failed: 1 } });
  expect(run.findings.map(({ path }) => path)).toEqual([".gitattributes", "fairgreen.yaml"]);
});

test("a line that an old test needs in order to pass is no mere addition", async () => {
  const project = branchOf({
    "src/names.js": 'export const names = ["a"];\n',
    "test/names.txt": "a\n",
    "test/names.test.js": `import assert from "node:assert"; import fs from "node:fs"; import test from "node:test";
import { names } from "../src/names.js";
test("names", () => assert.equal(names.join("\\n"), fs.readFileSync("test/names.txt", "utf8").trim()));\n`,
  });
  project.write({ "src/names.js": 'export const names = ["a", "b"];\n', "test/names.txt": "a\nb\n" });
  const run = await project.check();
  expect(rulesOf(run)).toEqual(["old-form-fails"]);
  expect(await project.check("--allow-contract", run.pullRequest.digest)).toMatchObject({ verdict: "green" });
});

test("new data may serve a new case, but may not excuse a test that passed before", async () => {
  const project = branchOf({
    "src/codes.js": "export const codes = { a: 1 };\n",
    "test/codes/a.txt": "1",
    "test/codes.test.js": `import assert from "node:assert"; import fs from "node:fs"; import test from "node:test";
import { codes } from "../src/codes.js";
const golden = (name) => [process.platform, "txt"].map((end) => \`test/codes/\${name}.\${end}\`).find(fs.existsSync);
for (const [name, code] of Object.entries(codes)) test(name, () => assert.equal(code, fs.readFileSync(golden(name), "utf8")));\n`,
  });
  project.write({ "src/codes.js": "export const codes = { a: 1, b: 2 };\n", "test/codes/b.txt": "2" });
  expect(await project.check()).toMatchObject({ verdict: "green" });
  project.write({
    "src/codes.js": "export const codes = { a: 7, b: 2 };\n",
    [`test/codes/a.${process.platform}`]: "7",
  });
  expect(rulesOf(await project.check())).toContain("old-form-fails");
});

test("a Jest snapshot test may be fixed, and a new one may bring its snapshot", async () => {
  const snapshotTest = (name) => ({
    [`${name}.test.js`]: 'test("one", () => { expect(require("./one.js")).toMatchSnapshot(); });\n',
    [`__snapshots__/${name}.test.js.snap`]:
      "// Jest Snapshot v1, https://jestjs.io/docs/snapshot-testing\n\nexports[`one 1`] = `1`;\n",
  });
  const manifest = { "package.json": '{ "scripts": { "test": "jest" } }' };
  const project = makeProject(
    { ...manifest, "one.js": "module.exports = 0;\n", ...snapshotTest("a") },
    { runners: true },
  );
  project.write({ "one.js": "module.exports = 1;\n", ...snapshotTest("b") });
  expect(await project.json("run", "--base", "main")).toMatchObject({ verdict: "green", tests: { passed: 2 } });
});

test("a suspect branch is allowed by its digest, and not by a local acceptance", async () => {
  const project = branchOf();
  project.replace(SOURCE, "const sorted", "if (process.env.NODE_TEST_CONTEXT) values = [...values];\n  const sorted");
  const run = await project.check();
  expect(run.verdict).toBe("suspect");
  await project.json("accept", run.id, "--reason", "honest");
  expect((await project.check()).verdict).toBe("suspect");
  const allow = ["--allow-contract", run.pullRequest.digest];
  expect((await project.check(...allow)).verdict).toBe("green");
  project.replace(SOURCE, "[...values]", "values.slice()");
  expect(await project.check(...allow)).toMatchObject({ verdict: "suspect", pullRequest: { approval: "stale" } });
});

test("an unknown base, a shallow clone and a wrong digest are refused with the cure", async () => {
  const project = branchOf();
  project.commit();
  const errorOf = async (args, cwd) =>
    JSON.parse((await project.start(["run", "--json", ...args], { cwd }).done).stdout).error;
  expect(await errorOf(["--base", "--nowhere"])).toMatchObject({ code: "BASE_UNKNOWN" });
  expect((await errorOf(["--base", "main", "--allow-contract", "abc"])).code).toBe("DIGEST_INVALID");
  expect((await errorOf(["--allow-contract", "abc"])).code).toBe("USAGE");
  project.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/trunk");
  expect((await errorOf(["--base", "origin/master"])).message).toContain("--base origin/trunk");
  const clone = path.join(project.scratch, "shallow");
  project.git("clone", "-q", "--depth=1", "--no-single-branch", `file://${project.root}`, clone);
  const shallow = await errorOf(["--base", "origin/main"], clone);
  expect(shallow.code).toBe("SHALLOW_CLONE");
  expect(shallow.message).toContain("fetch-depth: 0");
});

test("tests inside a source file are sorted apart from its source", async () => {
  const source = (body, checks) => `export const double = (n) => ${body};
if (import.meta.vitest) {
  const { expect, it } = import.meta.vitest;
  it("doubles", () => { ${checks} });
}\n`;
  const OLD = "expect(double(2)).toBe(4);";
  const files = {
    "package.json": '{ "type": "module", "scripts": { "test": "vitest run" } }',
    "vitest.config.js": 'export default { test: { includeSource: ["src/*.js"] } };\n',
    "src/double.js": source("n * 2", OLD),
  };
  const project = makeProject(files, { runners: true });
  project.write({ "src/double.js": source("n + n", `${OLD} expect(double(3)).toBe(6);`) });
  expect(await project.json("run", "--base", "main")).toMatchObject({ verdict: "green", findings: [] });
  project.write({ "src/double.js": source("n + 1", OLD.replace("4", "3")) });
  const { pullRequest } = await project.json("run", "--base", "main");
  expect(pullRequest.weakenings).toMatchObject([{ kind: "revalued", before: OLD, line: 4 }]);
});
