import { expect, test } from "vitest";
import { suiteSchema } from "../../src/config/suite-schema.ts";
import { ImportGraph } from "../../src/judge/import-graph.ts";
import { compareForms } from "../../src/judge/old-form.ts";
import { reachOfSource, reachOfTests, whyUntraceable } from "../../src/judge/reach.ts";
import { reachesOut } from "../../src/judge/reaching-out.ts";

test.each([
  ["a.js", "export const twice = (n) => { let sum = n; sum += n; return sum; };", false],
  ["a.js", 'test("a", (t) => { const app = make(); app.use(f); t.plan(1); assert.equal(lib.f(1), 2); });', false],
  ["a.js", "exports.f = function () { this.x = 1; };", false],
  ["a.py", "def test_a(client):\n    rows = []\n    rows.append(client.get())\n    assert lib.f(rows) == 1", false],
  ["a_test.go", 'package a\nfunc TestA(t *testing.T) { if got := F(1); got != 2 { t.Errorf("no") } }', false],
  ["a.js", "lib.f = () => 2;", true],
  ["a.js", "const same = lib; same.f = g;", true],
  ["a.js", "Array.prototype.sort = f;", true],
  ["a.js", "beforeEach(() => {});", true],
  ["a.js", 'test("a", async () => { await lib.strict(true); });', true],
  ["a.js", 'const done = fs.writeFileSync("src/a.js", "");', true],
  ["a.py", "def test_a():\n    assert set_strict(True) is None", true],
  ["a.py", "def test_a(config):\n    config.strict = True", true],
  ["a_test.go", "package a\nfunc TestA(t *testing.T) { strict = true }", true],
  ["a.rb", "puts 1", true],
])("in %s, whether `%s` may reach tests that do not import it", (path, after, expected) => {
  expect(reachesOut({ path, before: null, after }, false)).toBe(expected);
});

const testOf = (name) => `import { f } from "../src/${name}.js";\ntest("f", () => {});\n`;
const FILES = {
  "src/a.js": "",
  "src/b.js": "",
  "src/lone.js": "",
  "test/a.test.js": testOf("a"),
  "test/b.test.js": `import "./helper.js";\n${testOf("b")}`,
  "test/helper.js": "",
};
const SUITE = { ...suiteSchema.parse({ runner: "node", args: ["--test-isolation=none"] }), name: "unit" };
const result = (file, status = "passed", id = file) => ({ id, name: id, file, status });
const runOf = (...tests) => ({ suite: "unit", doubt: null, tests });
const RUN = runOf(result("test/a.test.js"), result("test/b.test.js"));

function reach(find, edits, others = {}, suite = SUITE) {
  const old = { ...FILES, ...others };
  const frozen = new Map(
    Object.keys(old).flatMap((file) =>
      file.startsWith("src/") ? [] : [[file, file.includes("config") ? "runner" : "test"]],
    ),
  );
  const contract = {
    frozen,
    manifests: [],
    regions: new Set(),
    steers: () => false,
    isTest: (file) => file.endsWith(".test.js"),
  };
  const texts = new Map(Object.entries({ ...old, ...edits }));
  const changes = Object.entries(edits).map(([path, after]) => ({ path, before: old[path] ?? null, after }));
  const found = find({ contract, changes, texts, graph: new ImportGraph(texts) }, suite, RUN);
  return (
    found.files
      ?.map((file) => file[5])
      .sort()
      .join("") ?? "whole"
  );
}

const USES_LONE = { "src/a.js": 'import "./lone.js";' };
const VERSION = '"""A shop."""\n__version__ = "1.0"\n';
const EDIT = { "src/a.js": "export const f = 1;" };

test.each([
  ["its importers", EDIT, {}, "a"],
  ["all, after a call as it loads", { "src/a.js": 'export const f = put(Math, "ready");' }, {}, "whole"],
  ["its importers, where the call is in a function", { "src/a.js": "export const f = (n) => half(n);" }, {}, "a"],
  ["its importers, where a call only makes a value", { "src/a.js": "export const f = new Map();" }, {}, "a"],
  ["and prose that no code names", { ...EDIT, "README.md": "" }, {}, "a"],
  ["prose that a test reads", { "README.md": "" }, { "src/b.js": 'read("README.md")' }, "b"],
  ["a test that loads by a computed name", EDIT, { "test/helper.js": "await import(name);" }, "ab"],
  ["not one whose comment speaks of that", EDIT, { "test/helper.js": "// await import(name);" }, "a"],
  ["a test that starts a program", EDIT, { "src/b.js": 'import "node:child_process";' }, "ab"],
  ["a file that declares a test which was not reported", EDIT, { "test/c.test.js": testOf("b") }, "ac"],
  ["the other users of what it loads", { "src/a.js": 'import "./b.js";' }, { "src/b.js": "let state;" }, "ab"],
  ["not if that only names its version", USES_LONE, { "src/lone.js": VERSION, "src/b.js": USES_LONE["src/a.js"] }, "a"],
  [
    "but if it holds more",
    USES_LONE,
    { "src/lone.js": `${VERSION}seen = []`, "src/b.js": USES_LONE["src/a.js"] },
    "ab",
  ],
  ["data", { "src/a.json": "{}" }, {}, "whole"],
  ["a file that no test imports", { "src/lone.js": "1" }, {}, "whole"],
  ["a patch of another module", { "src/a.js": "other.f = 1;" }, {}, "whole"],
  ["what the runner's config loads", EDIT, { "run.config.js": 'import "./src/a.js";' }, "whole"],
  ["what a file without tests sets up", EDIT, { "test/setup.js": 'import "../src/a.js";' }, "whole"],
])("the baseline of a change to the source: %s", (_, edits, others, expected) => {
  expect(reach(reachOfSource, edits, others)).toBe(expected);
});

const LONGER = { "test/a.test.js": `${testOf("a")}test("g", () => {});\n` };

test.each([
  ["a longer file", LONGER, "a"],
  ["with its snapshot", { ...LONGER, "test/a.test.js.snapshot": "" }, "a"],
  ["a new file", { "test/c.test.js": testOf("a") }, ""],
  ["a helper", { "test/helper.js": "export const more = 1;" }, "b"],
  ["a new file that patches", { "test/c.test.js": `${testOf("a")}f.cache = 1;` }, "whole"],
  ["a new file that runs alone", { "test/c.test.js": 'it.only("c", () => {});' }, "whole"],
  ["a file that nothing imports", { "test/support/more.js": "" }, "whole"],
  ["data", { "test/rows.json": "[]" }, "whole"],
])("the old form for %s", (_, edits, expected) => {
  expect(reach(reachOfTests, edits)).toBe(expected);
});

test("an old file that is short of tests runs in its old form, changed or not", () => {
  expect(reach(reachOfTests, LONGER, { "test/c.test.js": testOf("b") })).toBe("ac");
});

test("where each file has its own process, only the disk leads to the others", () => {
  const adding = (code) => reach(reachOfTests, { "test/c.test.js": code }, {}, { ...SUITE, args: [] });
  expect([adding("lib.f = g;"), adding("fs.writeFileSync(a, b);")]).toEqual(["", "whole"]);
});

test.each([
  [{}, RUN, null],
  [{ setup: "npm run build" }, RUN, "its imports cannot be followed"],
  [{ runner: "tap" }, RUN, "its command takes no list of files"],
  [{}, runOf(result(null)), "its results do not name every file"],
  [{}, runOf(result("a", "failed")), "a test fails"],
])("a suite with %j says why its baseline runs whole", (settings, run, why) => {
  expect(whyUntraceable({ ...SUITE, ...settings }, run)).toBe(why);
});

test.each([
  ["a glob in a config", "run.config.js", 'include: ["src/**/test.ts"]', false],
  ["a glob elsewhere", "all.js", 'load("src/**/test.ts")', true],
  ["an import in a config", "run.config.js", 'import "./src/a/test.ts"; include: ["src/**/test.ts"]', true],
  ["a line of comment", "all.js", "// Made by `src/a/test.ts`.", false],
  ["a block of comment", "all.js", '/**\n * import "./src/a/test.ts";\n */', false],
  ["code after a block", "all.js", '/**\n * Why.\n */ import "./src/a/test.ts";', true],
  ["a private field", "all.js", '#own = require("./src/a/test.ts");', true],
])("whether %s loads the test file that it names", (_, user, text, expected) => {
  const texts = new Map(Object.entries({ "src/a/test.ts": "", [user]: text }));
  const graph = new ImportGraph(texts, (file) => file.includes("config"));
  expect(graph.dependentsOf("src/a/test.ts").has(user)).toBe(expected);
});

test("the mode of an opened file is not a module's name", () => {
  const texts = { "p/a.py": "", "one.py": 'open(log, "a")', "two.py": 'Path("p", "a")' };
  expect([...new ImportGraph(new Map(Object.entries(texts))).dependentsOf("p/a.py")]).toEqual(["p/a.py", "two.py"]);
});

test("Python's lists of imports are followed", () => {
  const texts = {
    "p/a.py": "",
    "p/b.py": "",
    "one.py": "from p import (\n  x,  # y\n  a,\n)",
    "two.py": "import os, p.b",
  };
  const graph = new ImportGraph(new Map(Object.entries(texts)));
  expect([...graph.dependentsOf("p/a.py", "p/b.py")]).toEqual(["p/a.py", "p/b.py", "one.py", "two.py"]);
});

const [PASSES, FAILS, NEW_FAILS] = [result("a"), result("a", "failed"), result("a", "failed", "new")];

test.each([
  ["both pass", [PASSES], [PASSES], []],
  ["both fail", [FAILS], [FAILS], []],
  ["only a new test fails", [PASSES], [PASSES, NEW_FAILS], []],
  ["only the old form fails", [FAILS], [PASSES], ["old-form-fails"]],
  ["it does so beside a new failure", [FAILS], [PASSES, NEW_FAILS], ["old-form-fails"]],
  ["only the new form fails", [PASSES], [FAILS], ["broken"]],
  ["the new form skips", [PASSES], [result("a", "skipped")], ["test-skipped"]],
])("of the two forms of a test, where %s", (_, old, own, expected) => {
  const { failing, absent, broken } = compareForms([runOf(...old)], [runOf(...own)], { moves: [], weakenings: [] });
  expect([...[...failing, ...absent].map(({ rule }) => rule), ...broken.map(() => "broken")]).toEqual(expected);
});
