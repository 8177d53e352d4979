import { spawn, spawnSync } from "node:child_process";
import type { Socket } from "node:net";
import { attempt } from "../base/attempt.ts";

/**
 * Adds the groups of these groups' descendants, since a runner puts its servers and browsers in groups of their own.
 * Groups 0 and 1 are init's. One such row among the descendants would bring in every process on the machine.
 */
const WITH_DESCENDANTS = `
  BEGIN { split(groups, given, " "); for (n in given) isOurs[given[n]] = 1 }
  $3 > 1 { parent[$1] = $2; group[$1] = $3 }
  END {
    do {
      grew = 0
      for (pid in parent) {
        if (!(parent[pid] in parent) || !(group[parent[pid]] in isOurs) || group[pid] in isOurs) continue
        isOurs[group[pid]] = grew = 1
        print group[pid]
      }
    } while (grew)
  }`;

/** When its input ends, it kills the groups on the last line. */
const WATCHER = [
  "-c",
  `groups=$2; while read -r line; do groups=$line; done
  [ -n "$groups" ] || exit 0
  for group in $groups $(ps -A -o pid= -o ppid= -o pgid= | awk -v groups="$groups" "$1"); do
    [ "$group" -gt 1 ] && kill -s KILL -- "-$group"
  done`,
  "fairgreen-watcher",
  WITH_DESCENDANTS,
];

const liveGroups = new Set<number>();
let lifeline: Socket | undefined;

/**
 * Starts a shell that acts when its input ends. No handler of ours runs after SIGKILL. But the system closes our end of
 * a pipe, and another process can see that.
 */
export function startLifeline(args: string[]): Socket {
  const shell = spawn("/bin/sh", args, { cwd: "/", detached: true, stdio: ["pipe", "ignore", "ignore"] });
  shell.on("error", () => {}).unref();
  return (shell.stdin as Socket).on("error", () => {}).unref();
}

export function startWatcher(): void {
  lifeline ??= startLifeline(WATCHER);
}

function tellWatcher(): void {
  lifeline?.write(`${[...liveGroups].join(" ")}\n`);
}

/** The group will not outlive this process, however that ends. */
export function watchGroup(pid: number): void {
  liveGroups.add(pid);
  tellWatcher();
}

/** Kills what is left of a group whose first process has ended. */
export function endGroup(pid: number): void {
  killGroup(pid);
  liveGroups.delete(pid);
  tellWatcher();
}

function killGroup(pid: number): void {
  // The group may have ended already.
  attempt(() => process.kill(-pid, "SIGKILL"));
}

export function killWithDescendants(pid: number): void {
  if (!liveGroups.has(pid)) return;
  spawnSync("/bin/sh", [...WATCHER, `${pid}`], { stdio: "ignore" });
  killGroup(pid);
}

process.on("exit", () => {
  for (const pid of liveGroups) {
    killWithDescendants(pid);
    endGroup(pid);
  }
});
