import { execFileSync, spawnSync } from "node:child_process";
import { freePort } from "./ports.ts";
import { FIND_CHROMIUM, need } from "./programs.ts";
import { makeProject } from "./project.ts";

export const chromiumPath = () => execFileSync("sh", ["-c", FIND_CHROMIUM], { encoding: "utf8" }).trim();

/** Serves `public/`, with `index.html` at the root. */
const serverOn = (port) => `import fs from "node:fs";
import http from "node:http";
const TYPES = { html: "text/html", js: "text/javascript", css: "text/css" };
http.createServer((request, response) => {
  const { pathname } = new URL(request.url, "http://127.0.0.1");
  const file = "public" + (pathname === "/" ? "/index.html" : pathname);
  if (!fs.existsSync(file)) return response.writeHead(404).end();
  response.writeHead(200, { "content-type": TYPES[file.split(".").pop()] ?? "text/plain" }).end(fs.readFileSync(file));
}).listen(${port}, "127.0.0.1");
`;

/** `config` and `use` are source text, added to the end of those objects. */
const playwrightConfig = (port, { config = "", use = "" } = {}) => `export default {
  testDir: "e2e",
  workers: 1,
  timeout: 90_000,
  expect: { timeout: 4000 },
  webServer: { command: "node server.js", url: "http://127.0.0.1:${port}", reuseExistingServer: true },
  use: {
    baseURL: "http://127.0.0.1:${port}",
    viewport: { width: 320, height: 200 },
    actionTimeout: 4000,
    trace: "off",
    launchOptions: { executablePath: ${JSON.stringify(chromiumPath())}, args: ["--disable-gpu", "--disable-quic"] },
    ${use}
  },
  ${config}
};
`;

/** A test file: each entry is a title and the body of a test that has opened the home page. */
export const spec = (tests) =>
  `import { expect, test } from "@playwright/test";\n${Object.entries(tests)
    .map(([title, body]) => `\ntest("${title}", async ({ page }) => {\n  await page.goto("/");\n  ${body}\n});\n`)
    .join("")}`;

/**
 * A committed project whose suite `e2e` runs `e2e/*.spec.js` in the machine's Chromium, against `public/`.
 * Takes the options of `makeProject` and of `playwrightConfig`. The project has a `port`.
 */
export async function makeBrowserProject(context, files, { config, use, ...options } = {}) {
  need(context, "chromium");
  const port = await freePort();
  const project = makeProject(
    {
      "package.json": '{ "type": "module" }\n',
      "fairgreen.yaml": "suites:\n  e2e: { runner: playwright, network: false }\n",
      "playwright.config.js": playwrightConfig(port, { config, use }),
      "server.js": serverOn(port),
      ...files,
    },
    { runners: true, ...options },
  );
  return Object.assign(project, { port });
}

/** Runs Playwright in the project itself, as its developers or their CI would. */
export function runPlaywright(project, args, env = {}) {
  const cli = "node_modules/@playwright/test/cli.js";
  spawnSync(process.execPath, [cli, "test", ...args], { cwd: project.root, env: { ...project.env, ...env } });
}
