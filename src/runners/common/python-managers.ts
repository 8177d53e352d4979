import { createHash } from "node:crypto";
import os from "node:os";
import path from "node:path";
import { tolerating } from "../../base/attempt.ts";
import { namesIn, readText } from "../../base/files.ts";
import { type Table, tableIn } from "../../base/toml.ts";

// Where each manager keeps a project's environments. To ask it would cost every run a slow process.

/** A project's folder, without links, and the user's variables. */
interface ProjectPlace {
  folder: string;
  env: NodeJS.ProcessEnv;
}

const homeOf = ({ env }: ProjectPlace): string => env.HOME ?? os.homedir();

const readToml = (...parts: string[]): Table => tableIn(readText(path.join(...parts)));

/** How these tools put a path into a name. */
const shortHash = (text: string, algorithm = "sha256"): string =>
  createHash(algorithm).update(text).digest("base64url").slice(0, 8);

/** A path from a setting, if there is one. */
function pathOf(place: ProjectPlace, value: unknown): string | undefined {
  if (typeof value !== "string" || value === "") return undefined;
  return path.resolve(place.folder, value.replace(/^(~|\$HOME)(?=$|\/)/, homeOf(place)));
}

function userFolder(place: ProjectPlace, kind: "CACHE" | "CONFIG" | "DATA", tool: string): string {
  const onMac = kind === "CACHE" ? "Library/Caches" : "Library/Application Support";
  const usual =
    process.platform === "darwin" ? onMac : { CACHE: ".cache", CONFIG: ".config", DATA: ".local/share" }[kind];
  return path.join(place.env[`XDG_${kind}_HOME`] || path.join(homeOf(place), usual), tool);
}

/** The newest Python comes first. */
function entriesOf(folder: string, isWanted: (name: string) => boolean): string[] {
  const names = namesIn(folder).filter(isWanted);
  return names.sort((a, b) => b.localeCompare(a, "en", { numeric: true })).map((name) => path.join(folder, name));
}

function poetry(place: ProjectPlace): string[] {
  const { folder, env } = place;
  const own = readToml(folder, "poetry.toml");
  const user = readToml(env.POETRY_CONFIG_DIR || userFolder(place, "CONFIG", "pypoetry"), "config.toml");
  const cache =
    pathOf(place, env.POETRY_CACHE_DIR ?? own["cache-dir"] ?? user["cache-dir"]) ??
    userFolder(place, "CACHE", "pypoetry");
  const setting = env.POETRY_VIRTUALENVS_PATH ?? own.virtualenvs?.path ?? user.virtualenvs?.path;
  const all =
    pathOf(
      place,
      String(setting ?? "{cache-dir}/virtualenvs").replace("{cache-dir}", () => cache),
    ) ?? cache;
  const mark = `-${shortHash(folder)}`;
  // `poetry env use` notes its choice here.
  const chosen = Object.entries(readToml(all, "envs.toml")).find(([name]) => name.endsWith(mark))?.[1]?.minor;
  return entriesOf(all, (name) => (chosen ? name.endsWith(`${mark}-py${chosen}`) : name.includes(`${mark}-py`)));
}

function uv(place: ProjectPlace): string[] {
  return [pathOf(place, place.env.UV_PROJECT_ENVIRONMENT) ?? []].flat();
}

function pdm(place: ProjectPlace): string[] {
  const { folder, env } = place;
  const chosen = pathOf(place, env.PDM_PYTHON ?? readText(path.join(folder, ".pdm-python"))?.trim());
  if (chosen) return [path.dirname(path.dirname(chosen))];
  const user = readToml(env.PDM_CONFIG_FILE || path.join(userFolder(place, "CONFIG", "pdm"), "config.toml"));
  const all = pathOf(place, user.venv?.location) ?? path.join(userFolder(place, "DATA", "pdm"), "venvs");
  return entriesOf(all, (name) => name.startsWith(`${path.basename(folder)}-${shortHash(folder, "md5")}-`));
}

/** Its environments for tests, then the default one. Those for docs or linters are left out. */
function hatch(place: ProjectPlace): string[] {
  const { folder, env } = place;
  const { dirs } = readToml(env.HATCH_CONFIG || path.join(userFolder(place, "CONFIG", "hatch"), "config.toml"));
  const data = pathOf(place, env.HATCH_DATA_DIR ?? dirs?.data) ?? userFolder(place, "DATA", "hatch");
  const all = pathOf(place, dirs?.env?.virtual) ?? path.join(data, "env", "virtual");
  const id = shortHash(process.platform === "darwin" ? folder.toLowerCase() : folder);
  const declared = readToml(folder, "hatch.toml").envs ?? readToml(folder, "pyproject.toml").tool?.hatch?.envs;
  return [
    ...["hatch-test", "test", "default"].flatMap((name) => pathOf(place, declared?.[name]?.path) ?? []),
    ...namesIn(all).flatMap((project) => [
      ...entriesOf(path.join(all, project, id), (name) => /^(hatch-)?tests?(\.|$)/.test(name)),
      ...entriesOf(path.join(all, project, id), (name) => name === project || /^py\d/.test(name)),
    ]),
  ];
}

function pipenv(place: ProjectPlace): string[] {
  const { folder, env } = place;
  const data = env.XDG_DATA_HOME || path.join(homeOf(place), ".local/share");
  const all = pathOf(place, env.WORKON_HOME) ?? path.join(data, "virtualenvs");
  const mark = `-${shortHash(path.join(folder, "Pipfile"))}`;
  const custom = env.PIPENV_CUSTOM_VENV_NAME;
  return entriesOf(all, (name) => (custom ? name === custom : name.includes(mark)));
}

/** The one that the project's file names. Conda, Mamba and Micromamba all list theirs in one file. */
function conda(place: ProjectPlace, file: string): string[] {
  const { folder, env } = place;
  const name = /^name:\s*["']?([\w.+-]+)/m.exec(readText(path.join(folder, file)) ?? "")?.[1];
  if (!name || name === "base") return [];
  const listed = (readText(path.join(homeOf(place), ".conda", "environments.txt")) ?? "").split("\n");
  const roots = [env.MAMBA_ROOT_PREFIX, env.CONDA_EXE && path.join(env.CONDA_EXE, "../..")];
  return [
    ...listed.filter((prefix) => path.isAbsolute(prefix) && path.basename(prefix) === name),
    ...roots.flatMap((root) => (root ? [path.join(root, "envs", name)] : [])),
  ];
}

const BY_FILE: Record<string, ((place: ProjectPlace, file: string) => string[])[]> = {
  "pyproject.toml": [poetry, pdm, hatch, uv],
  Pipfile: [pipenv],
  "environment.yml": [conda],
  "environment.yaml": [conda],
};

/** Where the managers would have put environments for this folder. Some may not be there. */
export function managedEnvironments(place: ProjectPlace): string[] {
  const names = namesIn(place.folder);
  // A folder that this user may not read holds no environment of theirs.
  return Object.entries(BY_FILE).flatMap(([file, managers]) =>
    names.includes(file)
      ? managers.flatMap((find) => tolerating(["EACCES", "EPERM"], () => find(place, file), []))
      : [],
  );
}
