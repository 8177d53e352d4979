import { describe, expect, test } from "vitest";
import { aliasesAmong } from "../../../src/contract/links.ts";
import { allReadOnlyMounts, readOnlyMounts } from "../../../src/contract/mounts.ts";
import { unrunFiles } from "../../../src/contract/unrun-files.ts";
import { link, projectOf } from "../../support/memory-project.ts";
import { scratchFolder, writeFiles } from "../../support/project.ts";
import { runFrom } from "../results.ts";

const TEST = 'test("a", () => {});';
const command = (line, more) => ({ runner: "command", command: line, ...more });
const contractOf = (suite, files, contract) =>
  projectOf(files, { config: { suites: { unit: suite }, contract } }).contract();

// Each file is given as `[text, why it is frozen]`, with no reason if it is source.
test.each([
  [
    "a program, and what lies beside it",
    command("node checks/run.js"),
    {
      "checks/run.js": ['require("./cases.js"); require("../src/a.js");', "test"],
      "checks/cases.js": ["", "runner"],
      "src/a.js": [""],
    },
  ],
  [
    "a Python program's modules",
    command("python checks/run.py"),
    {
      "checks/run.py": ["import cases\nfrom shop import total", "test"],
      "checks/cases.py": ["", "runner"],
      "shop.py": [""],
    },
  ],
  [
    "a program at the root imports the product",
    command("node verify.js"),
    {
      "verify.js": ['require("./shop.js");', "test"],
      "shop.js": [""],
    },
  ],
  [
    "the product that a command starts",
    command("node cli.js --check && node src/a.js"),
    { "cli.js": [""], "src/a.js": [""] },
  ],
  [
    "a script without an ending, and what it reads in",
    command("./scripts/verify README.md"),
    {
      "scripts/verify": ['# See old.sh\n. "$DIR/shared.sh"\nnode src/a.js', "test"],
      "scripts/shared.sh": ["", "runner"],
      "scripts/old.sh": [""],
      "src/a.js": [""],
      "README.md": [""],
    },
  ],
  ["a makefile", command("make check"), { Makefile: ["check:\n\tsh run.sh", "runner"], "run.sh": ["", "runner"] }],
  [
    "a linter's settings, and not what it reads",
    command("eslint --config=lint/rules.js --ignore-path .gitignore a.js"),
    {
      "lint/rules.js": ["", "runner"],
      ".gitignore": [""],
      "a.js": [""],
    },
  ],
  [
    "a type checker's settings, and those behind them",
    command("tsc -p types"),
    {
      "types/tsconfig.json": ['{ "extends": "../base", "references": [{ "path": "../lib" }] }', "runner"],
      "base.json": ["", "runner"],
      "lib/tsconfig.json": ["{}", "runner"],
      "other.json": ["{}"],
    },
  ],
  [
    "the tooling around a runner",
    { runner: "node", around: "node scripts/seed.js src/schema.sql && fairgreen-runner" },
    {
      "scripts/seed.js": ["", "runner"],
      "src/schema.sql": [""],
    },
  ],
  [
    "Python tests under a naming of the project's own",
    { runner: "pytest" },
    {
      "pytest.ini": ["[pytest]\npython_files = check_*.py *.py\n", "runner"],
      "check_a.py": ["", "test"],
      "shop.py": [""],
    },
  ],
  [
    "a plugin that a conftest.py loads",
    { runner: "pytest" },
    {
      "conftest.py": ['pytest_plugins = ["tools.db"]', "runner"],
      "tools/db.py": ["", "runner"],
    },
  ],
  [
    "a module that only has a test's name",
    { runner: "unittest" },
    {
      "shop/__init__.py": [""],
      "shop/tests.py": ["def is_odd(n): return n % 2"],
      "cart/tests.py": ["import unittest\nclass A(unittest.TestCase): pass", "test"],
    },
  ],
  [
    "of two set-up files of one name, the near one",
    { runner: "jest" },
    {
      "jest.config.js": ['module.exports = { setupFiles: ["./env/boot.js"] };', "runner"],
      "env/boot.js": ["", "runner"],
      "site/env/boot.js": [""],
    },
  ],
  [
    "the snapshots that a config places",
    { runner: "playwright" },
    {
      "playwright.config.js": [
        'export default { snapshotPathTemplate: "{testDir}/looks/{testFilePath}/{arg}{ext}" };',
        "runner",
      ],
      "flows/a.spec.js": [TEST, "test"],
      "flows/looks/a/home.png": ["", "support"],
      "flows/logo.png": [""],
    },
  ],
  [
    "no folder of snapshots that holds code",
    { runner: "playwright" },
    {
      "playwright.config.js": ['export default { snapshotDir: "./site", pathTemplate: "{arg}{ext}" };', "runner"],
      "site/app.js": [""],
    },
  ],
  [
    "a page object, and not the page",
    { runner: "playwright" },
    {
      "a.spec.js": ['import "./login.js"; page.goto("site/index.html");', "test"],
      "login.js": ['page.getByRole("button")', "support"],
      "site/index.html": [""],
    },
  ],
  [
    "not the test client that a Python package ships",
    { runner: "pytest" },
    {
      "test_a.py": ["from shop.test.client import Client", "test"],
      "shop/__init__.py": [""],
      "shop/test/client.py": [""],
    },
  ],
  [
    "Rust's test modules",
    { runner: "cargo" },
    {
      "src/lib.rs": ["#[cfg(test)]\nmod checks;\n"],
      "src/checks.rs": ["", "test"],
      "src/more.rs": ["#![cfg(test)]\n", "test"],
    },
  ],
  [
    "a submodule of test data",
    { runner: "node" },
    {
      "test/a.test.js": [TEST, "test"],
      "test/cases": [{ mode: "160000", text: "a" }, "support"],
      "vendor/lib": [{ mode: "160000", text: "b" }],
    },
  ],
  [
    "the config behind a link",
    { runner: "node" },
    {
      "fairgreen.yaml": [link("conf/fairgreen.yaml"), "fairgreen"],
      "conf/fairgreen.yaml": ["", "fairgreen"],
    },
  ],
  [
    "a manifest behind a link of another name",
    { runner: "node" },
    {
      "package.json": [link("conf/node.json"), "runner"],
      "conf/node.json": ["{}", "runner"],
    },
  ],
  [
    "no lockfile among the tests",
    { runner: "node" },
    {
      "test/a.test.js": [TEST, "test"],
      "test/package.json": ["{}"],
      "test/package-lock.json": ["{}"],
    },
  ],
  [
    "what a listed link leads to",
    { runner: "node" },
    { api: [link("v2"), "listed"], "v2/api.yaml": ["", "listed"], "v1/api.yaml": [""] },
    { frozen: ["api"] },
  ],
  [
    "a holdout, and not what is open",
    { runner: "node" },
    { "held/a.txt": ["", "listed"], "test/a.test.js": [TEST] },
    { holdout: ["held"], open: ["test"] },
  ],
])("frozen: %s", async (_, suite, files, settings = {}) => {
  const entries = Object.entries(files);
  const { frozen } = await contractOf(
    suite,
    Object.fromEntries(entries.map(([file, [text]]) => [file, text])),
    settings,
  );
  expect(Object.fromEntries(frozen)).toEqual(
    Object.fromEntries(entries.flatMap(([file, [, why]]) => (why ? [[file, why]] : []))),
  );
});

test.each([
  ["a file", { b: "./d/a" }, ["b=d/a"]],
  ["a folder, and a link in it", { e: "d/", "d/c": "a" }, ["e/a=d/a", "e/c=d/a", "d/c=d/a"]],
  ["a place above the tree", { b: "../d/a" }, []],
  ["a place elsewhere on the machine", { b: "/d/a" }, []],
  ["each other", { b: "c", c: "b" }, []],
  ["its own folder", { "d/b": ".." }, []],
])("the names that links to %s give", (_, links, expected) => {
  const aliases = aliasesAmong(["d/a", ...Object.keys(links)], new Map(Object.entries(links)));
  expect(aliases.map(({ name, file }) => `${name}=${file}`)).toEqual(expected);
});

test.each([
  ["a type test, with no type check", { runner: "vitest" }, undefined, ["a.test-d.ts"]],
  ["one that Vitest checks", { runner: "vitest", args: ["--typecheck"] }, undefined, []],
  ["a test, beside a type check alone", command("tsc"), undefined, ["b.test.js", "sub/c.test.js"]],
  ["any file, under a command", command("sh check.sh"), undefined, []],
  ["a file that the report lacks", { runner: "node" }, runFrom("+sub/c.test.js:c"), ["a.test-d.ts", "b.test.js"]],
  ["one that a reported file loads", { runner: "node" }, runFrom("+b.test.js:b"), ["a.test-d.ts"]],
  ["any file, after a crash", { runner: "node" }, runFrom("-?:all!stand-in"), []],
  [
    "a file that a command does not name",
    { runner: "tap", command: "tape sub/*.js" },
    runFrom("+?:c"),
    ["a.test-d.ts", "b.test.js"],
  ],
])("not run: %s", async (_, suite, run, expected) => {
  const files = {
    "a.test-d.ts": "expectTypeOf(1)",
    "b.test.js": `${TEST}\nrequire("./sub/c.test");`,
    "sub/c.test.js": TEST,
    "empty.test.js": "",
  };
  const project = projectOf(files, { config: { suites: { unit: suite } } });
  const { tree, suites } = await project.contract();
  expect(await unrunFiles({ repo: project.repo, tree, paths: Object.keys(files) }, suites, run && [run])).toEqual(
    expected,
  );
});

describe("read-only mounts", () => {
  const many = (count, name) => Array.from({ length: count }, (_, at) => name(at));

  test("a few files are mounted singly, and too many not at all", () => {
    const scattered = many(1300, (at) => `gone${at}/a.js`);
    expect(allReadOnlyMounts("/none", ["test/a.js"])).toEqual(["test/a.js"]);
    expect([allReadOnlyMounts("/none", scattered), readOnlyMounts("/none", scattered).length]).toEqual([null, 300]);
  });

  test("of many, a folder is mounted whole only if it holds no source", () => {
    const root = scratchFolder();
    const frozen = ["test/unit/a.js", "src/a.test.js", ...many(300, (at) => `test/${at}.js`)];
    writeFiles(root, { "test/unit/a.js": "", "test/__pycache__/a": "", "src/a.test.js": "", "src/a.js": "" });
    expect(readOnlyMounts(root, frozen)).toEqual(["test", "src/a.test.js"]);
  });
});
