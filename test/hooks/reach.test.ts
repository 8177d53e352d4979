import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { claudeIn, FILES, hookedProject, QUIET, TEST, testOf } from "./agent.ts";

const PERSONS = testOf("add", "lib.add(2, 2), 4");

test("what changes while background work runs is not handed over, by a notification or by a person", async () => {
  const project = await hookedProject();
  await project.json("freeze");
  const agent = claudeIn(project);
  await agent.prompt();
  await agent.send("Stop", { background_tasks: [{ id: "b1" }] });
  project.write({ [TEST]: "" });
  await agent.prompt();
  expect((await agent.send("Stop", { background_tasks: [] })).notice).toMatch(/add\.test\.js.*Is it yours/);

  project.write({ "test/half.test.js": "" });
  expect((await agent.send("UserPromptSubmit", { source: "loop_wakeup" })).told).toContain("half.test.js");
  expect((await project.json("status")).changes.findings.flatMap((each) => each.path ?? [])).toEqual([
    TEST,
    "test/half.test.js",
  ]);
  expect((await project.text("log", "audit")).stdout).not.toContain("amend");
});

test("each path is ruled on by its worktree, and the stop checks those that the turn touched or made", async () => {
  const project = await hookedProject({ ".gitignore": "trees/\n" });
  const inner = path.join(project.root, "trees/task");
  project.git("worktree", "add", "-qb", "task", inner);
  const agent = claudeIn({ ...project, root: inner });
  await agent.prompt();
  const denied = await agent.begin("Write", { file_path: path.join(project.root, TEST), content: "" });
  expect(denied.told).toMatch(/In the worktree .*my project:.*rule frozen-file/s);
  expect(await agent.shell("echo 'exports.half = () => 0;' > ../../src/half.js")).toEqual(QUIET);
  await agent.script(`git worktree add -q ../made && cd ../made && : > ${TEST} && git commit -qam Gone`);
  expect((await agent.stop()).told).toMatch(/my project:.*fail now:\n- half.*made:.*undo test\/add/s);
});

test("a worktree that the turn made is checked though the agent's own has nothing to say", async () => {
  const agent = claudeIn(await hookedProject());
  await agent.prompt();
  await agent.script(`git worktree add -q ../made && cd ../made && : > ${TEST} && git commit -qam Gone`);
  expect((await agent.stop()).told).toMatch(/made:.*undo test\/add/s);
});

test("the hooks rebuild state that is damaged or collected, and lose no freeze by it", async () => {
  const project = await hookedProject();
  project.write({ [TEST]: PERSONS });
  await project.json("freeze");
  const agent = claudeIn(project);
  await agent.prompt();
  const state = path.join(project.root, ".git/fairgreen");
  const damage = (pattern) => {
    for (const file of fs.readdirSync(state, { recursive: true }).filter((name) => pattern.test(name)))
      fs.writeFileSync(path.join(state, file), "{ cut off");
  };
  const expectFrozen = async () =>
    expect((await agent.write(TEST, "")).told).toMatch(/rule frozen-file.*fairgreen thaw/);
  damage(/^worktrees.*\.json$|prepared\.json$/);
  await expectFrozen();
  expect(await agent.stop()).toEqual(QUIET);
  damage(/\.jsonl?$|lock\/lock$/);
  await expectFrozen();
  expect((await agent.stop()).notice).toContain("was rebuilt");

  project.write({ [TEST]: FILES[TEST] });
  const refs = project.git("for-each-ref", "--format=%(refname)", "refs/fairgreen*").trim().split("\n");
  for (const ref of refs) project.git("update-ref", "-d", ref);
  project.git("gc", "-q", "--prune=now");
  await agent.prompt();
  expect(await agent.shell("ls")).toEqual(QUIET);
  await expectFrozen();
  expect((await agent.stop()).notice).toContain("collected");
});
