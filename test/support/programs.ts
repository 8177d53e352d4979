import { spawnSync } from "node:child_process";
import os from "node:os";
import path from "node:path";

/** What the toolchains need in an otherwise bare environment. The Java options halve the time of a short run. */
export const TOOLCHAINS = {
  RUSTUP_HOME: process.env.RUSTUP_HOME ?? path.join(os.homedir(), ".rustup"),
  JAVA_TOOL_OPTIONS: "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
};

/** The headless shell is the build that Playwright picks by itself. */
export const FIND_CHROMIUM = "command -v chromium-headless-shell || command -v chromium";

const PROBES = {
  actionlint: ["actionlint", "-version"],
  bubblewrap: ["bwrap", "--ro-bind", "/", "/", "--unshare-net", "true"],
  chromium: ["sh", "-c", `"$(${FIND_CHROMIUM})" --version`],
  go: ["go", "version"],
  cargo: ["cargo", "--version"],
  // test/support/maven/warm.sh downloads the plugins.
  maven: [
    "sh",
    "-c",
    "command -v mvn && test -d ~/.m2/repository/org/apache/maven/surefire/surefire-junit-platform/3.2.5",
  ],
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
