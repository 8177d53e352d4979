import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { freePort } from "../support/ports.ts";
import { need } from "../support/programs.ts";
import { roomWith } from "./room.ts";

// No test here opens a browser.
const SUITE = { runner: "playwright" };
const HEAD = 'const { test, expect } = require("@playwright/test");';
const config = (settings) => ({
  "playwright.config.js": `module.exports = ${JSON.stringify({ workers: 1, ...settings })};`,
});
const outline = ({ tests }) => tests.map(({ id, status, flaky }) => `${id} ${flaky ? "flaky" : status}`);

test("projects, retries, annotations and attachments; a selection; the config's own output is left out", async () => {
  const { room, run } = await roomWith({
    ...config({
      retries: 1,
      reporter: [["json", { outputFile: "out.json" }]],
      outputDir: "out",
      updateSnapshots: "all",
      projects: [{ name: "wide" }, { name: "narrow", testMatch: "b.spec.js" }],
    }),
    ".env": "KEY=1",
    "a.spec.js": `${HEAD}
      test.describe("cart (new)", { tag: "@shop" }, () => {
        test("adds", { tag: "@fast" }, ({}, info) => {
          info.attachments.push({ name: "env", contentType: "text/plain", path: __dirname + "/.env" });
          const film = info.outputPath("film.webm");
          require("fs").writeFileSync(film, Buffer.alloc(25 * 2 ** 20 + 1));
          info.attachments.push({ name: "film", contentType: "video/webm", path: film });
          return info.attach("note", { body: "hello" });
        });
        test("adds twice", ({}, { retry }) => expect(retry).toBe(1));
      });
      test("has no baseline", () => expect("x").toMatchSnapshot("x.txt"));
      test.fixme("later", () => {});
      test.fail("known bug", () => expect(1).toBe(2));`,
    "b.spec.js": `${HEAD} test("everywhere", () => {});`,
  });
  const whole = await run(SUITE);
  expect(outline(whole)).toEqual([
    "wide::a.spec.js::cart (new) > adds passed",
    "wide::a.spec.js::cart (new) > adds twice flaky",
    "wide::a.spec.js::has no baseline failed",
    "wide::a.spec.js::later skipped",
    "wide::a.spec.js::known bug skipped",
    "wide::b.spec.js::everywhere passed",
    "narrow::b.spec.js::everywhere passed",
  ]);
  expect(whole.tests[2].failure).toMatchObject({ kind: "assertion", file: "a.spec.js", line: 12 });
  expect(whole.tests[0].attachments.map(({ file }) => String(whole.files.get(file)))).toEqual(["hello"]);
  expect(whole.output).toContain("it keeps 25 MB a file");
  expect(whole.tests[2].attachments.map(({ kind }) => kind)).toEqual(expect.arrayContaining(["actual", "trace"]));
  const written = fs.readdirSync(room.hostRoot).filter((name) => /^out|snapshots$/.test(name));
  expect(written).toEqual([]);

  const one = await run({ ...SUITE, args: ["--project", "wide", "--shard=2/2"] }, { only: [whole.tests[0]] });
  expect(outline(one)).toEqual(["wide::a.spec.js::cart (new) > adds passed"]);
  const once = await run({ ...SUITE, args: ["--retries=2"] }, { only: [whole.tests[1]], once: true });
  expect(outline(once)).toEqual(["wide::a.spec.js::cart (new) > adds twice failed"]);
});

test("`test.only` fails the whole suite, and a missing browser is an outage", async () => {
  const { run } = await roomWith({
    ...config({ use: { launchOptions: { executablePath: "/nowhere/chromium" } } }),
    "only.spec.js": `${HEAD} test.only("a", () => {}); test("b", () => expect(1).toBe(2));`,
    "page.spec.js": `${HEAD} test("a", ({ page }) => page.close());`,
  });
  expect((await run(SUITE)).tests).toMatchObject([{ file: null, standIn: true, failure: { file: "only.spec.js" } }]);
  expect(await run(SUITE, { files: ["page.spec.js"] })).toMatchObject({
    tests: [],
    doubt: { cause: "no-start", message: expect.stringMatching(/npx playwright install[\s\S]*nowhere\/chromium/) },
  });
});

const served = (port, answer) => ({
  ...config({ webServer: { command: "node server.js", url: `http://127.0.0.1:${port}`, reuseExistingServer: true } }),
  "server.js": `require("http").createServer((_, response) => response.end(${answer})).listen(${port}, "127.0.0.1");`,
  "a.spec.js": `${HEAD} test("a", async () => expect(await (await fetch("http://127.0.0.1:${port}")).text()).toBe("right"));`,
});

test("two runs at once on one port each test their own server, and one that crashes is red", async () => {
  const port = await freePort();
  const rooms = await Promise.all(
    ['"right"', '"wrong"', "("].map((answer) => roomWith(served(port, answer), { isolation: "copy" })),
  );
  const [right, wrong, crashed] = await Promise.all(rooms.map(({ run }) => run(SUITE)));
  expect(outline(right)).toEqual(["a.spec.js::a passed"]);
  expect(wrong.tests).toMatchObject([{ failure: { expected: '"right"', actual: '"wrong"' } }]);
  expect(crashed.tests).toMatchObject([
    { failure: { kind: "build", file: "server.js", message: expect.stringContaining("SyntaxError") } },
  ]);
});

test("without a sandbox, a run that is stopped takes its server along", async () => {
  const port = await freePort();
  const waits = { "a.spec.js": `${HEAD} test("a", () => new Promise(() => {}));` };
  const { run } = await roomWith({ ...served(port, '"right"'), ...waits }, { isolation: "copy" });
  const answers = () =>
    fetch(`http://127.0.0.1:${port}`).then(
      () => true,
      () => false,
    );
  const stop = new AbortController();
  const running = run(SUITE, { signal: stop.signal });
  await expect.poll(answers, { timeout: 200_000 }).toBe(true);
  stop.abort();
  await expect(running).rejects.toThrow();
  await expect.poll(answers, { timeout: 30_000 }).toBe(false);
});

test("a server that is already running is never tested", async (context) => {
  need(context, "bubblewrap");
  const port = await freePort();
  const other = http.createServer((_, response) => response.end("right")).listen(port, "127.0.0.1");
  onTestFinished(() => void other.close());
  const inTheWay = { tests: [], doubt: { message: expect.stringMatching(/Another server answers/) } };

  const { room, run } = await roomWith(served(port, '"wrong"'));
  expect(await run(SUITE)).toMatchObject(inTheWay);
  fs.writeFileSync(path.join(room.hostRoot, "server.js"), served(port, '"right"')["server.js"]);
  const apart = await run(SUITE);
  expect([outline(apart), apart.doubt]).toEqual([["a.spec.js::a passed"], null]);
  expect(apart.output).not.toContain("pw:webserver");
  expect(await (await roomWith(served(port, '"wrong"'), { isolation: "copy" })).run(SUITE)).toMatchObject(inTheWay);
});
