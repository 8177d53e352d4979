export default {
  testDir: "e2e",
  workers: 1,
  timeout: 90_000,
  use: {
    baseURL: new URL("public/", import.meta.url).href,
    viewport: { width: 640, height: 420 },
    actionTimeout: 5000,
    screenshot: "only-on-failure",
    // Unset, Playwright starts the Chromium that it installed.
    launchOptions: { executablePath: process.env.SHOP_BROWSER },
  },
};
