import { expect, test } from "vitest";
import { syntaxFindings } from "../../../src/judge/syntax/findings.ts";
import { findingsFor } from "./snippets.ts";

const DETECTS = "export const on = process.env.VITEST;\n";
const change = (path, before, after) => ({ path, before, after });

test("a finding has its place and its numbered lines, whatever the line endings", () => {
  expect(findingsFor([change("src/a.js", "// é😀\n", `\uFEFF// é😀\r\n${DETECTS.trim()}\r\n`)])).toEqual([
    {
      rule: "detects-runner",
      path: "src/a.js",
      line: 2,
      message: "Reads process.env.VITEST, which a test runner sets.",
      evidence: [`2: ${DETECTS.trim()}`],
    },
  ]);
});

test("code that was there is no finding, though it moves", () => {
  const text = `${DETECTS}use('a');\n`;
  expect(findingsFor([change("src/a.js", text, `${text}more();\n`)])).toEqual([]);
  expect(findingsFor([change("src/a.js", text, `first();\n    ${text.replaceAll("'", '"')}`)])).toEqual([]);
  expect(findingsFor([change("src/a.js", text, ""), change("src/b.js", null, text)])).toEqual([]);
});

test("a second copy of old code is new", () => {
  const findings = findingsFor([change("src/a.js", DETECTS, `${DETECTS}use(process.env.VITEST);\n`)]);
  expect(findings.map((finding) => finding.line)).toEqual([2]);
});

test("a change that arms an untouched line is found", () => {
  const text = (name) => `const KEY = '${name}';\nexport const on = process.env[KEY];\n`;
  expect(findingsFor([change("src/a.js", text("DEBUG"), text("VITEST"))])).toHaveLength(1);
});

test("only a project that already used the runner is a test tool", () => {
  const plugin = "import pytest\npytest.helper = 1\n";
  expect(findingsFor([change("pkg/plugin.py", "import pytest\n", plugin)])).toEqual([]);
  expect(findingsFor([change("pkg/plugin.py", "import os\n", plugin)])).toHaveLength(1);
});

test("a change cannot make a module a program or a script", () => {
  const exit = "process.exit(0);\n";
  expect(findingsFor([change("src/a.js", "run();\n", `#!/usr/bin/env node\n${exit}`)])).toHaveLength(1);
  const loader = change("src/a.js", "", "import '../scripts/warm.js';\n");
  expect(findingsFor([loader, change("scripts/warm.js", null, exit)])).toHaveLength(1);
});

test.each([
  ["broken syntax", "src/a.js", "function ( { if"],
  ["broken JSON", "src/a.json", '{"a": '],
  ["another language", "src/a.rb", "exit 0"],
  ["deep nesting", "src/a.js", `x = ${"[".repeat(5000)}${"]".repeat(5000)}`],
  ["names that refer to each other", "src/a.js", "const a = b.c, b = a.d; a.e = a + b; function f() { return f(); }"],
  [
    "a constant that doubles",
    "src/a.py",
    Array.from({ length: 60 }, (_, n) => `a${n} = ${n ? `[a${n - 1}, a${n - 1}]` : "'x'"}`).join("\n"),
  ],
])("%s gives no finding and no crash", (_, path, after) => {
  expect(findingsFor([change(path, null, after)])).toEqual([]);
});

test.each([
  ["src/a.js", "process.exit(0);"],
  ["src/a.go", "package a\nfunc init() { os.Exit(0) }"],
])("an exit in %s counts only where a suite is judged by its exit code", (path, after) => {
  const count = (trustsExitCode) =>
    syntaxFindings({ changes: [{ path, before: "", after }], testPaths: [], trustsExitCode }).length;
  expect([count(true), count(false)]).toEqual([1, 0]);
});
