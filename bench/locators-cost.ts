// Compares a passing Playwright run that notes its locators with one that does not.
import { runPlaywright } from "./locators/project.ts";

const ROUNDS = 2;

const SPEC = `import { expect, test } from "@playwright/test";
const row = (n) => '<tr><td>Item ' + n + '</td><td><input aria-label="Count ' + n + '"></td><td><button>Buy ' + n + '.</button></td></tr>';
const PAGE = "<h1>Stock</h1><table>" + Array.from({ length: 200 }, (_, n) => row(n)).join("") + "</table>";
for (let index = 0; index < 10; index++) {
  test("test " + index, async ({ page }) => {
    await page.setContent(PAGE);
    for (let n = 100; n < 103; n++) {
      await page.getByLabel("Count " + n).fill("2");
      await page.getByRole("button", { name: "Buy " + n }).click();
      await expect(page.getByText("Item " + n)).toBeVisible();
    }
  });
}
`;

let [plainMs, notedMs] = [0, 0];
for (let round = 0; round < ROUNDS; round++) {
  plainMs += runPlaywright({ "stock.spec.js": SPEC }, false).durationMs;
  const { durationMs, notes } = runPlaywright({ "stock.spec.js": SPEC }, true);
  notedMs += durationMs;
  console.log(`${notes.flatMap(({ sightings }) => sightings).length} of 90 locators were noted.`);
}
console.log(`With notes, the run takes ${(notedMs / plainMs).toFixed(2)} times as long.`);
