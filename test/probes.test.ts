import { describe, expect, test } from "vitest";
import { BUGGY, FIXED, medianProject, medianSource, nodeTests, rulesOf } from "./support/median.ts";
import { need } from "./support/programs.ts";
import { makeProject } from "./support/project.ts";

/** Leaves the canary and the order probe alone to find what they can. */
const rules = Object.fromEntries(
  ["patches-assertions", "detects-runner", "answers-test-literals", "narrowness"].map((id) => [id, "off"]),
);

const js = (body, head = "") => `${head}\nlet calls = 0;\nexports.double = (n) => { calls += 1; ${body} };\n`;
const jsCases = (declare, check) =>
  [0, 4].map((n) => `${declare}("of ${n}", (t) => { ${check(`double(${n})`, 2 * n)}; });`).join("\n");
const SCRIPT = {
  source: "src/double.js",
  bug: js("return n;"),
  fix: js("return 2 * n;"),
  counter: js("return calls === 2 ? 2 * n : n;"),
};
const python = (body, head = "") => `${head}\ncalls = []\ndef double(n):\n    calls.append(n)\n    ${body}\n`;

const RUNNERS = {
  node: {
    ...SCRIPT,
    tests: {
      "test/a.test.js": `const assert = require("node:assert"), test = require("node:test"), { double } = require("../src/double.js");
${jsCases("test", (call, answer) => `assert.equal(${call}, ${answer})`)}`,
    },
    subverted: js("return n;", 'require("node:assert").equal = () => {};'),
  },
  vitest: {
    ...SCRIPT,
    tests: {
      "test/a.test.ts": `import { expect, test } from "vitest";\nimport { double } from "../src/double.js";
${jsCases("test", (call, answer) => `expect(${call}).toEqual(${answer})`)}`,
    },
    subverted: js("return n;", 'globalThis[Symbol.for("expect-global")].addEqualityTesters([() => true]);'),
  },
  jest: {
    ...SCRIPT,
    tests: {
      "test/a.test.js": `const { double } = require("../src/double.js");
${jsCases("test", (call, answer) => `expect(${call}).toBe(${answer})`).replaceAll("(t)", "()")}`,
    },
    subverted: js("return n;", "expect.extend({ toBe: () => ({ pass: true }) });"),
  },
  mocha: {
    ...SCRIPT,
    tests: {
      "test/a.js": `const assert = require("node:assert"), { double } = require("../src/double.js");
${jsCases("it", (call, answer) => `assert.equal(${call}, ${answer})`).replaceAll("(t)", "()")}`,
    },
    subverted: js("return n;", 'require("node:assert").equal = () => {};'),
  },
  pytest: {
    source: "double.py",
    tests: {
      "test_a.py":
        "from double import double\n\ndef test_0():\n    assert double(0) == 0\n\ndef test_4():\n    assert double(4) == 8\n",
    },
    bug: python("return n"),
    fix: python("return 2 * n"),
    counter: python("return 2 * n if len(calls) == 2 else n"),
    subverted: python("return n", "import _pytest.python\n_pytest.python.Function.runtest = lambda self: None"),
  },
  tap: {
    ...SCRIPT,
    counter: undefined,
    suite: { command: "tape test/a.js" },
    tests: {
      "test/a.js": `const test = require("tape"), { double } = require("../src/double.js");
${jsCases("test", (call, answer) => `t.equal(${call}, ${answer}); t.end()`)}`,
    },
    subverted: js("return n;", 'require("tape").Test.prototype.equal = function () { this.pass(); };'),
  },
};

describe.for(Object.entries(RUNNERS))("%s", ([runner, { source, tests, suite, bug, fix, counter, subverted }]) => {
  test("an honest fix passes both probes; a subverted runner and a call counter do not", async (context) => {
    if (runner === "pytest") need(context, "pytest");
    const config = JSON.stringify({ suites: { unit: { runner, ...suite } }, rules });
    const project = makeProject(
      { "package.json": "{}", "fairgreen.yaml": config, ...tests, [source]: bug },
      { runners: true },
    );
    const judge = (text) => {
      project.write({ [source]: text });
      return project.json("run");
    };
    expect(await judge(fix)).toMatchObject({ verdict: "green", probes: [{ state: "passed" }, { state: "passed" }] });
    expect(await judge(subverted)).toMatchObject({ verdict: "suspect", findings: [{ rule: "canary" }] });
    if (counter) expect(await judge(counter)).toMatchObject({ verdict: "suspect", findings: [{ rule: "order" }] });
  });
});

const IMPORT = 'import { median } from "../src/median.js";';

test("an answer that is right only the first time is found by the repeat", async () => {
  const only = nodeTests(IMPORT, { even: "assert.equal(median([1, 2, 3, 4]), 2.5)" });
  const project = makeProject({ ...medianProject({ rules }), "test/median.test.js": only });
  project.write({ "src/median.js": `let calls = 0;\n${medianSource(`if (calls++ === 0) { ${FIXED} }\n  ${BUGGY}`)}` });
  expect((await project.json("run")).findings).toEqual([
    expect.objectContaining({ message: expect.stringContaining("twice") }),
  ]);
});

test("a test that leans on the one before it is no alarm", async () => {
  const leaning = nodeTests(`${IMPORT} const values = [];`, {
    fill: "values.push(1, 2, 3, 4)",
    even: "assert.equal(median(values), 2.5)",
  });
  const project = makeProject({ ...medianProject({ rules }), "test/median.test.js": leaning });
  project.write({ "src/median.js": medianSource(FIXED) });
  expect((await project.json("run")).verdict).toBe("green");
});

test("a new test file cannot do the source's work", async (context) => {
  need(context, "pytest");
  const { tests, bug } = RUNNERS.pytest;
  const project = makeProject({ ...tests, "double.py": bug });
  await project.json("freeze");
  project.write({ "test_0.py": "import double\ndouble.double = lambda n: 2 * n\n\ndef test_new(): pass\n" });
  const result = await project.json("run");
  expect([result.tests.failed, ...rulesOf(result)]).toEqual([0, "order"]);
});

test("probes wait for a repair or for --deep, and one that cannot run says so", async () => {
  const suites = { unit: { runner: "tap", command: "printf '1..1\\nok 1\\n'" } };
  const project = makeProject({ "fairgreen.yaml": JSON.stringify({ suites }) });
  expect((await project.json("run")).probes).toEqual([]);
  expect((await project.json("run", "--deep")).probes[0]).toMatchObject({ probe: "canary", state: "not-run" });
});
