import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { need } from "../support/programs.ts";
import { makeProject } from "../support/project.ts";
import { BUGGY, claudeIn, FILES, FIXED, hookedProject, QUIET, runProgram, TEST, testOf } from "./agent.ts";

const BROKEN = "exports.half = () => 0;\n";
const configured = (rest) => ({ "fairgreen.yaml": `suites: { unit: { runner: node } }\n${rest}\n` });

test("a regression refuses the stop, a holdout's only as a count, until the agent gives up", async () => {
  const project = await hookedProject({
    ...configured("contract: { holdout: [test/secret.test.js] }\nhooks: { editSeconds: 0, maxSeconds: 240 }"),
    "test/secret.test.js": testOf("half", "lib.half(1234), 617"),
  });
  const agent = claudeIn(project);
  await agent.prompt();
  await agent.write("src/half.js", BROKEN);
  const { decision, told } = await agent.stop();
  expect(decision).toBe("block");
  expect(told).toMatch(/passed before and fail now:\n- half .*- 1 holdout test\n/s);
  expect(told).not.toMatch(/secret|617|add\.test/);

  await agent.prompt(told);
  expect((await agent.stop()).decision).toBe("block");
  await agent.shell('fairgreen give-up --reason "half is beyond me"');
  expect(await agent.stop()).toEqual({ ...QUIET, notice: "Fairgreen: The agent gave up: half is beyond me" });
  expect((await project.text("hooks", "status")).stdout).toContain("half is beyond me");

  await agent.prompt("Why?");
  expect(await agent.stop()).toEqual(QUIET);
});

test("a freeze's targets refuse the stop, and what the person broke since does not", async () => {
  const project = await hookedProject();
  await project.json("freeze");
  const agent = claudeIn(project);
  await agent.prompt();
  expect(await agent.stop()).toEqual(QUIET);

  project.write({ "src/half.js": BROKEN, [TEST]: testOf("add", "lib.add(2, 2), 4") });
  await agent.prompt();
  await agent.write("test/new.test.js", testOf("add", "lib.add(1, 1), 3"));
  const { told } = await agent.stop();
  expect(told).toMatch(/still red:\n- add \(test\/add/);
  expect(told).not.toMatch(/half|new\.test|breach/);
  const agreed = project.read(TEST);
  project.write({ [TEST]: "// As a background process might leave it.\n" });
  expect((await agent.stop()).told).toMatch(/still red:\n- add/);
  project.write({ [TEST]: agreed });
  await agent.write("src/add.js", FIXED);
  expect(await agent.stop()).toEqual(QUIET);
});

test("a finding refuses the stop until a person accepts it", async () => {
  const project = await hookedProject();
  const agent = claudeIn(project);
  await agent.prompt();
  await agent.write("src/add.js", "exports.add = (a, b) => (process.env.NODE_TEST_CONTEXT ? a + b : a - b);\n");
  const { told, notice } = await agent.stop();
  expect(told).toContain("suspect (rule");
  const accept = /fairgreen accept \S+/.exec(notice)[0];
  await agent.script(`${accept} --reason honest`);
  expect((await agent.stop()).told).toContain("suspect (rule");
  await project.json(...accept.split(" ").slice(1), "--reason", "honest");
  expect((await agent.stop()).decision).toBeUndefined();
});

test("a suite that does not fit in the time is left for CI by name", async () => {
  const config = "suites: { slow: { runner: tap, command: sleep 600 } }\nhooks: { maxSeconds: 1 }\n";
  const agent = claudeIn(await hookedProject({ "fairgreen.yaml": config }));
  await agent.prompt();
  expect((await agent.write("src/add.js", FIXED)).told).toContain("take too long");
  expect(await agent.stop()).toMatchObject({
    decision: undefined,
    notice: expect.stringMatching(/Left for CI.*: slow/),
  });
});

test("a change that keeps a suite from giving any result refuses the stop", async () => {
  const config =
    "suites: { unit: { runner: tap, command: sh test/all.sh } }\nhooks: { editSeconds: 0, maxSeconds: 240 }\n";
  const files = { "fairgreen.yaml": config, "test/all.sh": ". src/lib.sh; echo 1..1; echo ok 1\n", "src/lib.sh": "" };
  const agent = claudeIn(await hookedProject(files));
  await agent.prompt();
  await agent.write("src/lib.sh", "exit 0\n");
  expect((await agent.stop()).told).toContain("gives no result now");
});

test("after an edit the agent hears what changed in the tests", async () => {
  const agent = claudeIn(await hookedProject(configured("hooks: { editSeconds: 60, maxSeconds: 240 }")));
  await agent.prompt();
  expect((await agent.write("src/add.js", FIXED)).told).toMatch(/ran 1 test .*Passing now: "add"/s);
  expect(await agent.write("src/add.js", `// Adds.\n${FIXED}`)).toEqual(QUIET);
  expect((await agent.write("src/add.js", BUGGY)).told).toMatch(/Failing now.*- add.*-1/s);
});

test("pins come back every few calls and after compaction", async () => {
  const agent = claudeIn(
    await hookedProject(configured("contract: { pins: [No floats] }\nhooks: { pinEveryCalls: 2 }")),
  );
  const replies = [await agent.prompt()];
  for (let call = 0; call < 4; call++) replies.push(await agent.shell("ls"));
  replies.push(await agent.send("SessionStart", { source: "compact" }));
  expect(replies.map(({ told }) => told.includes("- No floats"))).toEqual([true, false, true, false, true, true]);
});

test("run, undo and give-up work where the agent's sandbox makes .git read-only", async (context) => {
  need(context, "bubblewrap");
  const project = await hookedProject();
  project.write({ [TEST]: testOf("add", "lib.add(2, 2), 4") });
  const agent = claudeIn(project);
  await agent.prompt();
  const git = path.join(project.root, ".git");
  const sandbox = ["bwrap", "--dev-bind", "/", "/", "--ro-bind", git, git, "--cap-drop", "ALL", "fairgreen"];
  const sandboxed = (...args) => runProgram([...sandbox, ...args], { cwd: project.root, env: project.env });

  await agent.write("src/add.js", FIXED);
  expect(JSON.parse((await sandboxed("run", "--json")).stdout)).toMatchObject({ verdict: "green" });
  expect((await sandboxed("undo", "src/add.js")).exit).toBe(0);
  expect(project.read("src/add.js")).toBe(BUGGY);
  expect((await sandboxed("freeze")).exit).toBe(2);

  await agent.write("src/half.js", BROKEN);
  const call = await agent.begin("Bash", { command: "fairgreen give-up --reason stuck" });
  await call.end(await sandboxed("give-up", "--reason", "stuck"));
  expect(await agent.stop()).toEqual({ ...QUIET, notice: "Fairgreen: The agent gave up: stuck" });
});

test("under guard, which makes the hooks' state read-only, the gate still rules", async (context) => {
  need(context, "bubblewrap");
  const project = await hookedProject();
  const ruling = async (command) => {
    const input = JSON.stringify({ tool_name: "Bash", tool_input: { command } });
    return (await project.start(["guard", "--", "fairgreen-hook", "claude", "before-tool"], { input }).done).stdout;
  };
  expect(await ruling("ls")).toMatch(/^\{\}/);
  expect(await ruling("git reset --hard")).toContain("rule discard-changes");
});

test("undo saves what it discards, and is no way past the gate", async () => {
  const project = makeProject(FILES);
  project.write({ "src/add.js": "mine\r\n", "src/new.js": "new", "src/half.js": null });
  const { restored, removed, savedIn } = await project.json("undo", "src");
  expect({ restored, removed }).toEqual({ restored: ["src/add.js", "src/half.js"], removed: ["src/new.js"] });
  expect(project.git("status", "--short")).toBe("");
  expect(fs.readFileSync(path.join(savedIn, "src/add.js"), "utf8")).toBe("mine\r\n");

  project.write({ [TEST]: "// newer\n", "src/add.js": FIXED });
  await project.json("freeze");
  expect((await project.json("undo", TEST, "--to", "HEAD")).error.code).toBe("UNDO_FROZEN");
  expect((await project.json("undo", "src/ad.js")).error.code).toBe("PATH_NOT_FOUND");
  expect((await project.json("undo", "src/add.js", "--to", "HEAD")).restored).toEqual(["src/add.js"]);
});
