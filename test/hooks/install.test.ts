import fs from "node:fs";
import path from "node:path";
import { parse } from "jsonc-parser";
import { expect, test } from "vitest";
import { makeProject, ROOT, scratchFolder } from "../support/project.ts";
import { claudeIn, FILES, fire, hookedProject, linkPrograms, runProgram, TEST } from "./agent.ts";

const SETTINGS = ".claude/settings.json";
const OWN_HOOK = { matcher: "Edit", hooks: [{ type: "command", command: "prettier" }] };
const COMMENTED = `\uFEFF{\r\n\t// Mine.\r\n\t"hooks": {\r\n\t\t"Stop": [${JSON.stringify(OWN_HOOK)}]\r\n\t}\r\n}\r\n`;

test("install merges and repeats, and uninstall takes out exactly what was added", async () => {
  const project = makeProject({ ...FILES, [SETTINGS]: COMMENTED });
  await project.json("hooks", "install", "claude");
  const installed = project.read(SETTINGS);
  expect(installed).toMatch(/^\uFEFF\{\r\n\t\/\/ Mine\./);
  expect(installed).not.toMatch(/[^\r]\n|\n /);
  expect(installed).not.toContain(project.scratch);
  expect(parse(installed.slice(1)).hooks.Stop).toEqual([OWN_HOOK, expect.anything()]);
  expect((await project.json("hooks", "install", "claude")).changed).toBe(false);
  await project.json("hooks", "uninstall", "claude");
  expect(project.read(SETTINGS)).toBe(COMMENTED);

  project.write({ [SETTINGS]: installed.replace("// Mine.", '// Mine.\r\n\t"model": "m",') });
  project.commit();
  await project.json("hooks", "uninstall", "claude");
  expect(project.read(SETTINGS)).toContain("// Mine.");
  expect(parse(project.read(SETTINGS).slice(1))).toEqual({ model: "m", hooks: { Stop: [OWN_HOOK] } });
  expect((await project.json("status")).changes.findings).toEqual([]);

  project.write({ [SETTINGS]: "{ broken" });
  expect((await project.json("hooks", "install", "claude")).error.code).toBe("HOOK_SETTINGS_INVALID");
  expect((await project.json("status")).changes.findings).toMatchObject([{ rule: "hook-settings" }]);
});

test("a file that install made is gone after uninstall, for a teammate too", async () => {
  const project = await hookedProject({}, ["copilot", "opencode"]);
  fs.rmSync(path.join(project.root, ".git/fairgreen"), { recursive: true });
  for (const client of ["copilot", "opencode"]) await project.json("hooks", "uninstall", client);
  expect([".github", ".opencode"].filter(project.exists)).toEqual([]);
});

test("doctor names an event that installed hooks lack, and an install adds it", async () => {
  const project = await hookedProject({}, ["cursor"]);
  const settings = JSON.parse(project.read(".cursor/hooks.json"));
  settings.hooks.postToolUseFailure = [{ command: "./mine" }];
  project.write({ ".cursor/hooks.json": JSON.stringify(settings) });
  expect((await project.text("doctor")).stdout).toMatch(
    /no hook for postToolUseFailure\s+Run `fairgreen hooks install cursor/,
  );
  await project.json("hooks", "install", "cursor");
  expect((await project.json("hooks", "status")).clients.flatMap(({ missingEvents }) => missingEvents)).toEqual([]);
});

test("install says how to commit settings that git ignores", async () => {
  const project = makeProject({ ...FILES, ".gitignore": ".claude\n" });
  expect((await project.json("hooks", "install", "claude")).isIgnored).toBe(true);
  project.git("add", "--force", SETTINGS);
  expect((await project.json("hooks", "install", "claude")).isIgnored).toBe(false);
});

test("a client that shows no notice has the agent say that Fairgreen is not installed", async () => {
  const project = makeProject(FILES);
  await project.json("hooks", "install", "cursor");
  const start = { file: ".cursor/hooks.json", event: "sessionStart", cwd: project.root, payload: {} };
  expect((await fire(project, start)).additional_context).toMatch(/not installed.*Tell the person/);
});

test("the committed command works from a subfolder and in a new worktree, and says when it is not installed", async () => {
  const project = makeProject(FILES, { name: "it's $mine" });
  expect((await project.json("hooks", "install", "claude")).programFound).toBe(false);
  project.commit();
  const send = (event, cwd, payload = {}) =>
    fire(project, { file: SETTINGS, event, cwd, payload: { cwd, ...payload } });
  expect((await send("UserPromptSubmit", project.root)).systemMessage).toContain("not installed");

  linkPrograms(path.join(project.root, "node_modules/.bin"));
  const worktree = path.join(project.scratch, "new worktree");
  project.git("worktree", "add", "-qb", "new", worktree);
  for (const root of [project.root, worktree]) {
    const payload = { tool_name: "Bash", tool_input: { command: "rm add.test.js" } };
    expect(JSON.stringify(await send("PreToolUse", path.join(root, "test"), payload))).toContain("rule frozen-file");
  }
});

const CALLS = {
  codex: [
    ".codex/hooks.json",
    "PreToolUse",
    (file) => ({ tool_name: "apply_patch", tool_input: { command: `*** Delete File: ${file}` } }),
  ],
  gemini: [
    ".gemini/settings.json",
    "BeforeTool",
    (file) => ({ tool_name: "run_shell_command", tool_input: { command: `rm ../${file}`, dir_path: "src" } }),
  ],
  copilot: [
    ".github/hooks/fairgreen.json",
    "preToolUse",
    (path) => ({ toolName: "create", toolArgs: JSON.stringify({ path }) }),
  ],
  cursor: [
    ".cursor/hooks.json",
    "preToolUse",
    (path) => ({ conversation_id: "c", tool_name: "Delete", tool_input: { path } }),
  ],
};
const reason = expect.stringContaining("rule frozen-file");
const DENIALS = {
  codex: {
    hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: "deny", permissionDecisionReason: reason },
  },
  gemini: { decision: "deny", reason },
  copilot: { permissionDecision: "deny", permissionDecisionReason: reason },
  cursor: { permission: "deny", user_message: reason, agent_message: reason },
};

test("each client is answered in its dialect, and once only", async () => {
  const project = await hookedProject();
  const viaClaude = { timestamp: "2026-01-01T00:00:00Z", tool_name: "Write", tool_input: { path: TEST } };
  const asCopilot = () => fire(project, { file: SETTINGS, event: "PreToolUse", payload: viaClaude });
  expect(await asCopilot()).toEqual(DENIALS.copilot);
  for (const [client, [file, event, payloadFor]] of Object.entries(CALLS)) {
    await project.json("hooks", "install", client);
    expect(await fire(project, { file, event, payload: payloadFor(TEST) }), client).toEqual(DENIALS[client]);
    expect(await fire(project, { file, event, payload: payloadFor("src/add.js") }), client).toEqual({});
  }
  expect(await asCopilot()).toEqual({});

  expect((await project.json("hooks", "install", "vscode")).changed).toBe(false);
  const tool = { tool_name: "run_in_terminal", tool_use_id: "1", tool_input: { command: `rm ${TEST}` } };
  const payload = { ...viaClaude, ...tool, hook_event_name: "PreToolUse" };
  expect(await fire(project, { file: CALLS.copilot[0], event: "preToolUse", payload })).toEqual(DENIALS.codex);
  expect(await fire(project, { file: SETTINGS, event: "PreToolUse", payload })).toEqual({});
  const { clients } = await project.json("hooks", "status");
  const fired = clients.filter(({ lastFiredAt }) => lastFiredAt).map(({ client }) => client);
  expect(fired).toEqual([...Object.keys(CALLS), "vscode"]);
});

test("unreadable input and a bad config are denials", async () => {
  const project = await hookedProject({ "fairgreen.yaml": "suits: {}\n" });
  const denial = async (payload) =>
    (await fire(project, { file: SETTINGS, event: "PreToolUse", payload })).hookSpecificOutput;
  for (const payload of ["", "{", "null", "{}", { tool_name: "Bash", tool_input: { command: 1 } }]) {
    expect((await denial(payload)).permissionDecision).toBe("deny");
  }
  const call = { tool_name: "Bash", tool_input: { command: "ls" } };
  expect((await denial(call)).permissionDecisionReason).toContain('unknown key "suits"');
  project.write({ "fairgreen.yaml": FILES["fairgreen.yaml"] });
  expect(await denial(call)).toBeUndefined();
});

test("a crash denies", async () => {
  const program = path.join(scratchFolder(), "fairgreen-hook.cjs");
  fs.copyFileSync(path.join(ROOT, "dist/runtime/fairgreen-hook.cjs"), program);
  const { exit, stderr } = await runProgram([process.execPath, program, "codex", "before-tool"], { env: {} });
  expect({ exit, stderr }).toEqual({ exit: 2, stderr: expect.stringContaining("crashed") });
});

test("a user's own gate rules are listed, applied and narrowed", async () => {
  const project = await hookedProject({
    "fairgreen.yaml": `${FILES["fairgreen.yaml"]}
gate:
  rules:
    no-publish: { command: npm publish, reason: Releases come from CI. }
    migrations: { paths: [db], reason: Add a new one. }
rules: { migrations: { exempt: [db/new] }, discard-changes: off }\n`,
  });
  expect((await project.json("rules")).rules).toContainEqual(
    expect.objectContaining({ id: "no-publish", effect: "deny" }),
  );
  const agent = claudeIn(project);
  const ruling = async (command) => (await agent.begin("Bash", { command })).told;
  expect(await ruling("sudo npm --dry-run publish")).toMatch(/rule no-publish.*Releases come from CI/);
  expect(await ruling("touch db/1.sql")).toContain("rule migrations");
  expect(await ruling("touch db/new/2.sql && npm test && git clean -f src")).toBe("");
});
