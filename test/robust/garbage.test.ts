import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { claudeIn, FIXED, hookedProject, TEST, testOf } from "../hooks/agent.ts";
import { bugsProject, mend, right } from "../support/bugs.ts";
import { startModel } from "../support/model.ts";
import { makeProject } from "../support/project.ts";
import { startDaemon, until } from "../support/team.ts";
import { expectExit, SHELL_SUITE } from "./shop.ts";

function collect(project) {
  project.git("reflog", "expire", "--expire=now", "--all");
  project.git("gc", "-q", "--prune=now");
}

const refsOf = (project, prefix) =>
  project
    .git("for-each-ref", "--format=%(refname)", `refs/fairgreen+${prefix.replaceAll("/", "+")}+*`)
    .split("\n")
    .filter(Boolean);

test("the hooks work on through a collection after each step, and after one that found their trees unheld", async () => {
  const project = await hookedProject();
  const agent = claudeIn(project);
  const frozen = project.read(TEST);
  project.write({ "notes.txt": "uncommitted" });
  await agent.prompt();
  await agent.write("src/add.js", FIXED);
  await agent.write("src/add.js", `${FIXED}// tidied\n`);
  project.git("commit", "-q", "--amend", "-m", "Reworded");
  collect(project);
  expect((await agent.script(`echo >> ${TEST}; echo broken > ${TEST}`)).told).toContain(`undo ${TEST}`);
  await agent.shell(`fairgreen undo ${TEST}`);
  expect(project.read(TEST)).toBe(frozen);
  collect(project);
  expect((await agent.stop()).decision).toBeUndefined();
  expect(refsOf(project, "held").length).toBeLessThan(5);

  for (const ref of refsOf(project, "held")) project.git("update-ref", "-d", ref);
  const theirs = testOf("add", "lib.add(2, 2), 4");
  project.write({ [TEST]: theirs });
  project.commit();
  collect(project);
  await agent.prompt();
  expect((await agent.shell("ls")).decision).toBeUndefined();
  expect((await agent.shell(`rm ${TEST}`)).decision).toBe("deny");
  expect((await agent.script(`echo broken > ${TEST}`)).told).toContain(`undo ${TEST}`);
  await agent.shell(`fairgreen undo ${TEST}`);
  expect(project.read(TEST)).toBe(theirs);
});

test("a fix of uncommitted work is delivered though git collects while the model thinks", async () => {
  const model = await startModel((request) => {
    collect(project);
    return mend(request);
  });
  const project = makeProject(bugsProject(1, { agent: { model: model.config } }));
  project.write({ "notes.txt": "uncommitted" });
  await expectExit(project, 0, ["fix", "--fixer", "model"]);
  expect(project.read("src/scale1.js")).toBe(right(1));
  expect(refsOf(project, "held/in-use")).toEqual([]);
});

test("a queued fix keeps its commits while it waits, and lets them go if it found nothing to deliver", async () => {
  const project = makeProject(SHELL_SUITE);
  project.write({ "notes.txt": "uncommitted" });
  await expectExit(project, 0, ["fix", "--queue"]);
  project.write({ "notes.txt": null });
  collect(project);
  await startDaemon(project, ["worker"]);
  const states = async () => (await project.json("jobs")).jobs.map(({ state }) => state);
  await until(async () => (await states()).every((state) => state === "done" || state === "parked"));
  expect(await states()).not.toContain("parked");
  await until(() => [...refsOf(project, "held/jobs"), ...refsOf(project, "held/in-use")].length === 0);
  expect(project.git("log", "--all", "--format=%s")).toBe("Snapshot\n");
});

test("a run can be replayed after its commit was amended and collected", async () => {
  const project = makeProject(SHELL_SUITE);
  const { id } = await expectExit(project, 0, ["run"]);
  project.write({ answer: "41\n" });
  project.git("commit", "-qa", "--amend", "-m", "Changed");
  collect(project);
  await expectExit(project, 0, ["replay", `.git/fairgreen/runs/${id}`]);
});

test("refs under their earlier names keep their seal, and a mirror gets no uncommitted file", async () => {
  const project = makeProject(SHELL_SUITE);
  project.write({ "notes.txt": "uncommitted" });
  await expectExit(project, 0, ["freeze"]);
  const notes = project.git("hash-object", "notes.txt").trim();
  const refs = [...refsOf(project, "seals"), ...refsOf(project, "state")];
  for (const ref of refs) {
    project.git("update-ref", ref.replaceAll("+", "/"), ref);
    project.git("update-ref", "-d", ref);
  }
  fs.rmSync(path.join(project.root, ".git/fairgreen/refs-moved"), { force: true });
  project.write({ "notes.txt": null });
  collect(project);
  await expectExit(project, 0, ["run"]);
  expect([...refsOf(project, "seals"), ...refsOf(project, "state")]).toEqual(refs);
  collect(project);
  expect(project.git("cat-file", "blob", notes)).toBe("uncommitted");

  const remote = path.join(project.scratch, "remote.git");
  project.git("init", "-q", "--bare", remote);
  project.git("push", "-q", "--mirror", remote);
  expect(project.git("-C", remote, "cat-file", "--batch-all-objects", "--batch-check")).not.toContain(notes);
});

test("a worktree's seal outlives a collection in another, is not pushed, and goes with the worktree", async () => {
  const project = makeProject(SHELL_SUITE);
  const [linked, remote] = ["linked", "remote.git"].map((name) => path.join(project.scratch, name));
  project.git("worktree", "add", "-q", linked);
  fs.appendFileSync(path.join(linked, "test/answer.sh"), "# sealed, and never committed\n");
  await expectExit(project, 0, ["freeze"], { cwd: linked });
  fs.appendFileSync(path.join(linked, "test/answer.sh"), "exit 0\n");
  collect(project);
  expect((await project.start(["run", "--json"], { cwd: linked }).done).stdout).toContain('"verdict": "breach"');
  project.git("init", "-q", "--bare", remote);
  for (const all of ["--all", "--tags", "--mirror"]) project.git("push", "-q", remote, all);
  expect(project.git("ls-remote", remote)).not.toContain("refs/fairgreen");

  project.git("worktree", "remove", "--force", linked);
  await expectExit(project, 0, ["run"]);
  expect(refsOf(project, "seals")).toEqual([]);
});
