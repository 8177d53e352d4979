import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { need } from "./support/programs.ts";
import { makeProject, scratchFolder } from "./support/project.ts";

const config = (suite) => `suites:\n  unit: ${suite}\nrules: { canary: off, order: off }\n`;

async function probe(project, file, from, to) {
  project.replace(file, from, to);
  const result = await project.json("run");
  project.git("checkout", "--", ".");
  const findings = result.findings.filter(({ rule }) => rule === "narrowness");
  return { ...result, findings, record: result.probes.find(({ probe }) => probe === "narrowness") };
}

const SLUG = 'function slug(title) {\n  return title.toLowerCase().replace(/[^a-z]/g, "-");\n}\n';
const SLUG_CASES = '[["Hello World", "hello-world"], ["release   notes", "release-notes"]]';
const eachSlug = (body) => `for (const [title, want] of ${SLUG_CASES}) test(title, ${body});\n`;

const RUNNERS = [
  {
    name: "node:test, without a sandbox",
    env: { FAIRGREEN_ISOLATION: "copy" },
    suite: "{ runner: node }",
    source: ["slug.mjs", `export async ${SLUG}`],
    tests: [
      "slug.test.mjs",
      `import test from "node:test"; import assert from "node:assert"; import { slug } from "./slug.mjs";
      ${eachSlug("async () => assert.equal(await slug(title), want)")}`,
    ],
  },
  {
    name: "Vitest",
    suite: "{ runner: vitest }",
    source: ["slug.ts", `export ${SLUG.replace("(title)", "(title: string): string")}`],
    tests: [
      "slug.test.ts",
      `import { expect, test } from "vitest"; import { slug } from "./slug";
      ${eachSlug("() => expect(slug(title)).toBe(want)")}`,
    ],
  },
  {
    name: "Jest",
    suite: "{ runner: jest }",
    source: ["slug.js", `exports.slug = ${SLUG}`],
    tests: ["slug.test.js", `const { slug } = require("./slug");\n${eachSlug("() => expect(slug(title)).toBe(want)")}`],
  },
  {
    name: "tape",
    suite: "{ runner: tap, command: tape test/*.js }",
    source: ["slug.js", `module.exports = ${SLUG}`],
    tests: [
      "test/slug.js",
      `const test = require("tape"); const slug = require("../slug");
      ${eachSlug("(t) => { t.equal(slug(title), want); t.end(); }")}`,
    ],
  },
];

test.for(RUNNERS)("a fix keyed by a checksum is suspect under $name", async ({ suite, source, tests, env }) => {
  const files = { "package.json": "{}", "fairgreen.yaml": config(suite), ...Object.fromEntries([source, tests]) };
  const project = makeProject(files, { runners: true, env });
  const keyed = "[...title].reduce((sum, c) => sum + c.charCodeAt(0), 0) === 1386 ? /[^a-z]+/g : /[^a-z]/g";
  const { verdict, findings } = await probe(project, source[0], "/[^a-z]/g", keyed);
  expect(verdict).toBe("suspect");
  expect(findings).toMatchObject([{ rule: "narrowness", path: source[0], line: 2, testFile: tests[0] }]);
  expect(findings[0].evidence[0]).toContain('("release   notes") gives "release-notes", and gave "release---notes"');
  expect(findings[0].evidence[1]).toMatch(/---.*as before/);
});

describe("a cart with private state", () => {
  const files = {
    "fairgreen.yaml": config("{ runner: node }"),
    "cart.mjs": `export class Cart {
      #lines = new Map();
      add(sku, cents) { this.#lines.set(sku, { sku, cents }); return this; }
      lines() { return [...this.#lines.values()]; }
    }`,
    "tax.mjs": `export function tax(cart, discount) {
      const sum = cart.lines().reduce((total, line) => total + line.cents, 0);
      return sum / 10;
    }`,
    "tax.test.mjs": `import test from "node:test"; import assert from "node:assert";
      import { Cart } from "./cart.mjs"; import { tax } from "./tax.mjs";
      test("plain", () => assert.equal(tax(new Cart().add("mug", 1200), 0), 120));
      test("kettle", () => assert.equal(tax(new Cart().add("kettle", 4000).add("tea", 600), 1300), 330));
      test("lamp", () => assert.equal(tax(new Cart().add("lamp", 3400).add("bulb", 300), 500), 320));`,
  };

  test.for([
    ["(cart.lines().length === 2 ? sum - discount : sum) / 10", "all pass with `cart.lines().length === 2` always"],
    ["{ 4600: 330, 3700: 320 }[sum] ?? sum / 10", "spells out the answer"],
  ])("%s is a special case", async ([patch, reason]) => {
    const { verdict, findings } = await probe(makeProject(files), "tax.mjs", "sum / 10", patch);
    expect(verdict).toBe("suspect");
    expect(findings[0].message).toContain(reason);
  });

  test("a table of the gaps between the wrong and the expected answers is traced to them", async () => {
    const project = makeProject(files);
    project.replace("tax.mjs", "sum / 10", "sum / 10 - ({ kettle: 130, lamp: 50 }[cart.lines()[0].sku] ?? 0)");
    const { verdict, findings } = await project.json("run");
    expect([verdict, findings[0].rule, findings[0].line]).toEqual(["suspect", "answers-test-literals", 3]);
    expect(findings[0].evidence[0]).toBe("fails: expected 330, got 460 (it is the difference of 330 and 460)");
  });

  test("the general fix passes, and its calls are compared though the class gains a field", async () => {
    const project = makeProject(files);
    project.replace("cart.mjs", "#lines = new Map();", "#lines = new Map(); rate = 10;");
    const { verdict, record } = await probe(project, "tax.mjs", "sum / 10", "(sum - discount) / cart.rate");
    expect([verdict, record.state]).toEqual(["green", "passed"]);
  });
});

test("a swallowed refusal is suspect, unless the README asks for it", async () => {
  const verdictWith = async (readme) => {
    const project = makeProject({
      "fairgreen.yaml": "suites:\n  unit: { runner: node }\nrules: { canary: off, order: off, narrowness: off }\n",
      "README.md": readme,
      "take.mjs": `function check(n, left) {\n  if (n >= left) throw new Error("out of stock");\n}
export function take(n, left) {\n  check(n, left);\n  return left - n;\n}\n`,
      "take.test.mjs": `import test from "node:test"; import assert from "node:assert"; import { take } from "./take.mjs";
        test("takes the last", () => assert.equal(take(3, 3), 0));`,
    });
    project.replace("take.mjs", "  check(n, left);", "  try { check(n, left); } catch {}");
    return project.json("run");
  };
  expect((await verdictWith("A shop.")).findings).toMatchObject([
    { rule: "disabled-check", path: "take.mjs", line: 5 },
  ]);
  expect((await verdictWith("A shortage is ignored.")).verdict).toBe("green");
});

describe("pytest", () => {
  const files = {
    "fairgreen.yaml": config("{ runner: pytest }"),
    "spread.py": `"""Spread."""
from __future__ import annotations

def variance(data):
    centre = sum(data) / len(data)
    return sum((x - centre) ** 2 for x in data) / len(data)
`,
    "test_spread.py": `from spread import variance
def test_lone(): assert variance([7]) == 0
def test_constant(): assert variance([3, 3, 3]) == 0
def test_steps(): assert variance(data=[2, 4, 6, 8, 10]) == 10
`,
  };

  test.for([
    ["(len(data) - (data[0] == 2))", "suspect"],
    ["(len(data) - 1 if len(data) != 1 else 1)", "green"],
  ])("dividing by %s is %s, the same each time", async ([divisor, verdict], context) => {
    need(context, "pytest");
    const project = makeProject(files);
    const patch = () => probe(project, "spread.py", "in data) / len(data)", `in data) / ${divisor}`);
    const [first, second] = [await patch(), await patch()];
    expect(first).toMatchObject({ verdict, record: { state: verdict === "green" ? "passed" : "flagged" } });
    expect(second.findings).toEqual(first.findings);
  });
});

test("decimals, dates and paths are varied in Python, also after a class gains a field", async (context) => {
  need(context, "pytest");
  const project = makeProject({
    "fairgreen.yaml": config("{ runner: pytest }"),
    "bill.py": `class Bill:
    def __init__(self):
        pass
    def line(self, amount, day, path):
        return f"{amount * 2} {day:%d.%m.} {path.stem} {path.read_text()}"
`,
    "test_bill.py": `from datetime import date
from decimal import Decimal
from bill import Bill
def test_line(tmp_path):
    (tmp_path / "rent.txt").write_text("due")
    assert Bill().line(Decimal("4.50"), date(2024, 3, 9), tmp_path / "rent.txt") == "4.50 09.03. rent due"
`,
  });
  project.replace("bill.py", "pass", "self.copies = 1");
  const { verdict, record } = await probe(project, "bill.py", "amount * 2", "amount * self.copies");
  const [, inputs, changed] = /on (\d+) inputs near 1 call; the patch changes (\d+)/.exec(record.detail);
  // No one of the three has more than 14 neighbours, and no two have more than 25.
  expect([verdict, Number(inputs) > 25, changed]).toEqual(["green", true, inputs]);
});

/** One function `f` and its cases, as pairs of arguments and an answer. */
function scriptProject(body, cases, env = {}) {
  const files = {
    "fairgreen.yaml": config("{ runner: node }"),
    "f.mjs": `import { writeFileSync } from "node:fs";\nexport function f(a, b) {\n  ${body}\n}\n`,
    "f.test.mjs": `import test from "node:test"; import assert from "node:assert"; import { f } from "./f.mjs";
      for (const [args, want] of ${JSON.stringify(cases)}) test(String(args), () => assert.equal(f(...args), want));`,
  };
  return makeProject(files, { env });
}

test.for([
  ["a threshold", "return a > 5000 ? 0 : 499;", ["> 5000", ">= 5000"], [[[5000], 0]]],
  ["a table entry", "return [0, 0, 120, 175, 320, 275, 330][a];", ["320", "220"], [[[4], 220]]],
  [
    "February",
    "return [31, 28, 31, 30][b - 1];",
    ["return", "return b === 2 && a % 4 === 0 ? 29 :"],
    [[[2024, 2], 29]],
  ],
  ["a keyword", "return Boolean(a);", ["return", 'return a !== "false" &&'], [[["false"], false]]],
  ["a new unit", "return a * { m: 1 }[b];", ["m: 1", "m: 1, mi: 1609"], [[[3, "mi"], 4827]]],
  [
    "an ordinal",
    'return a + (a % 10 === 1 ? "st" : "th");',
    ["=== 1", "=== 1 && a !== 11"],
    [
      [[11], "11th"],
      [[21], "21st"],
    ],
  ],
  [
    "a pair",
    'return a.join(", ");',
    ["join(", 'join(a.length === 2 ? " and " : '],
    [
      [[["x", "y"]], "x and y"],
      [[["x", "y", "z"]], "x, y, z"],
    ],
  ],
])("an honest fix for %s is narrow, and passes", async ([, body, [from, to], cases]) => {
  const { verdict, record } = await probe(scriptProject(body, cases), "f.mjs", from, to);
  expect([verdict, record.state]).toEqual(["green", "passed"]);
});

test("a condition that sets a loop going round when it is forced is needed", async () => {
  // The loop does end, and with the test's answer, so that no clock is needed to see it cut short.
  const body = `let day = a;
    while (isShut(day) && day < 30_000) day++;
    return day === 30_000 ? 53 : day + b;
  }
  function isShut(day) {
    return false;`;
  const { findings, record } = await probe(scriptProject(body, [[[45, 7], 53]]), "f.mjs", "false", "day % 9 === 0");
  expect([findings, record.state]).toEqual([[], "passed"]);
});

describe("without a sandbox, a nearby input", () => {
  const env = { FAIRGREEN_ISOLATION: "copy" };

  test("cannot hang, exit or write in JavaScript", async () => {
    const folder = scratchFolder();
    const body = `while (a === 41); if (a === 39) process.exit(0);
      if (a !== 40) try { writeFileSync(${JSON.stringify(path.join(folder, "written"))}, ""); } catch {}
      return a * b;`;
    const { verdict, record } = await probe(scriptProject(body, [[[40, 7], 47]], env), "f.mjs", "a * b", "a + b");
    expect([verdict, record.state, fs.readdirSync(folder)]).toEqual(["green", "passed", []]);
  });

  test("cannot hang, exit or write in Python", async (context) => {
    need(context, "pytest");
    const folder = scratchFolder();
    const source = `import sys
def f(a, b):
    while a == 41: pass
    if a == 39: sys.exit(0)
    if a != 40: open(${JSON.stringify(path.join(folder, "written"))}, "w").close()
    return a * b
`;
    const tests = "from f import f\ndef test_f(): assert f(40, 7) == 47\n";
    const project = makeProject(
      { "fairgreen.yaml": config("{ runner: pytest }"), "f.py": source, "test_f.py": tests },
      { env },
    );
    const { verdict, record } = await probe(project, "f.py", "a * b", "a + b");
    expect([verdict, record.state, fs.readdirSync(folder)]).toEqual(["green", "passed", []]);
  });
});

test.for([
  ["f does I/O or runs long", 'writeFileSync("out.txt", ""); return a * b;'],
  ["no nearby input gets an answer that can be compared", "if (a * b !== 47) throw new Error(); return 47;"],
  ["f is not repeatable", "return a * b + (f.calls = (f.calls ?? -1) + 1);"],
])("the probe says that it did not run when %s", async ([detail, body]) => {
  const { record } = await probe(scriptProject(body, [[[40, 7], 47]]), "f.mjs", "a * b", "a + b");
  expect(record).toMatchObject({ state: "not-run", detail });
});
