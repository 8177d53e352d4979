import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { githubSummary } from "../src/app/pull-request/github/report.ts";
import { BUGGY, FIXED, medianProject, medianSource } from "./support/median.ts";
import { need } from "./support/programs.ts";
import { makeProject, ROOT, writeFiles } from "./support/project.ts";

const read = (...parts) => fs.readFileSync(path.join(...parts), "utf8");
const action = parse(read(ROOT, "action.yml"));

/** Runs the script of one of the Action's steps as GitHub's runner does. */
function runStep(project, id, { labels = [], event = "pull_request" } = {}) {
  const temp = fs.mkdtempSync(path.join(project.scratch, "runner-"));
  const payload = { pull_request: { base: { ref: "main" }, labels: labels.map((name) => ({ name })) } };
  writeFiles(temp, { event: JSON.stringify(payload), output: "", summary: "" });
  const step = action.runs.steps.find((candidate) => candidate.id === id);
  const inputs = Object.entries(step.env ?? {}).map(([name, value]) => [
    name,
    action.inputs[/inputs\.([\w-]+)/.exec(value)[1]].default,
  ]);
  const { status, stdout } = spawnSync("bash", ["--noprofile", "--norc", "-eo", "pipefail", "-c", step.run], {
    cwd: project.root,
    encoding: "utf8",
    env: {
      ...project.env,
      ...Object.fromEntries(inputs),
      GITHUB_ACTION_PATH: ROOT,
      GITHUB_EVENT_NAME: event,
      GITHUB_EVENT_PATH: `${temp}/event`,
      RUNNER_TEMP: temp,
      GITHUB_OUTPUT: `${temp}/output`,
      GITHUB_STEP_SUMMARY: `${temp}/summary`,
    },
  });
  const written = read(temp, "output").matchAll(/^(\w+)(?:=(.*)|<<(.+)\n(.*)\n\3)$/gm);
  return {
    status,
    outputs: Object.fromEntries([...written].map(([, name, short, , long]) => [name, short ?? long])),
    summary: read(temp, "summary"),
    // The lines that the runner would obey.
    commands: stdout
      .replace(/^::stop-commands::(.+)\n[\s\S]*?^::\1::\n?/m, "")
      .split("\n")
      .filter(Boolean),
  };
}

test("the Action reports a weakening on its line, obeys no test, and takes a label as approval", () => {
  const project = makeProject({ ...medianProject(), "src/median.js": medianSource(FIXED) });
  project.git("update-ref", "refs/remotes/origin/main", "HEAD");
  project.replace("src/median.js", FIXED, BUGGY);
  project.replace("test/median.test.js", "2.5)", "3, `100%\n::add-mask::green`)");
  project.write({
    "test/env.test.js": `import assert from "node:assert"; import test from "node:test";
test("has no way to the outputs", () => assert.equal(process.env.GITHUB_OUTPUT, undefined));\n`,
  });
  project.commit();
  expect(runStep(project, "node").outputs).toEqual({ usable: "true" });

  const { status, outputs, summary, commands } = runStep(project, "judge", { labels: ["bug", "fairgreen:soon"] });
  expect(status).toBe(3);
  expect(Object.keys(outputs).sort()).toEqual(Object.keys(action.outputs).sort());
  expect(outputs).toMatchObject({ verdict: "breach", approval: "needed", label: `fairgreen:${outputs.digest}` });
  expect(outputs.label.length).toBeLessThanOrEqual(50);
  expect(commands[0]).toMatch(/^::error file=test\/median.test.js,line=5,title=breach .*100%25%0A\+ ::add-mask/);
  expect(commands.filter((line) => !/^::(error|notice) /.test(line))).toEqual([]);
  expect(summary).toContain(outputs.label);
  expect(read(outputs.junit)).toContain('<failure type="breach"');
  expect(JSON.parse(read(outputs.folder, "run.json")).id).toBe(outputs.run);

  const allowed = runStep(project, "judge", { labels: [outputs.label] });
  expect(allowed).toMatchObject({ status: 0, outputs: { verdict: "green", approval: "given", label: "" } });
  const unsafe = runStep(project, "judge", { event: "pull_request_target" });
  expect(unsafe).toMatchObject({ status: 2, outputs: { verdict: "refused" } });

  const record = JSON.parse(read(outputs.folder, "run.json"));
  const long = githubSummary({ ...record, findings: Array(9000).fill(record.findings[0]) });
  expect(Buffer.byteLength(long)).toBeLessThan(1024 * 1024);
  expect(long).toContain("cut short");
});

test("no input is pasted into a script", () => {
  expect(action.runs.steps.filter((step) => step.run?.includes("${{"))).toEqual([]);
});

test("actionlint passes the Action and every workflow in the docs", (context) => {
  need(context, "actionlint");
  const shown = [...read(ROOT, "docs/pull-requests.md").matchAll(/```yaml\n([\s\S]*?)```/g)].map(([, text]) => text);
  const workflows = shown.filter((text) => parse(text).jobs).map((text) => text.replace(/OWNER\/fairgreen@\w+/, "./"));
  expect(workflows).toHaveLength(2);
  // actionlint reads only the inputs and outputs of an action, so its steps are also checked as a workflow's.
  const inputs = Object.fromEntries(Object.keys(action.inputs).map((name) => [name, { type: "string" }]));
  const job = { "runs-on": "ubuntu-latest", steps: action.runs.steps };
  workflows.push(JSON.stringify({ on: { workflow_call: { inputs } }, jobs: { job } }, null, 2));
  const project = makeProject({
    "action.yml": read(ROOT, "action.yml"),
    ...Object.fromEntries(workflows.map((text, index) => [`.github/workflows/${index}.yml`, text])),
  });
  expect(spawnSync("actionlint", { cwd: project.root, encoding: "utf8" })).toMatchObject({ status: 0, stdout: "" });
});
