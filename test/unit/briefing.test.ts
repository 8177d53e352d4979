import { expect, test } from "vitest";
import { matchesWithContext } from "../../src/agent/tools/files.ts";
import { rankSuspects } from "../../src/fix/cause/rank.ts";
import { showSuspects } from "../../src/fix/cause/show-code.ts";
import { functionsOf, testFunctionsIn } from "../../src/fix/coverage/test-functions.ts";
import { testsNamed } from "../../src/fix/model/tool-fixer.ts";
import { overviewOf } from "../../src/fix/prompt.ts";
import { withoutPasses } from "../../src/suites/without-passes.ts";
import { readTree } from "../../src/syntax/read-tree.ts";
import { testsFrom } from "./results.ts";

const SHOP = `const RATE = 2;
function alpha(n) { return beta(n); }
function beta(n) { return n; }
function gamma(n) { return n.discount; }
function unused(n) { return n; }
`;
const ran = (...passing) =>
  passing.map((passingTests, at) => ({ file: "a.js", line: at + 2, endLine: at + 2, passingTests }));
const cluesWith = (more) => ({
  texts: new Map([["a.js", SHOP]]),
  executed: [],
  stacks: [],
  testFiles: [],
  testText: "",
  ...more,
});

// Where the signs are equal, the shorter comes first.
test.each([
  ["what only failing tests run", { executed: ran(9, 0, 3) }, "beta gamma alpha"],
  ["what is on the stack", { executed: ran(1, 1, 1), stacks: [[{ file: "a.js", line: 4 }]] }, "gamma beta alpha"],
  ["what the test speaks of", { executed: ran(1, 1, 1), testText: "gives discounts" }, "gamma beta alpha"],
  [
    "what ran, and then what the test calls in vain",
    { executed: ran(0), testText: "alpha(unused(1))" },
    "alpha unused",
  ],
  ["not what was only defined", { executed: ran(1, 1).map((at) => ({ ...at, isTopLevel: at.line === 2 })) }, "beta"],
  ["without a trace, what the test calls", { testText: "alpha(1)" }, "alpha beta"],
  ["without any sign, nothing", { testText: "other(1)" }, ""],
])("first comes %s", (_, clues, names) => {
  expect(
    rankSuspects(cluesWith(clues))
      .map(({ name }) => name)
      .join(" "),
  ).toBe(names);
});

const shown = (clues) =>
  showSuspects(rankSuspects(clues), clues, (text) => text.replace("RATE", "[secret]")).join("\n");

test("a function is shown whole and by name, and so is a constant that it uses", () => {
  const text = shown(cluesWith({ executed: [...ran(0), { file: "a.js", line: 1, endLine: 1, passingTests: 0 }] }));
  expect(text).toContain("2. alpha, in a.js:2-2:\n2\tfunction alpha(n) { return beta(n); }");
  expect(text).toContain("1. outside any function, in a.js:1-1:\n1\tconst [secret] = 2;");
  expect(text).not.toContain("unused");
});

test("without a trace, nothing is said to have run, in any language that is read", () => {
  const texts = new Map([["cart.go", "package cart\nfunc (c *Cart) Total() int {\n\treturn 0\n}\n"]]);
  expect(shown(cluesWith({ texts, testText: "cart.Total()" }))).toMatch(
    /^Going by names.*\n1\. Cart\.Total, in cart.go:2-4/,
  );
});

test.each([
  ["too long", "a.js", `function long() {\n${"  step(1234567890);\n".repeat(900)}}`],
  ["in a language that is not read", "a.rb", "step\n".repeat(900)],
])("of a function that is %s, the lines around the frame are shown", (_, file, text) => {
  const message = shown(cluesWith({ texts: new Map([[file, text]]), stacks: [[{ file, line: 500 }]] }));
  expect(message).toContain(`Around ${file}:500:\n485\t`);
  expect(message.length).toBeLessThan(1500);
});

test("a folder of many files does not crowd out the others", () => {
  const examples = Array.from({ length: 90 }, (_, at) => `examples/${at}.js`);
  expect(overviewOf([".github/ci.yml", ...examples, "index.js", "lib/a.js", "lib/b.js"])).toBe(
    "examples/ (90 files), index.js, lib/a.js, lib/b.js",
  );
});

test.each([
  [[2], 0, "f:2:b"],
  [[1, 2], 1, "f:1:a f:2:b f-3-c --"],
  [[1, 6], 1, "f:1:a f-2-b -- f-5-e f:6:f --"],
])("matches %j with %i lines around", (matches, around, expected) => {
  expect(matchesWithContext("f", [..."abcdef"], matches, around).join(" ")).toBe(expected);
});

test("a test is named by its name, its file or a part of its name", () => {
  const tests = testsFrom("+a.js:add -a.js:adds +b.js:sub ~b.js:later");
  const named = (words) => testsNamed(tests, words).map(({ name }) => name);
  expect(["add", "b.js", "ad"].map(named)).toEqual([["add"], ["sub"], ["add", "adds"]]);
  expect(() => named("later")).toThrow('No test that runs has "later"');
});

test("output loses its passes, and keeps failures and what the code printed", () => {
  const passes = [
    "  ✔ adds (1ms)",
    "ok 1 adds",
    "--- PASS: TestAdd (0.00s)",
    "a.py::test_a PASSED [ 50%]",
    "a.py ... [100%]",
    "test adds ... ok",
  ];
  const rest = ["  ✖ adds", "not ok 2 adds", "--- FAIL: TestAdd", "a.py ..F [100%]", "ok, the total is 3"];
  expect(withoutPasses([...passes, ...rest].join("\n"))).toBe(rest.join("\n"));
});

const TESTS = {
  "a.js": `it("adds", () => {});
it(\`pads to \${width} columns\`, () => {});
test.each(rows)("rounds %d up", () => {});
test("outer", (t) => {
  t.test("inner " + name, () => {});
});`,
  "a.py": "def test_adds(): pass\ndef test_pads(): pass",
};

test.each([
  ["a.js", { name: "sums > adds" }, [1]],
  ["a.js", { name: "adds twice" }, []],
  ["a.js", { name: "text > pads to 8 columns" }, [2]],
  ["a.js", { name: "rounds 2.5 up" }, [3]],
  ["a.js", { name: "any", failure: { file: "a.js", line: 5, stack: [], message: "" } }, [5]],
  ["a.js", { name: "adds", file: "b.js" }, []],
  ["a.py", { name: "Case > test_pads[a-1]" }, [2]],
  ["a.py", { name: "test_adds", standIn: true, failure: { stack: [], message: "It hung." } }, [1]],
])("in %s, %j is the test on line %j", (path, result, lines) => {
  const file = { path, text: TESTS[path] };
  const all = testFunctionsIn(readTree(path, file.text)).map((node) => ({ file, node }));
  expect(functionsOf({ file: null, ...result }, all).map(({ node }) => node.startLine)).toEqual(lines);
});
