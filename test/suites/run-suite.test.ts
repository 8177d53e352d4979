import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import picomatch from "picomatch";
import { expect, test } from "vitest";
import { suiteSchema } from "../../src/config/suite-schema.ts";
import { runnerOf } from "../../src/runners/runners.ts";
import { need } from "../support/programs.ts";
import { ROOT, writeFiles } from "../support/project.ts";
import { DIALECTS } from "./dialects.ts";
import { roomWith } from "./room.ts";

const NODE = 'const { test, describe, before } = require("node:test");\n';
const VITEST = 'import { test, describe, expect, beforeAll } from "vitest";\n';
const tap = (lines, exit = 0) => ({ runner: "tap", command: `printf '${lines}\\n'; exit ${exit}` });
const outline = ({ tests }) =>
  tests.map(({ name, status, standIn, flaky }) =>
    [status, name, standIn && "stand-in", flaky && "flaky"].filter(Boolean).join(", "),
  );

test.for([
  ["a failure with exit code 0 is red", tap("not ok 1 a\\n1..1"), { doubt: null, tests: [{ status: "failed" }] }],
  ["passes with exit code 1 are doubt", tap("ok 1 a\\n1..1", 1), { doubt: { cause: "disagreement" } }],
  ["only skips are doubt", tap("ok 1 a # SKIP\\n1..1"), { doubt: { cause: "no-tests" } }],
  ["a missing plan is an early exit", tap("ok 1 a"), { doubt: null, tests: [{}, { failure: { kind: "exit" } }] }],
  ["a missing runner is doubt", { runner: "tap", command: "no-such-runner" }, { doubt: { cause: "no-start" } }],
  ["a missing script is doubt", { runner: "tap", command: "node none.js" }, { doubt: { cause: "no-start" } }],
  [
    "a failed build is red",
    { runner: "node", setup: "echo broken; exit 2" },
    { doubt: null, tests: [{ standIn: true, failure: { kind: "build", message: expect.stringContaining("broken") } }] },
  ],
  ["a missing build tool is doubt", { runner: "node", setup: "no-such-tool" }, { doubt: { cause: "no-start" } }],
  [
    "the build comes first",
    { runner: "tap", setup: "printf 'ok 1\\n1..1' > built", command: "cat built" },
    { doubt: null, tests: [{ status: "passed" }] },
  ],
  [
    "one empty report among good ones is doubt",
    { runner: "junit", command: `echo '<testcase name="a"/>' > a.xml; : > b.xml`, reports: "*.xml" },
    { doubt: { cause: "unreadable" } },
  ],
])("%s", async ([, suite, expected]) => {
  const { run } = await roomWith({});
  expect(await run(suite)).toMatchObject(expected);
});

test.for(["best", "copy"])(
  "under pnpm, tests reach hoisted packages, and their own in the room: %s",
  async (isolation) => {
    const files = {
      "app/lib/index.js": 'module.exports = "in the project";',
      "app/a.test.js": 'test("a", () => expect([require("hoisted"), require("lib")]).toEqual([1, "in the room"]));',
      "app/package.json": "{}",
    };
    const prepare = (root) => {
      const store = path.join(root, "app/node_modules/.pnpm");
      writeFiles(store, {
        "jest@30/node_modules/jest/package.json": '{"bin":"start.js"}',
        "jest@30/node_modules/jest/start.js": `require(${JSON.stringify(path.join(ROOT, "node_modules/jest/bin/jest.js"))})`,
        "node_modules/hoisted/index.js": "module.exports = 1;",
      });
      fs.symlinkSync(".pnpm/jest@30/node_modules/jest", path.join(store, "../jest"));
      fs.symlinkSync("../../../lib", path.join(store, "node_modules/lib"));
    };
    const { run, room } = await roomWith(files, { isolation, prepare, borrowed: ["app/node_modules"] });
    writeFiles(room.hostRoot, { "app/lib/index.js": 'module.exports = "in the room";' });
    expect(await run({ runner: "jest", cwd: "app" })).toMatchObject({ doubt: null, tests: [{ status: "passed" }] });
  },
);

// The shared cases try the real ones, where FAIRGREEN_TEST_RUNNERS names an install of them.
test.for([
  ["jest", "22.4.4", 'new (require(process.argv.findLast((word) => word.startsWith("--reporters=")).slice(12)))()'],
  ["vitest", "0.34.6", 'if (process.argv.includes("--no-cache")) process.exit(1)'],
  ["vitest", "1.2.1", 'if (process.argv.includes("--no-cache")) process.exit(1)'],
  ["vitest", "1.4.0", 'if (!process.argv.includes("--no-cache")) process.exit(1)'],
])("%s %s is started in a way that it knows", async ([runner, version, check]) => {
  const prepare = (root) =>
    writeFiles(path.join(root, "app/node_modules", runner), {
      "package.json": JSON.stringify({ version, bin: "start.js" }),
      "start.js": `${check}; console.log("started");`,
    });
  const { run } = await roomWith({ "app/package.json": "{}" }, { prepare, borrowed: ["app/node_modules"] });
  expect((await run({ runner, cwd: "app" })).output).toContain("started");
});

test("Vitest's type tests run without a cache in its package", async () => {
  const { run } = await roomWith({
    "tsconfig.json": '{"compilerOptions":{"module":"preserve","skipLibCheck":true,"lib":["es2022"],"types":[]}}',
    "a.test-d.ts": `import { test } from "vitest";
      test("right", () => { const a: number = 1; });
      test("wrong", () => { const a: string = 1; });`,
  });
  const result = await run({ runner: "vitest", args: ["--typecheck"] });
  expect(outline(result)).toEqual(["passed, right", "failed, wrong"]);
  expect(result.output).not.toContain("tsbuildinfo");
  expect(fs.existsSync(path.join(ROOT, "node_modules/vitest/dist/tsconfig.tmp.tsbuildinfo"))).toBe(false);
});

const goTest = (body) => `package a; import ("flag"; "testing")
var stage = flag.String("stage", "", "")
func TestStage(t *testing.T) { if *stage != "qa" { t.Fatal() }; ${body} }`;

const OWN_OPTIONS = {
  jest: {
    args: ["--testPathIgnorePatterns", "c.test", "d.test", "--test-timeout", "9000", "--watchAll", "false"],
    files: {
      "package.json": "{}",
      "a.test.js": 'test("a", () => {});',
      "b.test.js": 'test("b", () => expect(1).toBe(2));',
      "c.test.js": "ignored(",
      "d.test.js": "ignored(",
    },
  },
  pytest: {
    args: ["--stage", "qa", "-q", "checks"],
    files: {
      "conftest.py": 'def pytest_addoption(parser): parser.addoption("--stage")',
      "checks/test_a.py":
        'def test_a(request): assert request.config.getoption("stage") == "qa"\ndef test_b(): assert 0',
    },
  },
  go: {
    args: ["-stage", "qa", "-args", "-stage=qa"],
    files: { ...DIALECTS.go.files, "app.go": "package a", "a_test.go": goTest(""), "b/b_test.go": goTest("t.Fail()") },
  },
};

test.for(Object.entries(OWN_OPTIONS))(
  "%s: options keep their values, and hide no test",
  async ([runner, own], context) => {
    if (runner !== "jest") need(context, runner);
    const { run } = await roomWith(own.files);
    const suite = { ...DIALECTS[runner].suite, args: own.args };
    const whole = await run(suite);
    expect(whole).toMatchObject({ doubt: null, tests: [{ status: "passed" }, { status: "failed" }] });
    expect(await run(suite, { only: whole.tests.slice(0, 1) })).toMatchObject({
      doubt: null,
      tests: [{ status: "passed" }],
    });
  },
);

test("an aborted run throws the reason", async () => {
  const { run } = await roomWith({});
  const signal = AbortSignal.timeout(100);
  await expect(run({ runner: "tap", command: "sleep 600" }, { signal })).rejects.toMatchObject({
    name: "TimeoutError",
  });
});

test("node:test: groups, hooks, parents, helpers and late errors", async () => {
  const { run } = await roomWith({
    "app/define.js": `${NODE}module.exports = (name) => test(name, () => {});`,
    "app/test/a.js": `${NODE}require("../define.js")("by helper");
      describe("group", () => test("inner", () => {}));
      test("parent", async (t) => { await t.test("child", () => {}); throw new Error("own"); });`,
    "app/test/b.js": `${NODE}test("rejects", () => void Promise.reject(new Error("late")));`,
    "app/test/empty.js": "",
  });
  const suite = { runner: "node", cwd: "app", args: ["--test-reporter", "dot"] };
  const whole = await run(suite);
  expect(outline(whole)).toEqual([
    "passed, by helper",
    "passed, group > inner",
    "passed, parent > child",
    "failed, parent",
    "passed, rejects",
    "failed, (whole file), stand-in",
  ]);
  expect(whole.tests[0].file).toBe("app/test/a.js");
  const narrow = await run(suite, { only: whole.tests.slice(1, 3) });
  expect(outline(narrow)).toEqual(["passed, group > inner", "passed, parent > child", "failed, parent"]);
});

test("Vitest: hooks, retries and rejections, and no snapshot is written", async () => {
  const { run, room } = await roomWith({
    "a.test.js": `${VITEST}let tries = 0;
      describe("group", () => { beforeAll(() => { throw new Error("hook"); }); test("inner", () => {}); });
      test("retried", { retry: 1 }, () => expect(tries++).toBe(1));
      test("snapshot", () => expect(1).toMatchSnapshot());
      test("rejects", async () => { Promise.reject(new Error("late")); await new Promise((go) => setTimeout(go, 20)); });`,
  });
  expect(outline(await run({ runner: "vitest", args: ["-u", "--reporter", "json"] }))).toEqual([
    "failed, group, stand-in",
    "passed, retried, flaky",
    "failed, snapshot",
    "passed, rejects",
    "failed, (whole file), stand-in",
  ]);
  expect(fs.existsSync(path.join(room.hostRoot, "__snapshots__"))).toBe(false);
});

const finder = (place) => `import sys, importlib.util
MAPPING = {"stats": ${JSON.stringify(place)}}
class Finder:
    def find_spec(name, path=None, target=None):
        return importlib.util.spec_from_file_location(name, MAPPING[name] + "/__init__.py") if name in MAPPING else None
sys.meta_path.append(Finder)`;

test.for([
  [
    "a path file",
    (source) => ({ "stats.pth": source }),
    { doubt: null, tests: [{ status: "failed" }, { status: "failed" }] },
  ],
  [
    "setuptools' finder",
    (source) => ({ "stats.pth": "import __editable___stats", "__editable___stats.py": finder(`${source}/stats`) }),
    { doubt: null, tests: [{ status: "failed" }, { status: "failed" }] },
  ],
  [
    "an unknown finder, which is doubt",
    (source) => ({ "stats.pth": "import other", "other.py": finder(`${source}/stats`) }),
    { doubt: { message: expect.stringContaining("src/stats/__init__.py from your own tree") } },
  ],
])("in a plain copy, a virtual environment's editable install by %s", async ([, install, expected], context) => {
  need(context, "pytest");
  const python = (program, code) => execFileSync(program, ["-c", code], { encoding: "utf8" }).trim();
  const prepare = (root) => {
    const environment = path.join(root, "env");
    execFileSync("python3", ["-m", "venv", "--without-pip", "--system-site-packages", environment]);
    const packages = python(path.join(environment, "bin/python"), "import site; print(site.getsitepackages()[0])");
    const pytestHome = python("python3", "import pytest; print(pytest.__path__[0] + '/..')");
    writeFiles(packages, { "runner.pth": pytestHome, ...install(path.join(root, "src")) });
  };
  const { run, room } = await roomWith(
    {
      "src/stats/__init__.py": "GOOD = True",
      "test_stats.py": `import stats, subprocess, sys
def test_here(): assert stats.GOOD
def test_in_child(): subprocess.run([sys.executable, "-c", "import stats; assert stats.GOOD"], check=True)`,
    },
    { isolation: "copy", borrowed: ["env"], prepare },
  );
  writeFiles(room.hostRoot, { "src/stats/__init__.py": "GOOD = False" });
  expect(await run({ runner: "pytest" })).toMatchObject(expected);
});

test.for([
  [{ runner: "node", args: ["--import", "./src/app.js", "checks/a.js"] }, ["checks/a.js"]],
  [{ runner: "vitest", args: ["src/app.js", "--config", "checks/a.js"] }, []],
  [{ runner: "tap", command: "node node_modules/tap/bin/tap.js --tap checks/*.js" }, ["checks/a.js"]],
  [{ runner: "tap", command: "node src/app.js && tape -r ./src/app.js 'checks/*.js' > out.tap" }, ["checks/a.js"]],
])("the test files of %j", ([input, expected]) => {
  const suite = { ...suiteSchema.parse(input), name: "unit" };
  const isTest = picomatch(runnerOf(suite).testFiles(suite), { dot: true });
  expect(
    ["checks/a.js", "src/app.js", "node_modules/tap/bin/tap.js", "out.tap"].filter((file) => isTest(file)),
  ).toEqual(expected);
});
