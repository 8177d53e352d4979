import { execFile, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { chromiumPath, spec } from "../support/playwright.ts";
import { need } from "../support/programs.ts";
import { makeProject, ROOT, writeFiles } from "../support/project.ts";
import { addRemote, cloneOf, startService } from "../support/team.ts";
import { SHOP, TEST, testFile } from "./shop.ts";

const TOKEN = "ghs_0123456789abcdefghij";
const PASSWORD = "correct-horse-battery";
const read = (file) => fs.readFileSync(path.join(ROOT, file), "utf8");
const step = parse(read("action.yml")).runs.steps.find(({ id }) => id === "heal");

const finished = (program, args, options) =>
  new Promise((done) => execFile(program, args, options, (error, stdout) => done({ exit: error?.code ?? 0, stdout })));

/** Pull request 7 of `acme/shop`. Only `maria` may write. */
async function startGitHub(remote) {
  const pull = { state: "open", number: 7, base: { ref: "main" }, labels: [], from: "acme/shop" };
  const head = () => ({ ref: "rename", sha: remote("rev-parse", "rename").trim(), repo: { full_name: pull.from } });
  const comments = [];
  const { url } = await startService(({ url, method, headers, body }) => {
    const route = `${method} ${url.pathname.replace("/repos/acme/shop", "")}`;
    if (headers.authorization !== `Bearer ${TOKEN}` || route === "GET /user") return { status: 403 };
    if (route === "GET /pulls/7") return { body: { ...pull, head: head() } };
    if (route === "GET /issues/7/comments") return { body: comments };
    if (route === "POST /issues/7/comments")
      return { body: comments.push({ ...body, id: comments.length, user: { type: "Bot" } }) };
    if (route === "POST /issues/7/labels") return { body: pull.labels.push(...body.labels) };
    if (route.startsWith("PATCH /issues/comments/"))
      return { body: Object.assign(comments[route.split("/").at(-1)], body) };
    return { body: { permission: route === "GET /collaborators/maria/permission" ? "write" : "read" } };
  });
  return { url, pull, head, comments };
}

/** Serves the branch's page to whoever has the password, and notes each address that is asked for. */
async function startPreview(page) {
  const asked = [];
  const server = http.createServer(({ url, headers }, response) => {
    asked.push(url);
    response.writeHead(200, { "content-type": "text/html" }).end(headers.password === PASSWORD ? page : "Sign in");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, asked };
}

/** Runs the step of the mode `heal` in a checkout, as GitHub's runner does. */
function stepRunner(project, github) {
  return ({ root }, name, event, given = {}) => {
    writeFiles(project.scratch, { "event.json": JSON.stringify(event) });
    const inputs = { reports: "reports", paid: "false", fixer: "", token: TOKEN, ...given };
    const env = {
      ...project.env,
      ...Object.fromEntries(
        Object.entries(step.env).map(([key, value]) => [key, inputs[/inputs\.(\w+)/.exec(value)[1]]]),
      ),
      GITHUB_ACTION_PATH: ROOT,
      GITHUB_API_URL: github.url,
      GITHUB_STEP_SUMMARY: path.join(project.scratch, "summary.md"),
      GITHUB_REPOSITORY: "acme/shop",
      GITHUB_EVENT_NAME: name,
      GITHUB_EVENT_PATH: path.join(project.scratch, "event.json"),
    };
    return finished("bash", ["-c", step.run], { cwd: root, env });
  };
}

const page = (words) => `<button onclick="this.outerHTML = '<h1>Ordered</h1>'">${words}</button>\n`;

test("from two shards against a preview to one comment, one tick and one commit", {
  timeout: 900_000,
}, async (context) => {
  need(context, "chromium");
  const preview = await startPreview(page("Place order"));
  const e2e = { runner: "playwright", network: true, env: { PREVIEW_URL: "$PREVIEW_URL", PASSWORD: "$PASSWORD" } };
  const project = makeProject(
    {
      ".gitignore": "node_modules\ntest-results\n",
      "package.json": '{ "type": "module" }',
      "fairgreen.yaml": JSON.stringify({ suites: { e2e } }),
      "playwright.config.js": `export default { testDir: "e2e", workers: 1, timeout: 90_000, use: {
  baseURL: process.env.PREVIEW_URL, extraHTTPHeaders: { password: process.env.PASSWORD ?? "" }, actionTimeout: 4000,
  trace: "off", launchOptions: { executablePath: ${JSON.stringify(chromiumPath())} } } };`,
      "site/index.html": page("Checkout"),
      "e2e/order.spec.js": spec({
        orders:
          'await page.getByRole("button", { name: "Checkout" }).click();\n  await expect(page.getByRole("heading")).toBeVisible();',
      }),
      "e2e/slow.spec.js": `import { test } from "@playwright/test";
test("takes an hour", async () => {
  await fetch(process.env.PREVIEW_URL + "/slow");
  if (!process.env.HURRY) await new Promise((done) => setTimeout(done, 3_600_000));
});`,
    },
    { runners: true, env: { PREVIEW_URL: preview.url, PASSWORD } },
  );
  const remote = addRemote(project);
  project.git("switch", "-qc", "rename");
  project.write({ "site/index.html": page("Place order") });
  project.git("commit", "-qam", "Say what the button does");
  project.git("push", "-q", "origin", "rename");
  project.git("switch", "-q", "--detach");
  const github = await startGitHub(remote);
  for (const shard of [1, 2]) {
    const args = ["node_modules/@playwright/test/cli.js", "test", `--shard=${shard}/2`, "--reporter=blob"];
    const env = { ...project.env, HURRY: "1", PLAYWRIGHT_BLOB_OUTPUT_FILE: `reports/${shard}.zip` };
    await finished(process.execPath, args, { cwd: project.root, env });
  }
  preview.asked.length = 0;

  const runStep = stepRunner(project, github);
  const pushEvent = () => ({ pull_request: { ...github.pull, head: github.head() } });
  expect((await runStep(project, "pull_request_target", pushEvent())).stdout).toContain("EVENT_UNSAFE");
  expect(await runStep(project, "pull_request", pushEvent())).toMatchObject({
    stdout: expect.stringContaining("waits for approval"),
  });
  const [comment] = github.comments;
  for (const words of ['name: "Place order"', "It can still fail", "Say what the button does", "1 healed test passed"])
    expect(comment.body).toContain(words);

  const approver = cloneOf(project, "approver");
  function tick(login) {
    const from = comment.body;
    comment.body = from.replace("- [ ]", "- [x]");
    const event = { issue: { number: 7, pull_request: {} }, comment, sender: { login }, changes: { body: { from } } };
    return runStep(approver, "issue_comment", event);
  }
  const before = github.head().sha;
  expect((await tick("stranger")).stdout).toContain("APPROVAL_NOT_ALLOWED");
  github.pull.from = "maria/shop";
  expect((await tick("maria")).stdout).toContain("APPROVAL_ON_FORK");
  github.pull.from = "acme/shop";
  expect([github.head().sha, github.pull.labels]).toEqual([before, []]);
  expect(await tick("maria")).toMatchObject({ exit: 0 });
  expect(remote("log", "--format=%B", "--name-only", `${before}..rename`)).toMatch(
    /^Heal stale tests\n\nFairgreen-Digest: \w+\nApproved-by: maria\n+e2e\/order.spec.js\n$/,
  );
  expect(comment.body).toContain("**Approved** by maria");
  expect(preview.asked).not.toContain("/slow");

  project.git("pull", "-q", "origin", "rename");
  writeFiles(project.scratch, { "green.xml": '<testsuite><testcase name="orders"/></testsuite>' });
  await runStep(project, "pull_request", pushEvent(), { reports: "../green.xml" });
  expect(github.comments).toMatchObject([{ body: expect.stringContaining("Fairgreen: green") }]);
  project.write({ reports: null });
  const digest = github.pull.labels[0].replace("fairgreen:", "");
  const gate = await project.start(["run", "--base", "main", "--allow-contract", digest, "--json"], {
    env: { HURRY: "1" },
  }).done;
  expect(JSON.parse(gate.stdout)).toMatchObject({ verdict: "green", pullRequest: { approval: "given" } });
});

test("a judged fix of the source joins the heal in one commit, and a fork gets only a summary", async () => {
  const project = makeProject({
    ...SHOP,
    "src/button.js": 'export const label = () => "Buy";\n',
    "src/ship.js": "export const isFree = (cents) => cents > 5000;\n",
    "test/ship.test.js": testFile(
      [5000, 9000, 100]
        .map((cents) => `test("at ${cents}", () => assert.equal(isFree(${cents}), ${cents > 100}));`)
        .join("\n"),
      "ship",
      "isFree",
    ),
  });
  const remote = addRemote(project);
  project.git("switch", "-qc", "rename");
  project.write({ "src/button.js": SHOP["src/button.js"] });
  project.commit();
  project.git("push", "-q", "origin", "rename");
  const report = spawnSync(process.execPath, ["--test", "--test-reporter=junit"], {
    cwd: project.root,
    env: project.env,
  });
  writeFiles(project.scratch, { "ci.xml": report.stdout });
  const github = await startGitHub(remote);
  const onPush = () =>
    stepRunner(project, github)(
      project,
      "pull_request",
      { pull_request: { ...github.pull, head: github.head() } },
      { reports: "../ci.xml", fixer: "rules" },
    );

  github.pull.from = "stranger/shop";
  await onPush();
  const summary = fs.readFileSync(path.join(project.scratch, "summary.md"), "utf8");
  expect([summary.includes('+  assert.equal(label(), "Add to cart")'), summary.includes("Approve")]).toEqual([
    true,
    false,
  ]);
  expect([github.comments, remote("for-each-ref", "refs/fairgreen")]).toEqual([[], ""]);

  github.pull.from = "acme/shop";
  await onPush();
  expect(github.comments[0].body).toMatch(/### Heal: .*### Fix of the source: .*cents >= 5000/s);
  expect(remote("diff", "--name-only", "rename", "refs/fairgreen/pull/7")).toBe(`src/ship.js\n${TEST}\n`);
});

test("actionlint passes the workflow that is shipped", (context) => {
  need(context, "actionlint");
  const workflow = read("examples/workflows/heal.yml").replaceAll("uses: OWNER/fairgreen@COMMIT", "uses: ./");
  const project = makeProject({ "action.yml": read("action.yml"), ".github/workflows/heal.yml": workflow });
  expect(spawnSync("actionlint", { cwd: project.root, encoding: "utf8" })).toMatchObject({ status: 0, stdout: "" });
});
