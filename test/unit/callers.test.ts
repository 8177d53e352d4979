import { expect, test } from "vitest";
import { callersByName } from "../../src/judge/callers/by-name.ts";
import { changedCode } from "../../src/judge/callers/changed-code.ts";
import { callersSeen } from "../../src/judge/callers/seen.ts";
import { ImportGraph } from "../../src/judge/import-graph.ts";

const JS =
  'import { a } from "a";\nconst RATE = 2;\nexport function f(n) {\n  return n;\n}\nexport const g = () => 1;\n';
const PY =
  'from m import a\n\nclass A:\n    def f(self, n):\n        return n\n\ndef g():\n    return len(a)\n\n__all__ = ["g"]\n';

test.each([
  ["a body", JS, "return n;", "return n + 1;", "3"],
  ["an arrow's value", JS, "=> 1", "=> 2", "6"],
  ["a comment", JS, "return n;", "return n; // why", ""],
  ["a new function", JS, "export const g", "export const h = () => 3;\nexport const g", "6 h"],
  ["a longer import", JS, "{ a }", "{ a, b }", "b"],
  ["an inner function", "(function () {\n  const f = () => 1;\n  use(f);\n})();", "1", "2", "2"],
  ["a constant", JS, "RATE = 2", "RATE = 3", "outside"],
  ["a parameter", JS, "f(n)", "f(n, m)", "outside"],
  ["an import for its effect", JS, "const RATE", 'import "b";\nconst RATE', "outside"],
  ["another object's member", JS, "const RATE", "a.h = () => 1;\nconst RATE", "outside"],
  ["a call while loading", JS, "const RATE", "const unused = a(Math);\nconst RATE", "acts"],
  ["a method", PY, "return n", "return -n", "4"],
  ["a new method", PY, "    def f", "    @property\n    def h(self):\n        return 1\n    def f", "5 h"],
  ["a longer list of imports", PY, "import a", "import a, b", "b"],
  ["a longer list of exports", PY, '["g"]', '["g", "h"]', "h"],
  ["a function in a built-in's place", PY, "def g", "def len(a):\n    return 0\ndef g", "outside"],
  ["an import in a built-in's place", PY, "import a", "import a, len", "outside"],
  ["a function that no longer starts", PY, "return n", "return n\n        yield", "outside"],
  ["a statement that leaves its function", PY, "    return len(a)", "    pass\na()", "acts"],
  ["a function that is registered", PY, "def g", "@a.hook\ndef h():\n    pass\ndef g", "acts"],
  ["a default that is worked out", PY, "def g", "def h(b=a()):\n    pass\ndef g", "acts"],
])("what changes with %s", (_, before, from, to, expected) => {
  const path = before === PY ? "a.py" : "a.js";
  const { functions, names, isInFunctions, actsOnLoad } = changedCode({
    path,
    before,
    after: before.replace(from, to),
  });
  const inside = [...functions.map(({ startLine }) => startLine), ...names].join(" ");
  expect(isInFunctions ? inside : actsOnLoad ? "acts" : "outside").toBe(expected);
});

function tracedOf(old, file, from, to) {
  const after = old[file].replace(from, to);
  const texts = new Map(Object.entries({ ...old, [file]: after }));
  return { changes: [{ path: file, before: old[file], after }], texts, graph: new ImportGraph(texts) };
}

const runOf = (...files) => ({ tests: files.map((file) => ({ file })) });
const outcomeOf = (found) =>
  found?.whole ? "whole" : found?.explained.length ? [...new Set(found.roots)].sort().join(" ") : "by imports";

const LIB = `const rows = [];
exports.f = (n) => n;
exports.plain = (n) => exports.f(n);
exports.stores = (n) => { rows[n] = exports.f(n); };
exports.wrapped = memoize((n) => exports.f(n));
`;
const FILES = { "lib.js": LIB, "a.js": 'require("./lib.js");', "b.js": 'require("./lib.js");' };
const F = ["lib.js", 2, false];
const call = (test, ...stack) => ({ type: "call", test, isTold: test !== null, stack: [F, ...stack] });
const loaded = (test) => ({ type: "loaded", test, isTold: false, file: "lib.js" });
const turn = (test) => ({ type: "turn", test, isTold: true });
const SHARED = [loaded("a.js"), turn("a.js"), turn("b.js")];

function seen(log, isIsolated, to = "=> -n") {
  const traced = tracedOf(FILES, "lib.js", "=> n", to);
  return outcomeOf(callersSeen(traced, { files: ["lib.js"], tests: ["a.js", "b.js"], log }, isIsolated));
}

test.each([
  ["a test's call", [...SHARED, call("a.js", ["lib.js", 3, false])], "a.js"],
  ["a call as a test file loads", [...SHARED, call(null, ["b.js", 1, true])], "b.js"],
  ["a file that had no turn", SHARED.slice(0, 2), "b.js"],
  ["a call as the source loads", [...SHARED, call("a.js", ["lib.js", 1, true])], "whole"],
  ["a call in nobody's turn", [...SHARED, call(null)], "whole"],
  ["an answer that is stored", [...SHARED, call("a.js", ["lib.js", 4, false])], "by imports"],
  ["an answer that is remembered", [...SHARED, call("a.js", ["lib.js", 5, false])], "by imports"],
  ["a file that was loaded twice", [...SHARED, loaded("b.js")], "by imports"],
  ["a form that could not be watched", [...SHARED, { ...loaded("b.js"), type: "blind" }], "by imports"],
  ["a runner that tells no turns", [loaded("a.js")], "by imports"],
  ["no log", [], "by imports"],
])("in one process, whom %s affects", (_, log, expected) => {
  expect(seen(log, false)).toBe(expected);
});

test("in one process, new lines that get hold of a variable may affect every user of their file", () => {
  expect(seen([...SHARED, call("a.js")], false, "=> put(rows, n)")).toBe("by imports");
});

test.each([
  ["a test's call", [loaded("a.js"), loaded("b.js"), call("a.js", ["lib.js", 4, false])], "a.js"],
  ["an importer that was not seen to load it", [loaded("a.js")], "b.js"],
  ["a call before any test file", [loaded("a.js"), loaded("b.js"), call(null)], "by imports"],
])("with a process for each file, whom %s affects", (_, log, expected) => {
  expect(seen(log, true)).toBe(expected);
});

test.each([
  ["its callers, at any distance", "func g() int { return f() }", "g()", "a_test.go b_test.go"],
  ["no other", "func g() int { return 1 }", "g()", "a_test.go"],
  [
    "whoever holds a type whose method calls it",
    "type T int\nfunc (T) Len() int { return f() }",
    "use(T(1))",
    "a_test.go b_test.go",
  ],
  ["all, through a variable", "var v = f()", "g()", "by imports"],
  ["all, through `init`", "func init() { f() }", "g()", "by imports"],
  ["all, through a stored answer", "var v int\nfunc g() { v = f() }", "h()", "by imports"],
])("a function in Go affects %s", (_, other, body, expected) => {
  const files = {
    "lib.go": "package p\nfunc f() int { return 1 }\n",
    "other.go": `package p\n${other}\n`,
    "a_test.go": "package p\nfunc TestA(t *testing.T) { f() }\n",
    "b_test.go": `package p\nfunc TestB(t *testing.T) { ${body} }\n`,
  };
  expect(outcomeOf(callersByName(tracedOf(files, "lib.go", "1", "2"), runOf("a_test.go", "b_test.go")))).toBe(expected);
});
