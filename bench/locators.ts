// Changes pages under their locators in real Chromium, and scores what the keyless proposer makes of each.
// Run after a build, with the name of a set, and `--list` to see each case that is not right.
import { chromium, type Page } from "@playwright/test";
import { groupBy } from "../src/base/lists.ts";
import { rewrite, withEdits } from "../src/heal/locators/rewrite.ts";
import { successorOf } from "../src/heal/locators/successor.ts";
import type { LocatorSighting, Miss, TestNotes } from "../src/runners/playwright/runtime/locator-notes.ts";
import type { PageChange } from "./locators/change.ts";
import { FIRST_SET } from "./locators/first-set.ts";
import { executablePath, runPlaywright } from "./locators/project.ts";
import { SECOND_SET } from "./locators/second-set.ts";

const SETS: Record<string, PageChange[]> = { first: FIRST_SET, second: SECOND_SET };
const [MIN_RIGHT, MAX_WRONG] = [0.6, 0.01];

const changes = SETS[process.argv[2] ?? ""];
if (!changes) throw new Error(`Name a set: ${Object.keys(SETS).join(", ")}`);
const pageObject = ({ locator }: PageChange): string => `export default (page) => page.${locator};\n`;

const SPEC = `import fs from "node:fs";
import { expect, test } from "@playwright/test";
const USES = {
  click: (element, timeout) => element.click({ timeout }),
  fill: (element, timeout) => element.fill("1", { timeout }),
  see: (element, timeout) => expect(element).toBeVisible({ timeout }),
  read: (element, timeout) => expect(element).toHaveText(/./, { timeout }),
  // As a comparison of screenshots would, it fails after the call if nothing was masked.
  async mask(element) {
    const page = element.page();
    const plain = await page.screenshot();
    expect(plain.equals(await page.screenshot({ mask: [element] }))).toBe(false);
  },
};
const STAY = '<script>addEventListener("click", (event) => event.preventDefault())</script>';
for (const [index, change] of JSON.parse(fs.readFileSync("changes.json", "utf8")).entries()) {
  for (const side of ["before", "after"]) {
    test(side + " " + index, async ({ page }) => {
      test.fail(side === "after");
      await page.setContent(STAY + change[side]);
      const { default: locate } = await import("./locator-" + index + ".js");
      await USES[change.use](locate(page), side === "after" ? 300 : 30_000);
    });
  }
}
`;

/** Runs a test on each page before and after its change, with the notes that every Playwright suite gets. */
function capture(cases: PageChange[]): Map<string, TestNotes> {
  const pageObjects = Object.fromEntries(cases.map((change, index) => [`locator-${index}.js`, pageObject(change)]));
  const { notes } = runPlaywright(
    { "changes.json": JSON.stringify(cases), "changes.spec.js": SPEC, ...pageObjects },
    true,
  );
  return new Map(notes.map((each) => [each.title, each]));
}

/** `held` would be proposed only after a trial has shown that the element does the old one's work. */
type Outcome = "right" | "wrong" | "held" | "none";

async function judge(
  page: Page,
  change: PageChange,
  miss: Miss | undefined,
  sightings: LocatorSighting[],
): Promise<[Outcome, string]> {
  if (!miss) return ["none", "no stale link was noted"];
  const found = successorOf(miss, sightings);
  if (found.kind !== "found") return ["none", found.kind === "gone" ? "gone" : found.reason];
  const rewritten = rewrite(miss, found.suggestions, new Map([[miss.sites[0]?.file ?? "", pageObject(change)]]));
  if (!rewritten) return ["none", "it could not be rewritten"];
  const healed = withEdits(pageObject(change), rewritten.edits);
  if (found.needsProof) return ["held", healed];
  const { default: locate } = await import(`data:text/javascript,${encodeURIComponent(healed)}`);
  await page.setContent(change.after);
  const isRight = (await locate(page).count()) === 1 && (await locate(page).getAttribute("data-truth")) !== null;
  return [isRight ? "right" : "wrong", healed];
}

const notes = capture(changes);
const browser = await chromium.launch({ executablePath });
const page = await browser.newPage();
for (const hasPassed of [true, false]) {
  const results = [];
  for (const [index, change] of changes.entries()) {
    const sightings = hasPassed ? (notes.get(`before ${index}`)?.sightings ?? []) : [];
    const [outcome, detail] = await judge(page, change, notes.get(`after ${index}`)?.misses[0], sightings);
    results.push({ ...change, index, outcome, detail, isRemoval: !change.after.includes("data-truth") });
  }
  console.log(`\n${hasPassed ? "With a pass on record" : "From the locator alone"}`);
  const tally = (some: typeof results): Record<string, number> => {
    const count = (wanted: Outcome): number => some.filter(({ outcome }) => outcome === wanted).length;
    return { cases: some.length, right: count("right"), wrong: count("wrong"), held: count("held") };
  };
  const [healable, removals] = [false, true].map((wanted) =>
    tally(results.filter(({ isRemoval }) => isRemoval === wanted)),
  );
  const kinds = [...groupBy(results, ({ kind }) => kind)].map(([kind, some]) => [kind, tally(some)]);
  console.table({ ...Object.fromEntries(kinds), "all healable": healable, "all removals": removals });
  const [right, wrong] = [healable.right / healable.cases, tally(results).wrong / results.length];
  console.log(
    `${(100 * right).toFixed(1)}% of the healable are right, and ${(100 * wrong).toFixed(1)}% of all are wrong.`,
  );
  for (const { index, kind, locator, outcome, detail, isRemoval } of process.argv.includes("--list") ? results : []) {
    if (outcome !== (isRemoval ? "none" : "right"))
      console.log(`${outcome} ${index} (${kind}) ${locator}: ${detail.trim()}`);
  }
  if (wrong > MAX_WRONG || (hasPassed && right < MIN_RIGHT)) process.exitCode = 1;
}
await browser.close();
