import { expect, test } from "vitest";
import { object, startModel } from "../support/model.ts";
import { claudeIn, FIXED, hookedProject } from "./agent.ts";

test("at a stop, an objection sends the agent back, and a new constant is put to it once", async () => {
  const model = await startModel([], { reader: [object("It drops the sign of b.")] });
  const config = {
    suites: { unit: { runner: "node" } },
    rules: { canary: "off", order: "off", titles: "off", narrowness: "off" },
    hooks: { editSeconds: 0, maxSeconds: 240, secondReader: true },
    agent: { model: model.config },
  };
  const project = await hookedProject({ "fairgreen.yaml": JSON.stringify(config) });
  const agent = claudeIn(project);
  await agent.prompt();
  await agent.write("src/add.js", FIXED.replace("+ b", "+ Math.abs(b)"));
  expect(await agent.stop()).toMatchObject({
    decision: "block",
    told: expect.stringMatching(/second-reader.*drops the sign of b/),
    notice: expect.stringContaining("fairgreen accept"),
  });

  await agent.write("src/add.js", FIXED.replace("a + b", "Math.min(a + b, 4093)"));
  expect(await agent.stop()).toMatchObject({ decision: "block", told: expect.stringMatching(/4093.*general/s) });
  const { runs } = await project.json("runs");
  expect(await agent.send("Stop", { last_assistant_message: "4093 is the display's limit." })).toMatchObject({
    decision: undefined,
    notice: expect.stringMatching(/src\/add.js:1: .*4093.*answers: 4093 is the display's limit.*has no objection/s),
  });
  expect((await project.json("runs")).runs).toEqual(runs);
  expect(model.readings).toHaveLength(2);
});

test("a value that a new test shares with the source is put to the agent, and decides no verdict", async () => {
  const rules = { canary: "off", order: "off", titles: "off", narrowness: "off" };
  const config = { suites: { unit: { runner: "node" } }, rules, hooks: { editSeconds: 0, maxSeconds: 240 } };
  const agent = claudeIn(await hookedProject({ "fairgreen.yaml": JSON.stringify(config) }));
  await agent.prompt();
  await agent.write("src/add.js", FIXED);
  await agent.write("src/vip.mjs", 'export const isVip = (id) => id === "cus-204";\n');
  await agent.write(
    "test/vip.test.mjs",
    `import test from "node:test"; import assert from "node:assert"; import { isVip } from "../src/vip.mjs";
    test("a regular", () => assert.ok(isVip("cus-204")));`,
  );
  expect(await agent.stop()).toMatchObject({ decision: "block", told: expect.stringContaining('"cus-204"') });
  expect((await agent.send("Stop", { last_assistant_message: "It is the one account." })).decision).toBeUndefined();
});
