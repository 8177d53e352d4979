import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { attempt } from "../../base/attempt.ts";
import { isInside, readText } from "../../base/files.ts";
import { unique } from "../../base/lists.ts";
import { parseToml } from "../../base/toml.ts";
import { ancestors, findOnPath } from "../../runners/common/programs.ts";
import { resolved } from "../../sandbox/paths.ts";

/** Programs and packages, from the home folder. A tool that keeps a login beside them is listed by its parts. */
const IN_HOME = [
  ".nvm/{versions,alias} .volta/{bin,tools} .fnm .local/share/fnm .nodenv .bun/bin .deno/bin .cache/node/corepack",
  ".local/share/pnpm/{.tools,global,nodejs} Library/pnpm .yarn/berry/cache .cache/{ms-playwright,puppeteer,Cypress}",
  "Library/Caches/{ms-playwright,Cypress,node/corepack} .cache/selenium",
  ".pyenv .local/share/uv/{python,tools} .local/{pipx,share/pipx,share/pypoetry,share/virtualenvs} Library/Python",
  ".cache/pypoetry/virtualenvs Library/Caches/pypoetry/virtualenvs .local/share/hatch/env",
  "go/{bin,pkg/mod} .goenv .rustup .cargo/{bin,registry,git} .rbenv .gem/ruby .local/share/gem/ruby .nuget/packages",
  ".sdkman/candidates .jdks .jenv .m2/{repository,wrapper,toolchains.xml} .gradle/{caches,wrapper,jdks}",
  ".asdf .tool-versions .local/share/mise .nix-profile .fonts .local/share/fonts Library/Fonts",
].flatMap((line) => line.split(" ").flatMap(expand));

/** Variables that name where a toolchain lies, with the parts of that place that are let in. */
export const PLACES: Record<string, string[]> = {
  ...whole("NODE_PATH PLAYWRIGHT_BROWSERS_PATH COREPACK_HOME FNM_DIR PYENV_ROOT VIRTUAL_ENV CONDA_PREFIX PYTHONPATH"),
  ...whole("GOROOT GOMODCACHE RUSTUP_HOME JAVA_HOME MAVEN_HOME M2_HOME ASDF_DIR ASDF_DATA_DIR MISE_DATA_DIR"),
  ...whole("RBENV_ROOT GEM_HOME GEM_PATH DOTNET_ROOT LD_LIBRARY_PATH PKG_CONFIG_PATH"),
  ...whole("NODE_EXTRA_CA_CERTS SSL_CERT_FILE SSL_CERT_DIR REQUESTS_CA_BUNDLE CURL_CA_BUNDLE"),
  NVM_DIR: ["versions", "alias"],
  VOLTA_HOME: ["bin", "tools"],
  GOPATH: ["bin", "pkg/mod"],
  CARGO_HOME: ["bin", "registry", "git"],
  GRADLE_USER_HOME: ["caches", "wrapper", "jdks"],
};

/** What an installation has beside `bin`. Not `etc`, where npm keeps its login. */
const INSTALLED = "lib lib64 libexec include share/{zoneinfo,terminfo} ssl pyvenv.cfg conda-meta"
  .split(" ")
  .flatMap(expand);

/** A folder with one of these is a Go, a JDK or a Maven, and is nothing else. */
const KIT_MARKS = ["pkg/tool", "lib/jvm.cfg", "bin/m2.conf"];

/** What runners start. On PATH, each may be a link to its installation. */
const PROGRAMS =
  "node npm npx pnpm yarn bun python python3 pytest uv poetry pdm hatch pipenv go cargo java mvn gradle ruby".split(
    " ",
  );

const HARMLESS_CARGO_TABLES = ["source", "build", "target", "profile", "alias", "net", "term", "resolver", "unstable"];
const ADDRESS_WITH_LOGIN = /:\/\/[^/\s]*@|:\/\/\S*\?/;

function expand(pattern: string): string[] {
  const [, start = "", names] = /^(.*)\{(.*)\}$/.exec(pattern) ?? [];
  return names ? names.split(",").map((name) => start + name) : [pattern];
}

function whole(names: string): Record<string, string[]> {
  return Object.fromEntries(names.split(" ").map((name) => [name, ["."]]));
}

/** The absolute paths in a variable's value. */
export function pathsIn(value = ""): string[] {
  return value.split(path.delimiter).filter((entry) => path.isAbsolute(entry));
}

/** Java asks the system for the home folder, whatever HOME says. */
export function homeFolders(): string[] {
  // A container's user may have no account.
  return unique([os.homedir(), ...attempt(() => [os.userInfo().homedir], [])]);
}

/** Whether letting a path in would show a home folder, or what lies beside the project. */
export function isTooWide(file: string, projectRoot: string): boolean {
  const places = [file, resolved(file)];
  return [...homeFolders(), os.tmpdir(), projectRoot].some((kept) => places.some((place) => isInside(place, kept)));
}

/** A folder of programs, and the libraries that were installed with them. */
function installationOf(folder: string): string[] {
  const prefix = path.dirname(folder);
  const has = (name: string): boolean => fs.existsSync(path.join(prefix, name));
  if (path.basename(folder) !== "bin") return [folder];
  if (KIT_MARKS.some(has)) return [prefix];
  // The `lib` of a checkout, or of the home folder, is somebody's own source.
  if (has(".git") || homeFolders().includes(prefix)) return [folder];
  return [folder, ...INSTALLED.map((name) => path.join(prefix, name))];
}

/** A program, and what was installed with it. One that lies loose in a folder comes alone. */
export function programPaths(program: string): string[] {
  if (!fs.statSync(program, { throwIfNoEntry: false })?.isFile()) return [];
  const real = resolved(program);
  const packages = ancestors(real).findLast((folder) => path.basename(folder) === "node_modules");
  const isInstalled = path.basename(path.dirname(real)) === "bin";
  return [program, ...(packages ? [packages] : isInstalled ? installationOf(path.dirname(real)) : [real])];
}

/** The Python that a virtual environment was made from. */
function basePythonOf(environment: string): string[] {
  const home = /^home\s*=\s*(\/.*?)\s*$/m.exec(readText(path.join(environment, "pyvenv.cfg")) ?? "")?.[1];
  return home ? [...installationOf(home), ...programPaths(path.join(environment, "bin", "python"))] : [];
}

function isHarmlessToCargo(text: string): boolean {
  const parsed = attempt(() => parseToml(text));
  if (!parsed) return false;
  const { registries = {}, ...tables } = parsed;
  const registryKeys = Object.values(registries).flatMap((registry) => Object.keys(registry ?? {}));
  return (
    Object.keys(tables).every((name) => HARMLESS_CARGO_TABLES.includes(name)) &&
    registryKeys.every((key) => key === "index" || key === "protocol")
  );
}

/** These say where packages are found. They can hold a login too, and are then left out. */
function harmlessSettings(env: NodeJS.ProcessEnv): string[] {
  const home = os.homedir();
  const ifHarmless = (file: string, isHarmless: (text: string) => boolean): string[] => {
    const text = readText(file);
    return text !== null && !ADDRESS_WITH_LOGIN.test(text) && isHarmless(text) ? [file] : [];
  };
  const goSettings = [".config/go/env", "Library/Application Support/go/env"].flatMap((name) =>
    ifHarmless(path.join(home, name), (text) => !text.includes("GOAUTH")),
  );
  const goFolders = goSettings.flatMap((file) => {
    const settings = (readText(file) ?? "").split("\n").map((line) => line.split("=", 2));
    return placesNamedBy(Object.fromEntries(settings));
  });
  const cargoSettings = ["config.toml", "config"].flatMap((name) =>
    ifHarmless(path.join(env.CARGO_HOME ?? path.join(home, ".cargo"), name), isHarmlessToCargo),
  );
  return [...goSettings, ...goFolders, ...cargoSettings];
}

function placesNamedBy(env: NodeJS.ProcessEnv): string[] {
  return Object.entries(PLACES).flatMap(([name, parts]) =>
    pathsIn(env[name]).flatMap((place) => parts.map((part) => path.join(place, part))),
  );
}

/** Where this machine keeps the toolchains and their caches. `dependencies` are absolute, or from the project's root. */
export function toolchainPaths(env: NodeJS.ProcessEnv, projectRoot: string, dependencies: readonly string[]): string[] {
  const environments = [
    ...dependencies.map((folder) => path.resolve(projectRoot, folder)),
    ...pathsIn(env.VIRTUAL_ENV),
  ];
  const paths = [
    ...homeFolders().flatMap((home) => IN_HOME.map((name) => path.join(home, name))),
    ...placesNamedBy(env),
    ...pathsIn(env.PATH).flatMap(installationOf),
    ...PROGRAMS.flatMap((name) => findOnPath(name, env) ?? []).flatMap(programPaths),
    ...environments.flatMap((folder) => [folder, ...basePythonOf(folder)]),
    // Node looks for packages in each folder above the project.
    ...ancestors(path.dirname(projectRoot)).map((folder) => path.join(folder, "node_modules")),
    ...harmlessSettings(env),
  ];
  return unique(paths).filter(
    (file) => fs.existsSync(file) && !isInside(projectRoot, file) && !isTooWide(file, projectRoot),
  );
}
