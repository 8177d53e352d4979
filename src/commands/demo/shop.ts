import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { packageRoot } from "../../base/install.ts";
import { Refusal } from "../../base/refusal.ts";
import { ancestors, findOnPath } from "../../runners/common/programs.ts";
import type { Stage } from "./stage.ts";

const PLAYWRIGHT = "@playwright/test";
/** The headless shell comes first: it is much quicker to start. */
const BROWSERS = [
  "chromium-headless-shell",
  "chromium",
  "chromium-browser",
  "google-chrome",
  "google-chrome-stable",
  "microsoft-edge",
];
const MAC_CHROME = "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome";

export const SHOP_PAGE = "public/index.html";
export const RENAME = [
  '<button type="button" data-action="add">Add to cart</button>',
  '<button type="button" data-action="add">Put in basket</button>',
] as const;
export const REMOVAL = ['<button type="button" data-action="coupon">Apply coupon</button>', ""] as const;

function systemBrowser(): string | undefined {
  return [...BROWSERS.map((name) => findOnPath(name, process.env)), MAC_CHROME].find(
    (file) => file && fs.existsSync(file),
  );
}

/** The Playwright that is installed beside Fairgreen, or else one from npm. */
async function providePlaywright(stage: Stage): Promise<void> {
  const modules = ancestors(packageRoot).map((folder) => path.join(folder, "node_modules"));
  const installed = modules.find((folder) => fs.existsSync(path.join(folder, PLAYWRIGHT)));
  if (installed) return fs.symlinkSync(installed, path.join(stage.root, "node_modules"));
  await stage.npmInstall("Playwright", ["--include=dev", "--no-package-lock"]);
}

function requireOwnBrowser(stage: Stage): void {
  const load = createRequire(path.join(stage.root, "package.json"));
  if (fs.existsSync(load(PLAYWRIGHT).chromium.executablePath())) return;
  throw new Refusal("DEMO_NEEDS_BROWSER", {
    problem: "The shop's tests need Chromium, Chrome or Edge, and none was found.",
    remedy: `Install one, or run: npx playwright@${load(`${PLAYWRIGHT}/package.json`).version} install chromium`,
  });
}

/** Commits `examples/shop`, ready to run in this machine's browser. */
export async function openShop(stage: Stage): Promise<void> {
  stage.copyExample("shop");
  stage.write(".gitignore", "node_modules\n");
  await providePlaywright(stage);
  const browser = systemBrowser();
  if (browser)
    stage.write(
      "fairgreen.yaml",
      `suites:\n  e2e: { runner: playwright, env: { SHOP_BROWSER: ${JSON.stringify(browser)} } }\n`,
    );
  else requireOwnBrowser(stage);
  await stage.commit();
}
