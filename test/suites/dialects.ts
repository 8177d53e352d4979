import fs from "node:fs";
import os from "node:os";
import path from "node:path";

/** How to say the same few things to each runner. Every test takes one line, after one line of imports. */
const script = (header, { equal, parameter = "" }) => ({
  fileName: (name) => `test/${name}.test.js`,
  header,
  test: (name, body) => `test("${name}", async (${parameter}) => { ${body} });`,
  skip: (name) => `test.skip("${name}", () => {});`,
  equal,
  badImport: 'require("../missing.js");',
  exit: "await new Promise((resolve) => setTimeout(resolve, 50)); process.exit(0);",
  hang: "await new Promise((resolve) => setTimeout(resolve, 50)); for (;;);",
});

const nodeTest = script('const test = require("node:test"), assert = require("node:assert");', {
  equal: (actual, expected) => `assert.strictEqual(${actual}, ${expected});`,
});
const expects = { equal: (actual, expected) => `expect(${actual}).toBe(${expected});` };

/** A class on one line. */
const unitCase = (name, body) =>
  `Test_${name} = type("Test_${name}", (unittest.TestCase,), {"test_${name}": lambda self: ${body}})`;

const title = (name) => name[0].toUpperCase() + name.slice(1);

/** Shared, or each case would compile Go's standard library anew. */
export const GO_CACHE = path.join(os.homedir(), ".cache", "fairgreen-tests", "go");
fs.mkdirSync(GO_CACHE, { recursive: true });

export const MANIFESTS = {
  go: { "go.mod": "module example.invalid/app\n\ngo 1.19\n" },
  cargo: { "Cargo.toml": '[package]\nname = "app"\nversion = "0.1.0"\nedition = "2021"\n' },
  maven: { "pom.xml": fs.readFileSync(path.join(import.meta.dirname, "../support/maven/pom.xml"), "utf8") },
};

/** test/support/maven/warm.sh downloads JUnit. */
export const GRADLE_BUILD = `apply plugin: 'java'
repositories { maven { url = uri('${os.homedir()}/.m2/repository') } }
dependencies {
  testImplementation 'org.junit.jupiter:junit-jupiter:5.10.2'
  testRuntimeOnly 'org.junit.platform:junit-platform-launcher:1.10.2'
}
test { useJUnitPlatform() }
`;

const unitTest = {
  fileName: (name) => `test/test_${name}.py`,
  header: "import os, unittest",
  test: (name, body) => unitCase(name, body),
  skip: (name) => unitCase(name, "self.skipTest('not yet')"),
  equal: (actual, expected) => `self.assertEqual(${actual}, ${expected})`,
  badImport: "import missing",
  exit: "os._exit(0)",
  hang: "sum(iter(int, 1))",
  twins: [unitCase("twin", "self.fail()").replace("Test_twin =", "A ="), unitCase("twin", "None")],
};

const jupiter = {
  fileName: (name) => `src/test/java/${title(name)}Test.java`,
  header: (name) =>
    `import org.junit.jupiter.api.*; @TestMethodOrder(MethodOrderer.MethodName.class) class ${title(name)}Test {`,
  footer: "}",
  test: (name, body) => `@Test void ${name}() { ${body} }`,
  skip: (name) => `@Test @Disabled void ${name}() {}`,
  equal: (actual, expected) => `Assertions.assertEquals("${expected}", "${actual}");`,
  badImport: "missing.Thing thing;",
  exit: "System.exit(0);",
  hang: "for (;;);",
  twins: [
    '@org.junit.jupiter.params.ParameterizedTest(name = "twin") @org.junit.jupiter.params.provider.ValueSource(ints = {1, 2})',
    "void twin(int n) { Assertions.assertEquals(2, n); }",
  ],
};

export const DIALECTS = {
  node: { suite: { runner: "node" }, ...nodeTest },
  vitest: {
    suite: { runner: "vitest" },
    ...script('import { test, expect } from "vitest";', expects),
    badImport: 'import "../missing.js";',
  },
  jest: { suite: { runner: "jest" }, ...script("", expects) },
  mocha: {
    suite: { runner: "mocha" },
    ...script('const test = it, assert = require("node:assert");', { equal: nodeTest.equal }),
  },
  bun: {
    suite: { runner: "bun" },
    program: ["bun", "--version"],
    ...script('import { test, expect } from "bun:test";', expects),
    badImport: 'import "../missing.js";',
  },
  ruby: {
    suite: { runner: "ruby", command: "rspec" },
    program: ["rspec", "--version"],
    runsWhole: true,
    fileName: (name) => `spec/${name}_spec.rb`,
    header: 'RSpec.describe "sums" do',
    footer: "end",
    test: (name, body) => `it("${name}") { ${body} }`,
    skip: (name) => `xit("${name}") {}`,
    equal: (actual, expected) => `expect(${actual}).to eq(${expected})`,
    badImport: 'require "missing"',
    exit: "exit 0",
    hang: "loop {}",
  },
  tap: {
    suite: { runner: "tap", command: "tape 'test/*.js'" },
    ...script('const test = require("tape");', {
      parameter: "t",
      equal: (actual, expected) => `t.equal(${actual}, ${expected});`,
    }),
  },
  junit: {
    suite: {
      runner: "junit",
      command: "node --test --test-reporter=junit --test-reporter-destination=report.xml",
      reports: "report.xml",
    },
    ...nodeTest,
  },
  pytest: {
    suite: { runner: "pytest" },
    fileName: (name) => `test/test_${name}.py`,
    header: "import os, pytest",
    test: (name, body) => `def test_${name}(): ${body}`,
    skip: (name) => `def test_${name}(): pytest.skip()`,
    equal: (actual, expected) => `assert ${actual} == ${expected}`,
    badImport: "import missing",
    exit: "os._exit(0)",
    hang: "sum(iter(int, 1))",
    twins: ['@pytest.mark.parametrize("n", [1, 2], ids=["same", "same"])', "def test_twin(n): assert n == 2"],
  },
  unittest: { suite: { runner: "unittest" }, files: { "test/__init__.py": "" }, ...unitTest },
  django: {
    suite: { runner: "django", env: { DJANGO_SETTINGS_MODULE: "settings" } },
    program: ["python3", "-c", "import django"],
    files: { "test/__init__.py": "", "settings.py": 'SECRET_KEY = "made-up"' },
    ...unitTest,
  },
  go: {
    suite: { runner: "go", env: { GOCACHE: GO_CACHE }, writable: GO_CACHE },
    files: { ...MANIFESTS.go, "app.go": "package app" },
    fileName: (name) => `${name}/${name}_test.go`,
    header: 'package app; import ("syscall"; "testing"); var exit = syscall.Exit',
    test: (name, body) => `func Test_${name}(t *testing.T) { ${body} }`,
    skip: (name) => `func Test_${name}(t *testing.T) { t.Skip() }`,
    equal: (actual, expected) =>
      `if got, want := float64(${actual}), float64(${expected}); got != want { t.Errorf("got %v, want %v", got, want) }`,
    badImport: "var _ = missing",
    exit: "exit(0)",
    hang: "for {}",
    twins: ['func TestTwins(t *testing.T) { t.Run("twin", (*testing.T).Fail); t.Run("twin", func(*testing.T) {}) }'],
  },
  cargo: {
    suite: { runner: "cargo" },
    files: { ...MANIFESTS.cargo, "src/lib.rs": "" },
    fileName: (name) => `tests/${name}.rs`,
    // A number that prints 3, and not 3.0.
    header:
      "#[derive(PartialEq)] struct N(f64); impl std::fmt::Debug for N { fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result { std::fmt::Display::fmt(&self.0, f) } }",
    test: (name, body) => `#[test] fn ${name}() { ${body} }`,
    skip: (name) => `#[test] #[ignore] fn ${name}() {}`,
    equal: (actual, expected) => `assert_eq!(N(${actual} as f64), N(${expected} as f64));`,
    badImport: "use missing::thing;",
    exit: "std::process::exit(0);",
    hang: "loop {}",
    twins: ["mod a { #[test] fn twin() { panic!() } }", "mod b { #[test] fn twin() {} }"],
  },
  maven: { suite: { runner: "maven", args: ["--offline"] }, files: MANIFESTS.maven, ...jupiter },
  gradle: {
    suite: { runner: "gradle" },
    program: ["sh", "-c", "command -v gradle"],
    files: { "settings.gradle": "", "build.gradle": GRADLE_BUILD },
    ...jupiter,
  },
};
