import { expect, test } from "vitest";
import { edit, patchOf, SHOP, TEST } from "../heal/shop.ts";
import { makeProject } from "../support/project.ts";
import { startServer } from "../support/server.ts";
import { addRemote, startGitHub, startService, until } from "../support/team.ts";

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
  schedule({ often: { cron: "* * * * * *" } });
  await until(async () => (await admin.get("/jobs")).jobs.length > 0);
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
  await until(() => remote("branch", "--list", branch) === "");
  expect([pull.state, project.git("branch", "--list", branch)]).toEqual(["closed", ""]);

  // The pull request that the revert closed does not stand in the way of the same change, approved anew.
  project.git("checkout", "-q", "main");
  const again = await project.json("heal", "start", cluster.id, "--patch", patch);
  expect(again.error).toBeUndefined();
  expect((await admin.post(`/campaigns/${again.id}/approve`, {})).state).toBe("verifying");
  await until(async () => (await admin.get(`/campaigns/${again.id}`)).delivery.url);
  expect(github.pulls.map(({ state }) => state)).toEqual(["closed", "open"]);
});
