import { execFile, spawnSync } from "node:child_process";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { githubSummary } from "../src/pull-request/github/report.ts";
import { BUGGY, FIXED, medianProject, medianSource } from "./support/median.ts";
import { need } from "./support/programs.ts";
import { makeProject, ROOT, scratchFolder, writeFiles } from "./support/project.ts";

const read = (...parts) => fs.readFileSync(path.join(...parts), "utf8");
const action = parse(read(ROOT, "action.yml"));

/** Runs the script of one of the Action's steps as GitHub's runner does. */
function runStep(project, id, { labels = [], event = "pull_request", env = {} } = {}) {
  const temp = fs.mkdtempSync(path.join(project.scratch, "runner-"));
  const payload = { pull_request: { base: { ref: "main" }, labels: labels.map((name) => ({ name })) } };
  writeFiles(temp, { event: JSON.stringify(event === "push" ? {} : payload), output: "", summary: "" });
  const step = action.runs.steps.find((candidate) => candidate.id === id);
  const inputs = Object.entries(step.env ?? {}).map(([name, value]) => [
    name,
    action.inputs[/inputs\.([\w-]+)/.exec(value)?.[1]]?.default ?? "",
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
      ...env,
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

test("a fresh clone takes the base's results from a push's records, unless other packages are installed", () => {
  const project = makeProject({ ...medianProject(), "src/median.js": medianSource(FIXED) });
  const env = { FAIRGREEN_RECORDS: path.join(project.scratch, "records") };
  const baselineWith = (installed, event) => {
    fs.rmSync(path.join(project.root, ".git/fairgreen"), { recursive: true, force: true });
    project.write({ "node_modules/.package-lock.json": installed });
    const { outputs } = runStep(project, "judge", { event, env });
    return JSON.parse(read(outputs.folder, "run.json")).checks.find(({ name }) => name === "baseline").detail;
  };
  project.git("update-ref", "refs/remotes/origin/main", "HEAD");
  baselineWith("{}", "push");
  project.write({ "src/median.js": `${medianSource(FIXED)}// More.\n` });
  project.commit();
  expect(baselineWith("{}")).toBe("compared the tests with those of the baseline");
  expect(baselineWith('{"packages":{}}')).toContain("ran whole");
});

test.for([
  ["a push", "push", "refs/heads/main", [], { restores: "true", saves: "true" }],
  ["a push to another branch", "push", "refs/heads/work", [], { restores: "true", saves: "false" }],
  [
    "one to a branch that saved under our name",
    "push",
    "refs/heads/work",
    ["fairgreen-build-1"],
    { restores: "false" },
  ],
  ["a pull request", "pull_request", "refs/pull/7/merge", ["node-1"], { restores: "true", saves: "false" }],
  [
    "one that saved under our name",
    "pull_request",
    "refs/pull/7/merge",
    [...Array(100).fill("node"), "Fairgreen-build-1"],
    { restores: "false", records: "" },
  ],
  ["one whose older job still runs", "pull_request", "refs/pull/7/merge", [], { restores: "false" }, "in_progress"],
  ["one whose entries cannot be listed", "pull_request", "refs/pull/7/merge", null, { restores: "false", records: "" }],
  ["a comment, which may check out any code", "issue_comment", "refs/heads/main", [], { saves: "false" }],
])("what %s may do with the cache", async ([, event, ref, keys, expected, status = "completed"]) => {
  const server = http.createServer((request, response) => {
    const { pathname, searchParams } = new URL(request.url, "http://localhost");
    if (pathname === "/repos/o/r/actions/runs" && searchParams.get("branch") === "work") {
      const runs = [
        { status: "in_progress", head_sha: "new" },
        { status, head_sha: "old" },
      ];
      return response.end(JSON.stringify({ workflow_runs: runs }));
    }
    const isAsked = pathname === "/repos/o/r/actions/caches" && searchParams.get("ref") === ref;
    const page = keys?.slice(100 * (searchParams.get("page") - 1)).slice(0, 100);
    response
      .writeHead(page && isAsked ? 200 : 403)
      .end(JSON.stringify({ actions_caches: page?.map((key) => ({ key })) }));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => server.close());
  const temp = scratchFolder();
  const pull_request = event === "pull_request" ? { head: { ref: "work", sha: "new" } } : undefined;
  fs.writeFileSync(`${temp}/event`, JSON.stringify({ repository: { default_branch: "main" }, pull_request }));
  const env = {
    ...(!pull_request && { GITHUB_REF_NAME: path.basename(ref), GITHUB_SHA: "new" }),
    GITHUB_API_URL: `http://127.0.0.1:${server.address().port}`,
    GITHUB_REPOSITORY: "o/r",
    GITHUB_EVENT_PATH: `${temp}/event`,
    GITHUB_EVENT_NAME: event,
    GITHUB_REF: ref,
    GITHUB_OUTPUT: `${temp}/output`,
    RUNNER_TEMP: temp,
  };
  await promisify(execFile)(process.execPath, [path.join(ROOT, "scripts/action-cache.mjs")], { env });
  expect(
    Object.fromEntries(
      read(temp, "output")
        .split("\n")
        .map((line) => line.split("=")),
    ),
  ).toMatchObject(expected);
});

test("with a build from the cache, the Action starts no npm", () => {
  const project = makeProject({ "bin/npm": "#!/bin/sh\nexit 9\n" });
  fs.chmodSync(path.join(project.root, "bin/npm"), 0o755);
  const statusWith = (FAIRGREEN_IS_BUILT) =>
    runStep(project, "build", { env: { FAIRGREEN_IS_BUILT, PATH: `${project.root}/bin:${process.env.PATH}` } }).status;
  expect([statusWith("true"), statusWith("")]).toEqual([0, 9]);
});

const recipes = [...read(ROOT, "docs/pull-requests.md").matchAll(/```yaml\n([\s\S]*?)```/g)].map(([, text]) => text);

test("the workflow runs again for another base, and only the upload may fail without failing the job", () => {
  const { on, jobs } = recipes.map((text) => parse(text)).find((recipe) => recipe.on?.pull_request);
  expect(on.pull_request.types).toContain("edited");
  expect(jobs.judge.if).toBeUndefined();
  const forgiven = action.runs.steps.filter((step) => step["continue-on-error"]);
  expect(forgiven.map(({ uses }) => uses)).toEqual([expect.stringContaining("upload-artifact")]);
});

test("the GitLab recipe does not blame a request for what others merged, in either kind of pipeline", () => {
  const project = makeProject({ ...medianProject(), "src/median.js": medianSource(FIXED) });
  const head = () => project.git("rev-parse", "HEAD").trim();
  const diffBase = head();
  project.git("branch", "request");
  project.replace("test/median.test.js", "[1, 2, 3, 4]), 2.5", "[1, 2]), 1.5");
  project.commit();
  const target = head();
  project.git("switch", "-q", "request");
  project.write({ "notes.md": "New" });
  project.commit();
  const { script } = recipes.map((text) => parse(text)).find(({ fairgreen }) => fairgreen).fairgreen;
  const exitWith = (CI_MERGE_REQUEST_TARGET_BRANCH_SHA) =>
    spawnSync("bash", ["-eo", "pipefail", "-c", script.join("\n").replaceAll("/opt/fairgreen", '"$OWN"')], {
      cwd: project.root,
      env: { ...project.env, OWN: ROOT, CI_MERGE_REQUEST_DIFF_BASE_SHA: diffBase, CI_MERGE_REQUEST_TARGET_BRANCH_SHA },
    }).status;
  expect(exitWith("")).toBe(0);
  project.git("merge", "-q", "--no-edit", "main");
  expect(exitWith(target)).toBe(0);
  // By the diff's base, the other's change to the test would be this request's.
  expect(exitWith("")).toBe(3);
});

test("failures are marked as the old form, or as the base's too", async () => {
  const other = (name, claim) => `test("${name}", () => assert.ok(${claim}));\n`;
  const start = 'import assert from "node:assert"; import test from "node:test";\n';
  const project = makeProject({
    ...medianProject(),
    "src/median.js": medianSource(FIXED),
    "test/other.test.js": start + other("long red", false) + other("green", true),
  });
  project.git("update-ref", "refs/remotes/origin/main", "HEAD");
  const judged = () => {
    const { outputs, commands, summary } = runStep(project, "judge");
    const { notes, pullRequest } = JSON.parse(read(outputs.folder, "run.json"));
    const titles = commands.flatMap((line) => /^::error .*title=(?!breach)(.*?)::/.exec(line)?.[1] ?? []);
    const named = notes.filter(({ rule }) => ["old-form", "fails-on-base"].includes(rule));
    for (const { rule } of named) expect(summary).toContain(rule);
    return { verdict: outputs.verdict, pullRequest, titles, named: named.map((note) => [note.rule, ...note.evidence]) };
  };

  project.replace("src/median.js", FIXED, BUGGY);
  expect(judged()).toMatchObject({
    verdict: "red",
    pullRequest: { form: "branch", failOnBase: [{ id: expect.stringContaining("long red") }] },
    titles: ["even", "long red (also fails on the base)"],
    named: [["fails-on-base", "long red"]],
  });

  project.replace("test/median.test.js", "2.5", "3");
  project.replace("test/other.test.js", "false", "1");
  expect(judged()).toMatchObject({
    verdict: "breach",
    pullRequest: { form: "old" },
    titles: ["even (old form)", "long red (old form) (also fails on the base)"],
    named: [
      ["old-form", "even"],
      ["old-form", "long red"],
      ["fails-on-base", "long red"],
    ],
  });
});

test("no input is pasted into a script", () => {
  expect(action.runs.steps.filter((step) => step.run?.includes("${{"))).toEqual([]);
});

test("actionlint passes the Action and every workflow in the docs", (context) => {
  need(context, "actionlint");
  const workflows = [...recipes, read(ROOT, "examples/workflows/fix.yml")]
    .filter((text) => parse(text).jobs)
    .map((text) => text.replace(/OWNER\/fairgreen@\w+/, "./"));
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
