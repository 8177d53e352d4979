import { expect, test } from "vitest";
import { countAgreed, editsFor } from "../../src/fix/rules/agreement.ts";
import { tellLittle, withSlack } from "../../src/fix/rules/chance.ts";
import { dropsClause, withOldClause } from "../../src/fix/rules/clauses.ts";
import { correctedText, correctionsFor } from "../../src/fix/rules/corrections.ts";
import { countMended } from "../../src/fix/rules/evidence.ts";
import { movesLimitOf } from "../../src/fix/rules/limits.ts";
import { newPlaces } from "../../src/fix/rules/reach.ts";
import { pairsWith } from "../../src/fix/rules/space/tiers.ts";
import { correctionsIn, rareCorrectionsIn } from "../support/corrections.ts";

const HEADS = { "a.py": "def f(a, b):\n    ", "a.js": "function f(a, b) {\n    " };
const inFunction = (file, body, find = correctionsIn) => find(file, HEADS[file] + body + (file === "a.js" ? "}" : ""));
const bodyOf = (correction) => correctedText(correction).slice(HEADS[correction.at.file].length).replace(/}$/, "");

test.each([
  ["equality", "a.py", "return a < b", ["return a == b"]],
  ["equality", "a.js", "return a >= b", ["return a === b"]],
  ["equality", "a.py", "return a == b", ["return a < b", "return a <= b", "return a > b", "return a >= b"]],
  ["equality", "a.js", "return a !== null", []],
  ["equality", "a.py", "return a[1:] != b", []],
  ["equality", "a.py", "return a <= 'x'", ["return a == 'x'"]],
  ["off-by-one", "a.py", "return range(a - b)", ["return range(a - b - 1)", "return range(a - b + 1)"]],
  ["small-number", "a.py", "return 0", ["return 1", "return 2"]],
  ["small-number", "a.js", "return [60, 0.5, 0x1]", []],
  [
    "small-text",
    "a.py",
    "return ''.join(a.split(','))",
    ["' '.join(a.split(','))", "','.join(a.split(','))", "''.join(a.split(' '))", "''.join(a.split(''))"].map(
      (code) => `return ${code}`,
    ),
  ],
  ["small-text", "a.js", 'return "no"', []],
  ["other-variable", "a.js", "let sum = 0; use(a); let later;", ["let sum = 0; use(sum); let later;"]],
  ["other-variable", "a.py", "return [a for item in G]", ["return [item for item in G]"]],
  ["swapped-pair", "a.py", "return a in b", ["return b in a"]],
  ["swapped-pair", "a.js", "return g(a,  b)", ["return g(b,  a)"]],
  ["swapped-pair", "a.js", "return a * b + g(a, ...b)", []],
  ["extra-operand", "a.js", "return a + 7.5", ["return a", "return 7.5"]],
  ["extra-operand", "a.js", "return a < b", []],
  ["extra-call", "a.py", "return(abs(a))", ["return(a)"]],
  ["extra-call", "a.js", "return a.trim()", ["return a"]],
  ["extra-call", "a.js", "a.sort();", []],
  ["extra-item", "a.py", "return ('x', 'y', 'z')", ["return ('y', 'z')", "return ('x', 'z')", "return ('x', 'y')"]],
  ["negation", "a.py", "return not(a)", ["return (a)"]],
  ["extra-operand", "a.py", "return'x'+a", ["return'x'", "return a"]],
])("%s in %s: %s", (rule, file, body, expected) => {
  const found = inFunction(file, body).filter((correction) => correction.rule === rule);
  // The other parameter is a sibling name too, and is tried once.
  expect(found.map(bodyOf).filter((code) => rule !== "other-variable" || !/\bb\b/.test(code))).toEqual(expected);
});

test.each([
  [
    "if (a === 1 || g()) h();",
    "if (a === 2 || g()) h();",
    ["if (((a === 1) || (a === 2)) || g()) h();", "if (((a === 1) && (a === 2)) || g()) h();"],
  ],
  ["while (g(a)) h();", "while (g(b)) h();", ["while (((g(a)) || (g(b)))) h();", "while (((g(a)) && (g(b)))) h();"]],
  ["return g(a) || null;", "return g(b) || null;", []],
  [
    "return g(a) || !G;",
    "return g(b) || !G;",
    ["return ((g(a)) || (g(b))) || !G;", "return ((g(a)) && (g(b))) || !G;"],
  ],
  ["if (a > 1) h();", "if (a > 2) h();", []],
  ["if (a > b) h();", "if (a >= b) h();", []],
  ["if (a && b) h();", "if (a || b) h();", []],
  ["if (a) h(1);", "if (a) h(2);", []],
])("from `%s` to `%s`, the old clause is kept as %j", (body, corrected, rivals) => {
  const correction = inFunction("a.js", body).find((one) => bodyOf(one) === corrected);
  expect(withOldClause(correction).map(bodyOf)).toEqual(rivals);
});

test("to drop an operand is to drop a clause only under `and` or `or`", () => {
  const drops = inFunction("a.py", "return a + 7.5 or G").filter(dropsClause);
  expect(drops.map(bodyOf)).toEqual(["return a + 7.5", "return G"]);
});

test.each([
  [["1", "2"], ["1", "2"], 2],
  [["1", "2"], ["1", "3"], null],
  [["1", "throws TypeError: a + b"], ["1", "throws TypeError: a - b"], 1],
  [["1", "throws TypeError: a"], ["1", "2"], null],
  [["1", null], ["1", null], 1],
  [["1", null], ["1", "2"], null],
  ["is not repeatable", "is not repeatable", 0],
  [["1"], "hangs on a nearby input", null],
  [["1"], undefined, null],
])("answers %j and %j agree on %j inputs", (one, other, count) => {
  const replaysOf = (answers) =>
    new Map(answers ? [["call", answers.map?.((answer, input) => ({ input, answer })) ?? answers]] : []);
  expect(countAgreed(replaysOf(one), replaysOf(other))).toBe(count);
});

test.each([
  ["const f = (n) => n > 10;", "10"],
  ["const BULK = 10, STEP = 5; const f = (n) => n * STEP > BULK;", "10"],
  ["const limits = { bulk: 8 }; const f = (n) => limits.bulk < n;", "8"],
  ["const f = (n) => n > 1;", ""],
  ["const MIN = 2; const f = (xs) => xs.length > MIN;", "2"],
  ['const limits = { "bulk": 8 }; const f = (n) => n > limits["bulk"];', "8"],
  ["const BULK = 8 as const; const f = (n: number) => n > (BULK);", "8", "a.ts"],
  ["function f(n, { most = 3 }) { return n > most; }", "3"],
  ["class A { constructor(most = 3) { this.most = most; } f(n) { return n > this.most; } }", "3"],
  ["MOST: int = 1\ndef f(n):\n    return n > settings.MOST", "1", "a.py"],
  ["def f(n):\n    return g(n, most=4)\ndef g(n, most):\n    return n > most", "4", "a.py"],
  ["function f(n) { let i = 3; while (i < n) i++; return i; }", ""],
  ["def f(xs):\n    best = 5\n    for x in xs:\n        if x > best:\n            best = x", "", "a.py"],
])("in `%s`, moving the edge makes it needless to move %j", (source, limit, file = "a.js") => {
  const all = correctionsIn(file, source);
  const edge = all.find(({ rule }) => rule === "boundary");
  expect([...new Set(all.filter((one) => movesLimitOf(edge, one)).map(({ node }) => node.text))].join()).toBe(limit);
});

test.each([
  ["return range(a - b)", "return range(a)", ["return range((a) + 1)", "return range((a) - 1)"]],
  ["return G[(a + 2) * b]", "return G[(a + 3) * b]", ["return G[((a + 3) * b) + 1]", "return G[((a + 3) * b) - 1]"]],
  ["return g(a - b)", "return g(a)", []],
  ["return G[min(a)]", "return G[max(a)]", []],
])("from `%s` to `%s`, the tests must refuse %j", (body, corrected, rivals) => {
  const correction = inFunction("a.py", body).find((one) => bodyOf(one) === corrected);
  expect(withSlack(correction).map(bodyOf)).toEqual(rivals);
});

test.each([
  ["True False True", true],
  ["true", true],
  ['"YES" "NO" "NO" "YES"', true],
  ["true false ".repeat(6), false],
  ["10 12", false],
  ["1 2 3 1", false],
  ["", false],
])("the answers %s tell little: %s", (answers, isLittle) => {
  expect(tellLittle(answers.split(" ").filter(Boolean))).toBe(isLittle);
});

const rareIn = (file, body) => inFunction(file, body, rareCorrectionsIn);

test.each([
  ["other-token", "a.py", "a *= b", "a = b"],
  ["other-token", "a.js", "a = b;", "a += b;"],
  ["other-token", "a.js", "return a & b", "return a ^ b"],
  ["other-token", "a.py", "return a ** 2", "return a * 2"],
  ["other-jump", "a.js", "for (;;) { break; }", "for (;;) { continue; }"],
  ["other-order", "a.js", "return a + b / G", "return (a + b) / G"],
  ["other-order", "a.py", "return a - b - G", "return a - (b - G)"],
  ["other-order", "a.py", "return (a + b) * G", "return a + b * G"],
  ["other-constant", "a.js", "return a * 0.5", "return a * 0.05"],
  ["other-value", "a.py", "return -a", "return a"],
  ["other-constant", "a.js", 'return "no!"', 'return "no"'],
  ["other-constant", "a.py", "return '['", "return '{'"],
  ["other-constant", "a.js", "if (a) return null;", "if (a) return [];"],
  ["other-token", "a.py", "return len(a)", "return sum(a)"],
  ["other-value", "a.js", "return a * 3", "return a * b"],
  ["other-order", "a.js", "g(G, a, b);", "g(G, b, a);"],
  ["other-order", "a.py", "return a[b:]", "return a[:b]"],
  ["truth-value", "a.js", "if (a) return true; return false", "if (a) return false; return true"],
  ["extra-part", "a.py", "return a * b * G * H", "return a * b"],
  ["extra-part", "a.js", "g(a, 7.5);", "g(a);"],
  ["extra-statement", "a.js", "g();\n    a.sort();\n    return a", "g();\n    return a"],
  ["missing-call", "a.py", "return a or b", "return not (a or b)"],
  ["missing-call", "a.js", "return a - b", "return Math.abs(a - b)"],
  ["missing-operand", "a.py", "return sum(a)", "return sum(a[:b])"],
  ["missing-argument", "a.js", "a.sort();", "a.sort((a, b) => a - b);"],
  ["missing-argument", "a.py", "return sorted(a, key=b)", "return sorted(a, key=b, reverse=True)"],
  ["missing-operand", "a.py", "return a + b", "return (a + b) // 3"],
  ["other-value", "a.py", "return G[1]", "return G[len(a) - 1]"],
  ["missing-call", "a.js", "return a || b", "return (a || b).trim()"],
  ["missing-call", "a.py", "return G(a, 7) * b", "return G(a, 7) * G(b, 7)"],
  ["missing-operand", "a.js", "return G * a", "return G * (a - b)"],
  ["missing-clause", "a.js", "if (a || b) g();", "if ((a || b) && a > 0) g();"],
  ["missing-clause", "a.py", "return a < G", "return a < G or b < G"],
  ["missing-clause", "a.py", "return [x for x in a]", "return [x for x in a if x % 2 == 0]"],
  ["missing-statement", "a.py", "g(a)\n    return 1", "g(a)\n    g(b)\n    return 1"],
  ["missing-statement", "a.js", "return a;\n", "a = a.trim();\n    return a;\n"],
  ["missing-statement", "a.py", "if G:\n        a += 1", "if G:\n        a += 1\n    else:\n        b += 1"],
  ["extra-statement", "a.py", "g()\n    h()\n    return a", "return a"],
  [
    "moved-statement",
    "a.py",
    "for x in a:\n        g()\n        return b\n",
    "for x in a:\n        g()\n    return b\n",
  ],
  ["and-or", "a.js", "return a && b && G", "return a || b || G"],
  ["other-variable", "a.py", "return a[0] * b[1]", "return b[0] * a[1]"],
])("the rare %s in %s makes `%s` into `%s`", (rule, file, body, corrected) => {
  expect(rareIn(file, body).find((one) => bodyOf(one) === corrected)?.rule).toBe(rule);
});

test.each([
  ["other-jump", "a.js", "switch (a) { case b: break; }"],
  ["extra-statement", "a.py", "while a:\n        g()"],
  ["missing-call", "a.py", "G, H[0] = 1, 2"],
])("the rare %s leaves %s alone: %s", (rule, file, body) => {
  expect(
    rareIn(file, body)
      .filter((one) => one.rule === rule)
      .map(bodyOf),
  ).toEqual([]);
});

test("a slip repeated over several clauses is tried with all of them kept", () => {
  const correction = rareIn("a.py", "return a < G or b < H").find((one) => bodyOf(one) === "return b < G or a < H");
  expect(withOldClause(correction).map(bodyOf)).toContain("return ((a < G or b < H) or (b < G or a < H))");
});

test("a chosen number must fail one step away", () => {
  const correction = rareIn("a.py", "return 5.0").find((one) => one.text === "0.5");
  expect(withSlack(correction).map(bodyOf)).toEqual(["return (0.6)", "return (0.4)"]);
});

test.each([
  [[0, 5], false],
  [[0, -5], true],
])("near the tested %j, negative inputs are tried: %s", (values, areTried) => {
  const calls = values.map((value) => ({ key: value, leaves: [{ path: "argument 1", value }], lists: [] }));
  expect(editsFor(calls, "seed")[0].some(({ to }) => to < 0)).toBe(areTried);
});

test("an input is mended if the old code answered otherwise, and no recursion gave it", () => {
  const rows = [
    ["differs", "1", [{ answer: "2" }]],
    ["threw", "1", [{ answer: "throws TypeError: a" }]],
    ["same", "1", [{ answer: "1" }]],
    ["same error", "throws TypeError: b", [{ answer: "throws TypeError: a" }]],
    ["unseen", "1", "does I/O or runs long"],
    ["inner", "1", [{ answer: "2" }], "f\ntest"],
  ];
  const calls = rows.map(([key, answer, , callers = "test"]) => ({ key, answer, callers }));
  expect(countMended(calls, new Map(rows.map(([key, , old]) => [key, old])))).toBe(2);
});

test.each([
  [["1", "2"], ["1", "throws IndexError: a"], 1],
  [["1", "2"], ["1", null], 1],
  [["1", null], ["1", "2"], null],
  [["1", "2"], ["3", null], null],
])("answers %j stand for %j on %j inputs, where failing is no answer", (one, other, count) => {
  const replaysOf = (answers) => new Map([["call", answers.map((answer, input) => ({ input, answer }))]]);
  expect(countAgreed(replaysOf(one), replaysOf(other), true)).toBe(count);
});

test.each([
  ["return [x for x in a if x]", "return [x for x in a]", true],
  ["if a:\n        g()\n    return b", "g()\n    return b", true],
  ["return a if b else G", "return a", true],
  ["return g(a or b)", "return a or b", false],
])("from `%s` to `%s`, a condition is dropped: %s", (body, corrected, isDropped) => {
  expect(dropsClause(rareIn("a.py", body).find((one) => bodyOf(one) === corrected))).toBe(isDropped);
});

test("a slip repeated in two statements is tried with the old clause of each", () => {
  const correction = rareIn("a.py", "if a: g()\n    return a").find((one) => bodyOf(one) === "if b: g()\n    return b");
  expect(withOldClause(correction).map(bodyOf)).toContain("if ((a) or (b)): g()\n    return b");
});

test("a first step is paired with each likely edit of its function that it does not overlap", () => {
  const pairs = correctionsIn("a.py", `${HEADS["a.py"]}return a * 7 - G`, (lines) =>
    pairsWith(
      correctionsFor(lines).filter(({ text }) => text === "8"),
      lines,
    ),
  );
  expect(pairs.map(bodyOf)).toContain("return a * 8 + G");
  expect(pairs.map(bodyOf).filter((code) => !code.includes("8"))).toEqual([]);
});

test("the statements after an added one are known by their new places", () => {
  const correction = rareIn("a.py", "g(a)\n    return 1").find((one) => bodyOf(one) === "g(a)\n    g(b)\n    return 1");
  expect([...newPlaces(correction).values()]).toEqual([0, 2]);
});
