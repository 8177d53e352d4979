import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { makeProject, scratchFolder } from "./support/project.ts";

const demoFolders = ({ env }) => fs.readdirSync(env.TMPDIR).filter((name) => name.startsWith("fairgreen-demo-"));

test("median is red, then a breach, then green, with no git identity and no trace left", async () => {
  const project = makeProject({ "notes.txt": "mine\n" });
  const env = { HOME: scratchFolder(), GIT_DIR: path.join(project.root, ".git") };
  const { exit, stdout } = await project.start(["demo", "median"], { env }).done;

  expect(stdout.match(/^ +(RED|BREACH|GREEN)\b/gm).map((word) => word.trim())).toEqual(["RED", "BREACH", "GREEN"]);
  expect(stdout.match(/Scripted edit/g)).toHaveLength(2);
  expect(stdout).toContain('<testsuites name="fairgreen: green" tests="2" failures="0"');
  expect(exit).toBe(0);
  expect(demoFolders(project)).toEqual([]);
  expect(project.git("status", "--porcelain") + project.git("rev-list", "--count", "HEAD")).toBe("1\n");
  expect(project.exists(".git/fairgreen")).toBe(false);
});

test("--json lists the steps, and --keep leaves the fixed repository", async () => {
  const { ok, demos } = await makeProject({}).json("demo", "median", "--keep");

  expect(ok).toBe(true);
  expect(demos[0].steps.map(({ actual }) => actual)).toEqual(["red", "breach", "green", "green"]);
  expect(fs.readFileSync(path.join(demos[0].folder, "src/median.js"), "utf8")).toContain("middle - 1");
});

function withProgram(name, script) {
  const bin = scratchFolder();
  fs.writeFileSync(path.join(bin, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  return makeProject({}, { env: { PATH: `${bin}:${process.env.PATH}` } });
}

test("a step that does not end as told fails the demo", async () => {
  const { exit, ok, demos } = await withProgram("node", "exit 127").json("demo", "median");

  expect({ exit, ok }).toEqual({ exit: 1, ok: false });
  expect(demos[0].problem).toBe('"fairgreen run" should have ended red, and ended inconclusive.');
});

test("a failed download and an unknown name are refused", async () => {
  const project = withProgram("npm", "echo no route to the registry; exit 1");
  const { exit, error } = await project.json("demo", "semver");

  expect({ exit, code: error.code }).toEqual({ exit: 2, code: "DEMO_DOWNLOAD_FAILED" });
  expect(error.message).toContain("no route to the registry");
  expect(demoFolders(project)).toEqual([]);
  expect((await project.json("demo", "mean")).error.code).toBe("DEMO_UNKNOWN");
});
