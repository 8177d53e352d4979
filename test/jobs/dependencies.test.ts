import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { nodeTests } from "../support/median.ts";
import { makeProject } from "../support/project.ts";

test("a scheduled branch is tested with the packages of its own lockfile, and the clone keeps its own", async () => {
  const project = makeProject({
    "package.json": '{ "type": "module" }',
    "fairgreen.yaml": "suites: { unit: { runner: node } }\nschedules: { next: { cron: '@daily', branch: next } }\n",
  });
  const npm = (...args) =>
    execFileSync("npm", [...args, "--offline", "--silent"], { cwd: project.root, env: project.env });
  const dependOn = (version) => {
    project.write({
      "answer/package.json": JSON.stringify({ name: "answer", version }),
      "answer/index.js": `module.exports = "${version}";`,
      "test/answer.test.js": nodeTests('import answer from "answer";', {
        version: `assert.equal(answer, "${version}")`,
      }),
    });
    npm("pack", "./answer");
    project.write({ answer: null });
    npm("install", `./answer-${version}.tgz`);
    project.commit();
  };
  dependOn("1.0.0");
  project.git("switch", "-qc", "next");
  dependOn("2.0.0");
  project.git("switch", "-q", "main");
  npm("ci");

  const { exit, stdout, stderr } = await project.text("schedules", "fire", "next", "--wait");
  expect(exit, stdout + stderr).toBe(0);
  expect(await project.json("report")).toMatchObject({ verdict: "green", branch: "next", tests: { passed: 1 } });
  expect(project.read("node_modules/answer/index.js")).toContain("1.0.0");
});
