import { expect, test } from "vitest";
import { bugOf, bugsProject } from "../support/bugs.ts";
import { nodeTests } from "../support/median.ts";
import { call, say, startModel } from "../support/model.ts";
import { makeProject } from "../support/project.ts";
import { until } from "../support/team.ts";

const testOf = (name, body) => nodeTests('import * as sums from "../src/sums.js";', { [name]: body });

test("a schedule's patches must hold together, and for the tests that its args leave out", async () => {
  const rewrite = (new_text) => call("edit", { path: "src/sums.js", old_text: "export const unit = 1;", new_text });
  const edits = {
    1: rewrite("export const unit = 1, one = 1;"),
    2: rewrite("export const unit = 1, two = 2;"),
    3: rewrite("export const unit = 3;"),
  };
  const model = await startModel((request) =>
    request.body.messages.some(({ role }) => role === "tool")
      ? call("give-up", { reason: "No way." })
      : edits[bugOf(request)],
  );
  const project = makeProject({
    ...bugsProject(0, {
      agent: { model: model.config, fix: { rulesSeconds: 0.001 } },
      schedules: { smoke: { cron: "@daily", args: ["--test-name-pattern=bug"], autofix: true } },
    }),
    "src/sums.js": "export const unit = 1;\n",
    "test/one.test.js": testOf("bug-1-shows", "assert.equal(sums.one, 1)"),
    "test/two.test.js": testOf("bug-2-shows", "assert.equal(sums.two, 2)"),
    "test/three.test.js": nodeTests('import { unit } from "../src/sums.js";', {
      "bug-3-shows": "assert.equal(unit, 3)",
      "left out": "assert.equal(unit, 1)",
    }),
  });
  const { session, results, exit } = await project.json("schedules", "fire", "smoke");
  const { issues } = await project.json("report", session);
  expect(issues.toSorted((a, b) => a.title.localeCompare(b.title))).toMatchObject([
    { outcome: "fixed", delivery: { branch: results[0].branch } },
    { outcome: "unfixed", reason: expect.stringMatching(/same lines/), candidates: [{}] },
    { outcome: "gave-up" },
  ]);
  expect([exit, results.length]).toEqual([1, 1]);
  expect(model.requests.filter(({ text }) => /fail now.*left out/.test(text))).toHaveLength(1);
});

test("a session on the command line can be stopped from elsewhere, and the day's cap outlasts it", async () => {
  let isHeld = true;
  const model = await startModel(async () => (await until(() => !isHeld)) && say("Done."));
  const project = makeProject(bugsProject(1, { agent: { model: model.config, maxUsdPerDay: 0.2 } }));
  const fixing = project.json("fix", "--fixer", "model");
  await until(() => model.requests.length > 0);
  const { sessions } = await project.json("sessions");
  await project.json("sessions", "stop", sessions[0].id);
  expect(await fixing).toMatchObject({ state: "interrupted", error: { code: "SESSION_STOPPED" } });
  isHeld = false;

  const { issues } = await project.json("fix", "--fixer", "model");
  expect(issues).toMatchObject([{ outcome: "budget", reason: expect.stringContaining("agent.maxUsdPerDay") }]);
  expect(model.requests).toHaveLength(1);
});
