import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { call, startModel } from "./support/model.ts";
import { makeBrowserProject, runPlaywright, spec } from "./support/playwright.ts";
import { makeProject } from "./support/project.ts";

const evidence = (project, run, { file }) =>
  fs.readFileSync(path.join(project.root, ".git/fairgreen/runs", run.id, file));

function writeBlob(project, name, ...args) {
  const file = path.join(project.scratch, "blobs", `${name}.zip`);
  runPlaywright(project, ["--reporter=blob", ...args], { PLAYWRIGHT_BLOB_OUTPUT_FILE: file });
  return file;
}

test("the contract holds the config, snapshots, fixtures and page objects, and not the pages", async () => {
  const project = makeProject({
    "playwright.config.ts":
      'export default { testDir: "checks", testMatch: "*.ts", snapshotPathTemplate: "shots/{platform}/{arg}{ext}" };',
    "checks/buy.spec.ts": 'import { test } from "../fixtures.ts";\nawait page.goto("/site/cart.html");',
    "checks/login.ts": 'setup("log in", () => {});',
    "checks/buy.spec.ts-snapshots/cart.aria.yml": "",
    "fixtures.ts": 'import { test } from "@playwright/test"; import { Cart } from "./pages/cart.js";',
    "pages/cart.js": 'export const Cart = (page) => page.getByRole("list");',
    "shots/linux/buy-1.png": "",
    "docs/shots/logo.png": "",
    "site/cart.html": "",
    "pages/index.js": "",
  });
  expect((await project.json("init", "--no-try")).exit).toBe(0);
  expect(project.read("fairgreen.yaml")).toMatch(/e2e:\s+(\{ )?runner: playwright/);
  const { frozen } = await project.json("status");
  expect(
    frozen
      .map((file) => file.path)
      .filter((file) => file !== "fairgreen.yaml")
      .sort(),
  ).toEqual([
    ...["checks/buy.spec.ts", "checks/buy.spec.ts-snapshots/cart.aria.yml", "checks/login.ts"],
    ...["fixtures.ts", "pages/cart.js", "playwright.config.ts", "shots/linux/buy-1.png"],
  ]);
});

test("a failure from CI is imported with its evidence, and fixed in the page's script", async (context) => {
  const model = await startModel([
    call("edit", { path: "e2e/cart.spec.js", old_text: "Total: 12", new_text: "Total: 7" }),
    call("edit", { path: "public/cart.js", old_text: "price + count", new_text: "price * count" }),
  ]);
  const suites = { e2e: { runner: "playwright", network: false } };
  const project = await makeBrowserProject(context, {
    ".gitignore": "node_modules\ntest-results\n",
    "fairgreen.yaml": JSON.stringify({ suites, agent: { model: model.config } }),
    "public/index.html": '<h1>Teapots</h1><p id="total"></p><script src="cart.js"></script>',
    "public/cart.js": "const sum = (price, count) => price + count;\ntotal.textContent = 'Total: ' + sum(4, 3);\n",
    "e2e/cart.spec.js": spec({ totals: 'expect(await page.locator("p").textContent()).toBe("Total: 12");' }),
  });

  const imported = await project.json("import", writeBlob(project, "report", "--trace=on"));
  const [failed] = imported.failures;
  expect(failed).toMatchObject({ id: "e2e/cart.spec.js::totals", failure: { line: 5, actual: '"Total: 7"' } });
  const kept = Object.fromEntries(failed.attachments.map((one) => [one.kind, evidence(project, imported, one)]));
  expect(String(kept.page)).toContain('heading "Teapots"');
  expect(String(kept.trace.subarray(0, 2))).toBe("PK");

  const fixed = await project.json("fix", "latest", "--fixer", "model");
  expect(fixed).toMatchObject({ exit: 0, issues: [{ outcome: "fixed" }] });
  expect(model.requests[0].text).toMatch(/The page at the failure:.*Teapots/);
  expect(model.requests[1].text).toMatch(/fix the source, not the test/);
  expect(project.git("status", "--porcelain")).toBe(" M public/cart.js\n");

  const record = (id) => JSON.parse(evidence(project, { id }, { file: "run.json" }));
  const red = record(fixed.run);
  const screenshot = red.failures[0].attachments.find(({ kind }) => kind === "screenshot");
  expect(String(evidence(project, red, screenshot).subarray(1, 4))).toBe("PNG");
  expect(record(fixed.finalRun).probes).toMatchObject([
    { probe: "canary", state: "passed" },
    { probe: "order", state: "passed", detail: expect.stringContaining("twice against one server") },
    { probe: "narrowness", state: "not-run" },
  ]);
});

test("a test that a blob and a JUnit report both hold counts once", async () => {
  const project = makeProject(
    {
      "playwright.config.js": 'module.exports = { testDir: "e2e", projects: [{ name: "wide" }, { name: "narrow" }] };',
      "e2e/shop/a.spec.js": `const { test, expect } = require("@playwright/test");
        test.describe("cart", () => test("adds", () => expect(process.env.BROKEN).toBeUndefined()));
        test("pays", () => expect(1).toBe(2));
        test.fail("refunds", () => expect(1).toBe(2));`,
    },
    { runners: true },
  );
  const blob = path.join(project.scratch, "wide.zip");
  const [junit, both] = ["a.xml", "b.xml"].map((name) => path.join(project.scratch, name));
  const outputs = { PLAYWRIGHT_BLOB_OUTPUT_FILE: blob, PLAYWRIGHT_JUNIT_OUTPUT_FILE: junit };
  runPlaywright(project, ["--reporter=blob,junit", "--project=wide"], outputs);
  expect((await project.json("import", junit, blob)).tests).toEqual({ total: 3, passed: 1, failed: 1, skipped: 1 });
  // Another project's results, and a failure where the blob has a pass, are news.
  runPlaywright(project, ["--reporter=junit"], { PLAYWRIGHT_JUNIT_OUTPUT_FILE: both, BROKEN: "1" });
  expect((await project.json("import", both, blob)).tests).toEqual({ total: 7, passed: 2, failed: 4, skipped: 1 });
});

test("blob reports: a retry is flaky, and a missing shard or a cut file is never green", async () => {
  const project = makeProject(
    {
      "a.spec.js": `const { test, expect } = require("@playwright/test");
        test.describe("cart", () => test("adds", async ({}, info) => {
          await info.attach("note", { body: "try " + info.retry });
          expect(info.retry).toBe(1);
        }));`,
      "b.spec.js": 'require("@playwright/test").test("pays", () => {});',
    },
    { runners: true },
  );
  const [first, second] = [1, 2].map((shard) => writeBlob(project, shard, `--shard=${shard}/2`, "--retries=1"));
  const both = await project.json("import", path.dirname(first));
  expect(both).toMatchObject({ verdict: "green", tests: { passed: 2 }, notes: [{ rule: "flaky", path: "a.spec.js" }] });
  expect(String(evidence(project, both, { file: "attachments/1-note.txt" }))).toBe("try 0");
  expect((await project.json("clusters")).clusters).toMatchObject([
    { title: "cart > adds", suggestion: { label: "flaky" }, message: expect.stringContaining("Received: 0") },
  ]);

  const doubts = async (...files) => {
    const { verdict, suites } = await project.json("import", ...files);
    return [verdict, ...suites.flatMap(({ doubt }) => doubt?.message ?? [])].join(" ");
  };
  expect(await doubts(first)).toMatch(/^inconclusive No report is there for shard 2\/2/);
  fs.truncateSync(second, 200);
  expect(await doubts(first, second)).toMatch(/^inconclusive It cannot be read/);
});
