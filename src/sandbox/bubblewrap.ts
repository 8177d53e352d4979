import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { isInside, lstat } from "../base/files.ts";
import { packageRoot } from "../base/install.ts";
import { BUBBLEWRAP_BASE, homeOverlay, type Sandbox } from "./isolation.ts";
import { CACHE_FOLDERS, type Mount, type RoomLayout, type RoomPolicy } from "./layout.ts";

interface Launch extends RoomPolicy {
  cwd: string;
  tmp: string;
}

const readOnly = (source: string, target = source): string[] => ["--ro-bind-try", source, target];

const writableAt = (source: string, target = source): string[] => ["--bind", source, target];

const mountArgs = ({ source, target, writable }: Mount): string[] =>
  writable ? ["--bind-try", source, target] : readOnly(source, target);

/** A room has its own /tmp, so tools and projects that live in the real one are mounted back in. */
function neededFromTmp(layout: RoomLayout, borrowedSources: string[]): string[] {
  const mentioned = Object.values(layout.env).flatMap((value) => value?.split(path.delimiter) ?? []);
  const paths = [layout.projectRoot, packageRoot, process.execPath, os.homedir(), ...borrowedSources, ...mentioned];
  return [...new Set(paths.flatMap((file) => /^\/tmp\/[^/]+/.exec(file) ?? []))];
}

function emptyCaches(source: string, target: string): string[] {
  if (path.basename(target) !== "node_modules") return [];
  return CACHE_FOLDERS.flatMap((name) => {
    try {
      // A mount point cannot be made below a read-only mount, so it has to exist in the real folder.
      fs.mkdirSync(path.join(source, name), { recursive: true });
      return ["--tmpfs", path.join(target, name)];
    } catch {
      return [];
    }
  });
}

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

/** Mounts the copy over the project's own path, so that workspace links and editable installs lead into it. */
export function bubblewrapArgv(sandbox: Sandbox, layout: RoomLayout, launch: Launch): string[] {
  const { projectRoot, hostRoot, scratch } = layout;
  const borrowed = layout.borrowed
    .map((file) => path.join(projectRoot, file))
    .filter((target) => fs.existsSync(target))
    .map((target) => ({ source: fs.realpathSync(target), target }));
  const writable = (launch.writable ?? []).map((folder) => folder.replace(/^~(?=$|\/)/, os.homedir()));
  const hide = (inProject: boolean): string[] =>
    layout.hidden
      .filter((folder) => !launch.shown?.includes(folder))
      .filter((folder) => isInside(projectRoot, folder) === inProject && fs.existsSync(folder))
      .flatMap((folder) => (fs.statSync(folder).isDirectory() ? ["--tmpfs", folder] : readOnly("/dev/null", folder)));
  const sources = borrowed.map(({ source }) => source);

  return [
    "bwrap",
    ...BUBBLEWRAP_BASE,
    // Services answer on sockets under /run whatever the network is.
    ...(launch.network ? [] : ["--unshare-net", "--tmpfs", "/run"]),
    ...writableAt(launch.tmp, "/tmp"),
    ...neededFromTmp(layout, sources).flatMap((folder) => readOnly(folder)),
    ...(sandbox.overlaysHome ? homeOverlay() : []),
    ...writable.flatMap((folder) => ["--bind-try", folder, folder]),
    ...hide(false),
    ...(launch.mounts ?? []).flatMap(mountArgs),
    ...writableAt(scratch),
    ...writableAt(layout.cache),
    ...writableAt(hostRoot, projectRoot),
    // As a mount, it cannot be swapped for a link that the next command's /tmp would follow.
    ...writableAt(launch.tmp),
    ...protect(layout, launch.readOnly ?? []),
    // Fairgreen may be installed in, or be, the project it judges.
    ...(isInside(projectRoot, packageRoot) ? readOnly(path.join(packageRoot, "dist", "runtime")) : []),
    ...borrowed.flatMap(({ source, target }) => [...readOnly(source, target), ...emptyCaches(source, target)]),
    ...hide(true),
    "--chdir",
    launch.cwd,
    "--",
  ];
}
