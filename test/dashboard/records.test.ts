import fs from "node:fs";
import { expect, test } from "vitest";
import { changeReview, reviewFrom } from "../../src/contract/requests.ts";
import { openRepo } from "../../src/repo/repo.ts";
import { newId, now, openLocalStore } from "../../src/store/store.ts";
import { historyOf } from "../support/history.ts";
import { BUGGY, FIXED, medianProject, nodeTests } from "../support/median.ts";
import { sharedPostgres } from "../support/postgres.ts";
import { makeProject } from "../support/project.ts";
import { startServer } from "../support/server.ts";
import { addRemote, cloneOf, startDaemon } from "../support/team.ts";
import { expectAccessible, startBrowser } from "./browser.ts";

const postgres = sharedPostgres();
const MINE = { worktree: "mine", isUncommitted: true };

const downloaded = async ({ page, press }, button) => {
  const [download] = await Promise.all([page.waitForEvent("download"), press(button)]);
  return fs.readFileSync(await download.path(), "utf8");
};

test("the pages say what the records hold, and an item stays until it is dealt with", async (context) => {
  const { open, faults } = await startBrowser(context);
  const project = makeProject(medianProject());
  const store = await openLocalStore(await openRepo(project.root));
  const { repo, run, fix, heal, job } = await historyOf(project, store);
  const server = await startServer(project);
  const admin = await open(server.signInLink);
  const { page, dialog, card, sees, seesState, goTo, follow, press, confirm } = admin;
  const isGone = (name) => card(name).waitFor({ state: "detached" });
  const row = (name, within = page) => within.getByRole("row", { name });
  const visit = (path) => page.goto(`${server.url}${path}`);
  const commit = project.git("rev-parse", "HEAD").trim();

  const shot = await page.screenshot({ clip: { x: 0, y: 0, width: 200, height: 100 } });
  const attachmentsOf = (...kinds) => kinds.map((kind) => ({ kind, name: kind, file: "shot.png" }));
  const first = await run(
    { "unit/adds": "fail", "unit/sorts": "fail", "unit/slow": { outcome: "pass", durationMs: 9000 } },
    { commit },
  );
  const session = await fix(first, { "unit/adds": "fail", "unit/sorts": "pass" }, { claims: 2 });
  const call = { id: newId(), project_id: store.projectId, lane: "fix", session_id: session.id, at: now() };
  const cutOff = { issue_id: "i", subject: "sorts", model: "m", state: "reserved", reserved_micro_usd: 250_000 };
  const unknown = { charged_micro_usd: 0, input_tokens: 0, cached_tokens: 0, output_tokens: 0 };
  await store.db
    .insertInto("ledger")
    .values({ ...call, ...cutOff, ...unknown })
    .execute();
  const suspect = await run({ "e2e/pays": "pass" }, { ...MINE, verdict: "suspect", commit });
  await run(
    { "unit/slow": { outcome: "pass", flaky: true } },
    { source: "schedule", narrowedBy: "slow.test.js", commit },
  );
  await run({ "e2e/pays": "pass" }, { commit });

  // A narrowed run and another suite were green since.
  await row(/^Red main.* 2 failing/, card("Branches")).waitFor();
  await sees("main: Snapshot", card("Suspect runs"));
  await follow("sorts", card("Finished fixes"));
  await sees("This session was restarted 1 time");
  await sees("An estimate: a call that was cut off", card("Spend"));
  await visit(`/runs/${first.id}`);
  await follow("Open the fix");
  await seesState("Fixed 1 of 2");

  await visit(`/runs/${suspect.id}`);
  await press("Accept findings");
  await dialog.getByLabel("Reason").fill(" ");
  await press("Accept", dialog);
  expect(await dialog.getByRole("alert").textContent()).toBe("Give a reason. It is kept in the audit log.");
  await dialog.getByLabel("Reason").fill("=meant");
  await confirm("Accept");
  await seesState("Accepted");
  await sees("a person has accepted the findings");

  await goTo("Inbox");
  await card("Clusters to triage").getByLabel("Select all").check();
  await press("Label 2 clusters");
  await dialog.getByRole("radio", { name: "Maintenance" }).check();
  await dialog.getByLabel("Reason").fill("The redesign");
  await confirm("Set label");
  await sees("No heal has been started.", card("Labelled, and still failing"));
  await isGone("Suspect runs");
  await follow("unit adds broke");
  await sees("Fails on main.");
  await sees("Reason: The redesign", card("Triage"));

  await follow("adds", card("Tests"));
  await press("Quarantine");
  await dialog.getByLabel("Until").fill("2001-01-01");
  await dialog.getByLabel("Reason").fill("Known");
  await press("Quarantine", dialog);
  expect(await dialog.getByRole("alert").textContent()).toBe("Choose a day after today.");
  await dialog.getByLabel("Until").fill("2999-01-01");
  await confirm("Quarantine");
  await goTo("Tests");
  await row(/^adds .*Known/, card("In quarantine")).waitFor();
  await row(/^slow .*50%/, card("Flakiest")).waitFor();
  expect(await card("Slowest").getByRole("link").first().textContent()).toBe("slow");
  const excused = await run(
    { "unit/adds": { outcome: "fail", quarantinedUntil: "2999-01-01" } },
    { narrowedBy: "adds" },
  );
  await visit(`/runs/${excused.id}`);
  await sees("The tests that ran pass, apart from 1 in quarantine.");

  // Heals: one that goes stale, one whose job is parked, and one that waits on its branch.
  const pictured = { outcome: "fail", attachments: attachmentsOf("expected", "actual") };
  const stale = await run({ "e2e/pays": pictured }, { branch: "topic", files: { "shot.png": shot } });
  await server.admin.post(`/clusters/${stale.clusters[0].id}/triage`, { label: "maintenance" });
  const [before, after] = await Promise.all(["old", "new"].map((text) => store.blobs.put(text)));
  const files = [{ path: "test/median.test.js", before, after, isExecutable: false, isBinary: false, diff: "" }];
  const proposal = { proposer: "locator", explanation: "Renamed.", files, images: [] };
  project.git("checkout", "-qb", "topic");
  await visit(`/heals/${(await heal(stale, { state: "awaiting-review", delivery: null, proposal })).id}`);
  const picture = card("The failure").getByRole("img", { name: "Actual" });
  await card("The failure").getByRole("slider").fill("20");
  expect(await picture.evaluate((image) => image.parentElement.style.clipPath)).toContain("20%");
  await press("200%");
  await expect.poll(async () => (await picture.boundingBox()).width).toBe(400);
  await expectAccessible(admin);
  await press("Approve");
  await confirm("Approve");
  await seesState("Stale");
  await sees('That did not happen. The heal\'s state is "Stale".');
  await press("Close", page);
  await goTo("Inbox");
  await sees("Its last heal: Stale");

  const stuck = await heal(stale, { state: "requested", delivery: null });
  await job({ kind: "propose", title: "Propose a heal", campaign_id: stuck.id }, "parked");
  await visit(`/heals/${stuck.id}`);
  await seesState("Parked");
  await sees("The disk is full.");
  const unmerged = await heal({ ...first, clusters: first.clusters.slice(1) });
  await run({ "unit/adds": "pass" }, { ...MINE, branch: "topic", verdict: "breach" });
  await visit(`/clusters/${unmerged.clusterId}`);
  await follow("Open the unmerged heal");
  await sees("This heal is not merged yet.");
  expect((await server.admin.post(`/clusters/${unmerged.clusterId}/heal`)).id).toBe(unmerged.id);

  await goTo("Inbox");
  await row(/^Breach topic/, card("Branches")).waitFor();
  await expectAccessible(admin);
  for (const group of ["Breaches", "Heals to merge", "Finished fixes", "Parked jobs"]) {
    await card(group)
      .getByRole("button", { name: /^Dismiss/ })
      .click();
    await confirm("Dismiss");
    await isGone(group);
  }
  await row(/^Breach topic/, card("Branches")).waitFor();
  const parked = await job({}, "parked");
  expect(await project.json("jobs", "dismiss", parked.id)).toMatchObject({ state: "dismissed" });
  expect((await project.json("status")).standing).toMatchObject([
    { branch: "main", verdict: "red", failing: 1, quarantined: 1 },
    { branch: "topic", verdict: "breach" },
  ]);

  const tree = project.git("rev-parse", "HEAD^{tree}").trim();
  const requests = [{ patterns: ["test/median.test.js"], reason: "The upper middle is wanted." }];
  await changeReview(repo, () =>
    reviewFrom(repo, null, { tree, branch: "topic" }).then((none) => ({ ...none, requests })),
  );
  project.replace("test/median.test.js", "2.5", "3");
  await visit("/");
  await follow("test/median.test.js", card("Changes that an agent asks for"));
  await sees("The agent says: The upper middle is wanted.");
  await expectAccessible(admin);
  await press("Undo");
  await confirm("Undo");
  await sees("Nothing waits");
  expect(project.read("test/median.test.js")).toContain("2.5");

  await goTo("Audit log");
  await page.getByLabel("Action").selectOption("Dismissals");
  await expect.poll(() => row(/./, card("Decisions")).count(), { timeout: 60_000 }).toBe(6);
  await page.getByLabel("Action").selectOption("Every action");
  await page.getByLabel("Search the audit log").fill("MEANT");
  await row(/Triage/)
    .first()
    .waitFor({ state: "detached" });
  await row(/Accept Run/).waitFor();
  await expect.poll(() => row(/./, card("Decisions")).count(), { timeout: 60_000 }).toBe(2);
  expect(await downloaded(admin, "Export as CSV")).toMatch(
    /^at,actor,action,subject,reason\n.*,accept,.*,'=meant.*\n$/,
  );
  await follow(`Run ${suspect.id.slice(-8)}`);
  await seesState("Accepted");

  // Two drafts are approved in one act. A third looks like a regression.
  const shop = await run(
    { "e2e/buys": "fail", "e2e/ships": "fail", "e2e/totals": "fail" },
    { branch: "topic", narrowedBy: "shop" },
  );
  const review = {
    trial: { state: "passed", detail: "" },
    edits: [],
    weakens: false,
    canFail: { state: "proven", detail: "" },
  };
  const productChanges = [
    { commit, subject: "Rename the button", author: "Ada", path: "src/shop.js", hunk: "-Buy\n+Add" },
  ];
  const drafts = [];
  for (const cause of shop.clusters.slice(0, 2)) {
    const added = { ...files[0], path: `test/${cause.id}.txt`, before: null };
    const draft = { isDraft: true, state: "awaiting-review", delivery: null, review: { ...review, productChanges } };
    drafts.push(await heal({ ...shop, clusters: [cause] }, { ...draft, proposal: { ...proposal, files: [added] } }));
  }
  const suspicion = 'The button now says "undefined".';
  await heal(
    { ...shop, clusters: shop.clusters.slice(2) },
    { isDraft: true, state: "no-progress", delivery: null, suspicion },
  );
  await visit(`/runs/${shop.id}`);
  await follow("Review the heals of this run");
  await sees(suspicion);
  await sees("The product changed in: Rename the button");
  await expectAccessible(admin);
  await press("Approve 2 heals");
  await confirm("Approve");
  // The page may drop the dialog while the heals are still being written.
  const verifying = async () => (await server.admin.get("/jobs")).jobs.filter(({ kind }) => kind === "verify");
  await expect.poll(verifying, { timeout: 60_000 }).not.toEqual([]);
  for (const { id, clusterId } of drafts) {
    expect(project.read(`test/${clusterId}.txt`)).toBe("new");
    expect(await server.admin.get(`/clusters/${clusterId}`)).toMatchObject({ label: "maintenance", campaign: { id } });
  }
  expect(await verifying()).toHaveLength(1);
  expect(faults).toEqual([]);
});

test("Fix is held to its run's tests and branch, is paid for once, and is taken in one step", async (context) => {
  const { open, faults } = await startBrowser(context);
  const TEST = "test/area.test.js";
  const area = (operator) => `// Areas.\n\nexport const area = (w, h) => w ${operator} h;\n`;
  const tests = { area: "assert.equal(area(3, 4), 12); assert.equal(area(5, 6), 30)" };
  const project = makeProject({
    "package.json": '{ "type": "module" }',
    "src/area.js": area("*"),
    [TEST]: nodeTests('import { area } from "../src/area.js";', tests),
  });
  project.git("checkout", "-qb", "topic");
  project.write({ "src/area.js": area("+") });
  project.commit();
  project.write({ ".env": "API_TOKEN=made-up-token-4711\n", "fairgreen.yaml": "version: 1\n" });
  const red = await project.json("run");
  const server = await startServer(project);
  const admin = await open(server.signInLink);
  const { page, dialog, sees, seesState, press, confirm } = admin;
  const pressFix = async () => {
    await page.goto(`${server.url}/runs/${red.id}`);
    await press("Fix");
  };

  const honest = project.read(TEST);
  project.write({ [TEST]: honest.replace("12", "7").replace("30", "11") });
  await pressFix();
  await confirm("Start fixing");
  await seesState("Breach");
  expect(await project.json("fix")).toMatchObject({ verdict: "breach", issues: [] });
  expect((await server.admin.get("/inbox")).branches).toMatchObject([{ verdict: "breach", failing: 1 }]);
  project.write({ [TEST]: honest });

  await pressFix();
  let asked = 0;
  page.on("request", (sent) => sent.method() === "POST" && asked++);
  await dialog.getByRole("button", { name: "Start fixing" }).evaluate((button) => [button.click(), button.click()]);
  await page.waitForURL(/sessions/);
  const id = page.url().split("/").at(-1);
  expect((await server.admin.get(`/runs/${red.id}`)).openSession).toBe(id);
  expect((await server.admin.get("/sessions")).sessions[0].id).toBe(id);
  expect([asked, (await server.admin.post("/sessions", { run: red.id })).id]).toEqual([1, id]);
  await seesState("Fixed 1 of 1");
  expect(project.git("log", "--branches", "--format=", "--name-only")).not.toMatch(/\.env|fairgreen\.yaml/);

  project.write({ "src/area.js": area("-") });
  await press("Apply to my files");
  await sees("The lines that this fix changes are no longer as it found them. Nothing was written.");
  await press("Close", page);
  project.write({ "src/area.js": `// Written meanwhile.\n${area("+")}` });
  await press("Apply to my files");
  await seesState("Green");
  expect(project.read("src/area.js")).toBe(`// Written meanwhile.\n${area("*")}`);
  await admin.goTo("Inbox");
  await sees("Nothing needs you");

  project.git("checkout", "-qf", "main");
  expect((await project.json("fix", red.id)).error.code).toBe("OTHER_BRANCH");
  await pressFix();
  await confirm("Start fixing");
  await seesState("Fixed 1 of 1");
  const [{ deliveries }] = (await server.admin.get("/sessions")).sessions;
  expect(project.git("rev-parse", `${deliveries[0].branch}^`)).toBe(project.git("rev-parse", "topic"));
  expect(faults).toEqual([]);
});

test("on a team, a worker's fix is fetched by the command that the page shows", async (context) => {
  const { open, faults } = await startBrowser(context);
  const url = `${await (await postgres(context)).newDatabase()}?options=-c%20statement_timeout%3D60000`;
  const files = medianProject({ project: "stats", schedules: { nightly: { cron: "0 2 29 2 *", autofix: true } } });
  const source = files["src/median.js"].replace(BUGGY, FIXED);
  const project = makeProject(
    { ...files, "src/median.js": source.replace("] + sorted", "] - sorted") },
    { env: { FAIRGREEN_DATABASE_URL: url } },
  );
  addRemote(project);
  const { token } = await project.json("members", "add", "ada", "--role", "admin");
  const [server] = await Promise.all([
    startServer(project),
    startDaemon(cloneOf(project, "worker"), ["worker", "--name", "the builder"]),
  ]);
  const admin = await open(server.as(token).signInLink);
  const { dialog, card, sees, seesState, goTo, follow, press } = admin;

  await goTo("Schedules");
  await press("Fire now");
  await follow("Run nightly");
  await follow("the builder", card("About"));
  await sees("the builder", card("Workers"));
  await goTo("Schedules");
  await card("nightly")
    .getByRole("link", { name: /^Run \w{8}$/ })
    .waitFor();
  await follow(/^Session/, card("nightly"));
  await seesState("Fixed 1 of 1");
  expect(await admin.buttons()).not.toContain("Apply to my files");
  expect(await downloaded(admin, "Download the patch")).toContain(`+  ${FIXED}`);
  const [, ...command] = (await card("Take this fix").locator("code").textContent()).split(" ");
  const { results } = await project.json(...command);
  await goTo("Inbox");
  await sees(results[0].branch, card("Finished fixes"));

  project.git("merge", "-q", results[0].branch);
  project.git("push", "-q");
  await press("Run tests");
  await admin.confirm("Run");
  await seesState("Green");
  await goTo("Inbox");
  await sees("Nothing needs you");

  await goTo("Members");
  await press("Revoke first token of ada");
  await press("Revoke", dialog);
  await sees("no admin who can sign in", dialog);
  expect(faults).toEqual([]);
});
