import { parseToml, type Table } from "../../base/toml.ts";
import type { TestKeys } from "../runner.ts";

/** Patching one of these replaces what a test's assertions mean. */
const TEST_LIBRARY = /test|assert|insta\b/;
const TARGET_KEYS = ["test", "doctest", "harness"];
const CHECK_KEYS = ["debug-assertions", "overflow-checks", "panic"];

function keysIn(label: string, table: Table | undefined, names: string[]): [string, unknown][] {
  return names.map((name) => [`${label}.${name}`, table?.[name]]);
}

export function cargoKeys(text: string): TestKeys {
  const manifest = parseToml(text);
  const listed = (kind: string): Table[] => Object.values(manifest[kind] ?? {}) as Table[];
  const patched = Object.values(manifest.patch ?? {}).flatMap((registry) => Object.entries(registry ?? {}));
  return Object.fromEntries([
    ["[profile.test]", manifest.profile?.test],
    // The test profile inherits these.
    ...keysIn("profile.dev", manifest.profile?.dev, CHECK_KEYS),
    ...keysIn("package", manifest.package, ["autotests"]),
    ...keysIn("lib", manifest.lib, TARGET_KEYS),
    ...listed("bin").flatMap((bin) => keysIn(`[[bin]] ${bin.name}`, bin, TARGET_KEYS)),
    ...listed("test").map((test) => [`[[test]] ${test.name}`, test]),
    ...patched.filter(([name]) => TEST_LIBRARY.test(name)).map(([name, source]) => [`patch.${name}`, source]),
  ]);
}

/** A toolchain at a path could be any program. */
export function toolchainKeys(text: string): TestKeys {
  return { "toolchain.path": parseToml(text).toolchain?.path };
}
