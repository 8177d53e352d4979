import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { parseConfig } from "../src/config/parse.ts";
import { medianProject, nodeTests } from "./support/median.ts";
import { call, httpError, say, shell, startModel } from "./support/model.ts";
import { makeProject } from "./support/project.ts";
import { FIX, setUp } from "./support/session.ts";

test("behind a proxy, a refusal and a spend limit count against no test, and no key gets out", async () => {
  const secrets = { GEMINI_API_KEY: "made-up-1234", GATE: "opens-gate-5678" };
  const echo = `for the key ${secrets.GEMINI_API_KEY} behind ${secrets.GATE}`;
  const script = [httpError(400, `Flagged ${echo}`), httpError(400, `Spend limit reached ${echo}`), shell("env"), FIX];
  const proxy = await startModel(script);
  // It answers nothing: only the proxy can reach the model.
  const direct = await startModel(() => httpError(403, "Use the proxy."));
  const { project, fix } = await setUp([], {
    model: { provider: "google", baseUrl: `${direct.origin}/v1beta`, headers: { "X-Gate": "$GATE" } },
    fix: { skipAfterConsecutiveUnfixed: 1, maxTurnsPerIssue: 2, secondReader: false },
    suites: { unit: { runner: "node", env: { GATE: "$GATE", GEMINI_API_KEY: "$GEMINI_API_KEY" } } },
    files: {
      "test/keys.test.js": nodeTests("", { keys: "assert.ok(!process.env.GATE && !process.env.GEMINI_API_KEY)" }),
    },
    env: { ...secrets, HTTP_PROXY: proxy.origin, NO_PROXY: "" },
  });
  const sessions = [await fix(), await fix(), await fix()];

  expect(sessions).toMatchObject([
    { issues: [{ outcome: "unfixed", reason: expect.stringContaining("Flagged") }] },
    { error: { code: "MODEL_UNAVAILABLE", message: expect.stringContaining("Spend limit") } },
    { verdict: "green" },
  ]);
  expect(proxy.requests[0].headers).toMatchObject({ "x-goog-api-key": secrets.GEMINI_API_KEY, "x-gate": secrets.GATE });
  const shown = JSON.stringify([sessions, await project.json("log", "ai"), proxy.requests.map(({ body }) => body)]);
  expect(shown).not.toMatch(/made-up-1234|opens-gate-5678/);
});

test("init sets the model whose key it finds, and doctor --model tries it", async () => {
  const usage = { input: 6500 };
  const { origin, everyRequest } = await startModel([{ ...call("look-up", { colour: "blue" }), usage }, say("7")]);
  const project = makeProject(
    { ...medianProject(), "stably.yaml": 'agent: { fix: { maxBudgetUsd: "5" } }' },
    { env: { ANTHROPIC_AUTH_TOKEN: "made-up-1234", ANTHROPIC_BASE_URL: `${origin}/gateway` } },
  );
  expect([(await project.json("init")).error.code, project.exists("fairgreen.yaml")]).toEqual([
    "STABLY_INVALID",
    false,
  ]);
  fs.rmSync(path.join(project.root, "stably.yaml"));
  expect((await project.text("init", "--no-try")).stdout).toContain("ANTHROPIC_AUTH_TOKEN is set");
  expect(parseConfig(project.read("fairgreen.yaml")).agent.model.provider).toBe("anthropic");

  expect((await project.json("doctor", "--model")).model).toMatchObject({ problem: null, spentUsd: 0.017 });
  expect(everyRequest.map((request) => request.path)).toEqual(Array(2).fill("/gateway/v1/messages"));
  expect((await project.json("log", "ai")).entries).toMatchObject([{ subject: "doctor --model", calls: 2 }]);
});
