import path from "node:path";
import { runtimeFile } from "../../base/install.ts";
import type { Suite, SuiteInput } from "../../config/suite-schema.ts";
import { expectWriter } from "../../languages/javascript/canary.ts";
import { PACKAGE_MANAGER_STEERING, scriptTestFiles } from "../common/arguments.ts";
import { numbers } from "../common/output.ts";
import { packageVersion } from "../common/versions.ts";
import { fromDependency, suiteOf, withoutNoise } from "../common/words.ts";
import { cannot, type Runner, type ScriptCommand } from "../runner.ts";
import { plan, SYNTAX } from "./plan.ts";

/** Each holds about 60 MB while it waits. */
const MAX_SPARE_WORKERS = 4;

const CHECKS_TYPES = /\btypecheck\s*:\s*\{[^}]*\benabled\s*:\s*true/;

function fromCommand({ program, start, words }: ScriptCommand): SuiteInput | null {
  const subcommand = words[0]?.value ?? "";
  if (program !== "vitest" || /^(bench|typecheck|related|list|init)$/.test(subcommand)) return null;
  const kept = withoutNoise(words, /^-[uw]$/).slice(/^(run|watch|dev)$/.test(subcommand) ? 1 : 0);
  return suiteOf("vitest", start, kept, start === program);
}

/** Where it runs type tests, the compiler's settings decide whether they pass. */
function typeTestSettings(
  { args, cwd }: Suite,
  configs: ReadonlyMap<string, string>,
  paths: readonly string[],
): string[] {
  const folders = new Set([
    ...(args.some((word) => /^--typecheck(\.(enabled|only))?(=true)?$/.test(word)) ? [cwd] : []),
    ...[...configs].filter(([, text]) => CHECKS_TYPES.test(text)).map(([file]) => path.posix.dirname(file)),
  ]);
  if (folders.size === 0) return [];
  return paths.filter((file) => /(^|\/)tsconfig[^/]*\.json$/.test(file) && folders.has(path.posix.dirname(file)));
}

export const vitest: Runner = {
  plan,
  standby: ([program = "", script = ""], { folder, files }) => ({
    argv: [program, runtimeFile("vitest-standby.mjs"), folder, script, String(Math.min(files, MAX_SPARE_WORKERS))],
    standsFor: [program, script],
  }),
  byHand: { start: () => "vitest run", passed: numbers(/^ +Tests .*?\b(\d+) passed/gm) },
  versions: packageVersion("vitest"),

  inPackages: {
    suiteName: "unit",
    fromCommand,
    fromFiles: fromDependency("vitest"),
    reach: "by-config",
    standalone: null,
  },

  testFiles: scriptTestFiles(["**/*.{test,spec}"], SYNTAX),
  optionSyntax: SYNTAX,
  steering: () => [
    ...PACKAGE_MANAGER_STEERING,
    "vite{,st}.config.*",
    "vitest.*.config.*",
    "vitest.{workspace,projects}.*",
  ],
  frozenBy: typeTestSettings,
  inlineTests: {
    names: /\.[cm]?[jt]sx?$/,
    marks: ["import\\.meta\\.vitest"],
    areRun: () => true,
    manifest: null,
    includes: null,
    wholeTests: null,
  },

  canary: (host) => expectWriter(host, "vitest", { isModule: true }),
  reorder: (seed) => ({ args: ["--sequence.shuffle.tests", `--sequence.seed=${seed}`] }),
  repeat: { how: "when run twice in one process", args: null },
  startsAlone: 4,
  snapshots: { args: [] },
  waitsMs: 1000,

  ...cannot("downloads", "detect", "warnings", "settings", "build", "manifests"),
};
