import { expect, test } from "vitest";
import { sortTestChanges } from "../../src/contract/test-diff/sort.ts";

/** `«old→new»` marks what differs between the two versions of a text. */
function weakeningsOf([path, text]) {
  const [before, after] = ["$1", "$2"].map((side) => text.replace(/«([^»]*?)→([^»]*)»/g, side));
  expect(after).not.toBe(before);
  return sortTestChanges([{ path, before, after }]).weakenings;
}

const js = (steps, head = 'import assert from "node:assert";') => [
  "a.test.js",
  `${head}\nit("a", async (t) => {\n${steps}\n});\n`,
];
const py = (steps, head = "import pytest") => [
  "test_a.py",
  `${head}\ndef test_a(self, data):\n    ${steps.replaceAll("\n", "\n    ")}\n`,
];
const go = (steps, imports = '"github.com/stretchr/testify/assert"; "github.com/stretchr/testify/require"') => [
  "a_test.go",
  `package a\nimport (${imports})\nfunc TestA(t *testing.T) {\n${steps}\n}\n`,
];
const goTable = (column, cell, step) =>
  go(`rows := []struct {\nin int\n${column}}{\n{in: 1${cell}},\n}\nfor _, r := range rows {\n${step}check(t, r.in)\n}`);

test.each([
  js("expect(f()).«toEqual→toStrictEqual»([1]);"),
  js("expect(f()).«toBeDefined()→toBe(3)»;"),
  js("«expect(f()).toBe(1)→assert.strictEqual(f(), 1)»;"),
  js("assert.«equal→strictEqual»(f(), 1«→, 'one'»);"),
  js("assert(f()«→ && g()»);"),
  js("expect(() => f()).toThrow(«→RangeError»);"),
  js("assert.equal(f(), 1);", "«const assert = require('assert')→import assert from 'node:assert/strict'»;"),
  js("expect(«lib.→»f()).toBe(1);", "import «* as lib→{ f }» from './f.js';"),
  js("expect(process.title).toBe(1);", "«→import process from 'node:process';»"),
  js("for (const n of [1]) it(`«a→b» \u0024{n}`, () => expect(n).toBe(1));"),
  js("use((«a→_», b) => expect(b).toBe(1));"),
  js("const «a→result» = f();\nexpect(«a→result»).toBe(1);\nexpect(«a→result»).not.toBe(2);"),
  js("«check→verify»(1);", "function «check→verify»(n) { expect(n).toBe(1); }"),
  js("«→const got = await f(1);\n»expect(«await f(1)→got»).toBe(1);«→\nexpect(got).not.toBe(2);»"),
  js("«const a = f();\nconst b = g(a);\n→»expect(«b→g(f())»).toBe(1);"),
  js("«→const want = [1];\n»expect(f()).toEqual(«[1]→want»);"),
  js("expect(f(«'a'→NAME»)).toBe(«'a'→NAME»);", "«→const NAME = 'a';»"),
  js("«return→await» get('/').expect(200);"),
  js("«→await »expect(f()).rejects.toThrow();"),
  ["a.test.ts", 'it("a", () => expect(«(f() as any)→f()».a).toBe(1));'],
  py("assert f(data)", "@pytest.mark.parametrize('data', [1]«→, ids=['one']»)"),
  py("assert type(f()) «==→is» int"),
  py("«self.assertEqual(f(), 1)→assert 1 == f()»"),
  py("«self.assertIsNone(f())→assert f() is None»"),
  py("assert f() == 1«→ and g()»"),
  py("with pytest.raises(ValueError«→, match='a'»)«→ as error»:\n    f()"),
  py("assert f() == [«'a' 'b'→('a' 'b')»]"),
  py('assert f() == f"{«n+1→n + 1»}"'),
  py("assert all(f(n) for n in [1«→, 2»])"),
  py("«from a import f\n→»assert f() == 1", "«→from a import f»"),
  py("x: «typing.Optional[typing.List[int]]→list[int] | None» = f()\nassert x", "«import typing→»"),
  py("«→got = f(data)\n»assert «f(data)→got» == 1"),
  py("assert f(a) == 1", "a = 1«→\nclass New:\n    a = 2»"),
  py("assert f() == 1", "«if __name__ == '__main__':\n    print(f())→»"),
  go("«assert.Equal(t, f(), 1)→require.Equal(t, 1, f())»"),
  go("«→got := f(1)\n»assert.Equal(t, 1, «f(1)→got»)"),
  go("«→const n = 1\n»check(t, «1→n», «1→n»)"),
  go("assert.«Nil→NoError»(t, f())"),
  go("if f() != 1 { t.«Errorf→Fatalf»(`no`) }"),
  go("for «i := 0; i < 3; i++→range 3» { check(t) }"),
  go("for _, r := range rows {\n«r := r\n→»check(t, r)\n}"),
  go("var v «interface{}→any»\ncheck(t, v, «ioutil→io».Discard)", '"«io/ioutil→io»"'),
  goTable("«→more int\n»", "«→, more: 2»", "«→check(t, r.more)\n»"),
  ["a_test.go", "package a\nfunc TestA(t *testing.T) { f(t) }\nfunc BenchmarkA(b *testing.B) { f(«1→2») }\n"],
])("%s checks as much with %j", (...file) => {
  expect(weakeningsOf(file)).toEqual([]);
});

test.each([
  js("expect(f()).«toStrictEqual→toEqual»([1]);"),
  js("expect(f()).«toBe(3)→toBeTruthy()»;"),
  js("expect(f()).«toBeTruthy()→toBe(0)»;"),
  js("expect(f()).not.«toEqual→toBe»([1]);"),
  js("expect(f()).not.toThrow(«→RangeError»);"),
  js("expect(«f()→1»).«toEqual→toBe»(1);"),
  js("assert.«equal→deepStrictEqual»(f(), g());"),
  js("assert(f()«→ || g()»);"),
  js("assert.equal(f(), 1«→, reset()»);"),
  js("«expect(f()).toBe(1)→assert.strictEqual(f(), 1)»;", "«→import assert from './mine.js';»"),
  js("«expect(f()).toBe(1)→assert.strictEqual(f(), 1)»;", "«→const assert = new Proxy({}, all);»"),
  js("assert.notEqual(f(), 1);", "import assert from 'node:assert«→/strict»';"),
  js("expect(«lib.→»f()).toBe(1);", "import «* as lib from './f.js'→{ f } from './g.js'»;"),
  js("expect(«lib.→»f()).toBe(1);", "import «* as lib→{ g as f }» from './f.js';"),
  js("«→const f = () => 1;\n»expect(«lib.→»f()).toBe(1);", "import «* as lib→{ f }» from './f.js';"),
  js("t.test(«'b'→{ skip: true }», () => expect(f()).toBe(1));"),
  js("use((«a, b→b, a») => expect(b).toBe(1));"),
  js("const «strict→other» = true;\nexpect(f({ «strict→other» })).toBe(1);"),
  js("const a = f();\nconst b = 1;\nexpect(«a→b»).toBe(1);"),
  js("«const a = f()→f();\nconst b = 1»;\nexpect(«a→b»).toBe(1);"),
  js("«→const n = f();\n»expect(«f()→n»).toBe(1);\nexpect(«f()→n»).toBe(1);"),
  js("«→const n = size();\n»clear();\nexpect(«size()→n»).toBe(0);"),
  js("«→const n = q.pop();\n»assert.equal(q.size, «q.pop()→n»);"),
  js("«→const a = f();\nconst b = g();\nconst c = k(a);\n»assert.equal(«g(), k(f())→b, c»);"),
  js("«→const n = q.size;\n»expect(q.pop()).toBe(«q.size→n»);"),
  js("«→const n = f();\n»expect(() => g(«f()→n»)).not.toThrow();"),
  js("«→let want = 1;\nwant = f();\n»expect(f()).toBe(«1→want»);"),
  js("«→const want = [1];\nwant[0] = f()[0];\n»expect(f()).toEqual(«[1]→want»);"),
  js("«const n = f();\n→»expect(«n→f()»).toBe(«n→f()»);"),
  js("«→const n = a + b;\n»expect(«a + b→n» * 2).toBe(1);"),
  js("expect(f(«'a'→NAME»)).toBe(1);", "«→const NAME = 'b';»"),
  js("«await →»expect(f()).rejects.toThrow();"),
  js("«return →»get('/').expect(200);"),
  js("use(async () => { «return→await» f(); });"),
  py("assert f(data)", "@pytest.mark.parametrize('data', [pytest.param(1, «id='a'→marks=pytest.mark.xfail»)])"),
  py("assert f() «is→==» None"),
  py("assert f() «==→!=» 1"),
  py("assert f() == 1«→ or g()»"),
  py("assert «f() in a→a in f()»"),
  py("assert any(f(n) for n in [1«→, 2»])"),
  py("assert not all(f(n) for n in [1«→, 2»])"),
  py("with pytest.raises(ValueError«, match='a'→»):\n    f()"),
  py('assert f() == f"{«n=→n =»}"'),
  py("«from a import f\n→»assert f() == 1", "«→from b import f»"),
  py("setenv()\n«from a import f\n→»assert f() == 1", "«→from a import f»"),
  py("x: «int→Any» = f()\nassert x"),
  py("class A:\n    «a→b» = 1\nassert f(A)"),
  ["test_a.py", "def test_a(«data→other»):\n    assert f(«data→other»)\n"],
  [
    "test_a.py",
    "def «help→pytest_runtest_call»():\n    pass\ndef test_a():\n    assert «help→pytest_runtest_call»()\n",
  ],
  go("assert.«Equal→EqualValues»(t, 1, f())"),
  go("assert.Equal(«t→new(testing.T)», 1, f())"),
  go("for «i := 0; i < 3; i++→range 2» { check(t) }"),
  go("for _, r := range rows {\n«r := r\n→»t.Run(r.name, func(t *testing.T) { t.Parallel(); check(t, r) })\n}"),
  goTable("«→off bool\n»", "«→, off: true»", "«→if r.off { continue }\n»"),
  goTable("lax bool\n", "«→, lax: true»", ""),
  go("check(t, Options{a: 1«→, lax: true»})"),
  ["a_test.go", "package a\nfunc «Test→Benchmark»A(t *testing.T) { f(t) }\n"],
])("%s may check less with %j", (...file) => {
  expect(weakeningsOf(file)).not.toEqual([]);
});
