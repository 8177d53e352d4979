import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { describe, expect, test, vi } from "vitest";
import { parse } from "yaml";
import { leastNeeded, steadyDifferences } from "../src/triage/needs/behaviour.ts";
import { startListener } from "./support/listener.ts";
import { medianProject } from "./support/median.ts";
import { freePort } from "./support/ports.ts";
import { need } from "./support/programs.ts";
import { CLI, makeProject } from "./support/project.ts";

describe("telling what tests lack", () => {
  const runOf = (did) => {
    const failure = { message: did };
    return {
      doubt: null,
      tests: [/^(passed|skipped)$/.test(did) ? { id: "t", status: did } : { id: "t", status: "failed", failure }],
    };
  };

  test.for([
    [["no URL", "no URL"], ["passed", "passed"], "message"],
    [["skipped"], ["passed"], "message"],
    [["got 1", "got 1"], ["got 2", "got 2"], "message"],
    [["refused at 4001", "refused at 4002"], ["wrong word", "wrong word"], "words"],
    [["no x", "no y"], ["passed", "passed"], "status"],
    [["took 31 ms", "took 35 ms"], ["took 33 ms", "took 33 ms"], undefined],
    [["late", "passed"], ["passed", "passed"], undefined],
    [["crash in /a/cache/shop"], ["crash in /a/trial-cache/shop"], undefined],
    [["wrong"], ["wrong"], undefined],
  ])("%j against %j differs by %s", ([left, right, precision]) => {
    expect(steadyDifferences(["t"], left.map(runOf), right.map(runOf)).get("t")).toBe(precision);
  });

  test.for([[[0]], [[99]], [[3, 4]], [[7, 50, 98]]])("finds %j among 100 in few tries", async ([needed]) => {
    const works = vi.fn(async (some) => needed.every((item) => some.includes(item)));
    expect(await leastNeeded([...Array(100).keys()], works)).toEqual(needed);
    expect(works.mock.calls.length).toBeLessThanOrEqual(14 * needed.length);
  });
});

const shop = (body, more = {}) => ({
  "package.json": '{ "type": "module" }',
  "src/shop.js": "export const isAdult = (age) => age > 18;\n",
  "test/shop.test.js": `import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";
import { isAdult } from "../src/shop.js";
test("adults", async () => { ${body}; });\n`,
  ...more,
});
const ADULTS = "assert.deepEqual([17, 18, 19].map(isAdult), [false, true, true])";

describe("the first run", () => {
  test("tests that need a service stop the session, and the lines that it names let it go on", async (context) => {
    need(context, "bubblewrap");
    const service = await startListener();
    const project = makeProject(shop(`await fetch(process.env.STORE + isAdult(18)); ${ADULTS}`), {
      env: { STORE: service.url },
    });
    const { error } = await project.json("fix");
    expect(error.code).toBe("TESTS_LACK_ACCESS");
    expect(new Set(service.received)).toEqual(new Set(["GET /false"]));
    expect((await project.json("runs")).runs).toEqual([]);

    const lines = parse(error.message.match(/^ {2}.*/gm).join("\n"));
    expect(lines).toEqual({ network: true, env: { STORE: "$STORE" } });
    project.write({ "fairgreen.yaml": JSON.stringify({ suites: { unit: { runner: "node", ...lines } } }) });
    expect(await project.json("fix")).toMatchObject({ verdict: "green" });
    expect(service.received).toContain("GET /true");
  });

  test("a test that fails only outside the policy is never reported green", async (context) => {
    need(context, "bubblewrap");
    const project = makeProject(shop('assert.ok(!fs.existsSync("../sibling/rules") || isAdult(18))'));
    project.write({ "../sibling/rules": "" });
    expect((await project.json("fix")).error.message).toContain("readable: [../sibling]");
  });

  test("a queued fix gets the ignored file that it needs, and its guesses reach no service", async (context) => {
    need(context, "bubblewrap");
    const service = await startListener();
    const port = await startListener();
    const tells = `await fetch("${service.url}" + isAdult(18)).catch(() => {})`;
    const listens = `const server = (await import("node:net")).createServer();
      await new Promise((done, fail) => server.on("error", fail).listen(${new URL(port.url).port}, "127.0.0.1", done));
      server.close()`;
    const project = makeProject(
      shop(`${tells}; ${listens}; fs.readFileSync("ages.txt"); ${ADULTS}`, { ".gitignore": "*.txt" }),
    );
    project.write({ "ages.txt": "", "notes.txt": "" });
    const session = await project.json("fix", "--queue", "--wait");
    expect(session.verdict, JSON.stringify(session)).toBe("green");
    expect(service.received).toEqual(["GET /false"]);
  });

  test("a fixture that a test comes to only once it is fixed is let in too", async () => {
    const project = makeProject(shop(`${ADULTS}; fs.readFileSync("ages.txt")`, { ".gitignore": "*.txt" }));
    project.write({ "ages.txt": "" });
    expect(await project.json("fix")).toMatchObject({ verdict: "green" });
  });

  test("a heal stops in the same way", async () => {
    const project = makeProject(shop(`assert.ok(process.env.SHOP_MODE); ${ADULTS}`), { env: { SHOP_MODE: "a" } });
    const [{ id }] = (await project.json("run")).clusters;
    await project.json("triage", id, "maintenance");
    expect(await project.json("heal", "start", id)).toMatchObject({
      state: "round-failed",
      reason: expect.stringContaining("env: { SHOP_MODE: $SHOP_MODE }"),
    });
  });

  test("an outage is still the environment's", async () => {
    const env = { STORE: `http://127.0.0.1:${await freePort()}/` };
    const project = makeProject(shop(`await fetch(process.env.STORE); ${ADULTS}`), { env });
    expect(await project.json("fix")).toMatchObject({ verdict: "red", issues: [{ outcome: "environment" }] });
  });
});

describe("with no sandbox", () => {
  const env = { FAIRGREEN_ISOLATION: "copy", FAIRGREEN_ALLOW_UNSANDBOXED: "" };

  test("whatever tries code is refused, and the rest is not", async () => {
    const project = makeProject(medianProject(), { env });
    for (const args of [["fix"], ["heal", "start", "any"], ["eval"]]) {
      const { error } = await project.json(...args);
      expect(error).toEqual({
        code: "SANDBOX_NEEDED",
        message: expect.stringContaining("FAIRGREEN_ALLOW_UNSANDBOXED=1"),
      });
    }
    expect(await project.json("fix", "--dry-run")).toMatchObject({ verdict: "red" });
    expect(await project.json("demo", "median")).toMatchObject({ ok: true });
  });

  test("a person agrees once for a clone, on a terminal", async (context) => {
    need(context, "script", ["script", "-qec", "true", "/dev/null"]);
    const project = makeProject(shop("assert.ok(isAdult(19))"), { env });
    const answering = (input) =>
      spawnSync("script", ["-qec", `"${process.execPath}" "${CLI}" fix`, "/dev/null"], {
        cwd: project.root,
        env: project.env,
        input,
      });
    expect(answering("n\n").status).not.toBe(0);
    expect(fs.existsSync(path.join(project.root, ".git/fairgreen/unsandboxed-allowed"))).toBe(false);
    expect(answering("y\n").status).toBe(0);
    expect(await project.json("fix")).toMatchObject({ verdict: "green" });
  });
});
