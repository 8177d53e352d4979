import { type ChildProcess, spawn } from "node:child_process";
import { subscribe } from "node:diagnostics_channel";
import type { Socket } from "node:net";

/** Its input ends without a line only if the runner died first. */
const WATCHER = 'read -r ended || kill -s KILL -- "-$1"';

function watch(child: ChildProcess): void {
  const watcher = spawn("/bin/sh", ["-c", WATCHER, "sh", String(child.pid)], {
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  for (const source of [watcher, watcher.stdin]) source.on("error", () => {});
  for (const handle of [watcher, watcher.stdin as Socket]) handle.unref();
  child.once("exit", () => watcher.stdin.end("\n"));
}

/**
 * Playwright starts a web server through a shell, in a process group of its own. Without a sandbox it would outlive a
 * run that is stopped, and hold the port against every later one.
 */
export function endServersWithRunner(): void {
  subscribe("child_process", (message) => {
    const child = (message as { process: ChildProcess }).process;
    child.once("spawn", () => {
      const [, option, script] = child.spawnargs;
      if (option === "-c" && script !== WATCHER) watch(child);
    });
  });
}
