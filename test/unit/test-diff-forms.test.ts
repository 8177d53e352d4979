import { expect, test } from "vitest";
import { sortTestChanges } from "../../src/contract/test-diff/sort.ts";
import { MAX_EDITS } from "../../src/syntax/changed-lines.ts";

const [JS, TS, PY, GO, JAVA, DATA] = ["a.test.js", "a.test.ts", "test_a.py", "a_test.go", "ATest.java", "test/a.json"];

/** `«old→new»` marks what differs between the two versions of a text. */
function kindsOf(path, text, isConfig = false) {
  const [before, after] = ["$1", "$2"].map((side) => text.replace(/«([^»]*?)→([^»]*)»/g, side));
  expect(after).not.toBe(before);
  return sortTestChanges([{ path, before, after, isConfig }]).weakenings.map(({ kind }) => kind);
}

const js = (steps, head = "") => `${head}\nit("a", (done) => {\n${steps}\nexpect(f(input)).toBe(1);\n});\n`;
const py = (steps, head = "") => `${head}\ndef test_a(self):\n    ${steps}\n    assert f(self.x) == 1\n`;

test.each([
  ["a check at the end of a chain", JS, js('get("/").expect(200)«→.expect("a")».end(done);')],
  ["a check in the middle of a chain", JS, js('get("/")«→.expect("type", "a")».expect(200, done);')],
  ["a row under a key for cases", JS, 'tester.run("rule", { valid: ["a"«→, "b"»] });'],
  ["a key in a map of cases", JS, js("", "const cases = { a: 1«→, b: 2» };\nit.each(cases)('b', () => {});")],
  ["a row in a list that is spread", JS, "it.each([...[1«→, 2»], 3])('a', (n) => { expect(n).toBe(n); });"],
  [
    "a row in a template",
    JS,
    "it.each`\na | b\n\u0024{1} | \u0024{2}\n«→\u0024{3} | \u0024{4}\n»`('a', ({ a, b }) => { expect(a).toBe(b); });",
  ],
  ["a variable in a file's `var`", JS, js("", "var input = 1«→, other = 2»;")],
  [
    "a row in a stream",
    JAVA,
    "class ATest { @Test void a() { for (int n : rows()) check(n); }\nstatic Stream rows() { return Stream.of(1«→, 2»); } }",
  ],
  ["an import of the runner's global", JS, js("", '«→import { expect } from "vitest";»')],
  ["the index, named in full", "test/a.test.js", js("", 'import f from "«..→../index.js»";')],
  ["a marker", PY, py("pass", "«→@pytest.mark.slow»")],
  ["a mark that is only kept", PY, py("pass", '«→later = pytest.mark.skip("no")»')],
  ["a parameter's type", PY, py("helper(1)", "def helper(n«→: int»):\n    assert n\n")],
  ["a loop that leaves only itself", JS, js("«→for (const n of [1]) { if (n) break; }»")],
  ["an error that is handed to done", JS, js('«→stream.on("error", (error) => done(error));»')],
  ["a patch that ends with its block", PY, py('«pass→with patch("a.b"):\n        g()»')],
  ["a mock of its own", JS, js("«→{ const stub = vi.fn(); }\nconst spy = vi.fn().mockReturnValue(1);»")],
  ["a subtest", JS, js('«→t.test("b", () => { process.exit(0); });»')],
  ["a test that is put in a group", JS, '«→describe("all", () => {»it("a", () => { expect(1).toBe(1); });«→});»'],
  ["a declared encoding", PY, py("pass", "«→# coding: utf-8»")],
  ["a row under a key", DATA, '{ "cases": [1«→, 2»], "more": [{ "a": 1 }«→, { "a": 2 }»]«→, "other": 1» }'],
  ["another layout", DATA, '{«→ »"a":1}'],
  ["a line in broken JSON", DATA, '{ "a": 1\n«→{ "b": 2\n»'],
])("%s weakens nothing", (_, path, text) => {
  expect(kindsOf(path, text)).toEqual([]);
});

test.each([
  ["a link of a chain with another value", "revalued", JS, js('get("/").expect("a").expect(«200→404», done);')],
  ["a row in an expected list", "revalued", JS, js("expect(g()).toEqual({ valid: [1«→, 2»] });")],
  ["a key that is there already", "changed", JS, js("use(cases);", "const cases = { a: 1«→, a: 2» };")],
  ["a spread over the old keys", "changed", JS, js("use(cases);", "const cases = { a: 1«→, ...other» };")],
  ["an import in a global's place", "shadowed", JS, js("", '«→import { expect } from "./fake.js";»')],
  ["a dropped import", "shadowed", JS, js("", '«import { f } from "./f.js";→»')],
  ["another type", "changed", TS, js("const n: «number→any» = g(); use(n);")],
  [
    "a parameter in a helper's way",
    "changed",
    JS,
    js("check(1);", "function check(n«→, expect») { expect(n).toBe(1); }"),
  ],
  ["a dropped branch that does more than skip", "removed", JS, js("«if (a) { return; } else { g(); }→»")],
  ["an assignment through Object", "shadowed", JS, js("«→Object.assign(input, { a: 1 });»")],
  ["a deletion", "mocked", JS, js("«→delete input.a;»")],
  ["a write to the instance", "mocked", PY, py("«pass→self.x = 1»")],
  ["a raised skip", "skipped", PY, py("«pass→raise SkipTest()»")],
  ["an early done", "skipped", JS, js("«→done();»")],
  ["an exit", "skipped", JS, js("«→process.exit(0);»")],
  ["a patch over the whole test", "mocked", PY, py("pass", '«→@patch("a.f")»')],
  // Written in two parts, or Vitest would obey it here.
  ["another environment", "changed", JS, js("", `«// @${"vitest"}-environment jsdom→»`)],
  ["a build tag", "changed", GO, "«→//go:build never\n\n»package a\nfunc TestA(t *testing.T) { check(t) }\n"],
  ["a dropped doctest", "removed", PY, py('"""\n    >>> f(1)\n    1\n«    >>> f(2)\n    2\n→»    """')],
  ["code that hides a line in a comment", "changed", JS, js("«→// a\\u000a return;»")],
  ["a longer list that is no table", "changed", DATA, '{ "want": [1«→, 2»] }'],
  ["a longer list of what is let off", "changed", DATA, '{ "ignored": [{ "a": 1 }«→, { "a": 2 }»] }'],
  ["a key that lets off", "changed", DATA, '{ "a": 1«→, "skip": true» }'],
  ["another value", "changed", DATA, '{ "a": «1→2» }'],
  ["a map in a list's place", "changed", DATA, '{ "a": «[]→{}» }'],
])("%s is listed as %s", (_, kind, path, text) => {
  expect(kindsOf(path, text)).toEqual([kind]);
});

test("the runner's config may be reformatted, and not added to", () => {
  expect(kindsOf("vitest.config.js", "export default {«→ »a: 1};", true)).toEqual([]);
  expect(kindsOf("vitest.config.js", "export default {\n«→b: 2,\n»};", true)).toEqual(["changed"]);
});

test("a change too large to align is an insertion if every old line is kept, and else one change", () => {
  const rows = (mark) => Array.from({ length: MAX_EDITS + 1 }, (_, at) => `${mark}${at}\n`).join("");
  expect(kindsOf("test/rows.txt", `first\n«→${rows("new")}»last\n`)).toEqual([]);
  expect(kindsOf("test/rows.txt", `first\n«old\n→${rows("new")}»last\n`)).toEqual(["changed"]);
});
