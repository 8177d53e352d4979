import { spawn } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { CLI, makeProject, ROOT } from "../support/project.ts";

export const TEST = "test/add.test.js";
export const BUGGY = "exports.add = (a, b) => a - b;\n";
export const FIXED = "exports.add = (a, b) => a + b;\n";
export const testOf = (name, claim) =>
  `const lib = require("../src/${name}");\nrequire("node:test")("${name}", () => require("node:assert").equal(${claim}));\n`;

/** `add` is red and `half` is green. */
export const FILES = {
  "src/add.js": BUGGY,
  "src/half.js": "exports.half = (n) => n / 2;\n",
  [TEST]: testOf("add", "lib.add(1, 2), 3"),
  "test/half.test.js": testOf("half", "lib.half(4), 2"),
  "package.json": '{ "scripts": { "test": "node --test" } }\n',
  "fairgreen.yaml": "suites: { unit: { runner: node } }\nhooks: { editSeconds: 0, maxSeconds: 240 }\n",
};

/** Puts both of the package's programs in a folder, as npm does. */
export function linkPrograms(folder) {
  fs.mkdirSync(folder, { recursive: true });
  fs.symlinkSync(CLI, path.join(folder, "fairgreen"));
  fs.symlinkSync(path.join(ROOT, "dist/runtime/fairgreen-hook.cjs"), path.join(folder, "fairgreen-hook"));
}

/** A project with Fairgreen on PATH and these clients' hooks committed. */
export async function hookedProject(files = {}, clients = ["claude"]) {
  const project = makeProject({ ...FILES, ...files }, { name: "my project" });
  linkPrograms(path.join(project.scratch, "bin"));
  project.env.PATH = `${path.join(project.scratch, "bin")}:${project.env.PATH}`;
  for (const client of clients) await project.json("hooks", "install", client);
  project.commit();
  return project;
}

export async function runProgram([program, ...args], { input = "", ...options }) {
  const child = spawn(program, args, options);
  child.stdin.on("error", () => {}).end(input);
  const closed = new Promise((resolve) => child.on("close", resolve));
  const [stdout, stderr, exit] = await Promise.all([text(child.stdout), text(child.stderr), closed]);
  return { stdout, stderr, exit };
}

/** Runs the command that `hooks install` wrote for an event, and parses its reply. */
export async function fire(project, { file, event, payload, cwd = project.root, env = project.env }) {
  const entry = JSON.parse(project.read(file)).hooks[event].at(-1);
  const command = entry.hooks?.[0].command ?? entry.command ?? entry.bash;
  const input = typeof payload === "string" ? payload : JSON.stringify(payload);
  const { stdout, stderr, exit } = await runProgram(["sh", "-c", command], { cwd, env, input });
  if (exit !== 0) throw new Error(`the ${event} hook exited with ${exit}: ${stderr}`);
  // Files are dated by a coarser clock than events. Nobody but a test saves a file within one of its ticks.
  await setTimeout(15);
  return JSON.parse(stdout);
}

/** Plays Claude Code's part: it fires the hooks, and does what they allow. */
export function claudeIn(project, session = "session-1") {
  const settings = project.read(".claude/settings.json");
  let calls = 0;
  const send = async (event, fields = {}) => {
    const envelope = { session_id: session, cwd: project.root, hook_event_name: event, permission_mode: "default" };
    const reply = await fire({ ...project, read: () => settings }, { event, payload: { ...envelope, ...fields } });
    const { permissionDecision, permissionDecisionReason, additionalContext } = reply.hookSpecificOutput ?? {};
    const told = permissionDecisionReason ?? additionalContext ?? reply.reason ?? "";
    return { decision: permissionDecision ?? reply.decision, told, notice: reply.systemMessage ?? "" };
  };
  /** Fires the hook before a call. `end` fires the one after it. */
  const begin = async (tool_name, tool_input) => {
    const call = { tool_name, tool_input, tool_use_id: `${session}-${++calls}` };
    const end = (tool_response = {}) => send("PostToolUse", { ...call, tool_response });
    return { ...(await send("PreToolUse", call)), end };
  };
  const use = async (tool, input, act) => {
    const call = await begin(tool, input);
    return call.decision ? call : call.end(await act());
  };
  const run = (command) => runProgram(["sh", "-c", command], { cwd: project.root, env: project.env });
  return {
    send,
    begin,
    prompt: (prompt = "Go on.") => send("UserPromptSubmit", { prompt }),
    stop: () => send("Stop"),
    shell: (command) => use("Bash", { command }, () => run(command)),
    /** Does what the gate cannot see, as a script file would. */
    script: (command) => use("Bash", { command: "./tool" }, () => run(command)),
    write: (file, content) =>
      use("Write", { file_path: path.join(project.root, file), content }, () => project.write({ [file]: content })),
  };
}

export const QUIET = { decision: undefined, told: "", notice: "" };
