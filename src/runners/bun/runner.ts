import path from "node:path";
import type { SuiteInput } from "../../config/suite-schema.ts";
import { expectWriter } from "../../languages/javascript/canary.ts";
import { PACKAGE_MANAGER_STEERING, scriptTestFiles } from "../common/arguments.ts";
import { numbers } from "../common/output.ts";
import { FOREIGN, type FoundSuite, type ProjectTree } from "../common/project-tree.ts";
import { importing, suiteOf, textOf, withoutNoise } from "../common/words.ts";
import { cannot, type Runner, type ScriptCommand, type TestGroup } from "../runner.ts";
import { plan, SYNTAX } from "./plan.ts";

const TEST_NAME = /[._](test|spec)\.[cm]?[jt]sx?$/;

/** How many tests are read to see what they import. */
const SAMPLE = 5;

function fromCommand({ program, start, words }: ScriptCommand): SuiteInput | null {
  const at = words.findIndex(({ value }) => !value.startsWith("-"));
  if (program !== "bun" || words[at]?.value !== "test") return null;
  const kept = withoutNoise(words.slice(at + 1), /^(-u|--(hot|reporter-outfile=.*))$/);
  const own = `${start} ${textOf(words.slice(0, at + 1))}`;
  return suiteOf("bun", own, kept, own === "bun test");
}

function fromFiles(groups: TestGroup[], _uses: unknown, isAlone: boolean): SuiteInput | null {
  if (importing(groups, "bun:test").length === 0) return null;
  return { runner: "bun", args: isAlone ? [] : groups.map(({ glob }) => glob) };
}

/** Bun needs no `package.json`, and its tests need no imports. */
function bareProject({ paths, read }: ProjectTree, found: readonly FoundSuite[]): FoundSuite[] {
  const tests = found.length > 0 ? [] : paths.filter((file) => TEST_NAME.test(file) && !FOREIGN.test(file));
  const hasOwnFile = tests.length > 0 && paths.some((file) => /^(bunfig\.toml|bun\.lockb?)$/.test(file));
  const isBuns = hasOwnFile || tests.slice(0, SAMPLE).some((file) => /["']bun:test["']/.test(read(file) ?? ""));
  return isBuns ? [{ name: "unit", suite: { runner: "bun" } }] : [];
}

/** The files that a `bunfig.toml` has it load before the tests. */
function preloaded(configs: ReadonlyMap<string, string>, paths: readonly string[]): string[] {
  const named = [...configs]
    .filter(([file]) => path.posix.basename(file) === "bunfig.toml")
    .flatMap(([file, text]) =>
      [...text.matchAll(/\bpreload\s*=\s*(\[[^\]]*|.*)/g)]
        .flatMap(([, list = ""]) => [...list.matchAll(/["']([^"'\n]+)["']/g)])
        .map(([, name = ""]) => path.posix.join(path.posix.dirname(file), name)),
    );
  return paths.filter((file) => named.includes(file) || named.includes(file.replace(/(\/index)?\.[cm]?[jt]sx?$/, "")));
}

export const bun: Runner = {
  plan,
  byHand: { start: () => "bun test", passed: numbers(/^ +(\d+) pass$/gm) },
  versions: ({ output }) => ({ bun: /^bun test v(\S+)/m.exec(output)?.[1] }),

  detect: bareProject,
  inPackages: { suiteName: "unit", fromCommand, fromFiles, reach: "all", standalone: null },

  testFiles: scriptTestFiles(["**/*{.,_}{test,spec}"], SYNTAX),
  optionSyntax: SYNTAX,
  steering: () => [...PACKAGE_MANAGER_STEERING, "bunfig.toml"],
  frozenBy: (_suite, configs, paths) => preloaded(configs, paths),

  canary: (host) => expectWriter(host, "bun:test"),
  reorder: (seed) => ({ args: ["--randomize", `--seed=${seed}`] }),
  repeat: { how: "when run twice in one process", args: ["--rerun-each=2"] },
  startsAlone: 8,
  snapshots: { args: [] },

  ...cannot("standby", "downloads", "warnings", "settings", "build", "manifests", "inlineTests", "waitsMs"),
};
