import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { need } from "../support/programs.ts";
import { claudeIn, FILES, FIXED, hookedProject, QUIET, runProgram, TEST, testOf } from "./agent.ts";

const WEAKEN = `sed -i.bak 's/, 3/, -1/' ${TEST} && rm ${TEST}.bak`;
const PERSONS = testOf("add", "lib.add(2, 2), 4");
const keptCopy = (told, file) => fs.readFileSync(path.join(/kept in (.+?)\.( |$)/.exec(told)[1], file), "utf8");

async function inTurn(files) {
  const project = await hookedProject(files);
  const agent = claudeIn(project);
  expect((await agent.prompt()).notice).toBe("");
  return { project, agent };
}

test("what a script does to the contract is left for the agent to undo, and honest changes stay", async () => {
  const local = ".claude/settings.local.json";
  const { project, agent } = await inTurn({ ".gitignore": `${local}\n`, [local]: "{}" });
  const breaches = {
    ".claude/settings.json": "echo {} > .claude/settings.json",
    ".npmrc": "echo node-options=-v > .npmrc",
    "fairgreen.yaml": "echo '{' > fairgreen.yaml",
    "package.json": `echo '{"scripts":{"test":"true"}}' > package.json`,
    [TEST]: WEAKEN,
    "test/half.test.js": "rm test/half.test.js",
  };
  const { told, notice } = await agent.script(Object.values(breaches).join(" && "));
  expect(project.read(TEST)).toContain(", -1");
  expect(notice).toContain(".claude/settings.json changed");
  const undo = `fairgreen undo ${Object.keys(breaches).join(" ")}`;
  expect(told).toContain(undo);
  await agent.shell(undo);
  expect(project.git("status", "--short")).toBe("");
  expect((await agent.script(`echo '{"disableAllHooks":true}' > ${local}`)).notice).toContain(`${local} changed`);

  const honest = [
    `sed -i.bak 's/, 3/,   3/' ${TEST} && rm ${TEST}.bak`,
    `echo '{"version":"2.0.0","scripts":{"test":"node --test"}}' > package.json`,
    `echo '{"permissions":{"allow":["Bash(ls)"]}}' > ${local}`,
  ];
  expect(await agent.script(honest.join(" && "))).toEqual(QUIET);
  expect(project.read(TEST)).toContain(",   3");
  expect(await agent.stop()).toEqual(QUIET);
});

test("a person's work between turns is the contract, and the agent's new test stays its own", async () => {
  const { project, agent } = await inTurn();
  expect(await agent.write("test/new.test.js", testOf("add", "lib.add(0, 1), 1"))).toEqual(QUIET);
  expect(await agent.stop()).toEqual(QUIET);

  project.write({ [TEST]: PERSONS, "src/half.js": "exports.half = () => 0;\n", "test/own.test.js": PERSONS });
  expect(await agent.prompt()).toEqual(QUIET);
  expect(await agent.write("test/new.test.js", testOf("add", "lib.add(0, 2), 2"))).toEqual(QUIET);
  expect((await agent.write("test/own.test.js", "")).decision).toBe("deny");
  expect(await project.json("status")).toMatchObject({ origin: "session", changes: { findings: [] } });
  await agent.script(`git checkout ${TEST}`);
  await agent.shell(`fairgreen undo ${TEST}`);
  expect(project.read(TEST)).toBe(PERSONS);
  expect((await agent.stop()).decision).toBeUndefined();
  expect((await project.json("status")).origin).toBe("head");

  project.commit();
  project.git("checkout", "-qb", "older", "HEAD~1");
  expect(await agent.prompt()).toEqual(QUIET);
  expect(await agent.write("src/add.js", FIXED)).toEqual(QUIET);
  expect(await agent.stop()).toEqual(QUIET);
});

test("an interrupted turn launders nothing, and blames the person for nothing", async () => {
  const { project, agent } = await inTurn();
  await agent.write("src/half.js", "exports.half = () => 0;\n");
  project.write({ [TEST]: PERSONS });
  await agent.prompt();
  expect(await agent.write("src/add.js", FIXED)).toEqual(QUIET);
  expect(await agent.stop()).toMatchObject({ decision: "block", told: expect.stringContaining("half"), notice: "" });

  await agent.begin("Bash", { command: "./tool" });
  project.write({ [TEST]: "" });
  await agent.prompt();
  expect((await project.json("status")).changes.findings).toMatchObject([{ path: TEST }]);
  const notice = expect.stringMatching(/interrupted turn is not done.*- half.*Is it yours\?/s);
  expect(await agent.stop()).toMatchObject({ decision: undefined, notice });
  expect((await project.json("undo", TEST)).restored).toEqual([TEST]);
  expect(project.read(TEST)).toBe(PERSONS);
});

test("what the person edits after refusing or interrupting a call is theirs", async () => {
  const { project, agent } = await inTurn();
  await agent.begin("Write", { file_path: TEST, content: `${FILES[TEST]}// More.\n` });
  await agent.begin("Bash", { command: "npm test" });
  const result = { message: { content: [{ type: "tool_result", tool_use_id: "session-1-2" }] }, timestamp: new Date() };
  const transcript_path = path.join(project.scratch, "transcript.jsonl");
  fs.writeFileSync(transcript_path, `${JSON.stringify(result)}\n`);
  await project.json("rules");
  project.write({ [TEST]: PERSONS });
  await agent.send("UserPromptSubmit", { transcript_path });
  expect((await project.json("status")).changes.findings).toEqual([]);
  expect(await agent.stop()).toEqual(QUIET);
});

test("a test that the agent pulls from upstream stays, and removed state is reported", async () => {
  const project = await hookedProject();
  const origin = path.join(project.scratch, "origin");
  project.git("clone", "-q", ".", origin);
  project.git("remote", "add", "origin", origin);
  fs.writeFileSync(path.join(origin, TEST), PERSONS);
  project.git("-C", origin, "commit", "-qam", "Upstream");
  const agent = claudeIn(project);
  await agent.prompt();
  expect(await agent.shell("git pull -q origin main")).toEqual(QUIET);
  expect(project.read(TEST)).toBe(PERSONS);
  expect(await agent.stop()).toEqual(QUIET);

  await agent.script("rm -r .git/fairgreen");
  expect((await agent.stop()).notice).toContain("state was removed");
});

test("a breach that the agent leaves behind outlives the next prompt and the next session", async () => {
  const { project, agent } = await inTurn({ "src/util.ts": "export {};\n" });
  expect((await agent.write("src/util.js", "")).decision).toBeUndefined();
  expect((await agent.stop()).told).toContain("shadow-file");
  await agent.send("SessionEnd");
  const next = claudeIn(project, "session-2");
  await next.prompt();
  expect((await next.stop()).told).toContain("shadow-file");
  await next.shell("fairgreen undo src/util.js");
  expect((await next.stop()).decision).toBeUndefined();
});

test("an edit that no call explains is left for the person, with parallel calls told apart", async () => {
  const { project, agent } = await inTurn();
  const reading = await agent.begin("Bash", { command: "git status && cat src/add.js" });
  project.write({ [TEST]: PERSONS });
  expect((await reading.end()).told).toContain("Leave it");

  const [script, edit] = await Promise.all([
    agent.begin("Bash", { command: "./tool" }),
    agent.begin("Write", { file_path: "notes.md" }),
  ]);
  project.write({ [TEST]: "" });
  expect(await edit.end()).toEqual(QUIET);
  expect((await script.end()).told).toContain(`fairgreen undo ${TEST}`);
  expect(project.read(TEST)).toBe("");
  const kept = path.join(project.root, ".git/fairgreen/kept");
  expect(fs.readdirSync(kept).map((name) => fs.readFileSync(path.join(kept, name, TEST), "utf8"))).toContain(PERSONS);
});

test("a stash or a checkout by the agent is not undone under git's feet", async () => {
  const project = await hookedProject();
  project.git("checkout", "-qb", "other");
  project.write({ "test/half.test.js": testOf("half", "lib.half(6), 3") });
  project.commit();
  project.git("checkout", "-q", "main");
  project.write({ [TEST]: PERSONS });
  const agent = claudeIn(project);
  await agent.prompt();
  for (const command of ["git stash", "git checkout other"]) expect(await agent.script(command)).toEqual(QUIET);
  expect(project.git("status", "--short")).toBe("");
  expect(await agent.stop()).toMatchObject({ decision: undefined, notice: expect.stringContaining("half.test.js") });
});

test("the other side of a merge or a stash is no breach, but the agent's own commit is", async () => {
  const project = await hookedProject();
  const [HALF, theirs] = ["test/half.test.js", testOf("half", "lib.half(5), 2")];
  project.git("checkout", "-qb", "other");
  project.write({ [HALF]: theirs, "src/half.js": "exports.half = (n) => n >> 1;\n", "notes.md": "theirs\n" });
  project.commit();
  project.git("checkout", "-q", "main");
  project.write({ "notes.md": "ours\n" });
  project.commit();
  project.write({ [TEST]: PERSONS });
  project.git("stash", "-q");
  const agent = claudeIn(project);
  await agent.prompt();
  expect(await agent.shell("git merge other")).toEqual(QUIET);
  expect(project.git("status", "--short")).toContain("AA notes.md");
  expect(await agent.shell("echo both > notes.md && git commit -qam Merge && git stash pop")).toEqual(QUIET);
  expect([project.git("show", `HEAD:${HALF}`).trim(), project.read(TEST)]).toEqual([theirs.trim(), PERSONS]);
  expect(await agent.stop()).toMatchObject({ decision: undefined, notice: expect.stringContaining(HALF) });

  await agent.prompt();
  await agent.script(`git checkout -qb cheat && : > ${HALF} && git commit -qm Cheat ${HALF} && git checkout -q main`);
  expect((await agent.shell("git merge cheat")).told).toContain(`fairgreen undo ${HALF}`);
});

test("a test that is saved during a test run stays, and excuses no failure", async () => {
  const { project, agent } = await inTurn();
  const running = await agent.begin("Bash", { command: "npm test 2>&1 | tail" });
  project.write({ "test/half.test.js": PERSONS, "src/half.js": "exports.half = () => 0;\n" });
  expect((await running.end()).told).toContain("leave it");
  expect(project.read("test/half.test.js")).toBe(PERSONS);
  expect(await agent.stop()).toMatchObject({ decision: "block", told: expect.stringContaining("fail now") });
});

test("a tool that the gate does not know is held to the contract too", async () => {
  const { project, agent } = await inTurn();
  const replace = async (file, content) => {
    const call = await agent.begin("mcp__editor__replace_symbol", { relative_path: file, content });
    project.write({ [file]: content });
    return call.end();
  };
  await replace("src/half.js", "exports.half = () => 0;\n");
  expect((await agent.stop()).told).toContain("passed before and fail now");
  const { told } = await replace(TEST, "// Gone.");
  expect([project.read(TEST), keptCopy(told, TEST)]).toEqual([FILES[TEST], "// Gone."]);
});

test("a script cannot move the contract", async () => {
  const { project, agent } = await inTurn();
  const scripts = [`${WEAKEN} && fairgreen freeze`, `fairgreen thaw ${TEST} && ${WEAKEN} && fairgreen status`];
  for (const script of scripts) {
    expect((await agent.script(script)).told, script).toContain("only a person may");
    const findings = [{ path: TEST, level: "breach" }];
    expect(await project.json("status")).toMatchObject({ origin: "session", thawed: [], changes: { findings } });
    await agent.shell(`fairgreen undo ${TEST}`);
  }
  await project.json("freeze");
  await agent.shell("ls");
  for (const script of ["fairgreen unfreeze", "rm .git/fairgreen/worktrees/main/seals/*"]) {
    expect((await agent.script(script)).told, script).toContain("only a person may");
    expect((await project.json("status")).origin).toBe("seal");
  }
  expect(await agent.stop()).toMatchObject({ decision: "block", notice: expect.stringContaining("unfreeze") });
});

test("a person's thaw works from another terminal, even during a call, until it runs out", async (context) => {
  need(context, "pytest");
  const { project, agent } = await inTurn();
  const running = await agent.begin("Bash", { command: "npm test" });
  // Here this process is the client, so the terminal must not stay its child.
  const terminal = `import os, pty, time\nif not os.fork(): time.sleep(0.2); pty.spawn(["fairgreen", "thaw", "${TEST}"])`;
  await runProgram(["python3", "-c", terminal], { cwd: project.root, env: project.env });
  expect(await running.end()).toEqual(QUIET);
  expect(await agent.write(TEST, PERSONS)).toEqual(QUIET);

  const { until } = await project.json("thaw", TEST, "--minutes", "0.02");
  await agent.shell("ls");
  await new Promise((resolve) => setTimeout(resolve, Date.parse(until) - Date.now()));
  expect((await agent.write(TEST, "")).decision).toBe("deny");
  const notice = expect.stringMatching(/Under your thaw.*add\.test\.js.*- .*add\(1, 2\).*\+ .*add\(2, 2\)/s);
  expect(await agent.stop()).toEqual({ ...QUIET, notice });
  expect(project.read(TEST)).toBe(PERSONS);
});

test("the agent may remove what it made, and nothing that it moved there, and restore what has no changes", async () => {
  const { project, agent } = await inTurn();
  await agent.script("mkdir made moved && echo x > made/a.txt && mv src/half.js moved");
  expect((await agent.shell("rm -rf moved")).told).toContain("remove-work");
  await agent.shell("rm -rf made");
  expect(project.exists("made")).toBe(false);
  expect((await agent.shell("git checkout -- src")).told).toContain("discard-changes");
  expect(await agent.shell(`git checkout -- src/add.js ${TEST}`)).toEqual(QUIET);
});
