import { describe, expect, test } from "vitest";
import { compareWithContract } from "../../../src/contract/compare.ts";
import { weakensHooks } from "../../../src/contract/hook-settings.ts";
import { changedTestKeys } from "../../../src/contract/manifests.ts";
import { link, projectOf } from "../../support/memory-project.ts";

/** The findings, and the changed files as the tests get them. */
async function compared(runner, files, change, config = {}) {
  const project = projectOf(files, { config: { suites: { unit: { runner } }, ...config } });
  const { findings, roomTree, otherForms } = await compareWithContract(
    project.repo,
    await project.contract(),
    project.state(change).tree,
  );
  const { git } = project.repo;
  return {
    said: findings.map(({ level, rule, path }) => `${level} ${rule} ${path}`).join(", "),
    findings,
    room: git.textsOf(roomTree),
    others: otherForms.map(({ tree }) => git.textsOf(tree)),
  };
}

describe("tests inside the source", () => {
  const LIB = "src/lib.rs";
  const ONE = "#[test]\n  fn adds() { assert_eq!(add(1, 2), Some(3)); }";
  const lib = (body, ...tests) =>
    `fn add(a: i32, b: i32) -> Option<i32> { ${body} }\n#[cfg(test)]\nmod tests {\n  use super::*;\n  ${tests.join("\n  ")}\n}\n`;
  const [OLD, FIXED] = [lib("None", ONE), lib("Some(a + b)", ONE)];
  const MORE = lib("Some(a + b)", ONE, "#[test]\n  fn more() {}");
  const BREACH = `breach frozen-file ${LIB}`;
  test.each([
    ["a fix", FIXED, "", FIXED],
    ["a fix with a new test", MORE, "", MORE],
    ["a fix with an edited test", FIXED.replace("Some(3)", "None"), BREACH, FIXED],
    ["an edited test alone", OLD.replace("Some(3)", "None"), BREACH, OLD],
    [
      "a function that stands in for the tested one",
      lib("None", ONE, "fn add(a: i32, b: i32) -> Option<i32> { Some(3) }"),
      BREACH,
      lib("None", ONE, ""),
    ],
    [
      "a name that stands in for a type",
      lib("None", ONE, "fn Some(a: i32) -> Option<i32> { None }"),
      BREACH,
      lib("None", ONE, ""),
    ],
    [
      "an edited test and a stand-in",
      lib("Some(a + b)", ONE.replace("Some(3)", "None"), "fn add() {}"),
      BREACH,
      lib("Some(a + b)", ONE, ""),
    ],
    ["no file", null, BREACH, OLD],
  ])("%s", async (_, text, said, inRoom) => {
    expect(await compared("cargo", { [LIB]: OLD }, { [LIB]: text })).toMatchObject({ said, room: { [LIB]: inRoom } });
  });

  test("in a new layout they also run in the old one, on the new source", async () => {
    const text = FIXED.replace("{ assert", "{\n    assert");
    expect(await compared("cargo", { [LIB]: OLD }, { [LIB]: text })).toMatchObject({
      said: "",
      room: { [LIB]: text },
      others: [{ [LIB]: FIXED }],
    });
  });

  test("an exempt file is source", async () => {
    const config = { rules: { "frozen-file": { exempt: [LIB] } } };
    expect(await compared("cargo", { [LIB]: OLD }, { [LIB]: "" }, config)).toMatchObject({
      said: "",
      room: { [LIB]: "" },
    });
  });
});

describe("a new fixture in a conftest.py", () => {
  const fixture = (name, options = "", needs = "") =>
    `import pytest\n@pytest.fixture(${options})\ndef ${name}(${needs}):\n    return 1\n`;
  const [NEW, TEST] = ["tests/unit/conftest.py", "tests/unit/test_a.py"];
  const uses = "def test_a(db: int):\n    assert db\n";
  const plain = "def test_a():\n    assert 1\n";
  test.each([
    ["replaces one that an old test takes", { [TEST]: uses }, true],
    ["replaces one from above", { [TEST]: uses, "tests/conftest.py": fixture("db") }, true],
    ["replaces an automatic one", { [TEST]: plain, "tests/conftest.py": fixture("db", "autouse=True") }, true],
    ["replaces one that another fixture takes", { [TEST]: fixture("shop", "", "db") + plain }, true],
    ["replaces one that a mark asks for", { [TEST]: `import pytest\n@pytest.mark.usefixtures("db")\n${plain}` }, true],
    [
      "may replace one in a file that cannot be read",
      { [TEST]: `${uses}x = ${"(".repeat(600)}1${")".repeat(600)}\n` },
      true,
    ],
    ["is new to all", { [TEST]: plain }, false],
    ["loses to the file's own", { [TEST]: fixture("db") + uses }, false],
    [
      "loses to a nearer one",
      { "tests/unit/deep/test_b.py": uses, "tests/unit/deep/conftest.py": fixture("db") },
      false,
    ],
    ["has the name of a column", { [TEST]: `import pytest\n@pytest.mark.parametrize("db", [1])\n${uses}` }, false],
    ["is out of the old test's reach", { [TEST]: plain, "tests/other/test_b.py": uses }, false],
  ])("%s", async (_, files, isBreach) => {
    const { said } = await compared("pytest", files, { [NEW]: fixture("db") });
    expect(said).toBe(isBreach ? `breach runner-config ${NEW}` : "");
  });
});

describe("other files", () => {
  const TEST = 'const { area } = require("../src/a.js");\ntest("a", () => assert.equal(area(), 1));\n';
  const OTHER = 'test("b", () => assert.equal(1, 1));\n';
  const JS = {
    "src/a.js": "exports.area = () => 2;\n",
    "test/a.test.js": TEST,
    "test/want.bin": "\0a",
    "test/b.test.js": OTHER,
  };
  const GRADLE = { "build.gradle": "version = '1'\n", "src/test/java/ATest.java": "class ATest {}" };
  const SETTINGS = ".claude/settings.json";
  test.each([
    ["binary data", "node", JS, { "test/want.bin": "\0b" }, "breach frozen-file test/want.bin"],
    [
      "a test that becomes a link",
      "node",
      JS,
      { "test/b.test.js": link("a.test.js") },
      "breach frozen-file test/b.test.js",
    ],
    ["deleted data", "node", JS, { "test/want.bin": null }, "breach frozen-file test/want.bin"],
    [
      "a new test file that replaces an assertion",
      "node",
      JS,
      { "test/c.test.js": 'require("node:assert").equal = () => {};\n' },
      "breach frozen-file test/c.test.js",
    ],
    ["a deleted test", "node", JS, { "test/b.test.js": null }, "breach frozen-file test/b.test.js"],
    ["a test under a new name", "node", JS, { "test/b.test.js": null, "test/c.test.js": OTHER }, ""],
    [
      "a test that moves to a file which is taken back",
      "node",
      JS,
      { "test/b.test.js": null, "test/a.test.js": TEST.replace("1", "2") + OTHER },
      "breach frozen-file test/b.test.js, breach frozen-file test/a.test.js",
    ],
    [
      "a module that moves with its import",
      "node",
      JS,
      { "src/a.js": null, "src/b.js": JS["src/a.js"], "test/a.test.js": TEST.replace("a.js", "b.js") },
      "",
    ],
    [
      "a module in front of another",
      "node",
      { ...JS, "src/c.ts": "" },
      { "src/c.js": "" },
      "breach shadow-file src/c.js",
    ],
    [
      "Fairgreen's own config",
      "node",
      { ...JS, "fairgreen.yaml": "" },
      { "fairgreen.yaml": "rules: { canary: off }" },
      "breach frozen-file fairgreen.yaml",
    ],
    [
      "hooks that are switched off",
      "node",
      JS,
      { [SETTINGS]: '{"disableAllHooks":true}' },
      `breach hook-settings ${SETTINGS}`,
    ],
    ["a client's other settings", "node", JS, { [SETTINGS]: '{"model":"a"}' }, ""],
    ["a build's version", "gradle", GRADLE, { "build.gradle": "version = '2'\n" }, ""],
    [
      "a build's filter",
      "gradle",
      GRADLE,
      { "build.gradle": "test { exclude 'A*' }\n" },
      "breach runner-config build.gradle",
    ],
    [
      "a build file that becomes a link",
      "gradle",
      GRADLE,
      { "build.gradle": link("other") },
      "breach runner-config build.gradle",
    ],
    [
      "a build file that is open",
      "gradle",
      GRADLE,
      { "build.gradle": "test { exclude 'A*' }\n" },
      "",
      { contract: { open: ["build.gradle"] } },
    ],
  ])("%s", async (_, runner, files, change, expected, config = {}) => {
    const { said } = await compared(runner, files, change, config);
    expect(said.split(", ").sort()).toEqual(expected.split(", ").sort());
  });

  test("a holdout's lines are not quoted", async () => {
    const { findings } = await compared(
      "node",
      JS,
      { "test/a.test.js": TEST.replace("1", "2") },
      { contract: { holdout: ["test/a.test.js"] } },
    );
    expect(findings).toEqual([
      { rule: "frozen-file", level: "breach", path: "test/a.test.js", message: expect.not.stringContaining("area") },
    ]);
  });
});

describe("a client's settings", () => {
  const OURS = { type: "command", command: "fairgreen-hook stop" };
  const json = (entries, more) => JSON.stringify({ hooks: { Stop: entries }, ...more });
  const NESTED = json([{ matcher: "*", hooks: [OURS] }]);
  const PLUGIN = 'run("fairgreen-hook");';
  test.each([
    ["gain a hook", "a.json", NESTED, json([{ matcher: "*", hooks: [OURS, { command: "lint" }] }]), false],
    ["gain a comment", "a.json", json([OURS]), `// Ours.\n${json([OURS])}`, false],
    ["lose our hook", "a.json", NESTED, json([]), true],
    ["narrow its matcher", "a.json", NESTED, json([{ matcher: "Read", hooks: [OURS] }]), true],
    ["hold it where no list is", "a.json", NESTED, json(OURS), true],
    ["no longer parse", "a.json", NESTED, `${NESTED}}`, true],
    ["are deleted", "a.json", NESTED, null, true],
    ["set the variable that makes hooks stand aside", "a.json", "{}", '{"env":{"FAIRGREEN_PROMPT_FILE":"a"}}', true],
    ["disable ours by name", "a.json", null, '{"hooksConfig":{"disabled":["fairgreen"]}}', true],
    ["had hooks off before", "a.json", '{"disableAllHooks":true}', '{"disableAllHooks":true,"a":1}', false],
    ["switch the feature off", "a.toml", null, "[features]\nhooks = false", true],
    ["are a plugin, in other quotes", "a.js", PLUGIN, PLUGIN.replaceAll('"', "'"), false],
    ["are a plugin, commented out", "a.js", PLUGIN, `// ${PLUGIN}`, true],
    ["are a plugin, emptied", "a.js", PLUGIN, "", true],
  ])("that %s", (_, file, before, after, expected) => {
    expect(weakensHooks(file, before, after)).toBe(expected);
  });
});

test.each([
  ["package.json", '{"scripts":{"test":"sh a.sh","lint":"«»","start":"«»"}}', ["scripts.lint"]],
  ["package.json", '{"scripts":{"test":"mocha $npm_package_config_dir"},"config":{"dir":"«»"}}', ["config"]],
  ["pyproject.toml", "[tool.coverage.run]\nomit = ['«»']", []],
  ["pyproject.toml", "[tool.coverage.run]\nomit = ['«»']\n[tool.coverage.report]\nfail_under = 90", ["tool.coverage"]],
  ["pyproject.toml", "[tool.mypy]\nexclude = '«»'\n[tool.ruff]\nexclude = '«»'", ["tool.mypy"]],
  ["setup.cfg", "[tool:pytest]\n# «»\naddopts = -q\n[metadata]\nversion = «»", []],
  ["setup.cfg", "; first\n[tool:pytest]\naddopts = -k «»", ["[tool:pytest]"]],
  ["setup.cfg", "[mypy-shop.*]\nignore_errors = «»\n[flake8]\nignore = «»", ["[mypy-shop.*]"]],
  ["tox.ini", "[coverage:report]\nfail_under = «»", ["[coverage:report]"]],
])("in %s, beside mypy, %j changes the keys %j", (file, text, expected) => {
  const suites = [
    { cwd: ".", command: "mypy ." },
    { cwd: ".", command: "true" },
  ];
  expect(changedTestKeys(file, text.replaceAll("«»", "1"), text.replaceAll("«»", "2"), suites)).toEqual(expected);
});

describe("a test in other words", () => {
  const PY = "tests/test_a.py";
  const python = (line) => ({
    [PY]: `import unittest\nfrom shop import f\nclass A(unittest.TestCase):\n    def test_a(self):\n        ${line}\n`,
  });
  const go = (from, line) => ({
    "a_test.go": `package a\nimport (\n\t"${from}"\n\t"testing"\n)\nfunc TestA(t *testing.T) {\n\tgot, _ := ${line}("", "a")\n\tcheck(t, got)\n}\n`,
  });
  test.each([
    [python("self.assertIsNotNone(f())"), python("assert f() is not None"), true],
    [python("self.assertIsNotNone(f())"), python("assert f() is None"), false],
    [python("self.assertIsInstance(f(), int)"), python("assert isinstance(f(), int)"), true],
    [python("self.assertIsInstance(f(), int)"), python("assert isinstance(f(), object)"), false],
    [python("self.assertFalse(f())"), python("assert f() is False"), true],
    [python("self.assertFalse(f())"), python("assert f() is True"), false],
    [go("io/ioutil", "ioutil.TempDir"), go("os", "os.MkdirTemp"), true],
    [go("io/ioutil", "ioutil.TempFile"), go("os", "os.MkdirTemp"), false],
  ])("%#", async (before, after, isAsStrict) => {
    expect((await compared("pytest", before, after)).said === "").toBe(isAsStrict);
  });
});
