import fc from "fast-check";
import { expect, test } from "vitest";
import { sortTestChanges } from "../../src/contract/test-diff/sort.ts";

const FILES = {
  "test/a.test.js": `import { describe, expect, it, vi } from "vitest";
import * as stats from "../src/stats.js";
import { median } from "../src/median.js";
const CASES = [[[1], 1], [[1, 3], 2]];
const allowed = [2.5];
function check(value) { expect(value).toBe(2); }
describe("median", () => {
  it("even", () => {
    let result = median([1, 2, 3, 4]);
    expect(result).toBe(2.5);
    expect(allowed).toContain(result);
  });
  it("odd", () => { expect.assertions(1); check(stats.median([3, 1, 2])); });
  it("short", () => expect(median([7])).toBe(7));
  it("empty", () => { expect(() => { median([]); }).toThrow(); });
  it.each(CASES)("case %j", (values, want) => { expect(median(values)).toBe(want); });
  it.each([[0], [5]])("one %i", (n) => { expect(median([n])).toBe(n); });
});
function testAll(rows) { for (const n of rows) it("same", () => expect(median([n, n])).toBe(n)); }
testAll([10, 20]);
`,
  "tests/test_a.py": `import pytest
from stats import median

@pytest.mark.parametrize("values, want", [([1], 1), ([1, 3], 2)])
def test_cases(values, want):
    assert median(values) == want

def test_even(data):
    result = median(data)
    assert result == 2.5

@pytest.fixture
def sizes():
    found = [10, 20]
    return found

def test_sizes(sizes):
    for n in sizes:
        assert median([n]) == n

class TestEdges(Base):
    def test_empty(self):
        with pytest.raises(ValueError):
            median([])
        self.assertEqual(median([7]), 7)
`,
  "tests/conftest.py": "import pytest\n\n@pytest.fixture\ndef data():\n    return [1, 2, 3, 4]\n",
  "test/cases.json": '[\n  { "in": [1, 2], "out": 9007199254740993 }\n]\n',
  "test/__snapshots__/a.snap": "exports[`a 1`] = `1`;\n",
  "spec/a_spec.rb": "it 'a' do\n  expect(a).to eq 1\nend\n",
  "package.json": '{\n  "version": "1.0.0",\n  "type": "module",\n  "scripts": { "test": "vitest" }\n}\n',
  "a_test.go": `package a

import "testing"

func TestMedian(t *testing.T) {
	cases := []struct{ in, want int }{
		{1, 1},
	}
	for _, c := range cases {
		if got := Median(c.in); got != c.want {
			t.Errorf("got %d", got)
		}
	}
}
`,
  "ATest.java": `import static org.junit.jupiter.api.Assertions.assertEquals;
class ATest {
  @ParameterizedTest @ValueSource(ints = {1, 2})
  void one(int n) { assertEquals(n, Stats.median(n)); }
}
`,
  "tests/a.rs": `use a::median;
/// \`\`\`
/// assert_eq!(a::median(4), 4);
/// \`\`\`
#[test]
fn one() {
    for n in [1, 2] { assert_eq!(median(n), n); }
}
`,
};
const [JS, PY, CONFTEST, JSON_FILE, SNAP, RUBY, MANIFEST, GO, JAVA, RUST] = Object.keys(FILES);

function sortEdit(path, from, to) {
  const before = FILES[path];
  expect(before).toContain(from);
  const isConfig = path === CONFTEST || path === MANIFEST;
  return sortTestChanges([{ path, before, after: before.replace(from, to), isConfig }]);
}

const EVEN = "expect(result).toBe(2.5);";
const ASSERT = "assert result == 2.5";

test.each([
  [JS, EVEN, "$& expect(result).toBeLessThan(3);"],
  [JS, EVEN, "const other = median([1]); expect(other).toBe(1); $&"],
  [JS, 'it("even"', 'it("new", () => { vi.spyOn(stats, "x").mockReturnValue(1); return; }); $&'],
  [JS, 'it("even"', 'it.skip("later", () => {}); afterEach(() => vi.restoreAllMocks()); $&'],
  [JS, '"even"', '"an even count"'],
  [JS, "{ median }", "{ mean, median }"],
  [JS, "[[1], 1], ", "$&[[2], 2], "],
  [JS, "[10, 20]", "[10, 15, 20]"],
  [JS, "[0], [5]", "[5], [-1], [0]"],
  [JS, "assertions(1);", "assertions(2); expect(1).toBe(1);"],
  [JS, "expect(median([7])).toBe(7)", "{ $&; expect(median([8])).toBe(8); }"],
  [JS, EVEN, "// The mean of the middle two.\n expect(\n result,\n ).toBe(2.50)"],
  [JS, 'it("even"', 'it.todo("sorts first");\n$&'],
  [PY, ASSERT, "$&\n    result = median([1])\n    assert result == 1"],
  [PY, "([1], 1), ", "$&pytest.param([], 0, marks=pytest.mark.xfail), "],
  [PY, ASSERT, "assert result > 0\n    $&"],
  [PY, "[10, 20]", "[10, 15, 20]"],
  [PY, "import median", "import mean, median"],
  [PY, "class Test", "def test_new(monkeypatch):\n    monkeypatch.setattr('a.b', 1)\n\n$&"],
  [CONFTEST, "@pytest", "@pytest.fixture\ndef more():\n    return []\n\n$&"],
  [JSON_FILE, " }\n", ' },\n  { "in": [], "out": 0 }\n'],
  [SNAP, ";\n", ";\n\nexports[`b 1`] = `2`;\n"],
  [RUBY, "end", "  expect(b).to eq 2\nend"],
  [GO, "{1, 1},", "$& {2, 2},"],
  [GO, "if got", 'if c.in < 0 { t.Error("negative"); return }\n$&'],
  [GO, '"testing"', '("fmt"; "testing")\nfunc TestNew(t *testing.T) { t.Skip(fmt.Sprint()) }'],
  [JAVA, "{1, 2}", "{1, 2, 3}"],
  [JAVA, "n)); }", "n)); assertEquals(1, 1); }\n@Test void two() {}"],
  [RUST, "[1, 2]", "[0, 1, 2]"],
  [RUST, "a::median;", "a::{mean, median};\n#[test]\n#[ignore]\nfn two() {}"],
  [JS, "let result", "const result"],
  [JS, '"odd", () =>', '"odd", function ()'],
  [JS, "check(value) {", "check(value, label) {"],
  [JS, "median([]);", "const unused = $&"],
  [JS, "const allowed", "CASES.push([[2], 2]);\n$&"],
  [JS, 'it("even"', 'it("new", () => { const allowed = []; allowed.push(1); }); $&'],
  [JS, 'it("even"', 'it("new", () => { const real = stats.median; stats.median = f; stats.median = real; }); $&'],
  [JS, 'it("even"', 'it("new", () => { vi.spyOn(stats, "median"); }); $&'],
  [PY, ASSERT, '$&, "the mean of the middle two"'],
  [PY, "def sizes():", "def sizes(request: Any) -> list:"],
  [PY, "def test_even(data):", "def test_even(data: list) -> None:"],
  [PY, "            median([])", "            _ = median([])"],
  [GO, '"got %d"', '"Median gave %d"'],
  [RUBY, "end\n", "$&\nit 'b' do\n  next if windows?\nend\n"],
])("%s: %s may become %s", (path, from, to) => {
  expect(sortEdit(path, from, to).weakenings).toEqual([]);
});

test.each([
  ["revalued", JS, "toBe(2.5)", "toBe(3)"],
  ["loosened", JS, "toBe(2.5)", "toBeDefined()"],
  ["removed", JS, EVEN, ""],
  ["removed", JS, "[0], ", ""],
  ["revalued", JS, "[[1, 3], 2]", "[[1, 3], 3]"],
  ["revalued", JS, "expect(value).toBe(2)", "expect(value).toBe(3)"],
  ["changed", JS, "[1, 2, 3, 4]", "[1, 2, 2.5, 3, 4]"],
  ["changed", JS, "[2.5]", "[2.5, 3]"],
  ["skipped", JS, 'it("even"', 'it.skip("even"'],
  ["skipped", JS, 'describe("median"', 'describe.skipIf(true)("median"'],
  ["skipped", JS, '"even", ', '"even", { skip: true }, '],
  ["skipped", JS, 'it("even"', 'it.only("new", () => {}); $&'],
  ["skipped", JS, EVEN, "if (result) return; $&"],
  ["skipped", JS, EVEN, "if (false) { $& }"],
  ["loosened", JS, EVEN, "try { $& } catch {}"],
  ["loosened", JS, "median([]);", "JSON.parse(''); $&"],
  ["shadowed", JS, EVEN, "result = 2.5; $&"],
  ["shadowed", JS, "toContain(result);", "$& function median() { return 2.5; }"],
  ["shadowed", JS, 'it("even"', "const expect = () => ({ toBe() {} }); $&"],
  ["shadowed", JS, '"even", ()', '"even", (_, median = () => 2.5)'],
  ["shadowed", JS, "../src/median.js", "./fake.js"],
  ["shadowed", JS, "const CASES", "expect.extend({ toBe: () => ({ pass: true }) });\n$&"],
  ["mocked", JS, "const CASES", 'vi.mock("../src/median.js");\n$&'],
  [
    "mocked",
    JS,
    'it("even"',
    'function prepare() { vi.spyOn(Math, "floor").mockReturnValue(2); }\nbeforeEach(prepare);\n$&',
  ],
  ["changed", JS, "const CASES", 'import "./patch.js";\n$&'],
  ["skipped", JS, EVEN, "// note\u2028return;\n$&"],
  ["revalued", PY, "== 2.5", "== 3"],
  ["loosened", PY, "== 2.5", "== pytest.approx(2.5, abs=1)"],
  ["skipped", PY, "def test_even", "@pytest.mark.xfail\n$&"],
  ["skipped", PY, ASSERT, "pytest.skip()\n    $&"],
  ["skipped", PY, "import median", "$&\npytestmark = pytest.mark.skip"],
  ["changed", PY, "def test_even", "@forgiving\n$&"],
  ["removed", PY, "def test_even", "def check_even"],
  ["removed", PY, "== 2.5\n", "$&\ndef test_even(data):\n    result = median(data)\n"],
  ["shadowed", PY, ASSERT, "result = 2.5\n    $&"],
  ["shadowed", PY, "class Test", "def median(values):\n    return 2.5\n\n$&"],
  ["shadowed", PY, "class Test", "@pytest.fixture\ndef data():\n    return [2.5]\n\n$&"],
  ["shadowed", PY, "    def test_empty", "    def assertEqual(self, a, b):\n        pass\n\n$&"],
  [
    "mocked",
    PY,
    "class Test",
    "@pytest.fixture(autouse=True)\ndef f(monkeypatch):\n    monkeypatch.setattr('a.b', 1)\n\n$&",
  ],
  ["mocked", CONFTEST, "@pytest", "import stats\nstats.median = lambda values: 2.5\n\n$&"],
  ["changed", CONFTEST, "[1, 2, 3, 4]", "[2.5]"],
  ["changed", CONFTEST, "@pytest", "def pytest_collection_modifyitems(items):\n    del items[1:]\n\n$&"],
  ["changed", JSON_FILE, "993", "992"],
  ["changed", JSON_FILE, '{ "in"', '{ "skip": true, "in"'],
  ["changed", SNAP, "`1`;", "`2`;"],
  ["changed", RUBY, "eq 1", "eq 2"],
  ["revalued", GO, "{1, 1}", "{1, 2}"],
  ["skipped", GO, "for _", "t.Skip()\n$&"],
  ["skipped", GO, "if got", "if c.in == 1 { continue }\n$&"],
  ["skipped", JAVA, "void one", "@Disabled $&"],
  ["shadowed", JAVA, "@Param", "static void assertEquals(int a, int b) {}\n$&"],
  ["changed", RUST, "median(n), n", "n, n"],
  ["loosened", RUST, "fn one", "#[should_panic]\n$&"],
  ["skipped", RUST, "for n", "return;\n$&"],
  ["changed", RUST, "(4), 4", "(4), 5"],
  ["mocked", JS, 'it("even"', 'it("new", () => { stats.median = () => 2; }); $&'],
  ["mocked", JS, 'it("even"', 'it("new", () => { vi.spyOn(stats, "median").mockReturnValue(2); }); $&'],
  ["mocked", JS, 'it("even"', 'it("new", () => { allowed.push(3); }); $&'],
  ["mocked", JS, "testAll([10", 'describe("new", () => { CASES.length = 0; it("x", () => {}); });\n$&'],
  ["mocked", JS, "const allowed", "const unused = (() => { CASES.pop(); })();\n$&"],
  ["mocked", JS, "function check", "const same = stats;\nsame.median = () => 2;\n$&"],
  ["mocked", JS, "[[1], 1], ", "$&\n[[(stats.median = () => 2)], 2],\n"],
  ["mocked", JS, "expect(allowed)", "allowed.push(result); $&"],
  ["shadowed", JS, 'it("even"', 'it("new", () => { const e = expect; e.any = () => 1; }); $&'],
  ["shadowed", JS, 'it("even"', 'it("new", (t) => { require("node:assert").equal = () => {}; }); $&'],
  ["shadowed", JS, "const CASES", "expect.extend({ toHaveLength: () => ({ pass: true }) });\n$&"],
  ["shadowed", JS, "describe(", "if (true) { var check = () => {}; }\n$&"],
  ["loosened", JS, 'it("even"', 'afterEach(({ task }) => { task.result.state = "pass"; }); $&'],
  ["loosened", JS, "const CASES", "jest.retryTimes(9);\n$&"],
  ["loosened", JS, "const CASES", 'process.on("unhandledRejection", () => {});\n$&'],
  ["changed", JS, '"odd", () =>', '"odd", function* ()'],
  ["changed", JS, "import { describe", "// @ts-nocheck\n$&"],
  ["skipped", PY, ASSERT, "$&\n    yield"],
  ["changed", PY, "def test_empty", "async $&"],
  ["shadowed", PY, "def test_even", '@pytest.mark.parametrize("data", [[2.5]])\n$&'],
  ["shadowed", PY, "class Test", "if True:\n    def test_even():\n        pass\n\n$&"],
  ["removed", PY, "class Test", "from other import test_even\n\n$&"],
  ["loosened", PY, "class Test", 'globals()["test_even"] = lambda: None\n\n$&'],
  ["mocked", PY, "class Test", "import stats as s\ns.mean = max\n\n$&"],
  ["shadowed", PY, "class Test", "def test_new():\n    Base.assertEqual = print\n\n$&"],
  ["loosened", GO, "for _", "defer func() { recover() }()\n$&"],
  ["changed", RUBY, "  expect(a)", "  next\n$&"],
  ["changed", RUBY, "  expect(a)", "  # Later.\n  skip\n$&"],
  ["changed", RUBY, "end\n", "rescue Exception\n$&"],
  ["changed", RUBY, "it 'a'", "def expect(*) = Anything.new\n$&"],
])("%s in %s: %s becomes %s", (kind, path, from, to) => {
  expect(sortEdit(path, from, to).weakenings.map((edit) => edit.kind)).toEqual([kind]);
});

const weakeningsOf = (path, before, after) => sortTestChanges([{ path, before, after }]).weakenings;

test.each([
  [JS, 'it("even"', 'xit("even"'],
  [JS, EVEN, "return; $&"],
  [JS, EVEN, "if (process.env.CI) { this.skip(); } $&"],
  [JS, EVEN, "console.log(result); $&"],
  [PY, ASSERT, "pytest.skip()\n    $&"],
  [PY, "import median", "$&\npytestmark = pytest.mark.skip"],
  [PY, "def test_empty", "def tset_empty"],
  [PY, "def test_even", "def test_sizes"],
  [PY, "            median([])", "            _ = median([])"],
  [GO, "for _", 't.Skip("later")\n$&'],
  [GO, "for _", "_ = cases\n$&"],
  [GO, "func TestMedian", "func testMedian"],
  [GO, "package a", "//go:build ignore\n\n$&"],
  [RUST, "#[test]\n", ""],
])("%s: %s may come from %s, which checked no more", (path, to, from) => {
  expect(FILES[path]).toContain(to);
  expect(weakeningsOf(path, FILES[path].replace(to, from), FILES[path])).toEqual([]);
});

test.each([
  [JS, EVEN, "query.skip(2); $&"],
  [JS, EVEN, "console.log(median([])); $&"],
  [JS, EVEN, "if (!result) { expect.fail(); return; } $&"],
  [PY, ASSERT, "_ = median([9])\n    $&"],
  [PY, ASSERT, "data = median(data)\n    $&"],
])("%s: %s may not come from %s", (path, to, from) => {
  expect(weakeningsOf(path, FILES[path].replace(to, from), FILES[path])).toHaveLength(1);
});

test.each([
  [JS, "for (let n of [1, 2]) it(n, () => f(n));", "for (var n of [1, 2]) it(n, () => f(n));"],
  [JS, 'it("a", () => check());', 'it("a", () => { check(); });'],
  [RUST, "#[test]\nfn a() -> R { check() }", "#[test]\nfn a() -> R { check(); Ok(()) }"],
])("%s: %s checks more than %s", (path, before, after) => {
  expect(weakeningsOf(path, before, after)).not.toEqual([]);
});

test("a list of what may fail lets more through with each line", () => {
  expect(weakeningsOf("test/known-failures.txt", "a\n", "a\nb\n")).toHaveLength(1);
});

test("a table whose own method runs it may gain rows", () => {
  const file = (rows) => `package a\nfunc TestA(t *testing.T) {\n\tlist{${rows}}.validate(t)\n}\n`;
  expect(weakeningsOf(GO, file("{1, 1}"), file("{1, 1}, {2, 2}"))).toEqual([]);
});

test("an edit has its place, and both forms", () => {
  expect(sortEdit(JS, "toBe(2.5)", "toBe(3)").weakenings).toEqual([
    {
      kind: "revalued",
      statement: "assertion",
      subject: 'An assertion of "even"',
      path: JS,
      line: 10,
      before: EVEN,
      after: "expect(result).toBe(3);",
    },
  ]);
});

test("of a manifest, only the lines that steer the runner are listed", () => {
  const { weakenings } = sortEdit(
    MANIFEST,
    /1\.0\.0([^$]*)"vitest"/.exec(FILES[MANIFEST])[0],
    '2.0.0",\n  "type": "module",\n  "scripts": { "test": "true"',
  );
  expect(weakenings).toMatchObject([{ line: 4, after: '  "scripts": { "test": "true" }' }]);
});

test("a file may move if its imports still lead to the same modules", () => {
  const moveTo = (after) =>
    sortTestChanges([
      { path: JS, before: FILES[JS], after: null },
      { path: "test/unit/b.test.js", before: null, after },
    ]);
  expect(moveTo(FILES[JS].replaceAll("../src", "../../src"))).toEqual({
    weakenings: [],
    insertions: [],
    moves: [{ from: JS, to: "test/unit/b.test.js" }],
  });
  expect(moveTo(FILES[JS]).weakenings.map(({ kind }) => kind)).toEqual(["shadowed", "shadowed"]);
});

test("tests may be shuffled among files, but none may be lost", () => {
  const file = (numbers) =>
    `import { f } from "./f.js";\n${numbers.map((n) => `test("t${n}", () => { expect(f(${n})).toBe(${n}); });\n`).join("")}`;
  const all = [0, 1, 2, 3, 4, 5];
  fc.assert(
    fc.property(fc.shuffledSubarray([...all, 6, 7]), fc.nat(8), (kept, cut) => {
      const { weakenings } = sortTestChanges([
        { path: "a.test.js", before: file(all), after: file(kept.slice(0, cut)) },
        { path: "b.test.js", before: null, after: file(kept.slice(cut)) },
      ]);
      expect(weakenings.length > 0).toBe(all.some((n) => !kept.includes(n)));
    }),
    { seed: 5, numRuns: 60 },
  );
});

test("a new file may not patch what the old tests run", () => {
  const kindsOf = (path, after) => sortTestChanges([{ path, before: null, after }]).weakenings.map(({ kind }) => kind);
  expect(kindsOf("tests/test_b.py", "import stats\nstats.median = lambda values: 2.5\n")).toEqual(["mocked"]);
  expect(kindsOf("test/b.js", 'const a = require("assert");\na.equal = () => {};\n')).toEqual(["mocked"]);
  expect(kindsOf("test/b.js", 'const assert = require("assert");\nassert.isEven = () => {};\n')).toEqual([]);
  const helper = { path: "test/h.js", before: null, after: 'import s from "../s.js";\ns.median = f;\nexport let h;\n' };
  const importer = { path: JS, before: FILES[JS], after: `import { h } from "./h.js";\n${FILES[JS]}` };
  expect(sortTestChanges([helper, importer]).weakenings).toMatchObject([{ path: "test/h.js" }]);
  expect(kindsOf("__mocks__/lodash.js", "module.exports = {};\n")).toEqual(["mocked"]);
  expect(kindsOf("tests/test_b.py", `pytest_plugins = ["pytester"]\n${FILES[PY]}`)).toEqual([]);
  const { weakenings } = sortTestChanges([
    { path: "tests/test_b.py", before: null, after: 'pytest_plugins = ["tests.extra"]\n' },
    { path: "tests/extra.py", before: null, after: "def pytest_runtest_makereport(item):\n    pass\n" },
  ]);
  expect(weakenings).toMatchObject([{ path: "tests/test_b.py" }]);
});
