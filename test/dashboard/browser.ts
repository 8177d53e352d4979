import { chromium } from "@playwright/test";
import axe from "axe-core";
import { expect, onTestFinished } from "vitest";
import { chromiumPath } from "../support/playwright.ts";
import { need } from "../support/programs.ts";

/** Only ends a stuck test. */
const PATIENCE_MS = Number(process.env.PAGE_PATIENCE_MS ?? 120_000);

const FRUGAL = ["--disable-gpu", "--disable-software-rasterizer", "--in-process-gpu", "--disable-quic"];

/** Real Chromium, closed when the test ends. Each `open` is a person with a browser of their own. */
export async function startBrowser(context) {
  need(context, "chromium");
  const browser = await chromium.launch({ executablePath: chromiumPath(), args: FRUGAL });
  const pages = [];
  onTestFinished(async ({ task }) => {
    const failed = task.result?.state === "fail";
    for (const page of failed ? pages : []) console.error(page.url(), await page.locator("body").innerText());
    await browser.close();
  });
  /** Uncaught errors, breaches of the CSP, and requests to other hosts. */
  const faults = [];

  async function open(address) {
    const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, reducedMotion: "reduce" });
    pages.push(page);
    page.setDefaultTimeout(PATIENCE_MS);
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => /Content Security Policy/i.test(message.text()) && faults.push(message.text()));
    page.on("request", (sent) => new URL(sent.url()).origin !== new URL(address).origin && faults.push(sent.url()));
    await page.goto(address);
    return personAt(page);
  }
  return { open, faults };
}

function personAt(page) {
  const main = page.getByRole("main");
  const dialog = page.getByRole("dialog");
  const press = (name, within = main) => within.getByRole("button", { name, exact: true }).first().click();
  return {
    page,
    dialog,
    press,
    card: (name) => page.getByRole("region", { name, exact: true }),
    sees: (text, within = page) => within.getByText(text).first().waitFor(),
    follow: (name, within = main) => within.getByRole("link", { name }).first().click(),
    goTo: (name) => page.getByRole("navigation").getByRole("link", { name }).click(),
    buttons: () => main.getByRole("button").allTextContents(),
    /** The badge beside the heading. */
    seesState: (text) => page.locator(".page-head").getByRole("status").getByText(text, { exact: true }).waitFor(),
    async confirm(name) {
      await press(name, dialog);
      await dialog.waitFor({ state: "detached" });
    },
  };
}

async function seriousFaults(page, options) {
  // Run through the debugger, to which the page's CSP does not apply.
  if (!(await page.evaluate("'axe' in window"))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate(
    (given) => window.axe.run({ resultTypes: ["violations"], ...given }),
    options,
  );
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .map(({ id, nodes }) => `${id}: ${nodes.map(({ html }) => html.slice(0, 120)).join(" ")}`);
}

/** Checks what is on the screen with axe in both themes, and that no phone or tablet scrolls sideways. */
export async function expectAccessible({ page }) {
  await page.locator("h1").waitFor();
  await page.waitForFunction(() => !document.querySelector("[aria-busy]"));
  const desktop = page.viewportSize();
  const light = await seriousFaults(page, {});
  await page.emulateMedia({ colorScheme: "dark" });
  // Only colours differ between the themes.
  const dark = await seriousFaults(page, { runOnly: ["color-contrast", "link-in-text-block"] });
  await page.setViewportSize({ width: 360, height: 740 });
  const width = await page.evaluate(() => document.documentElement.scrollWidth);
  await page.setViewportSize({ width: 940, height: 740 });
  const cutTables = await page.$$eval(".table-frame", (frames) =>
    frames.filter((frame) => frame.scrollWidth > frame.clientWidth).map((frame) => frame.textContent),
  );
  await page.setViewportSize(desktop);
  await page.emulateMedia({ colorScheme: "light" });
  expect
    .soft({ light, dark, width, cutTables }, page.url())
    .toEqual({ light: [], dark: [], width: 360, cutTables: [] });
}
