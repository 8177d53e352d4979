import { spawn } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { setTimeout } from "node:timers/promises";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { patchOf } from "../heal/shop.ts";
import { linkPrograms } from "../hooks/agent.ts";
import {
  belongings,
  expectExit,
  PATIENTLY,
  processesNaming,
  projectAtWork,
  SHELL_SUITE,
  WITHOUT_SANDBOX,
} from "./shop.ts";

/** For each kind of command. Only a kill that ends a running process counts. */
const KILLS = Number(process.env.KILLS ?? 3);
const SEED = Number(process.env.KILL_SEED ?? 10);

const TEST = "test/answer.sh";
const [OLD, HEALED] = [SHELL_SUITE[TEST], SHELL_SUITE[TEST].replace("42", "41")];
const FILES = { ...SHELL_SUITE, answer: "41\n", "mend.sh": "echo 42 > answer\n" };

/** A step that is the command line. `mayBecome` gives the other text that a file may have after it. */
function command(project, exit, args, mayBecome = {}) {
  return {
    name: args.slice(0, 2).join(" "),
    mayBecome,
    start: (env) => project.start(args, { env }),
    finish: () => expectExit(project, exit, args),
  };
}

/** A step that is one of Claude Code's events. */
function hook(project, event, fields, check) {
  const { command } = JSON.parse(project.read(".claude/settings.json")).hooks[event].at(-1).hooks[0];
  const payload = { session_id: "s", cwd: project.root, hook_event_name: event, permission_mode: "default", ...fields };
  function start(env) {
    const child = spawn("sh", ["-c", command], { cwd: project.root, env: { ...project.env, ...env }, detached: true });
    // The shell, and the hook below it.
    child.kill = (signal) => child.exitCode === null && process.kill(-child.pid, signal);
    let said = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (said += text));
    child.stdin.on("error", () => {}).end(JSON.stringify(payload));
    return { child, done: new Promise((resolve) => child.on("close", (exit) => resolve({ exit, said }))) };
  }
  async function finish() {
    const { exit, said } = await start().done;
    expect(exit, `${event}: ${said}`).toBe(0);
    check(JSON.parse(said));
  }
  return { name: event, mayBecome: {}, start, finish };
}

/** A first command has the most to write. */
function forgetSometimes(project, round) {
  if (round % 3 === 0)
    fs.rmSync(path.join(project.root, ".git/fairgreen"), { recursive: true, force: true, maxRetries: 5 });
}

/** Each gives its steps without end, and checks what they did. */
const KINDS = {
  async *freeze(project) {
    for (let round = 0; ; round++) {
      forgetSometimes(project, round);
      yield command(project, 0, ["freeze"]);
    }
  },
  async *run(project) {
    for (let round = 0; ; round++) {
      forgetSometimes(project, round);
      project.write({ answer: round % 2 ? "41\n" : "42\n" });
      yield command(project, round % 2, ["run"]);
    }
  },
  async *fix(project) {
    for (let round = 0; ; round++) {
      forgetSometimes(project, round);
      project.write({ answer: "41\n" });
      yield command(project, 0, ["fix", "--fixer", "sh mend.sh"], { answer: "42\n" });
      expect(project.read("answer")).toBe("42\n");
    }
  },
  async *heal(project) {
    const patch = patchOf(project, { [TEST]: HEALED });
    for (;;) {
      // One run allows only so many heals.
      const [{ id: cluster }] = (await project.json("run")).clusters;
      await project.json("triage", cluster, "maintenance");
      const args = ["heal", "start", cluster, "--patch", patch];
      let id = null;
      const finish = async () => {
        const started = await project.json(...args);
        // The killed one may have got as far.
        id =
          started.id ??
          (await project.json("heal", "list")).campaigns.find(({ state }) => state === "awaiting-review")?.id;
        expect(id, JSON.stringify(started)).toBeDefined();
      };
      yield { ...command(project, 0, args), finish };
      for (const [verb, state, text] of [
        ["approve", "verified", HEALED],
        ["revert", "reverted", OLD],
      ]) {
        const finish = async () => {
          const reply = await project.json("heal", verb, id);
          const now = reply.error?.code === "CAMPAIGN_STATE" ? await project.json("heal", "show", id) : reply;
          expect([now.state, project.read(TEST)], JSON.stringify(reply)).toEqual([state, text]);
        };
        yield { ...command(project, 0, ["heal", verb, id], { [TEST]: text }), finish };
      }
    }
  },
  async *hooks(project) {
    linkPrograms(path.join(project.scratch, "bin"));
    project.env.PATH = `${path.join(project.scratch, "bin")}:${project.env.PATH}`;
    await expectExit(project, 0, ["hooks", "install", "claude"]);
    const allows = (reply) =>
      expect(reply.decision ?? reply.hookSpecificOutput?.permissionDecision, JSON.stringify(reply)).toBeUndefined();
    for (let round = 0; ; round++) {
      project.write({ answer: "42\n" });
      yield hook(project, "UserPromptSubmit", { prompt: "Go on." }, allows);
      const content = `${round % 2 ? 41 : 42} in round ${round}\n`;
      const call = {
        tool_name: "Write",
        tool_input: { file_path: path.join(project.root, "answer"), content },
        tool_use_id: `${round}`,
      };
      yield hook(project, "PreToolUse", call, allows);
      project.write({ answer: content });
      yield hook(project, "PostToolUse", { ...call, tool_response: {} }, allows);
      const refuses = (reply) => expect(reply.decision, JSON.stringify(reply)).toBe("block");
      yield hook(project, "Stop", {}, round % 2 ? refuses : allows);
    }
  },
};

test.for(Object.keys(KINDS))(
  "SIGKILL at seeded moments of %s harms nothing, and the next command works",
  { timeout: 300_000 + 10_000 * KILLS },
  async (kind) => {
    const project = projectAtWork(FILES);
    const moments = fc.sample(fc.noBias(fc.integer({ min: 150, max: 1000 })), { seed: SEED, numRuns: 10 * KILLS + 10 });
    /** By step, how long its last run took that nothing had cut short. */
    const durations = new Map();
    let kills = 0;
    for await (const { name, start, finish, mayBecome } of KINDS[kind](project)) {
      if (kills === KILLS) break;
      const startedAt = performance.now();
      if (!durations.has(name)) {
        await finish();
        durations.set(name, performance.now() - startedAt);
        continue;
      }
      const [before, moment] = [belongings(project), moments.pop()];
      expect(moment, "too many commands ended before their kill").toBeDefined();
      const { child, done } = start(moments.length % 2 ? WITHOUT_SANDBOX : {});
      await Promise.race([setTimeout((moment * durations.get(name)) / 1000), done]);
      child.kill("SIGKILL");
      await done;
      const wasKilled = child.signalCode === "SIGKILL";
      // The aim follows the command's pace, and creeps up so that its last moments are hit too.
      durations.set(name, wasKilled ? 1.03 * durations.get(name) : performance.now() - startedAt);
      if (wasKilled) kills++;
      const unharmed = (when) => {
        const now = belongings(project);
        for (const [file, text] of Object.entries(mayBecome)) {
          if (now[file] === before[file].replace(/ .*/s, () => ` ${text}`)) now[file] = before[file];
        }
        expect(now, `${when} kill ${kills} of ${name}, with seed ${SEED}`).toEqual(before);
      };
      unharmed("after");
      await finish();
      unharmed("after the command that followed");
    }
    project.git("fsck", "--no-dangling");
    await vi.waitFor(() => expect(processesNaming(project.scratch)).toEqual([]), PATIENTLY);
  },
);
