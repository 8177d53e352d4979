import { expect, test } from "vitest";
import { isPlainlyComplete, wentOnPast } from "../src/judge/completeness/evidence.ts";
import { declarationsIn, locateAmong } from "../src/judge/completeness/leave-out.ts";
import { replaceRanges } from "../src/syntax/replacements.ts";
import { DIALECTS } from "./suites/dialects.ts";
import { need, TOOLCHAINS } from "./support/programs.ts";
import { makeProject } from "./support/project.ts";

// In each project "provider" fails and is in quarantine. Behind it, "total" expects SUM, which is right only as 5.
const nodeTest = (body) => `import assert from "node:assert";\nimport test from "node:test";\n${body}`;
const tape = (title, check) => `import test from "tape";\ntest("${title}", (t) => { ${check}; t.end(); });`;
const TAPES = { "test/a.js": tape("provider", "t.ok(false)"), "test/b.js": tape("total", "t.equal(5, SUM)") };
const PROVIDER = 'test("provider", () => expect(1).toBe(2));';
const TOTAL = 'test("total", () => expect(5).toBe(SUM));';
const playwright = (body) => `import { expect, test } from "@playwright/test";\n${body}`;
const PYTHON = "def test_provider():\n    assert False\n\ndef test_total():\n    assert 5 == SUM\n";
const go = (body) => ({
  "go.mod": "module example.invalid/shop\n\ngo 1.21\n",
  "shop_test.go": `package shop\n\nimport "testing"\n\nfunc total(t *testing.T) {\n\tif want := SUM; want != 5 {\n\t\tt.Error("wrong")\n\t}\n}\n\n${body}\n`,
});

/** A runner that stops at its first failure and then prints its plan, as Mocha does under `bail`. */
const BAILING = `let count = 0;
const tests = [];
globalThis.it = Object.assign((title, body) => tests.push({ title, body }), { skip: (title) => tests.push({ title }) });
await import("./test/a.js");
for (const { title, body } of tests) {
  const isOk = !body || body();
  console.log(isOk ? "ok" : "not ok", ++count, body ? title : title + " # SKIP -");
  if (!isOk) { process.exitCode = 1; break; }
}
console.log("1.." + count);`;
const bailing = (tests) => [
  { runner: "tap", command: "node run.js" },
  { "run.js": BAILING, "test/a.js": tests },
];

const PROJECTS = {
  "a runner that bails": bailing('it("provider", () => false);\nit("total", () => 5 === SUM);'),
  "a && b": [{ runner: "tap", command: "tape test/a.js && tape test/b.js" }, TAPES],
  make: [
    { runner: "tap", command: "make -s" },
    { ...TAPES, Makefile: "all:\n\ttape test/a.js\n\ttape test/b.js\n" },
  ],
  "a later step without tests": [
    { runner: "tap", command: "tape test/a.js && sh check.sh" },
    { ...TAPES, "check.sh": "test 5 = SUM" },
  ],
  "a wrapper that checks once the tests have passed": [
    { runner: "node", around: "sh check.sh fairgreen-runner" },
    {
      "a.test.js": nodeTest('test("provider", () => assert(false));\ntest("other", () => {});'),
      "check.sh": '"$1" && test 5 = SUM',
    },
  ],
  "node:test's subtests": [
    { runner: "node" },
    {
      "a.test.js": nodeTest(
        'test("shop", async (t) => { await t.test("provider", () => assert(false)); await t.test("total", () => assert.equal(5, SUM)); });',
      ),
    },
  ],
  "Jest's bail": [
    { runner: "jest", args: ["-i"] },
    { "jest.config.json": '{"bail":1}', "a.test.js": `${PROVIDER} // The larger file runs first.`, "b.test.js": TOTAL },
  ],
  "Vitest's bail": [
    { runner: "vitest" },
    { "vitest.config.js": "export default { test: { bail: 1, globals: true } };", "a.test.js": PROVIDER + TOTAL },
  ],
  "Playwright's set-up project": [
    { runner: "playwright" },
    {
      "playwright.config.js":
        'export default { projects: [{ name: "setup", testMatch: /setup/ }, { name: "shop", dependencies: ["setup"] }] };',
      "a.setup.js": playwright(`const setup = test;\n${PROVIDER.replace("test", "setup")}`),
      "b.spec.js": playwright(TOTAL),
    },
  ],
  "Playwright's serial mode and maxFailures": [
    { runner: "playwright" },
    {
      "playwright.config.js": "export default { maxFailures: 1 };",
      "a.spec.js": playwright(`test.describe.configure({ mode: "serial" });\n${PROVIDER}\n${TOTAL}`),
    },
  ],
  "pytest's -x": [{ runner: "pytest" }, { "pytest.ini": "[pytest]\naddopts = -x\n", "test_a.py": PYTHON }, "pytest"],
  "pytest's --stepwise": [
    { runner: "pytest" },
    { "pytest.ini": "[pytest]\naddopts = --sw\n", "test_a.py": PYTHON },
    "pytest",
  ],
  "a JUnit command that bails": [
    { runner: "junit", command: "python3 -m pytest -x --junitxml=out.xml", reports: "out.xml" },
    { "test_a.py": PYTHON },
    "pytest",
  ],
  "a Go subtest that ends its parent": [
    { ...DIALECTS.go.suite, args: ["-failfast"] },
    go(
      'func TestShop(t *testing.T) {\n\tt.Run("provider", func(*testing.T) { t.FailNow() })\n\tt.Run("total", total)\n}',
    ),
    "go",
  ],
  "a Go table that stops at a failure": [
    DIALECTS.go.suite,
    go(`func TestShop(t *testing.T) {
\tfor _, name := range []string{"provider", "total"} {
\t\tif !t.Run(name, func(t *testing.T) { if name == "provider" { t.Fatal("down") }; total(t) }) { return }
\t}
}`),
    "go",
  ],
  "Cargo's next target": [
    { runner: "cargo" },
    {
      "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
      "src/lib.rs": "",
      "tests/a.rs": "#[test]\nfn provider() { assert!(false); }\n",
      "tests/b.rs": "#[test]\nfn total() { assert_eq!(5, SUM); }\n",
    },
    "cargo",
  ],
};

const withSum = (files, sum) =>
  Object.fromEntries(Object.entries(files).map(([file, text]) => [file, text.replaceAll("SUM", sum)]));

/** A project in which "provider" has failed, and was put in quarantine. */
async function inQuarantine(context, [suite, files, program]) {
  if (program) need(context, program);
  const settings = {
    "package.json": '{"type":"module"}',
    "fairgreen.yaml": JSON.stringify({ suites: { unit: suite } }),
  };
  const project = makeProject({ ...settings, ...withSum(files, 6) }, { runners: true, env: TOOLCHAINS });
  expect((await project.json("run")).verdict).toBe("red");
  const name = program === "pytest" ? `${suite.reports ? "test_a > " : ""}test_provider` : "provider";
  expect((await project.json("quarantine", name, "--until", "2999-01-01", "--reason", "down")).exit).toBe(0);
  return project;
}

async function verdictOf(project) {
  const { verdict, notes } = await project.json("run");
  return { verdict, note: notes.find(({ rule }) => rule === "quarantine").message };
}

test.for(Object.keys(PROJECTS))(
  "a quarantine excuses its failure and no other: %s",
  { timeout: 900_000 },
  async (name, context) => {
    const project = await inQuarantine(context, PROJECTS[name]);
    expect((await verdictOf(project)).verdict).toBe("red");
    project.write(withSum(PROJECTS[name][1], 5));
    project.commit();
    const { verdict, note } = await verdictOf(project);
    expect(verdict, note).toBe("green");
  },
);

test.for([
  [
    "the rest of its table",
    bailing('for (const name of ["provider", "total"]) it(name, () => false);'),
    "same declaration",
  ],
  [
    "its own subtests",
    [
      { runner: "node" },
      { "a.test.js": nodeTest('test("provider", async (t) => { assert(false); await t.test("total", () => {}); });') },
    ],
    "holds subtests",
  ],
  [
    "a script's next step",
    [{ runner: "tap", command: "sh a.sh" }, { "a.sh": "echo 'not ok 1 provider\nok 2 b\n1..2'; exit 1" }],
    "No way was found",
  ],
])("a failure counts, and the note says why, if it may hide %s", async ([, project, why], context) => {
  expect(await verdictOf(await inQuarantine(context, project))).toMatchObject({
    verdict: "red",
    note: expect.stringContaining(why),
  });
});

test.each([
  [
    "a.js",
    "shop pays",
    'describe("shop", () => { it("pays", f); it("repays", f); });',
    'it.skip("pays", f); it("repays"',
  ],
  ["a.js", "pays 2", 'test.each([1, 2])("pays %i", f);', "test.skip.each([1, 2])("],
  ["a.js", "a > pays", 't.test("pays", { timeout: 1 }, f);', 't.test("pays", { skip: true }, f)'],
  ["a.py", "Shop > test_pays[2]", "class Shop:\n  def test_pays(self):\n    a()\n    b()\nx = 1", "    pass\n\nx = 1"],
  ["A.java", "A > pays()", "class A { @Test void pays() { fail(); } }", "void pays() {} }"],
  ["a.rs", "tests::pays", "#[test] async fn pays() {}", "#[test] #[ignore] async fn pays"],
])("in %s, %s is left out", (file, name, text, expected) => {
  const { own } = locateAmong({ name }, declarationsIn(file, text));
  expect(
    replaceRanges(
      text,
      own.map(({ edit }) => edit),
    ),
  ).toContain(expected);
});

const runOf = (statuses, more = {}) => ({
  exitCode: 1,
  tests: statuses.split(" ").map((status, id) => ({ id, file: null, status })),
  ...more,
});

test.each([
  ["jest", runOf("failed passed"), true],
  ["jest", runOf("failed skipped"), false],
  ["cargo", runOf("failed skipped"), true],
  ["playwright", runOf("failed", { brokeOff: true }), false],
  ["maven", runOf("failed", { exitCode: 0 }), true],
  ["maven", runOf("failed passed"), false],
  ["go", runOf("failed passed"), false],
  ["tap", runOf("failed passed"), false],
])("whether a run of %s speaks for itself (%#)", (runner, run, expected) => {
  expect(isPlainlyComplete({ runner }, run)).toBe(expected);
});

test.each([
  ["cd e2e && bats . 2>&1", runOf("failed passed"), true],
  ["bats .", runOf("passed failed"), false],
  ["bats a && bats b", runOf("failed passed"), false],
  ["make test", runOf("failed passed"), false],
  ["make -i test", runOf("failed passed", { exitCode: 0 }), true],
])("whether `%s` is seen to go on past a failure", (command, run, expected) => {
  const failed = run.tests.find(({ status }) => status === "failed");
  expect(wentOnPast({ runner: "tap", command }, run, failed)).toBe(expected);
});

test("a run does not speak for a step that follows the runner, nor for a wrapper, which may check a floor", () => {
  const speaks = (around) => isPlainlyComplete({ runner: "jest", around }, runOf("failed passed"));
  expect([undefined, "c8 fairgreen-runner", "fairgreen-runner && check"].map(speaks)).toEqual([true, false, false]);
});
