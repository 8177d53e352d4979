import fs from "node:fs";
import { expect, test } from "vitest";
import { makeProject } from "../support/project.ts";
import { startServer } from "../support/server.ts";
import { expectAccessible, startBrowser } from "./browser.ts";

const WEEK_MS = 7 * 24 * 3600 * 1000;

const IN_THE_MENU = [
  "Inbox",
  "Runs",
  "Tests",
  "Clusters",
  "Fix sessions",
  "Heals",
  "AI log",
  "Audit log",
  "Schedules",
  "Workers",
  "Members",
];

test("the demo fills every page, and each is fit for both themes, a phone and the keyboard", {
  timeout: 600_000,
}, async (context) => {
  const { open, faults } = await startBrowser(context);
  const project = makeProject({});
  // The demo must not so much as look at a team's database.
  const env = { FAIRGREEN_DATABASE_URL: "not a URL" };
  const demo = await startServer({ start: () => project.start(["demo", "dashboard", "--json"], { env }) });
  const admin = await open(demo.signInLink);
  const { page, dialog, card, sees, seesState, goTo, follow, press } = admin;
  const seesHeading = (name) => page.getByRole("heading", { level: 1, name }).waitFor();
  const check = (heading) => seesHeading(heading).then(() => expectAccessible(admin));

  await sees("fairgreen/", card("Finished fixes"));
  for (const name of IN_THE_MENU) {
    await goTo(name);
    await check(name);
    expect(await page.locator(".empty").allTextContents(), name).toEqual([]);
  }

  await press("Add member");
  await dialog.getByLabel("Name").fill("guest");
  await press("Add", dialog);
  await sees("guest", dialog.getByRole("alert"));
  await dialog.getByLabel("Name").fill("second guest");
  await press("Add", dialog);
  const shown = await dialog.getByText(/^fg_/).textContent();
  expect(await demo.as(shown).get("/me")).toMatchObject({ name: "second guest", role: "viewer" });
  await admin.confirm("Done");
  await press("Change role of second guest");
  await dialog.getByRole("radio", { name: /^Reviewer/ }).check();
  await admin.confirm("Save");
  expect((await demo.as(shown).get("/me")).role).toBe("reviewer");
  await press("Revoke first token of second guest");
  await admin.confirm("Revoke");
  expect((await demo.as(shown).get("/me")).status).toBe(401);

  for (const [group, link, heading] of [
    ["Heals to review", "a late reminder", "a late reminder"],
    ["Finished fixes", "no cent is lost", "Fix session"],
    ["Clusters to triage", "holds its serial", "holds its serial"],
    ["Suspect runs", "quick-fix", "quick-fix"],
  ]) {
    await goTo("Inbox");
    await follow(link, card(group));
    await check(heading);
  }
  await press("Accept findings");
  await dialog.getByLabel("Reason").fill("For the test");
  await admin.confirm("Accept");
  await sees("Accepted by Tester: For the test");
  await page.getByLabel("Search the tests").pressSequentially("no cent");
  await card("Tests").getByText("bulk discount").first().waitFor({ state: "detached" });
  await follow("no cent is lost", card("Tests"));
  await check("no cent is lost");
  await page.reload();
  await sees("Flake rate");
  await press("Quarantine");
  await dialog.getByLabel("Until").fill(new Date(Date.now() + WEEK_MS).toISOString().slice(0, 10));
  await dialog.getByLabel("Reason").fill("Until the branch is merged");
  await admin.confirm("Quarantine");
  await sees("by Tester: Until the branch is merged", card("Quarantine"));
  await press("Release");
  await admin.confirm("Release");
  await sees("A quarantined test still runs");

  await page.keyboard.type("gh");
  await follow("a late reminder");
  await press("Reject");
  await dialog.getByLabel("Reason").fill("The old wording is coming back");
  await admin.confirm("Reject");
  await seesState("Rejected");

  await page.keyboard.type("gs");
  await follow("Run nightly");
  await check("Run nightly");
  await page.keyboard.type("gr");
  await press("Breach");
  await card("History").getByText("Suspect", { exact: true }).nth(1).waitFor({ state: "detached" });
  await sees("quick-fix", card("History"));
  await page.keyboard.type("j\n");
  await seesState("Breach");
  await check("quick-fix");

  await page.setViewportSize({ width: 360, height: 740 });
  await press("Menu", page);
  await press("Dark", page);
  await page.goto(`${demo.url}/runs/missing`);
  await sees("missing", page.getByRole("alert"));
  expect(await page.evaluate(() => getComputedStyle(document.documentElement).colorScheme)).toBe("dark");
  expect(faults).toEqual([]);

  await demo.stop();
  expect(fs.existsSync(demo.folder)).toBe(false);
});
