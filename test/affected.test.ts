import { expect, test } from "vitest";
import { ImportGraph } from "../src/judge/import-graph.ts";
import { GO_CACHE } from "./suites/dialects.ts";
import { call, startModel } from "./support/model.ts";
import { need } from "./support/programs.ts";
import { makeProject } from "./support/project.ts";

test.for([
  ["a chain of imports", { "src/x.ts": "", "src/b.ts": 'import "./x.js"', "t/yes.js": 'require("../src/b")' }],
  ["an index", { "src/x.js": "", "src/index.js": 'export * from "./x"', "src/yes.js": 'import a from "."' }],
  ["a twin elsewhere", { "a/x.js": "", "b/x.js": "", "a/yes.js": 'import "./x"', "b/no.js": 'import "./x"' }],
  ["an alias", { "src/lib/x.ts": "", "t/yes.ts": 'import a from "@/lib/x"' }],
  ["a started program", { "bin/x.js": "", "t/yes.js": 'spawn("node", ["bin/x.js"])' }],
  [
    "a workspace package",
    { "p/x.js": "", "p/package.json": '{"name":"@s/p","main":"x.js"}', "q/yes.js": 'import a from "@s/p"' },
  ],
  ["the root package", { "lib/x.js": "", "package.json": '{"main":"lib/x.js"}', "t/yes.js": 'require("..")' }],
  [
    "a Python package",
    { "p/x.py": "", "p/__init__.py": "from .x import f", "t/yes.py": "import p", "t/no.py": "import os" },
  ],
  [
    "Go packages",
    {
      "a/x.go": "package a",
      "go.mod": "module example.com/m",
      "a/yes_test.go": "package a",
      "b/b.go": 'import "example.com/m/a"',
      "b/yes_test.go": "package b",
      "c/no_test.go": "package c",
    },
  ],
])("the graph follows %s", ([, files]) => {
  const names = Object.keys(files);
  const reached = new ImportGraph(new Map(Object.entries(files))).dependentsOf(names[0]);
  expect(names.filter((name) => /yes|no/.test(name) && reached.has(name))).toEqual(names.filter((n) => /yes/.test(n)));
});

const SCRIPT_HEADS = {
  node: 'const test = require("node:test");',
  jest: "",
  vitest: 'import { test } from "vitest";',
};

/** `far` uses no changed file, and fails wherever it is run after the change: so the model hears of it if it ran. */
function scriptProject(runner) {
  const isModule = runner === "vitest";
  const load = (from) => (isModule ? `import lib from "${from}";` : `const lib = require("${from}");`);
  const give = isModule ? "export default" : "module.exports =";
  const spec = (name, from, check) =>
    `${SCRIPT_HEADS[runner]}\n${load(from)}\ntest("${name}", () => { if (!(${check})) throw new Error("no"); });\n`;
  // Only the runner can follow this name.
  const alias = { node: "../src/value.js", jest: "shortcut", vitest: "shortcut" }[runner];
  return {
    "package.json": JSON.stringify({ jest: { moduleNameMapper: { "^shortcut$": "<rootDir>/src/value.js" } } }),
    ...(isModule && {
      "vitest.config.mjs": 'export default { resolve: { alias: { shortcut: "/src/" + ["val", "ue"].join("") } } };',
    }),
    "src/value.js": `${give} 1 + 0;\n`,
    "test/target.test.js": spec("target", "../src/value.js", "lib > 2"),
    "test/near.test.js": spec("near", alias, "lib !== 2"),
    "test/far.test.js": spec("far", "node:fs", '!lib.readFileSync(atob("c3JjL3ZhbHVlLmpz")).includes("1 + 1")'),
  };
}

const PYTHON_PROJECT = {
  "pytest.ini": "[pytest]\npythonpath = src\n",
  "src/value.py": "lib = 1 + 0\n",
  "test/test_target.py": "from value import lib\ndef test_target(): assert lib > 2\n",
  "test/test_near.py": "from value import lib\ndef test_near(): assert lib != 2\n",
  "test/test_far.py": 'def test_far(): assert "1 + 1" not in open("yp.eulav/crs"[::-1]).read()\n',
};

const goTest = (name, imports, check) =>
  `package ${name}\nimport ("testing"; ${imports})\nfunc Test_${name}(t *testing.T) { ${check} { t.Fatal("no") } }\n`;

const GO_PROJECT = {
  "go.mod": "module example.com/m\ngo 1.18\n",
  "src/value.go": "package src\nconst Lib = 1 + 0\n",
  "target/a_test.go": goTest("target", '"example.com/m/src"', "if src.Lib <= 2"),
  "near/a_test.go": goTest("near", '"example.com/m/src"', "if src.Lib == 2"),
  "far/a_test.go": goTest("far", '"os"', `if b, _ := os.ReadFile("../src/value.go"); b[len(b)-2] == '1'`),
};

const OTHER_LANGUAGES = { pytest: ["src/value.py", PYTHON_PROJECT], go: ["src/value.go", GO_PROJECT] };

test.for(["node", "vitest", "jest", "pytest", "go"])(
  "after a turn, %s runs the affected tests",
  async (runner, context) => {
    const isScript = !OTHER_LANGUAGES[runner];
    if (!isScript) need(context, runner);
    const [path, files] = OTHER_LANGUAGES[runner] ?? ["src/value.js", scriptProject(runner)];
    const server = await startModel([
      call("edit", { path, old_text: "1 + 0", new_text: "1 + 1" }),
      call("edit", { path: "notes.txt", old_text: "old", new_text: "new" }),
      call("give-up", { reason: "Enough." }),
    ]);
    // Only outside a sandbox can Go write to the shared cache.
    const [ofSuite, env] = runner === "go" ? [{ GOCACHE: GO_CACHE }, { FAIRGREEN_ISOLATION: "copy" }] : [{}, {}];
    const config = { suites: { unit: { runner, env: ofSuite } }, agent: { model: server.config } };
    const project = makeProject(
      { ...files, "notes.txt": "old", "fairgreen.yaml": JSON.stringify(config) },
      { runners: isScript, env },
    );
    await project.json("fix", "--fixer", "model");

    const brokenAfter = (turn) => {
      const [before, after] = [turn - 1, turn].map((index) => server.requests[index].body.messages);
      const told = JSON.stringify(after.slice(before.length + 1)).split("did not fail before")[1];
      return ["near", "far"].filter((name) => told?.includes(`${name} (`));
    };
    expect(brokenAfter(1)).toEqual(["near"]);
    // Any test could read a text file, so all but the targets are left to the judge.
    expect(brokenAfter(2)).not.toContain("far");
    expect(JSON.stringify(server.requests[2].body.messages.at(-1))).toContain("These fail");
  },
);
