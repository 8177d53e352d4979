import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { Git } from "../src/repo/git.ts";
import { runProcess } from "../src/sandbox/process.ts";
import { makeProject, scratchFolder } from "./support/project.ts";

const shell = (script, cwd, timeoutMs = 60_000) =>
  runProcess({ argv: ["sh", "-c", script], cwd, env: process.env, timeoutMs });

function isRunning(pid) {
  try {
    process.kill(pid, 0);
    return !/\) Z /.test(fs.readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

test.for([
  ["a timeout", "wait", "timeout", 2000],
  ["a normal exit", "true", "exited", 60_000],
])("%s ends the whole process group", async ([, last, end, timeoutMs]) => {
  const folder = scratchFolder();
  const result = await shell(`sleep 600 & echo $! > pid; ${last}`, folder, timeoutMs);
  expect(result.end).toBe(end);
  const pid = Number(fs.readFileSync(path.join(folder, "pid"), "utf8"));
  await vi.waitFor(() => expect(isRunning(pid)).toBe(false), 20_000);
});

test("a descendant listed in group 0 does not make init's children ours", async () => {
  const folder = scratchFolder();
  const bystander = spawn("sleep", ["600"], { detached: true });
  const ended = once(bystander, "exit");
  // The table names no live group but the command's and the bystander's, so a wrong kill hits nothing else.
  const table = `1 0 0\n${bystander.pid} 1 ${bystander.pid}\n$leader 9999998 $leader\n9999999 $leader 0`;
  const ps = `#!/bin/sh\ncd "${folder}"; leader=$(cat pid); echo "${table}" | tee listed`;
  fs.writeFileSync(path.join(folder, "ps"), ps, { mode: 0o755 });
  vi.stubEnv("PATH", `${folder}:${process.env.PATH}`);
  onTestFinished(() => vi.unstubAllEnvs());

  await shell("echo $$ > pid; sleep 600", folder, 1000);
  bystander.kill("SIGTERM");
  expect(fs.existsSync(path.join(folder, "listed"))).toBe(true);
  expect(await ended).toEqual([null, "SIGTERM"]);
});

test("a flood of output keeps its two ends", async () => {
  const { output } = await shell("echo first; head -c 50000000 /dev/zero | tr '\\0' x; echo last", scratchFolder());
  expect(output.length).toBeLessThan(1_000_000);
  expect(output).toMatch(/^first\n/);
  expect(output).toContain("bytes left out");
  expect(output.endsWith("xlast\n")).toBe(true);
});

test("a missing program is told apart from a failing one", async () => {
  const result = await runProcess({ argv: ["no-such-program"], cwd: ".", env: process.env, timeoutMs: 60_000 });
  expect(result).toMatchObject({ end: "no-start", exitCode: null });
});

test("a fetch over an ssh that never answers is ended", async () => {
  const git = new Git(makeProject({}).root, { GIT_SSH_COMMAND: "sleep 1000; :" }).within(200);
  await expect(git.text(["ls-remote", "stalled.invalid:repository"])).rejects.toThrow("had not ended after 0.2 s");
});
