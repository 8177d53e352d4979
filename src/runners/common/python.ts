import fs from "node:fs";
import path from "node:path";
import { isInside, namesIn, readText } from "../../base/files.ts";
import { unique } from "../../base/lists.ts";
import type { Suite } from "../../config/suite-schema.ts";
import { factsOf } from "../facts.ts";
import { ancestors, findOnPath } from "./programs.ts";
import { managedEnvironments } from "./python-managers.ts";

const USUAL_NAMES = [".venv", "venv"];

/** An environment with one of these was made for running tests. */
const TEST_PROGRAMS = ["pytest", "django-admin"];

const STARTS_PYTHON = /\b(pip3?|python3?|pytest|uv|poetry|pdm|hatch|pipenv|maturin|make)\b/;

export const isVirtualEnvironment = (folder: string): boolean => fs.existsSync(path.join(folder, "pyvenv.cfg"));

const isEnvironment = (folder: string): boolean =>
  isVirtualEnvironment(folder) || ["conda-meta", "bin/python"].every((name) => fs.existsSync(path.join(folder, name)));

/**
 * The environment that serves a folder of the project: one inside the project, the active one, or one that a manager
 * keeps for it. The first with a test runner wins, or else the first. Only files are read.
 */
export function findVirtualEnvironment(root: string, cwd: string, env: NodeJS.ProcessEnv): string | undefined {
  const folders = ancestors(path.join(root, cwd)).filter((folder) => isInside(root, folder) && fs.existsSync(folder));
  const own = folders.flatMap((folder) =>
    unique([...USUAL_NAMES, ...namesIn(folder).sort()]).map((name) => path.join(folder, name)),
  );
  const managed = folders.flatMap((folder) => managedEnvironments({ folder: fs.realpathSync(folder), env }));
  // Conda activates `base` in every shell.
  const activeConda = env.CONDA_PREFIX && env.CONDA_DEFAULT_ENV !== "base" ? [env.CONDA_PREFIX] : [];
  const candidates = [
    ...own.filter(isEnvironment),
    ...(env.VIRTUAL_ENV ? [env.VIRTUAL_ENV] : []),
    ...[...managed.filter(isVirtualEnvironment), ...activeConda, ...managed].filter(isEnvironment),
  ];
  const having = (program: string): string[] =>
    candidates.filter((folder) => fs.existsSync(path.join(folder, "bin", program)));
  return TEST_PROGRAMS.flatMap(having)[0] ?? candidates[0];
}

/** A room's variables may be cut down or lead into a copy, so the user's own decide. */
export function environmentOf(root: string, { cwd, env }: Pick<Suite, "cwd" | "env">): string | undefined {
  const given = Object.entries(env).filter(([name, value]) => name !== "HOME" && !value.startsWith("$"));
  return findVirtualEnvironment(root, cwd, { ...process.env, ...Object.fromEntries(given) });
}

export const runsInPython = (suite: Pick<Suite, "runner">): boolean => factsOf(suite).environment === "python";

export const usesPython = (suite: Suite): boolean =>
  runsInPython(suite) || STARTS_PYTHON.test([suite.setup, suite.command, suite.around].join(" "));

/** The environments outside the project that these suites use. */
export function outsideEnvironments(root: string, suites: readonly Suite[]): string[] {
  const found = suites.filter(usesPython).flatMap((suite) => environmentOf(root, suite) ?? []);
  return unique(found).filter((folder) => isEnvironment(folder) && !isInside(root, folder) && !isInside(folder, root));
}

export function sitePackages(venv: string): string[] {
  const lib = path.join(venv, "lib");
  const versions = namesIn(lib).filter((name) => !fs.lstatSync(path.join(lib, name)).isSymbolicLink());
  return versions.map((version) => path.join(lib, version, "site-packages")).filter((folder) => fs.existsSync(folder));
}

/** The version of a package in an environment, by the name of its install record. */
export function installedVersion(venv: string, name: string): string | undefined {
  const record = new RegExp(`^${name}-(\\d.*)\\.dist-info$`, "im");
  return record.exec(sitePackages(venv).flatMap(namesIn).join("\n"))?.[1];
}

export function pythonVersion(environment: string | undefined): string | undefined {
  const settings = environment && readText(path.join(environment, "pyvenv.cfg"));
  return /^version(?:_info)? = (\d+\.\d+\.\d+)/m.exec(settings ?? "")?.[1];
}

/** Changes when another Python would serve this folder, or when its programs are installed or removed. */
export function pythonStamp(root: string, cwd: string): unknown {
  const environment = findVirtualEnvironment(root, cwd, process.env);
  const onPath = ["python3", ...TEST_PROGRAMS].map((name) => findOnPath(name, process.env));
  return environment ? [environment, namesIn(path.join(environment, "bin"))] : [onPath, process.env.PYENV_VERSION];
}

/** What a person types to start Python for this folder. */
export function pythonByHand(folder: string): string {
  return findOnPath("python", process.env) || findVirtualEnvironment(folder, ".", process.env) ? "python" : "python3";
}
