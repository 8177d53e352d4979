import path from "node:path";
import { lstat } from "../../base/files.ts";
import type { Mount, RoomLayout } from "../layout.ts";
import { runProcess } from "../process.ts";

/** As root, a read-only mount can be undone unless the capabilities are dropped. */
export const APART = ["--unshare-pid", "--unshare-ipc", "--die-with-parent", "--cap-drop", "ALL"];

export const DEVICES = ["--dev", "/dev", "--proc", "/proc"];

export const WHOLE_MACHINE = ["--ro-bind", "/", "/", ...DEVICES];

export const readOnly = (source: string, target = source): string[] => ["--ro-bind-try", source, target];

export const writableAt = (source: string, target = source): string[] => ["--bind", source, target];

export const mountArgs = ({ source, target, writable }: Mount): string[] =>
  writable ? ["--bind-try", source, target] : readOnly(source, target);

/** Lowest first. */
export const layersOf = (sources: readonly string[]): string[] =>
  sources.flatMap((source) => ["--overlay-src", source]);

/** Takes writes, and forgets them when the command ends. */
export const throwAway = (sources: readonly string[], target: string): string[] => [
  ...layersOf(sources),
  "--tmp-overlay",
  target,
];

/** A read-only mount can be dodged by renaming a parent, unless each parent is a mount too. */
export function protect(layout: Pick<RoomLayout, "hostRoot" | "projectRoot">, files: readonly string[]): string[] {
  const present = files.filter((file) => {
    const stats = lstat(path.join(layout.hostRoot, file));
    return stats && !stats.isSymbolicLink();
  });
  const parents = new Set<string>();
  for (const file of present) {
    for (let parent = path.dirname(file); parent !== "."; parent = path.dirname(parent)) parents.add(parent);
  }
  const both = (file: string): [string, string] => [
    path.join(layout.hostRoot, file),
    path.join(layout.projectRoot, file),
  ];
  return [
    ...[...parents].sort().flatMap((parent) => writableAt(...both(parent))),
    ...present.flatMap((file) => readOnly(...both(file))),
  ];
}

const TIMEOUT_MS = 60_000;

/** Whether bubblewrap starts with these options. */
export async function bubblewrapAccepts(options: string[]): Promise<boolean> {
  const argv = ["bwrap", ...WHOLE_MACHINE, ...APART, ...options, "--unshare-net", "true"];
  return (await runProcess({ argv, cwd: "/", env: process.env, timeoutMs: TIMEOUT_MS })).exitCode === 0;
}
