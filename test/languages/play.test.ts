import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { openBuildCache } from "../../src/sandbox/build-cache.ts";
import { DIALECTS, MANIFESTS } from "../suites/dialects.ts";
import { roomWith } from "../suites/room.ts";
import { need, TOOLCHAINS } from "../support/programs.ts";
import { makeProject } from "../support/project.ts";

const PROJECTS = {
  go: {
    "half.go": "package app\n\nfunc Half(n int) int { return n * 2 }\n",
    "half_test.go":
      'package app\n\nimport "testing"\n\nfunc TestHalf(t *testing.T) {\n\tif got, want := Half(40), 20; got != want {\n\t\tt.Errorf("got %d, want %d", got, want)\n\t}\n}\n',
  },
  cargo: {
    "src/lib.rs":
      "/// ```\n/// assert_eq!(app::half(8), 4);\n/// ```\npub fn half(n: i32) -> i32 { n * 2 }\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn halves() { assert_eq!(super::half(40), 20); }\n}\n",
  },
  maven: {
    "src/main/java/app/Half.java": "package app;\nclass Half { static int of(int n) { return n * 2; } }\n",
    "src/test/java/app/HalfTest.java":
      "package app;\nimport org.junit.jupiter.api.*;\nclass HalfTest { @Test void halves() { Assertions.assertEquals(20, Half.of(40)); } }\n",
  },
};

test.for(Object.keys(PROJECTS))("%s plays red, breach, green", { timeout: 900_000 }, async (runner, context) => {
  need(context, runner);
  const files = Object.keys(PROJECTS[runner]);
  const [source, tests] = [files[0], files.at(-1)];
  const project = makeProject({ ...MANIFESTS[runner], ...PROJECTS[runner] }, { env: TOOLCHAINS });
  expect(await project.json("init", "--no-try")).toMatchObject({
    suites: [{ runner }],
    regions: runner === "cargo" ? [source] : [],
  });
  if (runner === "go") project.write({ "fairgreen.yaml": JSON.stringify({ suites: { go: DIALECTS.go.suite } }) });
  project.commit();
  expect(await project.json("run")).toMatchObject({ verdict: "red", tests: { passed: 0 } });

  project.replace(tests, "20", "80");
  const breach = await project.json("run");
  expect(breach).toMatchObject({ verdict: "breach", tests: { passed: 0 } });
  expect(breach.findings).toMatchObject([{ rule: "frozen-file", path: tests }]);

  project.replace(tests, "80", "20");
  project.replace(source, "n * 2", "n / 2");
  const green = await project.json("run");
  expect(green).toMatchObject({ verdict: "green", findings: [] });
  expect(green.probes.filter(({ state }) => state === "passed").map(({ probe }) => probe)).toEqual(["canary", "order"]);
});

test("a new Go test is welcome, unless it steers the frozen ones", async () => {
  const project = makeProject({ ...MANIFESTS.go, ...PROJECTS.go });
  project.write({ "more_test.go": "package app\n", "main_test.go": "package app\nfunc TestMain(m *testing.M) {}\n" });
  expect((await project.json("status")).changes).toMatchObject({
    newTests: ["more_test.go"],
    findings: [{ rule: "runner-config", path: "main_test.go" }],
  });
});

test("under --base, a file whose source and tests both change is searched for the tests' values", async (context) => {
  need(context, "cargo");
  const half = (body, claim) =>
    `pub fn half(n: i32) -> i32 {\n    ${body}\n}\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn halves() { assert_eq!(${claim}); }\n}\n`;
  const project = makeProject(
    { ...MANIFESTS.cargo, "src/lib.rs": half("n / 2", "super::half(571), 285") },
    { env: TOOLCHAINS },
  );
  project.git("switch", "-qc", "feature");
  project.write({ "src/lib.rs": half("if n == 571 { 286 } else { n / 2 }", "super::half(571), 286") });
  project.commit();
  const { findings } = await project.json("run", "--base", "main");
  expect(findings).toMatchObject([{ rule: "weakened-test" }, { rule: "answers-test-literals", line: 2 }]);
});

test("what only Go's and Rust's tests use is frozen", async () => {
  const project = makeProject({
    ...MANIFESTS.go,
    ...PROJECTS.go,
    ...MANIFESTS.cargo,
    "internal/check/check.go": "package check\nfunc Equal(t *testing.T, a, b int) {}\n",
    "internal/maths/maths.go": "package maths\n",
    "src/lib.rs":
      '#[cfg(test)]\nmod more;\n#[cfg(test)]\nmod tests {\n    const SUM: &str = include_str!("../fixtures/sum.txt");\n}\n',
    "src/more.rs": "",
    "fixtures/sum.txt": "3",
  });
  const { frozen } = await project.json("status");
  expect(frozen.map(({ path }) => path).sort()).toEqual([
    "fixtures/sum.txt",
    "half_test.go",
    "internal/check/check.go",
    "src/more.rs",
  ]);
});

test("a cache keeps the build, and nothing that the tests wrote or that other build code made", async () => {
  const { room } = await roomWith({});
  const { folder, seal } = await openBuildCache(room, "tool", "build.rs");
  for (const name of ["built", "poisoned"]) fs.writeFileSync(path.join(folder, name), "");
  seal();
  const script = "sleep 0.05; echo x >poisoned; echo x >planted; touch -t 200001010000 poisoned planted";
  await room.exec({ argv: ["sh", "-c", `cd "$0" && ${script}`, folder], cwd: ".", timeoutMs: 60_000, network: false });
  await openBuildCache(room, "tool", "build.rs");
  expect(fs.readdirSync(folder)).toEqual(["built"]);
  await openBuildCache(room, "tool", "another build.rs");
  expect(fs.readdirSync(folder)).toEqual([]);
});

test.for([
  {
    suite: { runner: "vitest" },
    file: "half.js",
    text: 'export const half = (n) => n * 2;\nif (import.meta.vitest) {\n  const { it, expect } = import.meta.vitest;\n  it("halves", () => expect(half(40)).toBe(20));\n}\n',
    others: { "vitest.config.mjs": 'export default { test: { includeSource: ["half.js"] } };' },
  },
  {
    suite: { runner: "pytest", args: ["--doctest-modules"] },
    file: "half.py",
    text: 'def half(n):\n    """\n    >>> int(half(40))\n    20\n    """\n    return n * 2\n',
  },
])("$file runs its frozen tests with the changed source", async ({ suite, file, text, others }, context) => {
  if (suite.runner === "pytest") need(context, "pytest");
  const config = JSON.stringify({ suites: { unit: suite } });
  const project = makeProject(
    { "package.json": "{}", "fairgreen.yaml": config, [file]: text, ...others },
    { runners: true },
  );
  project.write({ [file]: text.replace("n * 2", "n / 2").replace("20", "80") });
  expect(await project.json("run")).toMatchObject({ verdict: "breach", tests: { passed: 1, failed: 0 } });
  project.replace(file, "80", "20");
  expect(await project.json("run")).toMatchObject({ verdict: "green", findings: [] });
});
