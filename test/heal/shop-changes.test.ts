import path from "node:path";
import { expect, test } from "vitest";
import { call, startModel } from "../support/model.ts";
import { runPlaywright } from "../support/playwright.ts";
import { ROOT } from "../support/project.ts";
import { changeShop, makeWebShop } from "./web-shop.ts";

/** It knows nothing of the dialog but what it is shown. Its first try misses, so that it must be shown the page again. */
function healsTheDialog() {
  const edit = (old_text, new_text) => call("edit", { path: "e2e/list.spec.js", old_text, new_text });
  const clicked = '"Empty list" }).click();';
  const shownLast = ({ body }) =>
    /Open dialogs:\\n- dialog:\\n +- button \\"(.*?)\\"/.exec(JSON.stringify(body.messages.at(-1)))[1];
  return [
    edit(clicked, `${clicked}\n  // confirm`),
    call("run-tests"),
    (request) => edit("// confirm", `await page.getByRole("button", { name: "${shownLast(request)}" }).click();`),
    call("propose", { explanation: "Emptying the list now asks first." }),
  ];
}

test("of seven changes to a shop, five heal with no model, one through it, and a broken label is held", {
  timeout: 3_000_000,
}, async (context) => {
  const model = await startModel(healsTheDialog());
  const suites = { e2e: { runner: "playwright", network: false } };
  const project = await makeWebShop(context, { suites, agent: { model: model.config } });
  const inCi = () => {
    const blob = path.join(project.scratch, "report.zip");
    const reporter = path.join(ROOT, "dist/runtime/playwright-notes-reporter.cjs");
    runPlaywright(project, [`--reporter=blob,${reporter}`], { PLAYWRIGHT_BLOB_OUTPUT_FILE: blob });
    project.write({ ".auth": null });
    return project.json("import", blob, "--commit", "HEAD");
  };
  expect((await inCi()).verdict).toBe("green");
  changeShop(project);
  project.write({ "FAIRGREEN-FIX.md": "Find buttons by their role." });
  const run = await inCi();
  expect(run).toMatchObject({ tests: { failed: 8 }, causes: 7 });
  const clusterOf = (title) => run.failures.find(({ name }) => name === title).cluster;
  expect((await project.json("clusters", clusterOf("pays"))).suggestion).toEqual({
    label: "regression",
    evidence: expect.stringContaining('"undefined"'),
  });

  const { items, unhealed } = await project.json("heal", "draft", run.id);
  const outcomes = items.map(({ tests, review, stateName }) => [
    tests.map(({ name }) => name).join(),
    review?.productChanges.map(({ subject }) => subject)[0] ?? stateName,
    review && [review.trial.state, review.weakens, review.canFail.state].join(),
  ]);
  const sound = "passed,false,proven";
  expect(outcomes.sort(), JSON.stringify(unhealed)).toEqual([
    ["adds a mug,adds a kettle", "Rename the button", sound],
    ["lists orders", "Move the orders", sound],
    ["pays", "Held as a likely regression", null],
    ["refuses a wrong code", "Rename the test id", sound],
    ["saves an address", "Reword the form", sound],
    ["thanks", "Thank more briefly", sound],
  ]);
  expect([unhealed.map(({ clusterId }) => clusterId), model.requests]).toEqual([[clusterOf("empties the list")], []]);

  await project.json("triage", clusterOf("empties the list"), "maintenance", "--reason", "we ask first now");
  expect(await project.json("heal", "start", clusterOf("empties the list"))).toMatchObject({
    state: "awaiting-review",
  });
  const shown = [
    "Find buttons by their role",
    "we ask first now",
    "+<button id=",
    "/list.html",
    "/api/none: 404",
    "asked first",
  ];
  expect(shown.filter((words) => !model.requests[0].text.includes(words))).toEqual([]);
  expect(model.requests[2].text.match(/data:image\/jpeg/g)).toHaveLength(2);

  const { campaigns } = await project.json("heal", "approve", "--run", run.id);
  expect(campaigns.map(({ state, reason }) => (state === "verified" ? state : reason))).toEqual(
    Array(6).fill("verified"),
  );
  expect(project.read("e2e/coupon.spec.js")).toContain('getByTestId("voucher-alert")).toBeHidden()');
  expect((await project.json("clusters")).clusters.map(({ id }) => id)).toEqual([clusterOf("pays")]);
});
