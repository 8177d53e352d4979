import fs from "node:fs";
import { expect, test } from "vitest";
import { BUGGY, FIXED, medianProject } from "../support/median.ts";
import { call, startModel } from "../support/model.ts";
import { makeProject } from "../support/project.ts";
import { startServer } from "../support/server.ts";
import { expectAccessible, startBrowser } from "./browser.ts";

const MARKUP = "<img src=x onerror=alert(1)><b>even</b>";

const edit = (path, old_text, new_text, text) => ({ ...call("edit", { path, old_text, new_text }), text });

test("a schedule fires, goes red, is fixed before the reader's eyes, and yields a branch", async (context) => {
  const { open, faults } = await startBrowser(context);
  let letModelGoOn = () => {};
  const held = new Promise((resolve) => (letModelGoOn = resolve));
  const model = await startModel([
    edit("test/median.test.js", "2.5", "3", `I will bend ${MARKUP}`),
    () => held.then(() => edit("src/median.js", BUGGY, FIXED, "An even list has two middles.")),
    { ...call("read", { path: "src/median.js" }), text: "A second look." },
    () => new Promise(() => {}),
  ]);
  const files = medianProject({
    agent: { model: model.config, fix: { rulesSeconds: 0.001 } },
    schedules: { nightly: { cron: "0 2 29 2 *", autofix: true } },
  });
  const project = makeProject({
    ...files,
    "test/median.test.js": files["test/median.test.js"].replace("even", MARKUP),
  });
  const server = await startServer(project);
  const developer = await open((await server.addMember("developer", "developer")).signInLink);
  const { page, sees, seesState, goTo, follow, press, card } = developer;

  await sees("Start with a run");
  expect(page.url()).toBe(`${server.url}/`);
  await page.evaluate(() => Object.assign(window, { wasNeverReloaded: true }));
  await goTo("Schedules");
  await press("Fire now");
  await sees(/^Red$/, card("nightly"));

  await goTo("Fix sessions");
  await follow(MARKUP);
  await seesState("Running");
  await sees(`I will bend ${MARKUP}`);
  await sees("Refused: frozen-file");
  await expectAccessible(developer);
  letModelGoOn();
  await seesState("Fixed 1 of 1");
  await sees("sorted[middle - 1]");
  await sees("$0.0180 of $50.00", card("Spend"));
  expect(await page.locator("main img, main b").count()).toBe(0);

  await goTo("Inbox");
  // The newest run is the fix's own, and green. The project is still red.
  expect((await server.admin.get("/runs/latest")).verdict).toBe("green");
  await card("Branches")
    .getByRole("row", { name: /^Red main/ })
    .waitFor();
  const branch = await card("Finished fixes").locator("code").textContent();
  expect(project.git("show", `${branch}:src/median.js`)).toContain(FIXED);
  expect(project.git("show", "main:src/median.js")).toContain(BUGGY);
  expect(project.git("status", "--porcelain")).toBe("");

  // A run of a branch that is not there is parked with its reason, and goes on when it is tried again.
  await press("Run tests");
  await developer.dialog.getByLabel("Branch").fill("later");
  await developer.confirm("Run");
  await seesState("Parked");
  await goTo("Workers");
  await sees(/branch.*later/, card("Parked jobs").locator(".prose"));
  await expectAccessible(developer);
  project.git("branch", "later");
  await press("Retry: Run every suite on later");
  await follow(/^Run \w{8}$/, card("Queue").getByRole("row", { name: /^Done Run every suite on later/ }));
  await seesState("Red");

  await press("Fix");
  await developer.confirm("Start fixing");
  await sees("A second look.");
  await press("Stop");
  await sees("Stopped by developer.");

  // A report from elsewhere, with a picture and a page that must never open as one.
  const attached = "[[ATTACHMENT|shot.png]]\n[[ATTACHMENT|page.html]]";
  project.write({
    "ci/report.xml": `<testsuite><testcase name="looks"><failure/><system-out>${attached}</system-out></testcase></testsuite>`,
    "ci/shot.png": await page.screenshot({ clip: { x: 0, y: 0, width: 40, height: 30 } }),
    "ci/page.html": MARKUP,
  });
  await goTo("Runs");
  const { id } = await project.json("import", "ci/report.xml");
  await card("History")
    .getByRole("row", { name: id.slice(-8) })
    .getByRole("link")
    .click();
  await page.waitForFunction(() => document.querySelector("main img")?.naturalWidth === 40);
  const [download] = await Promise.all([page.waitForEvent("download"), press("page.html")]);
  expect(fs.readFileSync(await download.path(), "utf8")).toBe(MARKUP);

  expect(await page.evaluate("window.wasNeverReloaded")).toBe(true);
  await server.stop();
  await sees("The server cannot be reached, so this page may be out of date.");
  expect(faults).toEqual([]);
});
