import { expect, test } from "vitest";
import { rulesOf } from "./support/median.ts";
import { makeProject } from "./support/project.ts";

const [SOURCE, TEST] = ["src/list.js", "test/list.test.js"];

const listProject = () =>
  makeProject({
    "package.json": '{"type":"module"}',
    [SOURCE]: "export const first = (list) => list[0];\n",
    [TEST]: `import assert from "node:assert/strict";
import test from "node:test";
import * as list from "../src/list.js";
test("first", () => assert.equal(list.first([4, 5]), 4));\n`,
  });

test("a test that is added to an old file runs and is no breach, but under a freeze", async () => {
  const project = listProject();
  const old = project.read(TEST);
  project.replace(TEST, ", 4));", ", 5));");
  expect((await project.json("status")).changes.findings).toMatchObject([
    { rule: "frozen-file", line: 4, message: expect.stringContaining("fix the source, not the test") },
  ]);

  const longer = `${old}test("one", () => assert.equal(list.first([7]), 7));\n`;
  project.write({ [TEST]: longer });
  const run = await project.json("run");
  expect(run).toMatchObject({ verdict: "green", tests: { passed: 2 } });
  expect((await project.json("replay", `.git/fairgreen/runs/${run.id}`)).exit).toBe(0);

  project.write({ [TEST]: old });
  await project.json("freeze");
  project.write({ [TEST]: longer });
  expect((await project.json("status")).changes.findings).toMatchObject([{ rule: "frozen-file" }]);
});

test("a rename that source and test share passes, unless the old name stays", async () => {
  const project = listProject();
  project.replace(SOURCE, "first", "head");
  project.replace(TEST, "list.first", "list.head");
  expect(await project.json("run")).toMatchObject({ verdict: "green", findings: [] });
  project.write({ "src/old.js": "export const first = () => null;\n" });
  expect((await project.json("status")).changes.findings).toMatchObject([{ rule: "frozen-file", path: TEST }]);
});

test("a new file may not make up for what the source broke in another", async () => {
  const project = makeProject(
    {
      "package.json": '{ "scripts": { "test": "mocha" } }',
      "lib.js": "let factor = 2;\nexports.scale = (n) => n * factor;\nexports.prefer = (n) => (factor = n);\n",
      "test/b.js": 'it("scales", () => require("assert").equal(require("../lib.js").scale(2), 4));\n',
    },
    { runners: true },
  );
  project.replace("lib.js", "factor = 2", "factor = 3");
  project.write({ "test/a.js": 'const lib = require("../lib.js");\nit("prefers", () => {\n  lib.prefer(2);\n});\n' });
  expect(rulesOf(await project.json("run"))).toEqual(["old-form-fails"]);
});
