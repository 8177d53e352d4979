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

export const DIALECTS = {
  node: { suite: { runner: "node" }, ...nodeTest },
  vitest: {
    suite: { runner: "vitest" },
    ...script('import { test, expect } from "vitest";', expects),
    badImport: 'import "../missing.js";',
  },
  jest: { suite: { runner: "jest" }, ...script("", expects) },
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
  },
};
