import { expect, test } from "vitest";
import { suiteSchema } from "../../src/config/suite-schema.ts";
import { ownTestFiles } from "../../src/runners/own-files.ts";

const SCRIPTS = ["src/a.js", "src/a.test.js", "test/e2e/b.test.js", "test/zone.test.js"];
const PYTHON = ["app/c.py", "tests/live/test_d.py", "tests/unit/test_c.py"];

test.each([
  ["jest", [], SCRIPTS.slice(1)],
  ["jest", ["test/zone.test", "--coverage=false"], ["test/zone.test.js"]],
  ["jest", ["(e2e|zone)"], ["test/e2e/b.test.js", "test/zone.test.js"]],
  ["jest", ["--config", "src"], SCRIPTS.slice(1)],
  ["vitest", ["run", "./src"], ["src/a.test.js"]],
  ["vitest", ["--new-option", "value"], SCRIPTS.slice(1)],
  ["node", ["test/*.test.js"], ["test/zone.test.js"]],
  ["node", ["."], SCRIPTS.slice(1)],
  ["playwright", ["E2E/b.test.js:12"], ["test/e2e/b.test.js"]],
  ["pytest", ["-x", "tests/unit/"], ["tests/unit/test_c.py"]],
  ["pytest", ["tests/live/test_d.py::test_one"], ["tests/live/test_d.py"]],
  ["pytest", ["--cov", "app"], PYTHON.slice(1)],
])("the files of a %s suite with the arguments %j", (runner, args, expected) => {
  const suite = { ...suiteSchema.parse({ runner, args }), name: "unit" };
  const all = [...SCRIPTS, ...PYTHON];
  expect(all.filter(ownTestFiles(suite, all))).toEqual(expected);
});

test("a suite's paths are read from its own folder", () => {
  const suite = { ...suiteSchema.parse({ runner: "jest", cwd: "src", args: ["src"] }), name: "unit" };
  const all = ["src/a.test.js", "src/src/b.test.js"];
  expect(all.filter(ownTestFiles(suite, all))).toEqual(["src/src/b.test.js"]);
});
