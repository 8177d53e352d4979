import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import { parse as parseToml } from "smol-toml";
import { cargoKeys, goModuleKeys, pomKeys, type TestKeys, toolchainKeys } from "./build-manifests.ts";

const RUNNER_KEYS = ["jest", "vitest", "mocha", "ava", "tap", "babel"];

/** Steps that a test script may call, and that change for honest reasons. */
const NOT_A_TEST_STEP = /build|compile|lint|format|type|gen|clean/;

function packageKeys(text: string): TestKeys {
  const manifest = JSON.parse(text) as Record<string, unknown> & { scripts?: Record<string, string> };
  const scripts = manifest.scripts ?? {};
  const reached = new Set(["test"]);
  const keys: TestKeys = Object.fromEntries(RUNNER_KEYS.map((key) => [key, manifest[key]]));
  for (const name of reached) {
    for (const step of [`pre${name}`, name, `post${name}`]) {
      keys[`scripts.${step}`] = scripts[step];
      const called = String(scripts[step]).split(/[\s;&|"']+/);
      for (const word of called) if (Object.hasOwn(scripts, word) && !NOT_A_TEST_STEP.test(word)) reached.add(word);
    }
  }
  return keys;
}

function pyprojectKeys(text: string): TestKeys {
  type Table = { [key: string]: Table | undefined };
  const { tool, project } = parseToml(text) as Table;
  return {
    "tool.pytest": tool?.pytest,
    "project.entry-points.pytest11": project?.["entry-points"]?.pytest11,
    "tool.poetry.plugins.pytest11": tool?.poetry?.plugins?.pytest11,
  };
}

function iniSection(name: string): (text: string) => TestKeys {
  return (text) => {
    const section = text.split(/^(?=\[)/m).find((part) => part.startsWith(`[${name}]`));
    const lines = section?.split("\n").map((line) => line.trim());
    return { [`[${name}]`]: lines?.filter((line) => line !== "" && !/^[#;]/.test(line)) };
  };
}

const READERS: Record<string, (text: string) => TestKeys> = {
  "package.json": packageKeys,
  "pyproject.toml": pyprojectKeys,
  "go.mod": goModuleKeys,
  "go.work": goModuleKeys,
  "Cargo.toml": cargoKeys,
  "rust-toolchain.toml": toolchainKeys,
  "pom.xml": pomKeys,
  "setup.cfg": iniSection("tool:pytest"),
  "tox.ini": iniSection("pytest"),
  "entry_points.txt": iniSection("pytest11"),
};

export function isManifest(file: string): boolean {
  return Object.hasOwn(READERS, path.posix.basename(file));
}

/** Null for a file that cannot be parsed. */
function testKeysOf(file: string, text: string | null): TestKeys | null {
  try {
    return text === null ? {} : (READERS[path.posix.basename(file)]?.(text) ?? {});
  } catch {
    return null;
  }
}

export function hasTestKeys(file: string, text: string | null): boolean {
  return changedTestKeys(file, null, text).length > 0;
}

/** A version bump or a new dependency changes none. A broken manifest is the runner's to report. */
export function changedTestKeys(file: string, before: string | null, after: string | null): string[] {
  const [old, current] = [testKeysOf(file, before) ?? {}, testKeysOf(file, after)];
  if (!current) return [];
  return Object.keys({ ...old, ...current }).filter((key) => !isDeepStrictEqual(old[key], current[key]));
}
