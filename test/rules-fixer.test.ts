import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, test, vi } from "vitest";
import { need } from "./support/programs.ts";
import { makeProject, scratchFolder } from "./support/project.ts";

/** A node:test project with `source` in lib.js, and a test for each `call, expected` pair. */
function nodeProject(source, cases, more = {}) {
  const tests = cases.map((pair, index) => `test("case ${index}", () => assert.equal(lib.${pair}));`);
  return makeProject({
    "package.json": '{ "type": "module", "scripts": { "test": "node --test" } }',
    "lib.js": source,
    "test/lib.test.js": [
      'import assert from "node:assert/strict";',
      'import test from "node:test";',
      'import * as lib from "../lib.js";',
      ...tests,
    ].join("\n"),
    ...more,
  });
}

const fix = (project) => project.json("fix", "--fixer", "rules");
const tap = (command, more = "") => `suites:\n  unit: { runner: tap, command: "${command}"${more} }\n`;

test("a sole survivor is applied and named, and no other byte changes", async () => {
  const source = "\uFEFF// é\r\nexport const isAdult = (age) => age > 18;\r\n";
  const project = nodeProject(source, ["isAdult(18), true", "isAdult(17), false", "isAdult(40), true"]);
  const { exit, issues } = await fix(project);

  expect(issues[0].reason).toBe(
    "[boundary] lib.js:2: `>` becomes `>=`\nTried all 4 corrections, and only this one passes.",
  );
  expect(project.read("lib.js")).toBe(source.replace("age > 18", "age >= 18"));
  expect(exit).toBe(0);
});

test("against a named limit, the comparison is mended and the limit stays", async () => {
  const source = "const PAIR = 2;\nexport const price = (count) => (count > PAIR ? 90 : 100);";
  const project = nodeProject(source, ["price(2), 90", "price(1), 100", "price(5), 90"]);

  expect((await fix(project)).issues[0].reason).toContain("only this one passes without changing the limit");
  expect(project.read("lib.js")).toBe(source.replace("> PAIR", ">= PAIR"));
});

test("a missing call is added where it mends several inputs, though one test holds them all", async () => {
  const source = "export const gap = (from, to) => to - from;";
  const project = nodeProject(source, ["gap(1, 4), 3"], {
    "test/more.test.js": `import assert from "node:assert";
import test from "node:test";
import { gap } from "../lib.js";
test("either way", () => {
  assert.equal(gap(9, 2), 7);
  assert.equal(gap(8, 3), 5);
});`,
  });

  expect((await fix(project)).issues[0].reason).toContain("[missing-call]");
  expect(project.read("lib.js")).toBe(source.replace("to - from", "Math.abs(to - from)"));
});

test("of two slips, the one that gets a test further leads to the other", async () => {
  const source = "export function fee(days) {\n  if (days > 30) return days * 7;\n  return 45 - days;\n}";
  const cases = [
    [40, 320],
    [55, 440],
    [10, 55],
    [21, 66],
  ];
  const project = nodeProject(source, [], {
    "test/lib.test.js": `import assert from "node:assert";
import test from "node:test";
import { fee } from "../lib.js";
test("fees", () => {
${cases.map(([days, sum]) => `  assert.equal(fee(${days}), ${sum});`).join("\n")}
});`,
  });

  expect((await fix(project)).verdict).toBe("green");
  expect(project.read("lib.js")).toBe(source.replace("* 7", "* 8").replace("45 -", "45 +"));
});

test("Python: a missing call is found although each trial leaves the test's data changed", async (context) => {
  need(context, "pytest");
  const project = makeProject({
    "lib.py": "def take(stack):\n    return stack.pop()\n",
    "test_lib.py": `from lib import take
NAMES = ["Di", " Cy", "Bo ", " Al "]

def test_takes():
    assert [take(NAMES), take(NAMES), take(NAMES)] == ["Al", "Bo", "Cy"]
`,
  });

  expect((await fix(project)).issues[0].reason).toContain("`stack.pop()` becomes `stack.pop().strip()`");
});

test.for([
  {
    why: "a correction does the work of an arm that no test reaches",
    source: "export const sum = (a, b) => (a.sum ? a.sum : a - b * 1.5);",
    cases: ["sum(4, 2), 7"],
    reason: "the fault may be in its condition",
    candidates: ["`-` becomes `+`"],
  },
  {
    why: "a rare correction mends one input",
    source: "export const name = (text) => text;",
    cases: ['name(" Al "), "Al"'],
    reason: "was not seen to mend more than one tested input",
    candidates: ["`text` becomes `text.trim()`"],
  },
  {
    why: "several pass",
    source: "export const double = (n) => n * 1;",
    cases: ["double(1), 2"],
    reason: "The tests cannot tell which is right",
    candidates: ["`*` becomes `+`", "`1` becomes `2`"],
  },
  {
    why: "it switches code off",
    source: 'export function level(n) {\n  if (n >= 50) return "high";\n  return "low";\n}',
    cases: ['level(50), "low"', 'level(20), "low"'],
    reason: "no test reaches lib.js:2",
    candidates: ["`>=` becomes `>`"],
  },
  {
    why: "it drops a callback",
    source: "export const sizes = (words) => words.map(() => true);",
    cases: ['sizes(["a"])[0], "a"'],
    reason: "no test reaches lib.js:1",
    candidates: ["`words.map(() => true)` becomes `words`"],
  },
  {
    why: "a few answers of yes or no may be luck",
    source: "export const isBig = (n) => Boolean(Math.trunc(n / 7));",
    cases: ["isBig(4), false", "isBig(5), true"],
    reason: "on 2 tested inputs a wrong correction may be right by chance",
    candidates: ["`7` becomes `5`"],
  },
  {
    why: "it bends a clause into a case that is missing",
    source: "export const isFree = (day) => day === 5 || day === 30;",
    cases: ["isFree(7), true", "isFree(30), true", "isFree(12), false"],
    reason: "the tests also pass with `day === 5` kept beside it",
    candidates: ["`5` becomes `7`"],
  },
  {
    why: "many passing tests do not notice a sweeping change",
    source: "export const total = (price, fee) => price - fee;",
    cases: ["total(5, 1), 6", ...[1, 2, 3, 4].map((price) => `total(${price}, 0), ${price}`)],
    reason: "4 other tests run that line",
    candidates: ["`-` becomes `+`"],
  },
  {
    why: "another failure in the same code stays",
    source: "export const isAdult = (age) => age > 18;",
    cases: ["isAdult(18), true", "isAdult(40), true", "isAdult(200), false"],
    reason: "another failing test runs the same code",
    candidates: ["`>` becomes `>=`"],
  },
])("candidates are listed and none is applied when $why", async ({ source, cases, reason, candidates }) => {
  const project = nodeProject(source, cases);
  const { exit, issues } = await fix(project);

  expect(issues[0].reason).toContain(reason);
  expect(issues[0].candidates.map(({ description }) => description.split(": ")[1])).toEqual(candidates);
  expect({ exit, changed: project.git("status", "--porcelain") }).toEqual({ exit: 1, changed: "" });
  project.git("apply", issues[0].candidates[0].file);
  expect(project.read("lib.js")).not.toBe(source);
});

test("failures that one bug causes share one search, and its candidates", async () => {
  const source = "export const double = (n) => n * 1;\nexport const stars = (n) => [, , '**'][double(n)].length;";
  const project = nodeProject(source, ["double(1), 2", "stars(1), 2"]);
  const { stdout } = await project.text("fix");
  const { issues } = await project.json("report", /session (\w+)/.exec(stdout)[1]);

  expect(issues[1].reason).toContain("not searched again");
  expect(issues[1].candidates).toEqual(issues[0].candidates);
  expect(stdout.match(/git apply/g)).toHaveLength(2);
  expect(stdout).toContain("Its candidates are those of #1.");
  expect(project.read("lib.js")).toBe(source);
});

const DOUBLE = { was: "export const double = (n) => n * 2;", is: "export const double = (n) => n * 1;" };

test.for([
  { why: "one token is all that changed", ...DOUBLE, more: { "README.md": "Doubles." }, isApplied: true },
  { why: "other source changed with it", ...DOUBLE, more: { "user.js": "export {};" }, isApplied: false },
  { why: "a clause was added", was: DOUBLE.was, is: DOUBLE.was.replace(";", " && 9.5;"), isApplied: false },
])("history chooses among corrections or not, where $why", async ({ was, is, more = {}, isApplied }) => {
  const project = nodeProject(was, ["double(1), 2"]);
  const commit = project.git("rev-parse", "--short", "HEAD").trim();
  project.write({ "lib.js": is, ...more });
  project.git("add", "--all");
  project.git("commit", "--message", "Change");
  const { issues } = await fix(project);

  expect(project.read("lib.js")).toBe(isApplied ? was : is);
  expect(issues[0].reason.includes(`what it was at commit ${commit}`)).toBe(isApplied);
});

test("with no survivor it says how to set a model, and leaves a helper of the tests alone", async () => {
  const project = nodeProject(
    'export { half } from "./test/helper.js";\nexport const same = (n) => n + 0;',
    ["same(lib.half(8)), 4"],
    { "test/helper.js": "export const half = (n) => n * 2;" },
  );
  const { exit, stdout } = await project.text("fix");

  expect(stdout).toContain("none passes");
  expect(stdout).toContain("agent.model");
  expect({ exit, changed: project.git("status", "--porcelain") }).toEqual({ exit: 1, changed: "" });
});

const SUM_TO =
  "export function sumTo(last) {\n  let sum = 0;\n  for (let n = last; n > 0; n--) sum -= n;\n  return sum;\n}";

/** Notes each source that is loaded. Runs on nearby inputs may not write. */
const NOTE_JS =
  'try { fs.appendFileSync(process.env.SEEN, JSON.stringify(fs.readFileSync("lib.js", "utf8")) + "\\n"); } catch {}';

test.for([
  {
    runner: "node",
    why: "some of which loop",
    files: {
      "lib.js": SUM_TO.replace("export", "module.exports ="),
      "test/lib.test.js": `const fs = require("fs");\n${NOTE_JS}
const test = require("node:test");
test("sums", async (t) => require("assert").equal(require("../lib.js")(4), 10));`,
    },
    reason: "`-=` becomes `+=`\nTried all 22 corrections, and only this one passes.",
  },
  {
    runner: "tap",
    command: "tape test/*.js",
    why: "some of which throw",
    files: {
      "lib.js": "module.exports = (words, width) => words.map((word) => word.padEnd(width - 1)).join(',');",
      "test/lib.js": `const fs = require("fs");\n${NOTE_JS}
const tape = require("tape");
tape("pads", (t) => {\n  t.equal(require("../lib.js")(["a", "bc"], 4), "a   ,bc  ");\n  t.end();\n});`,
    },
    reason: /`width - 1` becomes `width`\nTried all \d+ corrections. The 2 that pass answer alike on \d+ nearby inputs/,
  },
  {
    runner: "vitest",
    why: "in TypeScript and for each row of a table",
    files: {
      "package.json": '{ "type": "module" }',
      "lib.ts": "export const fee = (price: number, days: number): number => price * days + 30.5 * (days - 2);",
      "lib.test.ts": `import fs from "node:fs";\nimport { expect, it } from "vitest";\nimport { fee } from "./lib";
${NOTE_JS.replace("lib.js", "lib.ts")}
it.each([[7, 5, 157], [11, 9, 343]])("charges %d for %d days", (price, days, sum) => expect(fee(price, days)).toBe(sum));`,
    },
    reason: "`2` becomes `1`",
  },
  {
    runner: "jest",
    why: "each after its own hook",
    files: {
      "package.json": "{}",
      "lib.js": "module.exports = (cart, price, count) => cart.push(price - count * 1.5) && cart;",
      "lib.test.js": `const fs = require("fs");\n${NOTE_JS}
let cart;
beforeEach(() => { cart = []; });
it("adds", () => expect(require("./lib.js")(cart, 100, 7)).toEqual([110.5]));`,
    },
    reason: "`-` becomes `+`",
  },
  {
    runner: "pytest",
    why: "none of which leaves its state to the next",
    files: {
      "lib.py": "def add(cart, price, count):\n    cart.append(price * price - 2)\n    return sum(cart)\n",
      "test_lib.py": `import contextlib, json, os, pytest
from lib import add
with contextlib.suppress(OSError):
    open(os.environ["SEEN"], "a").write(json.dumps(open("lib.py").read()) + "\\n")
CART = [100]

@pytest.mark.parametrize("price", [7])
def test_adds(price):
    assert add(CART, price, 3) == 119 and add(CART, 3, 7) == 138
`,
    },
    reason: /`price` becomes `count`\nTried all \d+ corrections. The 2 that pass answer alike/,
  },
])("under $runner one process tries the corrections, $why", async ({ runner, command, files, reason }, context) => {
  if (runner === "pytest") need(context, "pytest");
  const seen = path.join(scratchFolder(), "seen");
  const unit = { runner, command, writable: [path.dirname(seen)], env: { SEEN: seen } };
  const config = JSON.stringify({ suites: { unit }, rules: { canary: "off", order: "off", narrowness: "off" } });
  const { verdict, issues } = await fix(makeProject({ ...files, "fairgreen.yaml": config }, { runners: true }));

  expect(issues[0].reason).toMatch(reason);
  expect(verdict).toBe("green");
  // The source as it was, and the survivors.
  const unswitched = fs
    .readFileSync(seen, "utf8")
    .split("\n")
    .filter((text) => text && !/fairgreen/.test(text));
  expect(new Set(unswitched).size).toBeLessThanOrEqual(3);
});

test("the time box ends the search", async () => {
  const config = "agent: { fix: { rulesSeconds: 0.001 } }\n";
  const project = nodeProject(SUM_TO, ["sumTo(4), 10"], { "fairgreen.yaml": config });

  expect((await fix(project)).issues[0].reason).toContain("Time ran out");
  expect(project.read("lib.js")).toBe(SUM_TO);
});

test("Ctrl-C ends a trial that is running", async () => {
  // Only a corrected copy gets as far as the loop, where it leaves a mark in its room.
  const source = `import fs from "node:fs";
export function check(n) {
  if (n > 5) for (fs.writeFileSync("looping", ""); ; ) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), false, false);
  return n;
}`;
  const project = nodeProject(source, ["check(5), 6"]);
  const { child, done } = project.start(["fix", "--json"]);
  // Rooms come and go meanwhile, which find lives with and a recursive readdir does not.
  const isLooping = () => spawnSync("find", [project.env.TMPDIR, "-name", "looping"]).stdout.length > 0;
  await vi.waitUntil(isLooping, { timeout: 120_000 });
  child.kill("SIGINT");
  const { exit, stdout } = await done;

  expect({ exit, state: JSON.parse(stdout).state }).toEqual({ exit: 130, state: "interrupted" });
  expect(project.read("lib.js")).toBe(source);
});

test("a holdout tells two survivors apart", async () => {
  const holdout =
    'import assert from "node:assert";\nimport { double } from "../lib.js";\nassert.equal(double(5), 10);';
  const project = nodeProject("export const double = (n) => n * 1;", ["double(1), 2"], {
    "test/hidden.test.js": holdout,
    "fairgreen.yaml": "contract: { holdout: [test/hidden.test.js] }\n",
  });

  expect((await fix(project)).verdict).toBe("green");
  expect(project.read("lib.js")).toContain("n * 2");
});

test("Python: two slips in a module's regex are corrected together", async (context) => {
  need(context, "pytest");
  const project = makeProject({
    "names.py": `"""Names."""
from __future__ import annotations
import re

NAME = re.compile(r"^[a-z]*$")

def is_name(text):
    """Lower case only."""
    if text is None: return False
    return NAME.match(text) is not None
`,
    "test_names.py": `from names import is_name

def test_empty():
    assert not is_name("")

def test_newline():
    assert not is_name("a\\n")

def test_ordinary():
    assert is_name("abc") and not is_name("a1") and not is_name(None)
`,
  });
  const { verdict, issues } = await fix(project);

  expect(project.read("names.py")).toContain(String.raw`r"^[a-z]+\Z"`);
  expect(issues[0].reason).toMatch(/\[regex-quantifier\] names.py:5.*\[regex-anchor\] names.py:5/s);
  expect(verdict).toBe("green");
});

const CHEAPEST = "function cheapest(prices: number[]): number {\n  return Math.max(...prices);\n}\n";

test.for([
  {
    runner: "tape after a strict tsc build",
    file: "src/price.ts",
    files: {
      ".gitignore": "node_modules\ndist/\n",
      "fairgreen.yaml": tap("tape test/*.js", ", setup: tsc"),
      "tsconfig.json": JSON.stringify({
        compilerOptions: {
          strict: true,
          noEmitOnError: true,
          module: "node16",
          rootDir: "src",
          outDir: "dist",
          types: [],
        },
      }),
      "src/price.ts": `export ${CHEAPEST}`,
      "test/price.js": `const test = require("tape");
test("picks", (t) => {\n  t.equal(require("../dist/price").cheapest([2, 1, 3]), 1);\n  t.end();\n});`,
    },
  },
])("a sibling name is found under $runner", async ({ file, files }) => {
  const project = makeProject(files, { runners: true });

  expect((await fix(project)).issues[0].reason).toContain(`[sibling-name] ${file}:2: \`max\` becomes \`min\``);
  expect(project.read(file)).toContain("Math.min");
});
