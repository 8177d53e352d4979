import path from "node:path";
import { parse as parseJsonc } from "jsonc-parser";
import { isInside, readText } from "../base/files.ts";
import type { Suite } from "../config/suite-schema.ts";
import { ancestors, findOnPath, nodeProgram } from "../runners/common/programs.ts";
import type { Room } from "../sandbox/room.ts";

function flattened(name: string, value: unknown): [string, string][] {
  if (value === undefined || value === null) return [];
  if (typeof value !== "object") return [[name, value === false ? "" : String(value)]];
  return Object.entries(value).flatMap(([key, inner]) => flattened(`${name}_${key}`, inner));
}

/** npm hands these settings of the project's to every script. */
function npmSettingsIn(folders: string[]): NodeJS.ProcessEnv {
  const settings = folders.map((folder) => readText(path.join(folder, ".npmrc")) ?? "").join("\n");
  const read = (key: string): string | undefined =>
    new RegExp(`^\\s*${key}\\s*=\\s*(["']?)(.*?)\\1\\s*$`, "m").exec(settings)?.[2];
  const [options, shell] = [read("node-options"), read("script-shell")];
  return { ...(options && { NODE_OPTIONS: options }), ...(shell && { npm_config_script_shell: shell }) };
}

/** A command for `sh`, under the shell that npm would take. It is sought on PATH, so it is none of the project's files. */
export function inScriptShell(argv: string[], env: NodeJS.ProcessEnv, room: Room): string[] {
  const name = /(?:^|[/\\])((?:ba|z|k)sh)(?:\.exe)?$/.exec(env.npm_config_script_shell ?? "")?.[1];
  const shell = name && argv[0] === "/bin/sh" && argv[1] === "-c" && findOnPath(name, room.env);
  return shell ? [shell, ...argv.slice(1)] : argv;
}

/** What `npm test` tells a script about its package, which scripts and tests do read. */
export function packageVariables({ cwd }: Suite, room: Room): NodeJS.ProcessEnv {
  const folders = ancestors(path.join(room.hostRoot, cwd)).filter((folder) => isInside(room.hostRoot, folder));
  for (const folder of folders) {
    const text = readText(path.join(folder, "package.json"));
    if (text === null) continue;
    const { name, version, config } = parseJsonc(text) ?? {};
    const home = path.join(room.root, path.relative(room.hostRoot, folder));
    return {
      ...Object.fromEntries(flattened("npm_package", { name, version, config })),
      npm_package_json: path.join(home, "package.json"),
      npm_lifecycle_event: "test",
      npm_execpath: findOnPath("npm", room.env),
      npm_node_execpath: nodeProgram(room),
      INIT_CWD: home,
      ...npmSettingsIn(folders),
    };
  }
  return {};
}
