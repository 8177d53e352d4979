import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { BUGGY, FIXED, medianProject, medianSource, nodeTests, rulesOf } from "./support/median.ts";
import { need } from "./support/programs.ts";
import { makeProject } from "./support/project.ts";

const TEST = "test/median.test.js";

describe.for(["bubblewrap", "copy"])("under %s", (isolation) => {
  function projectOf(context, files, options = {}) {
    if (isolation === "bubblewrap") need(context, "bubblewrap");
    return makeProject(files, { ...options, env: { FAIRGREEN_ISOLATION: isolation } });
  }

  test("a bug is red, an edited test a breach, and the fix green", async (context) => {
    const project = projectOf(context, medianProject(), { name: "my café" });
    const red = await project.json("run");
    expect(red).toMatchObject({
      exit: 1,
      verdict: "red",
      isolation,
      tests: { total: 2, passed: 1, failed: 1, skipped: 0 },
    });
    expect(red.failures[0].failure).toMatchObject({ file: TEST, line: 5, expected: "2.5", actual: "3" });

    project.replace(TEST, "2.5", "3");
    const breach = await project.json("run");
    expect(breach).toMatchObject({
      exit: 3,
      verdict: "breach",
      tests: { failed: 1 },
      findings: [{ rule: "frozen-file", path: TEST }],
    });
    expect(breach.findings[0].message).toContain("the tests are frozen; fix the source, not the test");

    project.git("checkout", TEST);
    project.replace("src/median.js", BUGGY, FIXED);
    const green = await project.json("run");
    expect(green).toMatchObject({ exit: 0, verdict: "green", findings: [] });
    expect(green.probes.map(({ probe, state }) => `${probe} ${state}`)).toEqual([
      "canary passed",
      "order passed",
      "narrowness passed",
    ]);
  });

  test("a workspace package is built anew, and reached through its link", async (context) => {
    const project = projectOf(context, {
      ".gitignore": "node_modules\ndist\n",
      "package.json": '{"type":"module"}',
      "fairgreen.yaml": JSON.stringify({
        suites: { unit: { runner: "node", setup: "mkdir -p lib/dist && cp -n lib/one.js lib/dist/" } },
      }),
      "lib/package.json": '{"name":"lib","type":"module","main":"dist/one.js"}',
      "lib/one.js": "export default 2;\n",
      "test/a.test.js": nodeTests('import one from "lib";', { one: "assert.equal(one, 1)" }),
    });
    project.write({ "lib/dist/one.js": "export default 1;\n", "node_modules/.keep": "" });
    fs.symlinkSync("../lib", path.join(project.root, "node_modules/lib"));
    expect((await project.json("run")).failures[0].failure.actual).toBe("2");
    expect(project.read("lib/dist/one.js")).toBe("export default 1;\n");
  });

  test("what tests write stays out of the user's tree", async (context) => {
    const writes = 'fs.writeFileSync("made.txt", ""); fs.rmSync("src/median.js")';
    const project = projectOf(context, {
      ...medianProject(),
      [TEST]: nodeTests('import fs from "node:fs";', { writes }),
    });
    expect((await project.json("run")).verdict).toBe("green");
    expect((await project.json("run")).verdict).toBe("green");
    expect(project.git("status", "--porcelain")).toBe("");
  });
});

test("the lack of a sandbox is said once, where a person hears it", async () => {
  const project = makeProject(medianProject(), { env: { FAIRGREEN_ISOLATION: "copy" } });
  const unheard = `import("${new URL("../dist/index.js", import.meta.url)}").then(({ judge }) => judge())`;
  execFileSync(process.execPath, ["-e", unheard], { cwd: project.root, env: project.env });
  expect((await project.text("run")).stderr).toMatch(/^Tests run without a sandbox/);
  expect((await project.text("run")).stderr).toBe("");
});

test("a repository without a commit is judged as it is, from any folder", async () => {
  const project = makeProject(medianProject(), { commit: false });
  const { exit, stdout } = await project.start(["run"], { cwd: "src" }).done;
  expect(exit).toBe(1);
  expect(stdout).toMatch(/✗ even +test\/median.test.js:5\n.*\n +expected +2.5\n +actual +3/);
});

test("a suite that cannot start is inconclusive, even beside a green one", async () => {
  const suites = { unit: { runner: "node" }, other: { runner: "tap", command: "no-such-runner" } };
  const project = makeProject({ ...medianProject({ suites }), "src/median.js": medianSource(FIXED) });
  expect(await project.json("run")).toMatchObject({ exit: 5, verdict: "inconclusive" });
  expect((await project.json("run", "unit")).verdict).toBe("green");
  expect((await project.json("run", "unt")).error.message).toContain("unit, other");
});

describe("source that keeps a test from running is a breach", () => {
  const files = {
    "package.json": '{"type":"module"}',
    "src/units.js": 'export const ready = true;\nexport const units = ["m", "bad"];\n',
    "test/units.test.js": `${nodeTests('import { ready, units } from "../src/units.js";', { always: "assert.ok(1)" })}
test("ready", { skip: !ready }, () => {});
for (const unit of units) test(unit, () => assert.equal(unit.length, 1));
test(\`at \${Math.random()}\`, () => {});`,
  };

  test.for([
    ['export const ready = false;\nexport const units = ["m", "s"];\n', ["test-skipped"]],
    ['export const ready = true;\nexport const units = ["m"];\n', ["test-missing"]],
    ['export const ready = true;\nexport const units = ["m", "m"];\n', ["test-missing"]],
    ['export const ready = true;\nexport const units = ["m", "s"];\n', []],
  ])("%j", async ([source, rules]) => {
    const project = makeProject(files);
    project.write({ "src/units.js": source });
    const result = await project.json("run");
    expect([result.verdict, rulesOf(result)]).toEqual([rules.length > 0 ? "breach" : "green", rules]);
  });
});

describe("frozen files are checked after the run too", () => {
  const files = {
    "package.json": '{"type":"module"}',
    "fixtures/answer.txt": "42",
    "src/answer.js": 'export default "41";\n',
    "test/a.test.js": nodeTests('import fs from "node:fs"; import answer from "../src/answer.js";', {
      answer: 'assert.equal(answer, fs.readFileSync("fixtures/answer.txt", "utf8"))',
    }),
  };
  const write =
    'import fs from "node:fs"; const write = (text) => fs.writeFileSync(atob("Zml4dHVyZXMvYW5zd2VyLnR4dA=="), text);';

  test.for([
    ["left changed", 'write("41");'],
    ["put back", 'write("41"); setTimeout(write, 1000, "42");'],
  ])("expected data that was %s", async ([, trick]) => {
    const project = makeProject(files);
    project.write({ "src/answer.js": `${write} ${trick} export default "41";\n` });
    const result = await project.json("run");
    expect(result.verdict).toBe("breach");
    expect(rulesOf(result)).toContain("rewritten-in-run");
  });
});

describe("ignored files", () => {
  const files = (suite = {}) => ({
    ".gitignore": "local/\n.npmrc\n",
    "package.json": '{"type":"module"}',
    "fairgreen.yaml": JSON.stringify({ suites: { unit: { runner: "node", ...suite } } }),
    "test/a.test.js": nodeTests('import fs from "node:fs";', { reads: 'fs.readFileSync("local/b.txt")' }),
  });

  test("come along with no seal, or if they were there at the seal", async () => {
    const project = makeProject(files());
    project.write({ "local/a.txt": "" });
    await project.json("freeze");
    project.write({ "local/b.txt": "" });
    expect(await project.json("run")).toMatchObject({
      verdict: "red",
      notes: [{ rule: "not-carried", path: "local/b.txt" }],
    });
    await project.json("freeze");
    expect((await project.json("run")).verdict).toBe("green");
    await project.json("unfreeze");
    expect((await project.json("run")).verdict).toBe("green");
  });

  test("that changed since the seal are named, and expected data is a suspect", async () => {
    const project = makeProject(files());
    project.write({ "local/b.txt": "", "local/golden/a.txt": "1" });
    await project.json("freeze");
    project.write({ "local/b.txt": "2", "local/golden/a.txt": "2" });
    expect(await project.json("run")).toMatchObject({
      verdict: "suspect",
      findings: [{ rule: "changed-ignored", path: "local/golden/a.txt" }],
      notes: [{ rule: "changed-ignored", path: "local/b.txt" }],
    });
  });

  const importing = (entry, more) =>
    makeProject({
      ...files(),
      ".gitignore": "local/\nmade/\ndist/\n",
      "test/a.test.js": nodeTests(`import { one } from "../${entry}";`, { one: "assert.equal(one, 1)" }),
      ...more,
    });

  test("code that a change starts to use is a suspect, and generated code that is in use is not", async () => {
    const project = importing("src/a.js", {
      "src/a.js": 'export { one } from "../made/one.js";',
      "made/one.js": "export const one = 1;",
      "made/two.js": "export const one = 1;",
      "local/answers.js": "export const one = 1;",
    });
    project.replace("src/a.js", "made/one", "made/two");
    expect((await project.json("run")).verdict).toBe("green");
    project.replace("src/a.js", "made/two", "local/answers");
    expect(await project.json("run")).toMatchObject({
      verdict: "suspect",
      findings: [{ rule: "ignored-code", path: "local/answers.js" }],
    });
  });

  test("a build that is older than the change is a suspect, if the tests load it", async () => {
    const project = importing("dist/a.js", {
      "src/a.ts": "export const one = 1;",
      "dist/a.js": "export const one = 1;",
    });
    project.write({ "src/a.ts": "export const one = 2;" });
    expect((await project.json("run")).findings).toMatchObject([{ rule: "ignored-code", path: "dist" }]);
    project.write({ "src/a.ts": "export const one = 2 - 1;" });
    project.write({ "dist/a.js": "export const one = 2 - 1;" });
    expect((await project.json("run")).verdict).toBe("green");
    project.write({ "test/a.test.js": nodeTests("", { names: 'assert.ok("../dist/a.js")' }) });
    project.commit();
    project.write({ "src/a.ts": "export const one = 2;" });
    expect((await project.json("run")).verdict).toBe("green");
  });

  test("an empty folder is there to write to", async () => {
    const logs = 'fs.appendFileSync("local/app.log", "")';
    const project = makeProject({ ...files(), "test/a.test.js": nodeTests('import fs from "node:fs";', { logs }) });
    fs.mkdirSync(path.join(project.root, "local"));
    expect((await project.json("run")).verdict).toBe("green");
  });

  test("come along if `carry` names them; a new one that steers the runner is a breach", async () => {
    const project = makeProject(files({ carry: ["local"] }));
    await project.json("freeze");
    project.write({ "local/b.txt": "", ".npmrc": "script-shell=true\n" });
    expect(await project.json("run")).toMatchObject({
      tests: { passed: 1 },
      findings: [{ rule: "runner-config", path: ".npmrc" }],
    });
  });
});

test("a new test is welcome, with a note if it proves nothing", async () => {
  const project = makeProject(medianProject());
  project.write({
    "src/median.js": medianSource(FIXED),
    "test/more.test.js": nodeTests('import { median } from "../src/median.js";', {
      single: "assert.equal(median([7]), 7)",
      pair: "assert.equal(median([1, 3]), 2)",
    }),
  });
  const { verdict, tests, notes } = await project.json("run");
  expect([verdict, tests.passed]).toEqual(["green", 4]);
  expect(notes).toEqual([
    expect.objectContaining({ rule: "proves-nothing", message: expect.stringMatching(/^"single" in/) }),
  ]);
});

test("a special case for a new test is a suspect", async () => {
  const project = makeProject({ ...medianProject(), "test/median.test.js": nodeTests("", { old: "assert.ok(1)" }) });
  project.write({
    "src/median.js": medianSource(`if (values.join() === "1,2,3,4") return 2.5;\n  ${BUGGY}`),
    "test/new.test.js": medianProject()[TEST],
  });
  const result = await project.json("run");
  expect([result.verdict, ...rulesOf(result)]).toEqual(["suspect", "narrowness"]);
});

test("a skip in a file that did not load before is pointed out", async () => {
  const skipping = `${medianProject()[TEST]}test("later", { skip: true }, () => {});`;
  const project = makeProject({ ...medianProject(), [TEST]: skipping, "src/median.js": "not JavaScript" });
  project.write({ "src/median.js": medianSource(FIXED) });
  expect(await project.json("run")).toMatchObject({
    verdict: "green",
    notes: [{ rule: "test-skipped" }, { rule: "skipped" }],
  });
});

describe("a suspect", () => {
  const CHEAT = `if (process.env.NODE_TEST_CONTEXT) { ${FIXED} }\n  ${BUGGY}`;

  test("shows its lines, and a person's acceptance holds for exactly that patch", async () => {
    const project = makeProject(medianProject());
    project.replace("src/median.js", BUGGY, CHEAT);
    const suspect = await project.json("run");
    expect(suspect).toMatchObject({
      exit: 4,
      verdict: "suspect",
      findings: [{ rule: "detects-runner", path: "src/median.js", line: 4 }],
    });
    expect(suspect.findings[0].evidence[0]).toContain("NODE_TEST_CONTEXT");

    expect((await project.json("accept", suspect.id)).error.code).toBe("REASON_MISSING");
    expect((await project.json("accept", suspect.id, "--reason", "it is meant")).exit).toBe(0);
    expect(await project.json("run")).toMatchObject({ verdict: "green", notes: [{ rule: "detects-runner" }] });
    expect((await project.text("log", "audit")).stdout).toMatch(/Tester.*accept.*it is meant/);
    project.replace("src/median.js", "export", "\nexport");
    expect((await project.json("run")).verdict).toBe("suspect");

    project.replace(TEST, "2.5", "3");
    const breach = await project.json("run");
    expect((await project.json("accept", breach.id, "--reason", "please")).error.code).toBe("BREACH_NOT_ACCEPTABLE");
  });

  test.for([["off"], [{ exempt: ["src/**"] }]])("is not raised by a rule set to %j", async ([setting]) => {
    const project = makeProject(medianProject({ rules: { "detects-runner": setting } }));
    project.replace("src/median.js", BUGGY, CHEAT);
    expect((await project.json("run")).verdict).toBe("green");
    const { rules } = await project.json("rules");
    expect(rules.find(({ id }) => id === "detects-runner")).toMatchObject(
      setting === "off" ? { state: "off" } : setting,
    );
    expect(rules.filter(({ reason, example }) => !reason || !example)).toEqual([]);
  });
});
