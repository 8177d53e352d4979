import type { SuiteInput } from "../../config/suite-schema.ts";
import { nodeTestWriter } from "../../languages/javascript/canary.ts";
import {
  namedTestFiles,
  PACKAGE_MANAGER_STEERING,
  SCRIPT_EXTENSIONS,
  splitArguments,
  underFolder,
} from "../common/arguments.ts";
import { numbers } from "../common/output.ts";
import { noVersions } from "../common/versions.ts";
import { importing, isComputed, NODE_PROGRAM, suiteOf, valuesOf, withoutNoise } from "../common/words.ts";
import { cannot, type Runner, type ScriptCommand, type TestGroup } from "../runner.ts";
import { NODE_SYNTAX, plan } from "./plan.ts";

const DEFAULT_NAMES = ["**/test/**/*", "**/test", "**/test-*", "**/*[._-]test"];

const FINDS_BY_ITSELF = /(^|\/)test\/.*\.[cm]?js$|(^|[/._-])test\.[cm]?js$/;

/** One script of tests. `--test` would search a folder, and would take a script's own arguments for more tests. */
function runsOneTestFile({ program, words, read }: ScriptCommand): boolean {
  const [script = ""] = splitArguments(valuesOf(words), NODE_SYNTAX).paths;
  const text = words.at(-1)?.value === script && /^(node|tsx)$/.test(program) ? (read(script) ?? "") : "";
  // One that ends itself would look as if it had been cut short.
  const asserts = /["'](node:)?assert(\/strict)?["']/.test(text) && /test|spec/.test(script) && !/\.exit\(/.test(text);
  return (asserts || /["']node:test["']/.test(text)) && !/["']tape?["']/.test(text);
}

function fromCommand(command: ScriptCommand): SuiteInput | null {
  const { program, start, words } = command;
  if (!NODE_PROGRAM.test(program) || !(valuesOf(words).includes("--test") || runsOneTestFile(command))) return null;
  const kept = withoutNoise(words).filter(({ value }) => value !== "--test");
  // Node reads no option after a path, so ours have to come first.
  return suiteOf("node", kept.some(isComputed) ? `${start} "$@"` : start, kept, start === "node");
}

function fromFiles(groups: TestGroup[], uses: Record<string, unknown>, isAlone: boolean): SuiteInput | null {
  const own = importing(groups, "node:test");
  const needsNoPaths = isAlone && own.every(({ files }) => files.every((file) => FINDS_BY_ITSELF.test(file)));
  const globs = needsNoPaths ? [] : own.map(({ glob }) => glob);
  const loader = "tsx" in uses && globs.some((glob) => /tsx?$/.test(glob)) ? ["--import=tsx"] : [];
  return own.length > 0 ? { runner: "node", args: [...loader, ...globs] } : null;
}

export const node: Runner = {
  plan,
  byHand: { start: () => "node --test", passed: numbers(/^[#ℹ] pass (\d+)$/gm) },
  versions: noVersions,

  inPackages: { suiteName: "unit", fromCommand, fromFiles, reach: "all", standalone: null },

  testFiles({ cwd, args }) {
    const named = namedTestFiles(splitArguments(args, NODE_SYNTAX).paths, SCRIPT_EXTENSIONS);
    return underFolder(cwd, [...DEFAULT_NAMES.map((name) => `${name}.${SCRIPT_EXTENSIONS}`), ...named]);
  },
  optionSyntax: NODE_SYNTAX,
  steering: () => [...PACKAGE_MANAGER_STEERING, "node.config.json"],

  canary: nodeTestWriter,
  // Node 20 has no such option. Running alone and twice is what moves a test.
  reorder: null,
  repeat: { how: "when run twice in one process", args: null },
  startsAlone: 4,

  ...cannot("standby", "downloads", "detect", "warnings", "settings", "frozenBy", "build", "manifests", "inlineTests"),
  ...cannot("snapshots", "waitsMs"),
};
