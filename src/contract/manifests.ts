import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import { attempt } from "../base/attempt.ts";
import { scriptsMatching } from "../base/shell.ts";
import { parseToml } from "../base/toml.ts";
import type { Suite } from "../config/suite-schema.ts";
import { hatchVariablesIn } from "../runners/common/python-variables.ts";
import { setenvIn } from "../runners/common/tox.ts";
import { ALL_FACTS } from "../runners/facts.ts";
import type { TestKeys } from "../runners/runner.ts";
import { ALL_RUNNERS } from "../runners/runners.ts";

/** `commands` are those of the suites that run beside the manifest. */
type KeysReader = (text: string, commands: readonly string[]) => TestKeys;

const RUNNER_KEYS = ALL_FACTS.flatMap(({ manifestKeys }) => manifestKeys);

/** npm's own keys. Any other that a test script has the name of belongs to that tool, as `xo` and `nyc` do. */
const NPM_KEY =
  /^(bin|browser|config|exports|files|imports|man|os|scripts|workspaces|engines|npm|pnpm|yarn|.*ependencies)$/;

/** Builds that a test script may call, and that change for honest reasons. */
const BUILD_SCRIPT = /^(?!test|.*(lint|check)).*(build|compile|gen|clean)/;

/** `run-s` and its like name several scripts with a `*`. */
function scriptsCalled(word: string, names: string[]): string[] {
  // What a shell script or a makefile calls is out of sight.
  if (/^make$|\.(ba)?sh$/.test(word)) return names.filter((name) => /^(test|unit|lint|check|type)/.test(name));
  if (word.startsWith("/")) return scriptsMatching(word, names);
  const wanted = word.replace(/^(npm|pnpm|yarn):/, "");
  const [start = "", ...rest] = wanted.split("*");
  return names.filter((name) => (rest.length > 0 ? start !== "" && name.startsWith(start) : name === wanted));
}

function packageKeys(text: string, commands: readonly string[]): TestKeys {
  const manifest = JSON.parse(text) as Record<string, unknown> & { scripts?: Record<string, string> };
  const scripts = manifest.scripts ?? {};
  const wordsOf = (command: unknown): string[] => [
    ...String(command).split(/[\s;&|"'()]+/),
    ...(String(command).match(/(?<=\s["']?)\/\S+\/(?=["'\s]|$)/g) ?? []),
  ];
  const words = new Set(["test", ...commands.flatMap(wordsOf)]);
  const keys: TestKeys = Object.fromEntries(RUNNER_KEYS.map((key) => [key, manifest[key]]));
  for (const word of words) {
    const called = word === "test" ? [word] : scriptsCalled(word, Object.keys(scripts));
    for (const step of called
      .filter((name) => !BUILD_SCRIPT.test(name))
      .flatMap((name) => [`pre${name}`, name, `post${name}`])) {
      keys[`scripts.${step}`] = scripts[step];
      for (const next of wordsOf(scripts[step])) words.add(next);
    }
    const settings = [word, `${word}Config`, `${word}Ignore`].filter((key) => !NPM_KEY.test(key));
    for (const key of word.includes("npm_package_config") ? ["config"] : settings) {
      if (Object.hasOwn(manifest, key) && typeof manifest[key] === "object") keys[key] = manifest[key];
    }
  }
  return keys;
}

/** What is measured matters only where too little of it fails the tests. */
const SETS_A_FLOOR = /fail[-_]under/;

/** Python's checkers keep their settings beside the project's. */
const checkersIn = (commands: readonly string[]): string[] =>
  commands.flatMap((command) => command.match(/\b(mypy|ruff|pyright|pylint|black|isort|flake8)\b/g) ?? []);

function pyprojectKeys(text: string, commands: readonly string[]): TestKeys {
  const { tool, project } = parseToml(text);
  return {
    ...Object.fromEntries(checkersIn(commands).map((name) => [`tool.${name}`, tool?.[name]])),
    "tool.pytest": tool?.pytest,
    "tool.coverage": SETS_A_FLOOR.test(text) ? tool?.coverage : undefined,
    "project.entry-points.pytest11": project?.["entry-points"]?.pytest11,
    "tool.poetry.plugins.pytest11": tool?.poetry?.plugins?.pytest11,
  };
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: Python ends a line at each of these.
const PYTHON_LINE_BREAK = /[\n\v\f\r\x1c-\x1e\x85\u2028\u2029]/;

/** As pytest reads it: a line such as `[a` starts no section, so the keys after it still count. */
function iniSections(own: string): KeysReader {
  return (text, commands) => {
    const names = [
      own,
      ...checkersIn(commands),
      ...(SETS_A_FLOOR.test(text) ? ["coverage:run", "coverage:report"] : []),
    ];
    const keys: Record<string, string[]> = {};
    let section: string | undefined;
    for (const line of text.split(PYTHON_LINE_BREAK)) {
      section = /^\[([^#;]*)\]\s*([#;]|$)/.exec(line)?.[1]?.trim() ?? section;
      if (!names.includes(section?.replace(/^(mypy)-.*/, "$1") ?? "") || !/^\s*[^\s#;]/.test(line)) continue;
      keys[`[${section}]`] ??= [];
      keys[`[${section}]`]?.push(line.trim());
    }
    return keys;
  };
}

/** The suites get what tox's `setenv` and Hatch's `env-vars` say. */
function withSetenv(name: string, read: KeysReader = () => ({})): KeysReader {
  return (text, commands) => {
    const variables = Object.entries(setenvIn(name, text)).map(([key, value]) => [`setenv.${key}`, value]);
    const ofHatch = Object.entries(hatchVariablesIn(name, text)).map(([key, value]) => [`env-vars.${key}`, value]);
    return { ...read(text, commands), ...Object.fromEntries([...variables, ...ofHatch]) };
  };
}

const READERS: Record<string, KeysReader> = {
  "package.json": packageKeys,
  "pyproject.toml": withSetenv("pyproject.toml", pyprojectKeys),
  ...Object.assign({}, ...ALL_RUNNERS.map(([, { manifests }]) => manifests)),
  "setup.cfg": withSetenv("setup.cfg", iniSections("tool:pytest")),
  "tox.ini": withSetenv("tox.ini", iniSections("pytest")),
  "tox.toml": withSetenv("tox.toml"),
  "hatch.toml": withSetenv("hatch.toml"),
  "entry_points.txt": iniSections("pytest11"),
};

export function isManifest(file: string): boolean {
  return Object.hasOwn(READERS, path.posix.basename(file));
}

/** Null for a file that cannot be parsed. */
function testKeysOf(file: string, text: string | null, commands: readonly string[]): TestKeys | null {
  return text === null ? {} : attempt(() => READERS[path.posix.basename(file)]?.(text, commands) ?? {}, null);
}

export function hasTestKeys(file: string, text: string | null): boolean {
  return changedTestKeys(file, null, text).length > 0;
}

/** Whether the change made it unreadable, so that nobody can tell what became of its keys. */
export function breaksManifest(file: string, before: string | null, after: string | null): boolean {
  return before !== null && testKeysOf(file, after, []) === null && testKeysOf(file, before, []) !== null;
}

/** A version bump or a new dependency changes none. Nor does a broken manifest, which the judge takes as doubt. */
export function changedTestKeys(
  file: string,
  before: string | null,
  after: string | null,
  suites: readonly Suite[] = [],
): string[] {
  const beside = suites.filter(({ cwd }) => cwd === path.posix.dirname(file));
  const commands = beside.flatMap(({ command, around }) => [command ?? [], around ?? []].flat());
  const [old, current] = [testKeysOf(file, before, commands) ?? {}, testKeysOf(file, after, commands)];
  if (!current) return [];
  return Object.keys({ ...old, ...current }).filter((key) => !isDeepStrictEqual(old[key], current[key]));
}
