import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { sha256 } from "../src/base/text.ts";
import { makeBrowserProject, runPlaywright, spec } from "./support/playwright.ts";
import { makeProject } from "./support/project.ts";

async function startHeal(project, { cluster }) {
  await project.json("triage", cluster, "maintenance");
  return project.json("heal", "start", cluster);
}

const SOUND = { trial: { state: "passed" }, weakens: false, canFail: { state: "proven" } };

// Without a sandbox, since the other browser tests have one.
test("an outdated screenshot gets a new baseline, shown with the old one and the difference", async (context) => {
  const page = (colour) => ({ "public/index.html": `<div style="height: 50px; background: ${colour}"></div>` });
  const project = await makeBrowserProject(
    context,
    {
      ".gitignore": "node_modules\ntest-results\n",
      "e2e/home.spec.js": spec({ banner: 'await expect(page).toHaveScreenshot("home.png", { timeout: 20_000 });' }),
      ...page("navy"),
    },
    { config: 'snapshotPathTemplate: "shots/{arg}{ext}"', env: { FAIRGREEN_ISOLATION: "copy" } },
  );
  runPlaywright(project, ["--update-snapshots"]);
  project.write(page("orange"));
  project.commit();
  const baseline = () => fs.readFileSync(path.join(project.root, "shots/home.png"));
  const old = baseline();

  const [failure] = (await project.json("run")).failures;
  const campaign = await startHeal(project, failure);
  expect(campaign).toMatchObject({ state: "awaiting-review", proposal: { proposer: "snapshots" }, review: SOUND });
  const [images] = campaign.proposal.images;
  const pictures = Object.fromEntries(failure.attachments.map(({ kind, file }) => [kind, file.slice(12, 24)]));
  expect([images.old, images.new, images.difference].map((hash) => hash.slice(0, 12))).toEqual([
    pictures.expected,
    pictures.actual,
    pictures.diff,
  ]);
  expect(campaign.proposal.explanation).toMatch(/shots\/home.png: \d+ pixels/);
  expect(baseline()).toEqual(old);
  expect((await project.json("heal", "approve", campaign.id)).state).toBe("verified");
  expect(sha256(baseline())).toBe(images.new);
  expect(project.git("status", "--porcelain")).toBe(" M shots/home.png\n");
});

test("a sleep that loses a race with the page becomes an assertion that waits", async (context) => {
  const project = await makeBrowserProject(
    context,
    {
      "public/index.html": `<button onclick="setTimeout(() => (status_.textContent = 'Saved'), 3000)">Save</button><p id="status_">Draft</p>`,
      "e2e/save.spec.js": spec({
        saves: [
          'await page.getByRole("button").click();',
          "await page.waitForTimeout(10);",
          'expect(await page.locator("p").textContent()).toBe("Saved");',
        ].join("\n  "),
      }),
    },
    { config: "expect: { timeout: 12_000 }" },
  );
  const [failure] = (await project.json("run")).failures;
  const campaign = await startHeal(project, failure);
  expect(campaign).toMatchObject({ state: "awaiting-review", proposal: { proposer: "races" }, review: SOUND });
  expect((await project.json("heal", "approve", campaign.id)).state).toBe("verified");
  expect(project.read("e2e/save.spec.js")).toContain(
    '.click();\n  await expect(page.locator("p")).toHaveText("Saved");',
  );
});

test.for([
  [
    "jest",
    "",
    'const { label } = require("../label.cjs");',
    "Jest Snapshot v1, https://jestjs.io/docs/snapshot-testing",
  ],
  [
    "vitest",
    'import { expect, test } from "vitest";',
    'import { label } from "../label.cjs";',
    "Vitest Snapshot v1, https://vitest.dev/guide/snapshot.html",
  ],
])("%s: only the failing test's snapshots are renewed", async ([runner, ...parts]) => {
  const [head, load, banner] = parts;
  const project = makeProject(
    {
      "package.json": "{}",
      "fairgreen.yaml": `suites: { unit: { runner: ${runner} } }`,
      "label.cjs": 'exports.label = () => "Pay";',
      "test/label.test.js": `${head}${load}
test("label", () => {
  expect(label()).toMatchSnapshot();
  expect(label().length).toMatchInlineSnapshot(\`8\`);
});
test("other", () => { expect(1).toMatchSnapshot(); });
`,
      "test/__snapshots__/label.test.js.snap": `// ${banner}\n\nexports[\`label 1\`] = \`"Checkout"\`;\n\nexports[\`other 1\`] = \`2\`;\n`,
    },
    { runners: true },
  );
  const [failure] = (await project.json("run")).failures;
  const campaign = await startHeal(project, failure);
  expect(campaign).toMatchObject({ state: "awaiting-review", review: SOUND });
  expect(campaign.proposal.files.flatMap(({ diff }) => diff.match(/^\+[^+].*/gm))).toEqual([
    '+exports[`label 1`] = `"Pay"`;',
    "+  expect(label().length).toMatchInlineSnapshot(`3`);",
  ]);
});

test("in Vitest a race that a retry hides is labelled flaky, polled, and verified by repeats", async () => {
  const waitsFor = (state) => `
test("is ${state}", { retry: 1 }, async () => {
  const job = start();
  await new Promise((done) => setTimeout(done, 1));
  const state = job.state;
  expect(state).toBe("${state}");
});`;
  const project = makeProject(
    {
      "fairgreen.yaml": "suites: { unit: { runner: vitest } }",
      "job.js": `const job = { state: "new" };
export let ended;
export const start = () => ((ended ??= new Promise((end) => setTimeout(() => end((job.state = "done")), 50))), job);`,
      "job.test.js": `import { afterEach, expect, test } from "vitest"; import { ended, start } from "./job.js";
afterEach(() => ended);${waitsFor("done")}`,
      "other.test.js": `import { expect, test } from "vitest"; const start = () => ({});${waitsFor("lost")}`,
    },
    { runners: true },
  );
  const [never] = (await project.json("run")).failures;
  expect(await startHeal(project, never)).toMatchObject({
    proposal: null,
    reason: expect.stringContaining("fail even when their assertions wait"),
  });
  project.write({ "other.test.js": null });
  project.commit();

  expect(await project.json("run")).toMatchObject({ verdict: "green", clusters: [], notes: [{ rule: "flaky" }] });
  const { clusters } = await project.json("clusters");
  expect(clusters).toMatchObject([
    {
      title: "is done",
      runs: 2,
      message: expect.stringContaining("expected 'new' to be 'done'"),
      suggestion: { label: "flaky", evidence: "It passed only on a retry in 2 of 2 runs." },
    },
  ]);
  await project.json("triage", clusters[0].id, "flaky");
  const campaign = await project.json("heal", "start", clusters[0].id);
  expect(campaign).toMatchObject({ proposal: { proposer: "races" }, review: SOUND });
  expect((await project.text("heal", "approve", campaign.id)).stdout).toMatch(
    /^Verified heal.*\nIt had failed in 2 of 2 runs. 6 clean runs rule out a failure rate of 39.4% at 95% confidence/,
  );
  expect(project.read("job.test.js")).toContain('start();\n  await expect.poll(() => job.state).toBe("done");');
  expect((await project.json("clusters")).clusters).toEqual([]);
});
