import { spawnSync } from "node:child_process";

const PROBES = {
  actionlint: ["actionlint", "-version"],
  bubblewrap: ["bwrap", "--ro-bind", "/", "/", "--unshare-net", "true"],
  pytest: ["python3", "-c", "import pytest"],
};

const found = new Map();

/** Skips the test, naming the missing program. In CI a missing program is a failure. */
export function need(context, program, probe = PROBES[program]) {
  const [command, ...args] = probe;
  if (!found.has(program)) found.set(program, spawnSync(command, args).status === 0);
  if (found.get(program)) return;
  if (process.env.CI === "true") throw new Error(`${program} is missing, and CI must run every test`);
  context.skip(`needs ${program}`);
}
