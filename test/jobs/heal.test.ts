import { expect, test } from "vitest";
import { configOf, edit, patchOf, SHOP, TEST } from "../heal/shop.ts";
import { call, startModel } from "../support/model.ts";
import { sharedPostgres } from "../support/postgres.ts";
import { need } from "../support/programs.ts";
import { makeProject } from "../support/project.ts";
import { startServer } from "../support/server.ts";
import { addRemote, cloneOf, startDaemon, startGitHub, startService, until } from "../support/team.ts";

const postgres = sharedPostgres();
const TOKEN = "ghp_0123456789abcdefghij";

test("a shared server fires a schedule, delivers an approved heal past the gate, and takes it back", async () => {
  const [github, webhook] = await Promise.all([startGitHub(TOKEN), startService()]);
  const config = { suites: { unit: { runner: "node" } }, delivery: { github: github.config } };
  const project = makeProject(
    { ...SHOP, "fairgreen.yaml": JSON.stringify(config) },
    { env: { GITHUB_TOKEN: TOKEN, FAIRGREEN_WEBHOOK_URL: webhook.url } },
  );
  const remote = addRemote(project);
  const { admin } = await startServer(project, { args: ["--public-url", "https://fairgreen.example"] });
  const schedule = (schedules) => project.write({ "fairgreen.yaml": JSON.stringify({ ...config, schedules }) });
  schedule({ often: { cron: "* * * * * *", draftHeals: "free" } });
  await until(async () => (await admin.get("/jobs")).jobs.length > 0);
  await until(async () => (await admin.get("/jobs")).jobs.some(({ title }) => title.startsWith("Draft heal")));
  schedule(undefined);
  await until(() => webhook.requests.length > 0);
  expect(webhook.requests[0].body.text).toMatch(/^Fairgreen: Schedule often is red on main/);

  const [cluster] = (await project.json("clusters")).clusters;
  await project.json("triage", cluster.id, "maintenance");
  const patch = patchOf(project, edit(project, TEST, "Buy", "Add to cart"));
  const { id } = await project.json("heal", "start", cluster.id, "--patch", patch);
  expect((await admin.post(`/campaigns/${id}/approve`, {})).state).toBe("verifying");
  const { branch, url } = await until(async () => {
    const { delivery } = await admin.get(`/campaigns/${id}`);
    return delivery.url && delivery;
  });
  const [pull] = github.pulls;
  expect(url).toBe(pull.html_url);
  expect(project.git("status", "--short")).toBe("");
  project.git("branch", "-D", branch);
  expect(await project.json("heal", "fetch", id)).toMatchObject({ branch });
  expect(project.git("rev-parse", branch)).toBe(remote("rev-parse", branch));

  project.git("checkout", "-q", "--detach", branch);
  const digest = pull.labels[0].name.replace("fairgreen:", "");
  const gate = await project.json("run", "--base", "main", "--allow-contract", digest);
  expect(gate).toMatchObject({ verdict: "green", pullRequest: { approval: "given" } });
  expect((await admin.get("/clusters")).clusters).toMatchObject([{ status: "failing" }]);
  expect((await admin.get("/verdicts?days=2")).days).toMatchObject([{ green: 0 }, { green: 0 }]);

  await admin.post(`/campaigns/${id}/revert`, { reason: "The old label comes back" });
  await until(async () => (await admin.get(`/campaigns/${id}`)).state === "reverted");
  expect([pull.state, project.git("branch", "--list", branch), remote("branch", "--list", branch)]).toEqual([
    "closed",
    "",
    "",
  ]);

  // The pull request that the revert closed does not stand in the way of the same change, approved anew.
  project.git("checkout", "-q", "main");
  const again = await project.json("heal", "start", cluster.id, "--patch", patch);
  expect(again.error).toBeUndefined();
  expect((await admin.post(`/campaigns/${again.id}/approve`, {})).state).toBe("verifying");
  await until(async () => (await admin.get(`/campaigns/${again.id}`)).delivery.url);
  expect(github.pulls.map(({ state }) => state)).toEqual(["closed", "open"]);

  Object.assign(github.pulls[1], { state: "closed", merged_at: "2026-01-01T00:00:00Z" });
  await admin.post(`/campaigns/${again.id}/revert`, {});
  const kept = await until(async () => {
    const campaign = await admin.get(`/campaigns/${again.id}`);
    return !campaign.isReverting && campaign;
  });
  expect(kept).toMatchObject({ state: "verified", reason: expect.stringContaining("/pull/2 is merged") });
});

test("a team's worker runs, proposes and verifies a heal, and another project's takes none of it", async (context) => {
  need(context, "bubblewrap");
  const env = { FAIRGREEN_DATABASE_URL: await (await postgres(context)).newDatabase() };
  const script = [
    call("edit", { path: TEST, old_text: "Buy", new_text: "Add to cart" }),
    call("propose", { explanation: "The button was renamed." }),
  ];
  const model = await startModel(() => script.shift());
  const project = makeProject({ ...SHOP, "fairgreen.yaml": configOf({ model: model.config }) }, { env });
  addRemote(project);
  const [stranger, , server, { token }] = await Promise.all([
    startDaemon(makeProject(SHOP, { env }), ["worker"]),
    startDaemon(cloneOf(project, "worker"), ["worker"]),
    startServer(project),
    project.json("members", "add", "admin", "--role", "admin"),
  ]);
  const admin = server.as(token);
  await admin.post("/runs", {});
  const cluster = await until(async () => (await admin.get("/clusters")).clusters[0]);
  await admin.post(`/clusters/${cluster.id}/triage`, { label: "maintenance" });
  const { id } = await admin.post(`/clusters/${cluster.id}/heal`, {});
  const after = (...states) =>
    until(async () => {
      const campaign = await admin.get(`/campaigns/${id}`);
      return !states.includes(campaign.state) && campaign;
    });
  expect(await after("requested", "proposing")).toMatchObject({
    state: "awaiting-review",
    review: { trial: { state: "passed" } },
  });
  await admin.post(`/campaigns/${id}/approve`, {});
  expect((await after("verifying")).state).toBe("verified");
  await until(async () => (await admin.get("/jobs")).jobs.every(({ state }) => state === "done"));

  const { branch } = await project.json("heal", "fetch", id);
  expect(project.git("show", `${branch}:${TEST}`)).toContain("Add to cart");
  expect(project.git("status", "--short")).toBe("");
  expect(stranger.logs().filter(({ kind }) => kind)).toEqual([]);
});
