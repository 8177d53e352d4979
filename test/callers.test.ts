import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { need } from "./support/programs.ts";
import { makeProject, scratchFolder } from "./support/project.ts";

const inJavaScript = (ending, head, lib) => ({
  lib: [`src/lib.${ending}`, lib],
  slip: ["n * 2", "n + 2"],
  testOf: (name, call) => [
    `test/${name}.test.${ending}`,
    `${head}\nit("${name}", () => {\n  fs.appendFileSync(process.env.TALLY, "${name}");\n  assert.equal(lib.${call}(4), 8);\n});\n`,
  ],
});

const REQUIRES = `const assert = require("node:assert");\nconst fs = require("node:fs");\nconst lib = require("../src/lib.js");`;
const IMPORTS = `import assert from "node:assert";\nimport fs from "node:fs";\nimport * as lib from "../src/lib";`;
const COMMON_JS = "const twice = (n) => n * 2;\nconst double = (n) => n + n;\nmodule.exports = { twice, double };\n";
const TYPED = `interface Unused {\n  n: number;\n}\n\nexport function twice(n: number) {\n  return n * 2;\n}\n\nexport const double = (n: number) => n + n;\n`;

const IN_PYTHON = {
  lib: ["lib.py", 'def twice(n):\n    """Doubles."""\n    return n * 2\n\n\ndef double(n):\n    return n + n\n'],
  slip: ["n * 2", "n + 2"],
  testOf: (name, call) => [
    `test_${name}.py`,
    `import os, unittest\nimport lib\n\n\nclass Test(unittest.TestCase):\n    def test_it(self):
        with open(os.environ["TALLY"], "a") as tally:\n            tally.write("${name}")\n        self.assertEqual(lib.${call}(4), 8)\n`,
  ],
};

const FORMS = {
  node: inJavaScript("js", `${REQUIRES}\nconst { it } = require("node:test");`, COMMON_JS),
  mocha: inJavaScript("js", REQUIRES, COMMON_JS),
  jest: inJavaScript("js", REQUIRES, COMMON_JS),
  vitest: inJavaScript("ts", `${IMPORTS}\nimport { it } from "vitest";`, TYPED),
  pytest: IN_PYTHON,
  unittest: IN_PYTHON,
  go: {
    lib: [
      "lib.go",
      "package lib\n\nfunc twice(n int) int { return n * 2 }\n\nfunc double(n int) int { return n + n }\n",
    ],
    slip: ["n * 2", "n + 2"],
    testOf: (name, call) => [
      `${name}_test.go`,
      `package lib\n\nimport (\n\t"os"\n\t"testing"\n)\n\nfunc Test_${name}(t *testing.T) {
\ttally, _ := os.OpenFile(os.Getenv("TALLY"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)\n\ttally.WriteString("${name}")
\tif ${call}(4) != 8 {\n\t\tt.Fail()\n\t}\n}\n`,
    ],
  },
};

/** All tests import one file. `b` calls `twice`, and the others `double`. */
function libraryUnder(runner, base, more = {}) {
  const { lib, testOf } = FORMS[runner];
  const tally = path.join(scratchFolder(), "tally");
  const files = [[lib[0], base], testOf("a", "double"), testOf("b", "twice"), testOf("c", "double")];
  const project = makeProject(
    {
      "fairgreen.yaml": `suites: { unit: { runner: ${runner} } }\nrules: { canary: off, order: off, narrowness: off }`,
      ...(runner === "go" ? { "go.mod": "module lib\n\ngo 1.20\n" } : { "package.json": "{}" }),
      ...Object.fromEntries(files),
      ...more,
    },
    { runners: true, env: { FAIRGREEN_ISOLATION: "copy", TALLY: tally } },
  );
  return { project, runs: () => [...fs.readFileSync(tally, "utf8")].sort().join("") };
}

const baselineOf = ({ checks }) => checks.find(({ name }) => name === "baseline").detail;
const sawRepair = ({ checks }) => checks.some(({ name }) => name === "test-values");

test.for(Object.keys(FORMS))("under %s, only a changed function's callers get a baseline", async (runner, context) => {
  if (["pytest", "go"].includes(runner)) need(context, runner);
  const { lib, slip } = FORMS[runner];
  const { project, runs } = libraryUnder(runner, lib[1].replace(...slip));
  // A new test that wrote to the disk could affect all the others.
  const [added, text] = FORMS[runner].testOf("d", "twice");
  project.write({ [lib[0]]: lib[1], [added]: text.replace(/.*(tally|"os").*\n/gi, "") });
  const run = await project.json("run", "--base", "main");
  expect(baselineOf(run)).toContain("can affect 1 test file");
  expect([run.verdict, sawRepair(run), runs()]).toEqual(["green", true, "abbc"]);
});

test("a write that is disguised as a value, while the source loads, is found to repair a test that imports nothing", async () => {
  const { project } = libraryUnder("mocha", `const put = (to, key) => { to[key] = true; };\n${COMMON_JS}`, {
    "test/d.test.js": 'it("d", () => require("node:assert").ok(Math.ready));\n',
  });
  project.replace("src/lib.js", "const twice", 'const unused = put(Math, "ready");\nconst twice');
  const run = await project.json("run", "--base", "main");
  expect([baselineOf(run), sawRepair(run)]).toEqual([expect.stringContaining("ran whole"), true]);
});

test.for([
  [
    "node",
    'require("node:child_process").execFileSync("node", ["-p", `require("./src/l${"ib"}").twice(4)`], { env: { PATH: process.env.PATH } })',
  ],
  [
    "pytest",
    `__import__("subprocess").check_output([__import__("sys").executable, "-c", "print(__import__('l' + 'ib').twice(4))"])`,
  ],
])("under %s, a test that starts a program counts as a caller", async ([runner, start], context) => {
  if (runner === "pytest") need(context, runner);
  const { lib, slip } = FORMS[runner];
  const other =
    runner === "node"
      ? { "test/d.test.js": `require("node:test")("d", () => require("node:assert").equal(+${start}, 8));\n` }
      : { "test_d.py": `def test_d():\n    assert int(${start}) == 8\n` };
  const { project } = libraryUnder(runner, lib[1].replace(...slip), other);
  project.write({ [lib[0]]: lib[1] });
  expect(baselineOf(await project.json("run", "--base", "main"))).toContain("can affect 2 test files");
});

const CALLS_TWO = {
  js: 'const two = require("../src/lib.js").twice(2);\nit("two", () => require("node:assert").equal(two, 4));\n',
  py: "import lib\nTWO = lib.twice(2)\n\n\ndef test_two():\n    assert TWO == 4\n",
};

// In each, only the test `e` is red on the base, and an earlier call or none hides its own.
test.for([
  [
    "pytest",
    "a call as it loads",
    {
      "test_b.py": CALLS_TWO.py,
      "test_e.py": "import lib\nEIGHT = lib.twice(4)\n\n\ndef test_e():\n    assert EIGHT == 8\n",
    },
  ],
  [
    "mocha",
    "a module that another test loaded",
    {
      "src/table.js": 'exports.eight = require("./lib.js").twice(4);\n',
      "test/b.test.js": `${CALLS_TWO.js}require("../src/table.js");\n`,
      "test/e.test.js": 'it("e", () => require("node:assert").equal(require("../src/table.js").eight, 8));\n',
    },
  ],
  [
    "mocha",
    "the text of the source",
    {
      "test/b.test.js": CALLS_TWO.js,
      "test/e.test.js": `${REQUIRES}\nit("e", () => assert.match(fs.readFileSync("src/lib.js", "utf8"), /\\*/));\n`,
    },
  ],
])("under %s, a repair is seen in a test that meets the change through %s", async ([runner, , files], context) => {
  if (runner === "pytest") need(context, runner);
  const { lib, slip } = FORMS[runner];
  const { project } = libraryUnder(runner, lib[1].replace(...slip), files);
  project.write({ [lib[0]]: lib[1] });
  expect(sawRepair(await project.json("run", "--base", "main"))).toBe(true);
});

test.for([
  ["node", "--experimental-test-coverage"],
  ["jest", "--coverage, --coverageProvider=v8"],
])("under %s with V8's coverage, which breakpoints would falsify, nothing is watched", async ([runner, args]) => {
  const { project } = libraryUnder(runner, COMMON_JS.replace("n * 2", "2 * n"), {
    "fairgreen.yaml": `suites: { unit: { runner: ${runner}, args: [${args}] } }`,
  });
  project.write({ "src/lib.js": COMMON_JS });
  expect(baselineOf(await project.json("run", "--base", "main"))).toContain("the change can affect every test");
});
