import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { makeProject, scratchFolder } from "./support/project.ts";

const testOf = (name) => `import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";
import { twice } from "../src/${name}.js";
test("twice", async () => {
  if (process.env.TALLY) fs.appendFileSync(process.env.TALLY, "${name}");
  assert.equal(await twice(4), 8);
});\n`;

const FILES = {
  "package.json": '{"type":"module"}',
  "src/a.js": "export const twice = (n) => Math.abs(n) * 2;\n",
  "src/b.js": "export const twice = (n) => n + n;\n",
  "test/a.test.js": testOf("a"),
  "test/b.test.js": testOf("b"),
};

test("with no record of the base, a test file that a branch cannot affect runs once", async () => {
  const tally = path.join(scratchFolder(), "tally");
  const project = makeProject(FILES, { env: { FAIRGREEN_ISOLATION: "copy", TALLY: tally } });
  project.write({
    "src/a.js": "export const twice = (n) => n * 2;\n",
    "test/a.test.js": `${testOf("a")}test("keeps the sign", () => assert.equal(twice(-3), -6));\n`,
  });
  const run = await project.json("run", "--base", "main");
  expect(run).toMatchObject({ verdict: "green", tests: { passed: 3 }, probes: [{ probe: "narrowness" }] });
  expect(run.checks.find(({ name }) => name === "baseline").detail).toContain("can affect 1 test file");
  // The touched file runs in its own form, in its old form, and on the old source.
  expect([...fs.readFileSync(tally, "utf8")].sort().join("")).toBe("aaab");
});

test("a red branch runs on the base only what fails or is skipped, and a suite keeps to its paths", async () => {
  const tally = path.join(scratchFolder(), "tally");
  const files = {
    ...FILES,
    "test/b.test.js": `${testOf("b")}test.skip("later", () => {});\n`,
    "fairgreen.yaml":
      "suites: { one: { runner: node, args: [test/a.test.js] }, two: { runner: node, args: [test/b.test.js] } }",
  };
  const project = makeProject(files, { env: { FAIRGREEN_ISOLATION: "copy", TALLY: tally } });
  project.write({ "src/a.js": "export const twice = (n) => n;\n" });
  expect(await project.json("run", "--base", "main")).toMatchObject({ verdict: "red", tests: { failed: 1 } });
  expect([...fs.readFileSync(tally, "utf8")].sort().join("")).toBe("aab");
  expect((await project.json("run", "test/b.test.js")).tests).toMatchObject({ passed: 1, skipped: 1 });
});

test("the old source is not run again after a further edit", async () => {
  const tally = path.join(scratchFolder(), "tally");
  const project = makeProject(FILES, { env: { FAIRGREEN_ISOLATION: "copy", TALLY: tally } });
  for (const body of ["n * 2", "2 * n"]) {
    project.write({ "src/a.js": `export const twice = (n) => ${body};\n` });
    expect((await project.json("run")).verdict).toBe("green");
  }
  expect([...fs.readFileSync(tally, "utf8")].sort().join("")).toBe("aaabb");
});

test("a test that was quick and now never ends is not waited for until the timeout", async () => {
  const config = "suites: { unit: { runner: node, timeout: 16, args: [test/a.test.js] } }";
  const project = makeProject({ ...FILES, "fairgreen.yaml": config });
  expect((await project.json("run")).verdict).toBe("green");
  // The record is made to say what an idle machine would have.
  const folder = path.join(project.root, ".git/fairgreen/cache/paces");
  const record = path.join(folder, fs.readdirSync(folder)[0]);
  fs.writeFileSync(record, fs.readFileSync(record, "utf8").replace(/,\s*\d+\s*\]/, ",1]"));
  project.write({ "src/a.js": "export const twice = () => new Promise(() => setInterval(() => {}, 1000));\n" });
  expect((await project.json("run")).failures).toMatchObject([
    { file: "test/a.test.js", failure: { kind: "hang", message: expect.stringContaining("s of silence") } },
  ]);
});
