import { expect, test } from "vitest";
import { call, httpError, say, startModel } from "../support/model.ts";
import { makeProject } from "../support/project.ts";
import { configOf, SHOP, TEST, triaged } from "./shop.ts";

test("the model proposes within its limits, and every other end has its reason", async () => {
  let script = [];
  const model = await startModel(() => script.shift() ?? say("Hm."));
  const { project, start } = await triaged({ "secrets.json": '{"word": "Buy-it-secretly"}' });
  const round = (agent, ...steps) => {
    script = steps;
    project.write({ "fairgreen.yaml": configOf({ model: model.config, ...agent }) });
    return start();
  };

  expect(await start()).toMatchObject({ exit: 1, state: "no-progress", reason: expect.stringContaining("--patch") });
  expect(await round({ enabled: false })).toMatchObject({ exit: 2, error: { code: "AI_OFF" } });
  expect((await project.json("fix", "--fixer", "model")).error.code).toBe("AI_OFF");
  expect(model.requests).toEqual([]);

  const reading = (input) => ({ ...call("read", { path: "src" }), usage: { input } });
  const exhausted = await round({ heal: { maxTokensPerTask: 20_000 } }, ...[6000, 12_000, 18_000].map(reading));
  expect(exhausted).toMatchObject({
    exit: 1,
    state: "budget-exhausted",
    tokens: 12_200,
    spentUsd: 0.057,
    proposal: null,
  });
  expect(await round({}, httpError(401, "bad key"))).toMatchObject({
    state: "round-failed",
    reason: expect.stringContaining("bad key"),
  });

  const explanation = "The button was renamed.";
  const proposed = await round(
    {},
    call("search", { pattern: "Buy" }),
    call("edit", { path: "test/../src/button.js", old_text: "Add to cart", new_text: "Buy" }),
    call("edit", { path: TEST, old_text: "Buy", new_text: "Add" }),
    call("propose", { explanation }),
    call("edit", { path: TEST, old_text: '"Add"', new_text: '"Add to cart"' }),
    call("propose", { explanation }),
  );
  expect(proposed).toMatchObject({
    state: "awaiting-review",
    proposal: { proposer: "model", explanation, files: [{ path: TEST }] },
  });
  expect(model.requests.at(-1).text).toContain("These tests do not pass");
  expect(model.requests.at(-1).text).not.toContain("secretly");
  expect([project.read(TEST), project.read("src/button.js")]).toEqual([SHOP[TEST], SHOP["src/button.js"]]);
  await project.json("heal", "reject", proposed.id, "--reason", "not yet");
  const gaveUp = await round({}, call("give-up", { reason: "The button is gone." }));
  expect(gaveUp).toMatchObject({ state: "no-progress", reason: "The model gave up: The button is gone." });
  expect(model.requests.at(-1).text).toMatch(/rejected an earlier proposal, and said: not yet.*Add to cart/);
  expect((await round({ heal: { maxAttemptsPerTest: 4 } })).error.code).toBe("HEAL_SAME_ERROR");

  project.replace("src/button.js", "Add to cart", "Buy");
  expect(await round({ model: undefined, heal: { maxAttemptsPerTest: 4 } })).toMatchObject({
    exit: 0,
    state: "no-heal-needed",
  });
  const { entries } = await project.json("log", "ai", "--refusals");
  expect(entries.map(({ lane, reason }) => `${lane}: ${reason}`).reverse()).toEqual([
    expect.stringMatching(/^heal: .*agent.enabled is false/),
    expect.stringMatching(/^fix: agent.enabled is false/),
    "heal: its worst case would pass maxTokensPerTask",
    "heal: A heal changes only test-side files, and not src/button.js.",
    expect.stringMatching(/^heal: .*already tried this very error/),
  ]);
});

test("a draft asks the model, with the house rules, only when it is paid for, and a campaign takes it up without paying again", async () => {
  const model = await startModel([
    call("edit", { path: TEST, old_text: "Buy", new_text: "Add to cart" }),
    call("propose", { explanation: "The button was renamed." }),
  ]);
  const { project, start } = await triaged({
    "fairgreen.yaml": configOf({ model: model.config }),
    "FAIRGREEN-FIX.md": "Take texts from the phrase book.\n",
  });
  expect([(await project.json("heal", "draft")).items, model.requests]).toEqual([[], []]);
  const [draft] = (await project.json("heal", "draft", "--paid")).items;
  expect(await start()).toMatchObject({ id: draft.id, isDraft: false, state: "awaiting-review" });
  expect(model.requests).toHaveLength(2);
  expect(model.requests[0].text).toContain("Take texts from the phrase book.");
});

test("an outside agent proposes under the same review, and cannot change the source", async () => {
  const { project, start } = await triaged({
    "agent.sh": `#!/bin/sh
grep -q "the source is read-only" || exit 1
echo 'export const label = () => "Buy";' >src/button.js
sed -i 's/"Buy"/"Add to cart"/' ${TEST}
echo The button was renamed.\n`,
  });
  expect((await start("--fixer", "no-such-agent")).error.code).toBe("FIXER_UNKNOWN");
  expect(await start("--fixer", "sh agent.sh")).toMatchObject({
    state: "awaiting-review",
    proposal: { proposer: "sh", explanation: expect.stringContaining("was renamed"), files: [{ path: TEST }] },
    review: { trial: { state: "passed" }, canFail: { state: "proven" } },
  });
  expect(project.git("status", "--porcelain")).toBe("");
});

test("the model sees the screenshot, unless it takes none or agent.visual is false", async () => {
  const giveUp = call("give-up", { reason: "No race." });
  const model = await startModel([httpError(400, "no pictures"), giveUp, giveUp]);
  const project = makeProject({
    ...SHOP,
    [TEST]: SHOP[TEST].replace("Buy", "Add to cart"),
    "shot.png": Buffer.from("89504e470d0a1a0a0000", "hex"),
    "ci.xml": `<testsuite><testcase name="label"><failure/><system-out>[[ATTACHMENT|shot.png]]</system-out></testcase></testsuite>`,
  });
  const [{ id }] = (await project.json("import", "ci.xml")).clusters;
  await project.json("triage", id, "flaky");
  for (const visual of [true, false]) {
    project.write({ "fairgreen.yaml": configOf({ visual, model: { ...model.config, name: `visual-${visual}` } }) });
    expect((await project.json("heal", "start", id)).reason).toContain("No race.");
  }
  expect(model.requests.map(({ text }) => text.includes("data:image/png;base64,iVBORw0KGgo"))).toEqual([
    true,
    false,
    false,
  ]);
});
