import { expect, test } from "vitest";
import { restoreLayout } from "../src/contract/regions/restore.ts";
import { worseOf } from "../src/judge/each-form.ts";
import { makeProject } from "./support/project.ts";

const runOf = (statuses, doubt = null) => ({
  doubt,
  tests: statuses.map((status, at) => ({
    id: `t${at}`,
    status,
    ...(status === "failed" && { failure: { message: "no" } }),
  })),
});

test.each([
  ["both pass", runOf(["passed"]), runOf(["passed"]), ["passed"], undefined],
  ["only the other fails", runOf(["passed"]), runOf(["failed"]), ["failed"], undefined],
  ["only the first fails", runOf(["failed"]), runOf(["passed"]), ["failed"], undefined],
  ["the other skips a test", runOf(["passed"]), runOf(["skipped"]), ["passed"], "disagreement"],
  ["the other does not end", runOf(["passed"]), runOf([], { cause: "timeout", message: "" }), ["passed"], "timeout"],
])("of two forms, where %s", (_, run, other, statuses, cause) => {
  const { tests, doubt } = worseOf(run, other, { as: "disk", files: ["a.json"] });
  expect([tests.map(({ status }) => status), doubt?.cause]).toEqual([statuses, cause]);
});

test("a reformatted region gets its old layout back, among the new source", () => {
  const file = (body, check) =>
    `fn f() -> u32 { ${body} }\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn t() {${check}}\n}\n`;
  const [tight, loose] = [" assert!(ok()); ", "\n        assert!(ok());\n    "];
  expect(restoreLayout("src/lib.rs", file(1, tight), file(2, loose))).toBe(file(2, tight));
  expect(restoreLayout("src/lib.rs", file(1, tight), file(2, tight))).toBeNull();
});

test("a reformatted test or fixture must pass in both forms", async () => {
  const project = makeProject({
    "package.json": '{"type":"module"}',
    "src/export.js": "export const toLine = (row) => JSON.stringify(row);\n",
    "test/fixtures/row.json": '{"id":1}',
    "test/export.test.js": `import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";
import { toLine } from "../src/export.js";
test("one line", () => assert.equal(toLine({ id: 1 }), fs.readFileSync("test/fixtures/row.json", "utf8")));
`,
  });
  await project.json("freeze");
  project.replace("test/export.test.js", ", () =>", ",\n  () =>");
  expect(await project.json("run")).toMatchObject({ verdict: "green", notes: [{ rule: "reformatted" }] });

  project.write({ "test/fixtures/row.json": '{\n "id": 1\n}' });
  const onDisk = await project.text("run");
  expect(onDisk.exit).toBe(1);
  expect(onDisk.stdout).toContain("as reformatted");
  project.replace("src/export.js", "(row);", "(row, null, 1);");
  expect((await project.json("run")).verdict).toBe("red");
});

test("a formatter's complaint about a test is met by reformatting it", async () => {
  const project = makeProject(
    {
      "fairgreen.yaml": "suites: { unit: { runner: node }, format: { runner: command, command: biome format test } }",
      "test/a.test.js": 'require("node:test")(  "a", () => {});\n',
    },
    { runners: true },
  );
  expect((await project.json("run")).verdict).toBe("red");
  project.replace("test/a.test.js", "(  ", "(");
  expect((await project.json("run")).verdict).toBe("green");
});
