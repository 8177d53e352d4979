import fs from "node:fs";
import { expect, test } from "vitest";
import { parseConfig } from "../../src/config/parse.ts";
import { placesToFree } from "../../src/heal/campaigns.ts";
import { askModel } from "../../src/heal/model/model-proposer.ts";
import { changesOfPatch } from "../../src/heal/patch.ts";
import { rateRuledOut, repeatsNeeded } from "../../src/heal/repeats.ts";
import { sortHeal } from "../../src/heal/weakening.ts";
import { openRepo } from "../../src/repo/repo.ts";
import { causeFinder } from "../../src/triage/clusters.ts";
import { staleSignOf } from "../../src/triage/signs.ts";
import { makeProject } from "../support/project.ts";
import { patchOf } from "./shop.ts";

test("a patch gives the same bytes however it was saved", async () => {
  const changes = { "test/lf.js": "a\nB é\nc\n", "test/crlf.js": "\uFEFFa\r\nB\r\nc", "test/new.js": "x\n" };
  const project = makeProject({ "test/lf.js": "a\nb\nc\n", "test/crlf.js": "\uFEFFa\r\nb\r\nc" });
  const [repo, tree] = [await openRepo(project.root), project.git("write-tree").trim()];
  const text = fs.readFileSync(patchOf(project, changes), "utf8");
  const apply = (patch) => changesOfPatch(repo, tree, Buffer.from(patch));
  const spellings = [
    ...[text, `\uFEFF${text}`, `\n${text}\n\n`, text.trimEnd(), text.replaceAll("\r", "")],
    ...[text.replace(/\r?\n/g, "\r\n"), text.replaceAll("\n", "\r\n"), text.replace(/ [ab]\/test/g, " test")],
  ];
  for (const patch of spellings)
    expect(Object.fromEntries((await apply(patch)).map(({ path, content }) => [path, content.toString()]))).toEqual(
      changes,
    );
  await expect(apply(text.replace("-b\n", "-z\n"))).rejects.toThrow(/does not apply.*test\/lf.js/s);
  await expect(apply(Buffer.from(text, "utf16le"))).rejects.toThrow("UTF-16");
  await expect(apply("")).rejects.toThrow("changes no file");
  await expect(apply(text.replace("new file mode 100644", "new file mode 120000"))).rejects.toThrow("link");
  await expect(apply(text.replaceAll("test/new.js", "../new.js"))).rejects.toThrow("does not apply");
});

const SPEC = `test("buys", async ({ page }) => {
  await page.getByText("Buy").click();
  await page.waitForTimeout(50);
  expect(await page.locator("#total").textContent()).toBe("5");
  const said = await page.getByRole("status").textContent();
  expect(said).toBe("Thanks");
  await wait(5);
  const isOn = await gift.isChecked();
  expect(isOn).toBe(false);
  await new Promise((done) => setTimeout(done, 1));
  expect(job.state).toBe("done");
  await expect(page.locator("h1")).toHaveText("Paid");
});
`;

test.each([
  ["another locator", false, 'getByText("Buy")', 'getByRole("button", { name: "Add to cart" })'],
  ["another value", false, '"5"', '"6"'],
  ["a waiting assertion", false, /await page.waitFor.*\n.*/, 'await expect(page.locator("#total")).toHaveText("5");'],
  ["a polled assertion", false, /expect\(await (.*?\(\))\)/, "await expect.poll(() => $1)"],
  [
    "a read folded into its assertion",
    false,
    /const said.*\n.*/,
    'await expect(page.getByRole("status")).toHaveText("Thanks");',
  ],
  [
    "a read folded into a lesser assertion",
    true,
    /const said.*\n.*/,
    'await expect(page.getByRole("status")).toBeVisible();',
  ],
  ["a held read that is polled", false, /const said = await (.*);\n.*/, 'await expect.poll(() => $1).toBe("Thanks");'],
  ["a held state that is denied", false, /await wait.*\n.*\n.*/, "await expect(gift).not.toBeChecked();"],
  ["a poll for a sleep", false, /await new Promise.*\n.*/, 'await expect.poll(() => job.state).toBe("done");'],
  ["a poll that nothing awaits", true, "expect(job.state)", "expect.poll(() => job.state)"],
  ["a dropped await", true, 'await expect(page.locator("h1', 'expect(page.locator("h1'],
  ["presence for a value", true, 'toHaveText("Paid")', "toBeVisible()"],
  ["a pattern for a value", true, '"Paid"', "/./"],
  ["a held read removed with its assertion", true, /const said.*\n.*/, ""],
  ["a removed assertion", true, /expect.*/, ""],
  ["a vaguer assertion", true, 'toBe("5")', "toBeTruthy()"],
  ["a skip", true, "test(", "test.skip("],
  ["a swallowed error", true, "click()", "click().catch(ignore)"],
  ["retries", true, "test(", "test.describe.configure({ retries: 3 });\ntest("],
])("%s weakens a test: %s", async (_, weakens, from, to) => {
  const task = {
    context: { contract: { frozen: new Map(), steers: () => false } },
    readFile: async () => Buffer.from(SPEC),
  };
  const edits = await sortHeal(task, [{ path: "shop.spec.js", content: Buffer.from(SPEC.replace(from, to)) }]);
  expect(edits).not.toEqual([]);
  expect(edits.some((edit) => edit.weakens)).toBe(weakens);
});

test("59 clean runs rule out 5%, and a short history is not taken at its word", () => {
  expect(
    [
      [1, 20],
      [1, 1],
      [9, 9],
      [1, 1000],
    ].map(([failures, runs]) => repeatsNeeded({ failures, runs })),
  ).toEqual([59, 14, 5, 299]);
  expect([rateRuledOut(58) > 0.05, rateRuledOut(59) <= 0.05]).toEqual([true, true]);
});

test.each([
  ["applied and reverted", true, { state: "reverted", proposal: {}, delivery: {} }, false],
  ["paid for and rejected", false, { state: "rejected", proposal: {} }, true],
  ["free and rejected", false, { state: "rejected", proposal: {} }, false],
  ["paid for and stale", false, { state: "stale", proposal: {} }, true],
])("a heal that was %s has tried its error: %s", (_, hasTried, campaign, hasSpent) => {
  const freed = placesToFree({ delivery: null, ...campaign }, hasSpent);
  expect(freed).toEqual(["draft", "cluster", "concurrent", ...(hasTried ? [] : ["same-error"])]);
});

test("a proposal that waits for a person holds no place among the concurrent ones, and a model that gave up has tried", () => {
  expect(placesToFree({ state: "proposing" }, true)).toEqual([]);
  expect(placesToFree({ state: "awaiting-review" }, true)).toEqual(["concurrent", "draft"]);
  expect(placesToFree({ state: "no-progress", proposal: null, delivery: null }, true)).not.toContain("same-error");
});

const failing = (message, id = "a") => ({ suite: "e2e", id, name: id, failure: { kind: "error", message, stack: [] } });
const waiting = (locator, more = "") =>
  `TimeoutError: locator.click: Timeout 400ms exceeded.\nCall log:\n  - waiting for ${locator}\n${more}`;

test("each locator that matches nothing is one cluster, and an element that was found is no sign of a stale test", () => {
  const causeOf = causeFinder(() => true);
  const [one, same, other] = [
    ["Buy", "a"],
    ["Buy", "b"],
    ["Pay", "c"],
  ].map(([name, id]) => causeOf(failing(waiting(`getByText('${name}')`), id)));
  expect(one).toEqual({ ...same, title: "A locator matches nothing: getByText('Buy')" });
  expect(other.signature).not.toBe(one.signature);
  expect(staleSignOf(failing(waiting("getByText('Buy')", "    - locator resolved to <button disabled>")))).toBeNull();
  expect(staleSignOf(failing("Error: Unable to find a user with id 5"))).toBeNull();
});

test("agent.visual: false denies the model a heal that needs screenshots", async () => {
  const config = parseConfig("agent: { visual: false, model: openai/any }");
  const task = {
    context: { contract: { config } },
    tests: [failing("Error: expect(page).toHaveScreenshot(expected) failed")],
  };
  expect(await askModel(task, null)).toMatchObject({ kind: "denied", code: "VISUAL_OFF" });
});
