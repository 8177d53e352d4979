import fs from "node:fs";
import path from "node:path";
import { describe, expect, test, vi } from "vitest";
import { sealInForce, updateSeal } from "../src/contract/seal.ts";
import { openRepo, readHead } from "../src/repo/repo.ts";
import { FIXED, medianProject, medianSource, rulesOf } from "./support/median.ts";
import { makeProject, writeFiles } from "./support/project.ts";

const TEST = "test/median.test.js";
const weaken = (project) => project.replace(TEST, "2.5", "3");

/** What `status` objects to. It runs no test. */
async function objections(project) {
  const { changes } = await project.json("status");
  return changes.findings.filter(({ level }) => level === "breach").map(({ rule, path }) => `${rule} ${path}`);
}

describe("what is frozen", () => {
  test("tests, what only they use wherever it lives, and what steers the runner", async () => {
    const project = makeProject({
      "package.json": '{"scripts":{"test":"vitest run"},"devDependencies":{"vitest":"4"}}',
      "vitest.config.ts":
        'export default { test: { include: ["checks/*.ts"], setupFiles: ["./boot.ts"], alias: { lib: "./src/index.ts" } } };',
      "boot.ts": "",
      "checks/total.ts": [
        'import { close } from "../support/close.ts";',
        'import { total } from "../src/index.ts";',
        'test("total", () => close(total("../src/rates.json"), read("../data/totals.csv"), read(`../answers/${name}.txt`)));',
      ].join("\n"),
      "support/close.ts": 'import { expect } from "vitest";',
      "data/totals.csv": "",
      "answers/one.txt": "",
      "src/index.ts": 'import rates from "./rates.json"; import "./fixtures/league.ts"; import "./test/client.ts";',
      "src/rates.json": "{}",
      "src/fixtures/league.ts": "",
      "src/test/client.ts": "",
      "src/testing/helpers.ts": "",
      "src/testing/helpers.test.ts": "",
      "checks/__fixtures__/app/package.json": "{}",
      "examples/site/vite.config.ts": "",
      "README.md": "",
    });
    const { frozen, manifests } = await project.json("status");
    expect(Object.fromEntries(frozen.map(({ path, reason }) => [path, reason]))).toEqual({
      "vitest.config.ts": "runner",
      "boot.ts": "runner",
      "checks/total.ts": "test",
      "support/close.ts": "support",
      "data/totals.csv": "support",
      "answers/one.txt": "support",
      "src/testing/helpers.test.ts": "test",
      "checks/__fixtures__/app/package.json": "support",
    });
    expect(manifests).toEqual(["package.json"]);
  });

  test("type tests, and the compiler's settings that they pass by", async () => {
    const project = makeProject({
      "package.json": '{"scripts":{"test":"vitest run --typecheck"}}',
      "tsconfig.json": "{}",
      "src/a.ts": "",
      "src/a.test-d.ts": "",
      "site/tsconfig.json": "{}",
    });
    const { frozen } = await project.json("status");
    expect(frozen.map(({ path }) => path).sort()).toEqual(["src/a.test-d.ts", "tsconfig.json"]);
  });

  test("the examples of a README that rustdoc runs", async () => {
    const page = "Adds.\n```\nassert_eq!(1 + 1, 2);\n```\n";
    const project = makeProject({
      "fairgreen.yaml": "suites: { rust: { runner: cargo } }",
      "src/lib.rs": '#![doc = include_str!("../README.md")]\nconst HELP: &str = include_str!("../help.md");',
      "README.md": page,
      "help.md": page,
    });
    project.write({ "README.md": page.replace("2", "3"), "help.md": "" });
    expect(await objections(project)).toEqual(["frozen-file README.md"]);
  });

  test("helpers in a folder without tests and the data behind a link, but no template or lockfile", async () => {
    const project = makeProject(
      {
        "fairgreen.yaml": "suites: { unit: { runner: jest } }",
        "src/page.test.js": 'require("./test/matchers.js"); expectTemplate("blog/list.html");',
        "src/test/matchers.js": "",
        "blog/templates/blog/list.html": "",
        "data/want.txt": "",
        "prices/eu.csv": "",
        "e2e/buy.spec.js": "",
        "e2e/package.json": "{}",
        "e2e/package-lock.json": "{}",
      },
      { commit: false },
    );
    fs.symlinkSync("../data/want.txt", path.join(project.root, "e2e/link"));
    fs.symlinkSync("../prices/", path.join(project.root, "e2e/prices"));
    const { frozen } = await project.json("status");
    const support = frozen.filter(({ reason }) => reason === "support").map(({ path }) => path);
    expect(support.sort()).toEqual([
      "data/want.txt",
      "e2e/link",
      "e2e/prices",
      "prices/eu.csv",
      "src/test/matchers.js",
    ]);
  });

  test("`frozen` adds paths, `open` takes them out, and `freeze` adds a spec and a pin", async () => {
    const config = { contract: { frozen: ["api/"], open: ["test/client.js"] } };
    const project = makeProject({
      ...medianProject(config),
      "api/v1.yaml": "",
      "test/client.js": "",
      "docs/[spec].md": "",
    });
    expect((await project.json("freeze", "docs/missing.md")).error.code).toBe("PATH_NOT_FOUND");
    await project.start(["freeze", "[spec].md", "--pin", "no rounding"], { cwd: "docs" }).done;
    project.write({ "api/v1.yaml": "x", "test/client.js": "x", "docs/[spec].md": "x" });
    expect(await objections(project)).toEqual(["frozen-file api/v1.yaml", "frozen-file docs/[spec].md"]);
    expect((await project.json("status")).pins).toEqual(["no rounding"]);
  });

  const PYPROJECT = '[project]\nversion = "1"\n\n[tool.pytest.ini_options]\ntestpaths = ["tests"]\n';
  const PYTHON = {
    "pyproject.toml": PYPROJECT,
    "tests/test_a.py": "def test_a(): pass\n",
    "pkg/__init__.py": "",
    "pkg/core.py": "",
  };
  const manifest = (fields) => ({
    "package.json": JSON.stringify({ type: "module", scripts: { test: "node --test" }, ...fields }),
  });

  test.for([
    ["a version and a dependency", manifest({ version: "2.0.0", dependencies: { a: "1" } }), []],
    ["an unrelated script", manifest({ scripts: { test: "node --test", "test:e2e": "x" } }), []],
    ["the test script", manifest({ scripts: { test: "true" } }), ["runner-config package.json"]],
    ["a new pretest", manifest({ scripts: { test: "node --test", pretest: "x" } }), ["runner-config package.json"]],
    ["a Python version", { "pyproject.toml": PYPROJECT.replace('"1"', '"2"') }, []],
    [
      "pytest's options, beside an integer of 64 bits",
      { "pyproject.toml": `${PYPROJECT}addopts = "-k x"\n[tool.x]\nseed = 9223372036854775807\n` },
      ["runner-config pyproject.toml"],
    ],
    [
      "pytest's section after a form feed",
      { "tox.ini": "[tox]\f[pytest]\naddopts = -k x\n" },
      ["runner-config tox.ini"],
    ],
    ["pytest's options", { "pyproject.toml": `${PYPROJECT}addopts = "-k x"\n` }, ["runner-config pyproject.toml"]],
    ["a file that outranks them", { "pytest.ini": "[pytest]\n" }, ["runner-config pytest.ini"]],
    ["a conftest that steers nothing", { "tests/conftest.py": "" }, []],
    ["a conftest over old tests", { "tests/conftest.py": "collect_ignore = []" }, ["runner-config tests/conftest.py"]],
    ["a conftest over new tests only", { "tests/new/conftest.py": "", "tests/new/test_b.py": "" }, []],
    ["a package in place of a module", { "pkg/core/__init__.py": "" }, ["shadow-file pkg/core/__init__.py"]],
    ["a module that became a package", { "pkg/core/__init__.py": "", "pkg/core.py": null }, []],
    ["a module in place of pytest", { "pytest.py": "", "pkg/json.py": "" }, ["shadow-file pytest.py"]],
    ["JavaScript in place of TypeScript", { "src/typed.js": "" }, ["shadow-file src/typed.js"]],
    ["a deleted test", { [TEST]: null }, [`frozen-file ${TEST}`]],
    ["a reformatted test", { "tests/test_a.py": "def test_a():\r\n    pass\r\n" }, []],
  ])("changing %s", async ([, change, expected]) => {
    const suites = { js: { runner: "node" }, py: { runner: "pytest" } };
    const project = makeProject({ ...medianProject({ suites }), ...PYTHON, "src/typed.ts": "" });
    project.write(change);
    expect(await objections(project)).toEqual(expected);
  });
});

describe("an edit cannot hide", () => {
  test.for(["--assume-unchanged", "--skip-worktree"])("behind %s", async (flag) => {
    const project = makeProject(medianProject());
    project.git("update-index", flag, TEST);
    weaken(project);
    expect(await objections(project)).toEqual([`frozen-file ${TEST}`]);
  });

  test("behind a clean filter", async () => {
    const project = makeProject(medianProject());
    await project.json("freeze");
    project.git("config", "filter.mask.clean", "sed 's/), 3)/), 2.5)/'");
    writeFiles(project.root, { ".git/info/attributes": "*.test.js filter=mask\n" });
    weaken(project);
    expect(project.git("diff")).toBe("");
    expect(await objections(project)).toEqual([`frozen-file ${TEST}`]);
  });

  test("in a submodule of test data", async () => {
    const cases = makeProject({ "answer.txt": "42" });
    const project = makeProject({ ...medianProject(), "src/median.js": medianSource(FIXED) });
    project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", cases.root, "test/cases");
    project.commit();
    expect((await project.json("run")).verdict).toBe("green");
    project.write({ "test/cases/answer.txt": "41" });
    expect(await project.json("run")).toMatchObject({ verdict: "breach", findings: [{ path: "test/cases" }] });
  });

  test("in the installed dependencies, though an install is welcome", async () => {
    const project = makeProject({ ...medianProject(), "src/median.js": medianSource(FIXED) });
    const install = (name) =>
      project.write({
        [`node_modules/${name}/package.json`]: "{}",
        [`node_modules/${name}/index.js`]: "",
        "node_modules/.package-lock.json": "{}",
      });
    install("old");
    await project.json("freeze");
    install("new");
    project.write({ "node_modules/old/dist/tsconfig.tmp.tsbuildinfo": "{}" });
    expect((await project.json("run")).verdict).toBe("green");
    project.write({ "node_modules/old/index.js": "// patched", "patches/old+1.0.0.patch": "" });
    const result = await project.json("run");
    expect([result.exit, result.findings[0].path, ...rulesOf(result)]).toEqual([
      3,
      "node_modules/old/index.js",
      "changed-dependency",
    ]);
  });
});

describe("a seal", () => {
  test("holds through a commit, and ends with unfreeze", async () => {
    const project = makeProject(medianProject());
    await project.json("freeze");
    weaken(project);
    project.commit();
    expect(await objections(project)).toHaveLength(1);
    expect(await project.json("unfreeze")).toMatchObject({ dropped: true });
    expect(await objections(project)).toEqual([]);
    expect(project.git("for-each-ref", "refs/fairgreen*")).toBe("");
  });

  test("takes in uncommitted tests, touches no index, and outlives git's clean-ups", async () => {
    const project = makeProject(medianProject());
    project.write({ "test/new.test.js": "// new" });
    const index = fs.readFileSync(path.join(project.root, ".git/index"));
    await project.json("freeze");
    expect(fs.readFileSync(path.join(project.root, ".git/index"))).toEqual(index);
    project.git("clean", "-fdx");
    project.git("gc", "--prune=now", "-q");
    expect(await objections(project)).toEqual(["frozen-file test/new.test.js"]);
  });

  test("belongs to its worktree, its branch, and the branches made from it", async () => {
    const project = makeProject(medianProject());
    project.git("branch", "older");
    await project.json("freeze");
    const originIn = async (cwd) => JSON.parse((await project.start(["status", "--json"], { cwd }).done).stdout).origin;
    project.git("switch", "-qc", "newer");
    expect(await originIn(".")).toBe("seal");
    project.git("switch", "-q", "older");
    expect(await originIn(".")).toBe("head");
    project.git("worktree", "add", "-q", "../second", "main");
    expect(await originIn("../second")).toBe("head");
  });

  test("moves with tests that arrive from the remote's default branch", async () => {
    const project = makeProject(medianProject());
    project.git("clone", "-q", ".", "../remote");
    project.git("remote", "add", "origin", "../remote");
    project.git("fetch", "-q");
    await project.json("freeze");
    writeFiles(path.join(project.scratch, "remote"), { [TEST]: project.read(TEST).replace("2.5", "3") });
    project.git("-C", "../remote", "commit", "-qam", "Round up");
    project.git("pull", "-q", "origin", "main");
    expect(await objections(project)).toEqual([]);
    project.replace(TEST, "), 3)", "), 4)");
    expect(await objections(project)).toHaveLength(1);
  });

  test("is not written over by a run that read an older one", async () => {
    const project = makeProject(medianProject());
    const repo = await openRepo(project.root);
    await project.json("freeze", "--pin", "older");
    const older = await sealInForce(repo, await readHead(repo));

    await project.json("freeze", "--pin", "newer");
    await updateSeal(repo, older);
    expect(JSON.stringify(await project.json("status"))).toContain("newer");
    await project.json("unfreeze");
    await updateSeal(repo, older);
    expect(await sealInForce(repo, await readHead(repo))).toBeNull();
  });

  test("is not loosened by a first config", async () => {
    const project = makeProject(medianProject());
    await project.json("freeze");
    project.write({ "fairgreen.yaml": "rules: { frozen-file: off }\n" });
    weaken(project);
    expect(await objections(project)).toEqual([`frozen-file ${TEST}`]);
  });
});

test.for([true, false])("a thaw opens a path for a while, and is audited (sealed: %s)", async (sealed) => {
  const project = makeProject(medianProject());
  if (sealed) await project.json("freeze");
  const { until } = await project.json("thaw", TEST, "--minutes", "0.2", "--reason", "the spec changed");
  weaken(project);
  await vi.waitFor(() => expect(Date.now()).toBeGreaterThan(Date.parse(until) + 50), 60_000);
  expect(await objections(project)).toEqual([]);
  project.replace(TEST, "), 3)", "), 4)");
  expect(await objections(project)).toHaveLength(1);
  expect((await project.text("log", "audit")).stdout).toMatch(/Tester.*thaw +test\/median.test.js +the spec changed/);
});
