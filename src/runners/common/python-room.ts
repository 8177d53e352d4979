import fs from "node:fs";
import path from "node:path";
import { isInside, readText } from "../../base/files.ts";
import { runtimeFile } from "../../base/install.ts";
import { digestOf } from "../../base/text.ts";
import type { Suite } from "../../config/suite-schema.ts";
import type { Room } from "../../sandbox/room.ts";
import type { RunRequest } from "../plan.ts";
import { inRoom } from "./programs.ts";
import { environmentOf, isVirtualEnvironment, outsideEnvironments, runsInPython, usesPython } from "./python.ts";
import { managersVariables } from "./python-variables.ts";

const markOf = (environment: string): string => `FAIRGREEN_ENVIRONMENT_${digestOf(environment).slice(0, 8)}`;

const joinPaths = (...entries: (string | undefined)[]): string => entries.filter(Boolean).join(path.delimiter);

/** A room keeps the paths in its variables in sight, and leads them to its own copies. So each of these gets one. */
export function environmentMarks(root: string, suites: readonly Suite[]): NodeJS.ProcessEnv {
  return Object.fromEntries(outsideEnvironments(root, suites).map((folder) => [markOf(folder), folder]));
}

/** Where the commands of a room find an environment of the user's. */
export const placeIn = (room: Room, environment: string): string =>
  room.env[markOf(environment)] ?? inRoom(room, environment);

/** Where a suite's commands run: a room, or the user's own tree. */
type PythonSite = Pick<Room, "projectRoot" | "hostRoot" | "root"> & { placeOf(environment: string): string };

function activated(suite: Suite, site: PythonSite, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const read = (name: string): string | null => readText(path.join(site.hostRoot, suite.cwd, name));
  const managed = usesPython(suite) ? managersVariables(read, path.join(site.root, suite.cwd), env) : {};
  const found = environmentOf(site.projectRoot, suite);
  const isOutside = found !== undefined && !isInside(site.projectRoot, found);
  const place =
    found && (!isOutside || usesPython(suite) || found === process.env.VIRTUAL_ENV) ? site.placeOf(found) : undefined;
  return {
    ...managed,
    ...env,
    ...(managed.PYTHONPATH && { PYTHONPATH: joinPaths(env.PYTHONPATH, managed.PYTHONPATH) }),
    ...(place && { PATH: joinPaths(path.join(place, "bin"), env.PATH) }),
    // Its manager would not find it from a copy, and installers would not find it at all.
    ...(place && isOutside && { [isVirtualEnvironment(found) ? "VIRTUAL_ENV" : "CONDA_PREFIX"]: place }),
  };
}

/** These variables, with the suite's Python environment activated. What its manager sets gives way to them. */
export function withPython(suite: Suite, room: Room, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return activated(suite, { ...room, placeOf: (environment) => placeIn(room, environment) }, env);
}

/** The same, for a command in the user's own tree. */
export function withPythonByHand(suite: Suite, root: string, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return activated(suite, { projectRoot: root, hostRoot: root, root, placeOf: (environment) => environment }, env);
}

/** For a shell at the project's root, in which Python is to be what it is for the first suite that uses it. */
export function pythonForShell(suites: readonly Suite[], room: Room): NodeJS.ProcessEnv {
  const suite = suites.find(runsInPython) ?? suites.find(usesPython);
  if (!suite) return {};
  const entries = suite.env.PYTHONPATH?.split(path.delimiter).filter((entry) => !entry.startsWith("$")) ?? [];
  const own = entries.map((entry) => path.resolve(room.root, suite.cwd, entry));
  return withPython(suite, room, { ...room.env, PYTHONPATH: joinPaths(...own, room.env.PYTHONPATH) || undefined });
}

/** Puts our modules where Python finds them, by the names given, and returns the variables that they read. */
export function reporterVariables(request: RunRequest, modules: Record<string, string>): NodeJS.ProcessEnv {
  const { room, folder, env } = request;
  for (const [name, file] of Object.entries({ ...modules, "fairgreen_reporting.py": "fairgreen_reporting.py" }))
    fs.copyFileSync(runtimeFile(file), path.join(folder, name));
  // In a plain copy, imports must be led from the user's tree into the copy.
  const keep = [room.hostRoot, room.scratch].filter((kept) => isInside(room.projectRoot, kept));
  const moved = { from: fs.realpathSync(room.projectRoot), to: room.root, keep };
  return {
    PYTHONPATH: joinPaths(folder, env.PYTHONPATH),
    FAIRGREEN_MOVED: room.sandbox.mountsAtProjectPath ? undefined : JSON.stringify(moved),
  };
}

export const WAS_GUARDED = /Could not find an activated virtualenv/;

/** Only a virtual environment is lent as a copy. In CI the machine is thrown away, and its Python with it. */
export function installGuard({ env }: Suite, room: Room): NodeJS.ProcessEnv {
  return room.sandbox.confinesWrites || process.env.CI
    ? {}
    : { PIP_REQUIRE_VIRTUALENV: env.PIP_REQUIRE_VIRTUALENV ?? "1" };
}
