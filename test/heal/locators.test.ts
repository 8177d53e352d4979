import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { makeBrowserProject, spec } from "../support/playwright.ts";
import { need } from "../support/programs.ts";
import { makeProject, scratchFolder } from "../support/project.ts";

const SLOW = { timeout: 900_000 };

test("the demo heals a renamed button in its page object, and declines a removed one", SLOW, async (context) => {
  need(context, "chromium");
  const { ok, demos } = await makeProject({}).json("demo", "heal", "--keep");
  const [{ steps, folder, problem }] = demos;

  expect({ ok, problem }).toEqual({ ok: true, problem: null });
  const [proposal, refusal] = steps.filter(({ step }) => step.includes("heal start")).map(({ output }) => output);
  expect(proposal).toContain("No weakening was found");
  expect(proposal).toContain('When the healed click was made to have no effect, "a mug can be ordered" went red.');
  expect(refusal).toContain("may be a regression");
  const pageObject = fs.readFileSync(path.join(folder, "e2e/pages/shop.js"), "utf8");
  expect(pageObject).toContain('page.getByRole("button", { name: "Put in basket" })');
  expect(pageObject).toContain('name: "Apply coupon"');
});

test("without a browser, the demo says what to install", async () => {
  const bin = scratchFolder();
  const { exit, stdout } = await makeProject({}).start(["demo", "heal", "--json"], { env: { PATH: bin } }).done;

  expect({ exit, code: JSON.parse(stdout).error.code }).toEqual({ exit: 2, code: "DEMO_NEEDS_BROWSER" });
  expect(stdout).toMatch(/npx playwright@[\d.]+ install chromium/);
});

const page = ({ button, clock, time }) => `<!doctype html>
<h1>Notes</h1><button onclick="saved.textContent = 'Saved'">${button}</button><button>Share</button>
<p id="saved"></p><p>Now <span class="${clock}" style="display: inline-block; width: 60px; height: 20px">${time}</span></p>`;

const NOTES_SPEC = `\uFEFFimport { expect, test } from '@playwright/test';
import { CLOCK } from './selectors';

interface Unused {
  linesThatTheCompilerDrops: true;
}

test('a note is saved', async ({ page }) => {
  await page.goto('/');
  await page.getByRole('button', { name: 'Store' }).click();
  await expect(page.getByRole('button', { name: 'Store' })).toBeEnabled();
  await expect(page.locator('#saved')).toHaveText('Saved');
  const shot = () => page.screenshot({ mask: [page.locator(CLOCK)] });
  const before = await shot();
  await page.evaluate(() => (document.querySelector('span').textContent = '23:59'));
  expect(before.equals(await shot())).toBe(true);
});
`.replaceAll("\n", "\r\n");

test("with no pass on record, a commit shows what a button and a mask's constant meant", SLOW, async (context) => {
  const project = await makeBrowserProject(context, {
    "public/index.html": page({ button: "Store", clock: "clock", time: "10:00" }),
    "e2e/notes.spec.ts": NOTES_SPEC,
    "e2e/selectors.ts": "export const CLOCK = '.clock';\n",
  });
  project.write({ "public/index.html": page({ button: "Keep what's here", clock: "time", time: "11:30" }) });
  project.commit();
  const { clusters } = await project.json("run");
  await project.json("triage", clusters[0].id, "maintenance");
  const { state, reason, proposal, review } = await project.json("heal", "start", clusters[0].id);

  expect(state, reason).toBe("awaiting-review");
  expect(proposal.proposer).toBe("locators");
  expect(review).toMatchObject({ trial: { state: "passed" }, weakens: false, canFail: { state: "proven" } });
  const added = proposal.files.flatMap(({ diff }) => diff.match(/^\+[^+][^\n]*/gm));
  expect(added).toEqual([
    "+  await page.getByRole('button', { name: 'Keep what\\'s here' }).click();\r",
    "+  await expect(page.getByRole('button', { name: 'Keep what\\'s here' })).toBeEnabled();\r",
    "+export const CLOCK = '.time';",
  ]);
});

test(
  "a button that only took the old one's place is not proposed for a test that would pass with any",
  SLOW,
  async (context) => {
    const project = await makeBrowserProject(context, {
      "public/index.html": "<h1>Mug</h1><button>Order</button>",
      "e2e/mug.spec.js": spec({
        order: `const button = page.getByRole("button", { name: "Order" });
  await button.click();
  await expect(button).toBeVisible();`,
      }),
    });
    project.replace("public/index.html", "Order", "Notify me");
    const { clusters } = await project.json("run");
    await project.json("triage", clusters[0].id, "maintenance");
    const { state, reason, proposal } = await project.json("heal", "start", clusters[0].id);

    expect({ state, proposal }).toEqual({ state: "no-progress", proposal: null });
    expect(reason).toContain("does not show that it does the old one's work");
  },
);
