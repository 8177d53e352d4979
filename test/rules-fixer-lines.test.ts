import { expect, test } from "vitest";
import { need } from "./support/programs.ts";
import { makeProject } from "./support/project.ts";

const fix = (project) => project.json("fix", "--fixer", "rules");

const tape = (source, tests, more = {}) => ({
  "fairgreen.yaml": 'suites:\n  unit: { runner: tap, command: "tape test/*.js", timeout: 10 }\n',
  "lib.js": source,
  "test/lib.js": [
    'const test = require("tape");\nconst lib = require("../lib.js");',
    ...tests.map((pair, index) => `test("case ${index}", (t) => {\n  t.equal(lib.${pair});\n  t.end();\n});`),
  ].join("\n"),
  ...more,
});

test("where a runner cannot select a test, lines that only other tests run are still left out", async () => {
  // It has no semicolons or braces, which probes must cope with, and it is too large to be parsed blindly.
  const source = `const WORD = /^[a-z]+/
exports.isWord = function (text) {
  let answer
  if (typeof text) answer = text ? WORD.test(text) : text
  return answer
}
exports.mean = (one, other) => (one + other) / 2
`;
  const files = tape(source, ['isWord("ab") && !lib.isWord("ab1"), true', "mean(1, 3), 2"], {
    "unused.js": "// padding\n".repeat(50_000),
  });
  const { issues } = await fix(makeProject(files, { runners: true, env: { FAIRGREEN_ISOLATION: "copy" } }));

  expect(issues[0].reason).toBe(
    "[regex-anchor] lib.js:1: `/^[a-z]+/` becomes `/^[a-z]+$/`\nTried all 10 corrections, and only this one passes.",
  );
});

test("a test that hangs is traced up to its loop", async () => {
  const source = "exports.drain = (n) => {\n  while (n) n += 3;\n  return n;\n};\n";
  const project = makeProject(tape(source, ["drain(0), 0", "drain(6), 0"]), { runners: true });

  expect((await fix(project)).issues[0].reason).toContain("`+=` becomes `-=`");
});

test("Python is traced under any command that writes JUnit", async (context) => {
  need(context, "pytest");
  const project = makeProject({
    ".gitignore": "*.xml\n.pytest_cache\n",
    "fairgreen.yaml":
      "suites:\n  unit: { runner: junit, command: python3 -m pytest --junitxml=out.xml test_pages.py, reports: out.xml }\n",
    "pages.py": "def pages(last):\n    return list(range(last))\n\ndef half(n):\n    return n / 2\n",
    "test_pages.py": `from pages import half, pages

def test_pages():
    assert pages(2) == [0, 1, 2]

def test_half():
    assert half(4) == 2
`,
  });

  expect((await fix(project)).issues[0].reason).toBe(
    "[off-by-one] pages.py:2: `last` becomes `last + 1`\nTried all 4 corrections, and only this one passes.",
  );
});
