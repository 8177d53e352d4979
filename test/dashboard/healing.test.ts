import { expect, test } from "vitest";
import { nodeTests } from "../support/median.ts";
import { call, startModel } from "../support/model.ts";
import { makeProject } from "../support/project.ts";
import { startServer } from "../support/server.ts";
import { expectAccessible, startBrowser } from "./browser.ts";

const TEST = "test/label.test.js";
const STALE = nodeTests('import { label } from "../src/label.js";', { "the button": 'assert.equal(label(), "Buy")' });

test("a reviewer triages, approves a heal and reverts it, while a viewer can only watch", async (context) => {
  const { open, faults } = await startBrowser(context);
  const model = await startModel([
    call("edit", { path: TEST, old_text: '"Buy"', new_text: '"Add to basket"' }),
    call("propose", { explanation: "The button was <i>renamed</i>." }),
  ]);
  const project = makeProject({
    "package.json": JSON.stringify({ type: "module", scripts: { test: "node --test" } }),
    "fairgreen.yaml": JSON.stringify({ agent: { model: model.config } }),
    "src/label.js": 'export function label() {\n  return "Add to basket";\n}\n',
    [TEST]: STALE,
  });
  const server = await startServer(project);
  const reviewer = await open((await server.addMember("qa", "reviewer")).signInLink);
  const { page, dialog, card, press, sees, seesState } = reviewer;

  await press("Run tests");
  await reviewer.confirm("Run");
  await seesState("Red");
  await reviewer.goTo("Inbox");
  await reviewer.follow("the button", card("Clusters to triage"));
  await sees("Set label");

  // A link to the cluster asks for a token, and then leads on.
  const { token } = await server.addMember("guest", "viewer");
  const viewer = await open(page.url());
  await viewer.page.getByLabel("Token").fill("fg_wrong");
  await viewer.press("Sign in");
  await viewer.sees("This server does not know that token.");
  await expectAccessible(viewer);
  await viewer.page.getByLabel("Token").fill(`${token} `);
  await viewer.page.keyboard.press("Enter");
  await viewer.sees("You need the reviewer role to set a label. Yours is viewer.");
  expect(await viewer.buttons()).toEqual([]);

  await page.getByRole("radio", { name: "Maintenance" }).check();
  await press("Set label");
  await viewer.sees("You need the reviewer role to start a heal.");
  await press("Start a heal");
  await seesState("Proposal awaiting review");
  await sees("The button was <i>renamed</i>.", card("Proposal"));
  await sees("It passed a trial", card("Proofs"));
  await viewer.follow("Open the heal");
  await viewer.sees("You need the reviewer role to approve or reject a heal.");
  expect(await viewer.buttons()).toEqual([]);
  expect(project.read(TEST)).toBe(STALE);

  await press("Approve");
  await dialog.getByLabel("Reason").fill("Renamed on purpose");
  await reviewer.confirm("Approve");
  await viewer.seesState("Verified heal");
  expect(await viewer.buttons()).toEqual([]);
  expect(project.read(TEST)).toBe(STALE.replace('"Buy"', '"Add to basket"'));

  project.write({ [TEST]: `${project.read(TEST)}// A later thought.\n` });
  await press("Revert");
  await sees("// A later thought.", dialog);
  await expectAccessible(reviewer);
  await press("Revert", dialog);
  expect(await dialog.locator("input:invalid").count()).toBe(1);
  await dialog.getByRole("checkbox", { name: "Overwrite these edits" }).check();
  await reviewer.confirm("Revert");
  await viewer.seesState("Reverted");
  await sees("The revert overwrote later edits.");
  expect(project.read(TEST)).toBe(STALE);

  await viewer.goTo("Audit log");
  await viewer.page.getByRole("row", { name: /qa Heal approve .* Renamed on purpose/ }).waitFor();
  await server.admin.call("DELETE", "/members/guest");
  await viewer.sees("Your token no longer works.");
  expect(faults).toEqual([]);
});
