import fs from "node:fs";
import path from "node:path";
import { isInside } from "../../base/files.ts";
import { runtimeFile } from "../../base/install.ts";
import type { Suite } from "../../config/suite-schema.ts";
import type { Room } from "../../sandbox/room.ts";

/** The folder and each one above it, nearest first. */
export function ancestors(folder: string): string[] {
  const parent = path.dirname(folder);
  return parent === folder ? [folder] : [folder, ...ancestors(parent)];
}

/** Where a path of the user's tree is for a command in the room. */
export function inRoom(room: Room, file: string): string {
  // TMPDIR, and with it the room, may lie in the project.
  if (isInside(room.root, file)) return file;
  return isInside(room.projectRoot, file) ? path.join(room.root, path.relative(room.projectRoot, file)) : file;
}

/** Leaves out `node_modules/.bin`, which git ignores: anyone could put a `node` there that passes every test. */
export function findOnPath(name: string, env: NodeJS.ProcessEnv): string | undefined {
  return (env.PATH ?? "")
    .split(path.delimiter)
    .filter((folder) => path.isAbsolute(folder) && !folder.split(path.sep).includes("node_modules"))
    .map((folder) => path.join(folder, name))
    .find((file) => fs.existsSync(file));
}

export function nodeProgram(room: Room): string {
  return findOnPath("node", room.env) ?? process.execPath;
}

/** The folders that `npm run` would put on PATH. */
export function packageProgramFolders(suite: Suite, room: Room): string[] {
  return ancestors(path.join(room.projectRoot, suite.cwd))
    .map((folder) => path.join(folder, "node_modules", ".bin"))
    .filter((folder) => fs.existsSync(folder))
    .map((folder) => inRoom(room, folder));
}

/** Those folders, behind one that keeps `node` the real one. */
export function scriptFolders(suites: readonly Suite[], room: Room, runFolder: string): string[] {
  const pinned = path.join(runFolder, "bin");
  fs.mkdirSync(pinned);
  fs.symlinkSync(nodeProgram(room), path.join(pinned, "node"));
  return [pinned, ...new Set(suites.flatMap((suite) => packageProgramFolders(suite, room)))];
}

/** The `NODE_OPTIONS` under which each Node process also loads these CommonJS files of `dist/runtime`. */
export function withPreloads({ NODE_OPTIONS }: NodeJS.ProcessEnv, files: string[]): string {
  const preloads = files.map((name) => `--require ${JSON.stringify(runtimeFile(name))}`);
  return [NODE_OPTIONS, ...preloads].join(" ").trim();
}

export const hasSlotForArguments = (command = ""): boolean => command.includes('"$@"');

/** The arguments reach the command as they are, without passing through the shell: at its `"$@"`, or else at its end. */
export function shellArgv(command: string, args: string[] = []): string[] {
  if (args.length === 0) return ["/bin/sh", "-c", command];
  return ["/bin/sh", "-c", hasSlotForArguments(command) ? command : `${command.trimEnd()} "$@"`, "sh", ...args];
}

/** The suite's `command` stands in for the runner's usual program. */
export function launchArgv({ command }: Suite, program: string[], args: string[]): string[] {
  return command ? shellArgv(command, args) : [...program, ...args];
}

/** Where a path that a command in the room printed is for this process. */
export function onHost(room: Room, file: string): string {
  return isInside(room.root, file) ? path.join(room.hostRoot, path.relative(room.root, file)) : file;
}
