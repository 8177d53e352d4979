import { expect, test } from "vitest";
import { bugFiles, bugsProject, mend, right } from "../support/bugs.ts";
import { startModel } from "../support/model.ts";
import { makeProject } from "../support/project.ts";
import { step } from "../support/step.ts";
import { addRemote, cloneOf, startGitHub, startService } from "../support/team.ts";

const TOKEN = "ghp_0123456789abcdefghij";

test("night after night, a red schedule keeps one pull request for its cause", async () => {
  const [model, github, webhook] = await Promise.all([startModel(mend), startGitHub(TOKEN), startService()]);
  const config = {
    agent: { model: model.config, fix: { rulesSeconds: 0.001 } },
    schedules: { nightly: { cron: "0 2 * * *", autofix: true } },
    delivery: { github: github.config, dashboardUrl: "https://fairgreen.example/" },
  };
  const hostile = "<!channel> & @all [skip ci] #1 [x](https://evil.example) bug-1-shows";
  const files = { ...bugsProject(1, config) };
  files["test/scale1.test.js"] = bugFiles(1)["test/scale1.test.js"].replace("bug-1-shows", hostile);
  const project = makeProject(files, { env: { GITHUB_TOKEN: TOKEN, FAIRGREEN_WEBHOOK_URL: webhook.url } });
  const remote = addRemote(project);
  const main = remote("rev-parse", "main");
  // The person is at work on something else, which is neither judged nor touched.
  project.git("checkout", "-qb", "feature");
  project.write({ "src/scale1.js": "half a thought" });
  const night = () => project.json("schedules", "fire", "nightly");

  const { branch } = await step("the fix goes on a branch, apart from the person's work", async () => {
    github.faults.push({ status: 403, headers: { "retry-after": "1" }, body: { message: "secondary rate limit" } });
    const first = await night();
    expect.soft(first).toMatchObject({ exit: 0, verdict: "green", parked: [] });
    const [{ branch }] = first.results;
    expect.soft(project.git("show", `${branch}:src/scale1.js`)).toBe(right(1));
    expect.soft(remote("rev-parse", branch, `${branch}^`, "main")).toBe(project.git("rev-parse", branch) + main + main);
    expect.soft(project.git("status", "--short", "--branch")).toBe("## feature\n M src/scale1.js\n");
    expect.soft(project.read("src/scale1.js")).toBe("half a thought");
    return { branch };
  });

  const { pull } = await step("its pull request obeys no test's name", async () => {
    const [pull] = github.pulls;
    expect.soft(pull).toMatchObject({ base: "main", head: { ref: branch } });
    expect
      .soft(pull.body)
      .toMatch(/\*\*Verdict\*\*.*green.*\*\*Cost:\*\* \$0\.0\d+.*https:\/\/fairgreen\.example\/sessions\//s);
    expect.soft(pull.body.replace(/```text.*?```/gs, "")).not.toMatch(/evil|@all/);
    expect.soft(pull.title).toContain("@\u200ball [\u200bskip ci] #\u200b1");
    expect.soft(remote("log", "-1", "--format=%s", branch)).toBe(`${pull.title}\n`);
    return { pull };
  });

  await step("main stays red, and the webhook is told", async () => {
    expect((await project.json("clusters")).clusters).toMatchObject([{ status: "failing" }]);
    expect((await project.json("runs")).runs[0]).toMatchObject({ verdict: "green", onOffer: true });
    const [{ text }] = webhook.requests.map(({ body }) => body);
    expect(text).toContain("Fixed 1 of 1 issue on main");
    expect(text).toContain("&lt;!channel&gt; &amp; @\u200ball");
    expect(text).toContain(pull.html_url);
    expect((await project.json("sessions")).sessions[0].deliveries).toMatchObject([{ branch, url: pull.html_url }]);
  });

  await step("when main moves on, the patch is judged again and not paid for again", async () => {
    const colleague = cloneOf(project, "colleague");
    colleague.git("commit", "-qm", "Other work", "--allow-empty");
    colleague.git("push", "-q");
    const calls = model.requests.length;
    await night();
    expect(model.requests).toHaveLength(calls);
    expect(github.pulls).toHaveLength(1);
    expect(pull.body).toContain("$0.00");
    expect(remote("rev-parse", `${branch}^`)).toBe(colleague.git("rev-parse", "HEAD"));
  });

  await step("what a person commits to the branch stays, here and on the remote", async () => {
    project.git("checkout", "-qf", branch);
    expect(await project.json("run")).toMatchObject({ verdict: "green", onOffer: true });
    expect((await project.json("clusters")).clusters).toMatchObject([{ status: "failing" }]);
    project.git("commit", "-q", "--amend", "--no-edit");
    const theirs = project.git("rev-parse", branch);
    // On the remote, they have merged another fix on top.
    const asFairgreen = ["-c", "user.email=fairgreen@localhost", "commit-tree", "-m", "Fairgreen-Branch: another"];
    const merged = project.git(...asFairgreen, "-p", branch, `${branch}^{tree}`);
    project.git("push", "-qf", "origin", `${merged.trim()}:refs/heads/${branch}`);
    const third = await night();
    expect(third.results[0].branch).toMatch(`${branch}-`);
    expect([project.git("rev-parse", branch), remote("rev-parse", branch)]).toEqual([theirs, merged]);
  });

  await step("a closed pull request is not offered again, and a refusal parks the job", async () => {
    pull.state = "closed";
    remote("branch", "-D", branch);
    github.faults.push({ status: 401, body: { message: "Bad credentials" } });
    const { parked, exit } = await night();
    expect(parked).toMatchObject([{ kind: "publish", error: { code: "GITHUB_REFUSED" } }]);
    expect(exit).toBe(1);
    expect(webhook.requests.map(({ body }) => body.text).join()).toMatch(/A job is parked.*\n.*Bad credentials/);
    await project.json("jobs", "retry", parked[0].id.slice(-8));
    project.write({
      "fairgreen.yaml": JSON.stringify({ ...config, schedules: { lost: { cron: "@daily", branch: "gone" } } }),
    });
    expect((await project.json("schedules", "fire", "lost")).error.code).toBe("BRANCH_UNKNOWN");
    expect((await project.json("jobs", "--state", "parked")).jobs).toMatchObject([{ schedule: "lost" }]);
    expect(github.pulls).toHaveLength(1);
    expect(remote("branch", "--list", "fairgreen/*")).toBe("");
  });
});
