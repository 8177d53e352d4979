import type { SuiteInput } from "../../config/suite-schema.ts";
import type { CanaryWriter, Host } from "../../languages/canary.ts";
import { assertWriter } from "../../languages/javascript/canary.ts";
import { BABEL_STEERING, PACKAGE_MANAGER_STEERING } from "../common/arguments.ts";
import { commandTestFiles } from "../common/command-files.ts";
import { numbers } from "../common/output.ts";
import { packageVersion } from "../common/versions.ts";
import { suiteOf, textOf, withoutNoise } from "../common/words.ts";
import { cannot, type Runner, type ScriptCommand } from "../runner.ts";
import { plan } from "./plan.ts";

function fromCommand({ program, start, words }: ScriptCommand): SuiteInput | null {
  if (program !== "mocha") return null;
  const kept = withoutNoise(words, /^-([wb]|R.+)$/);
  // To a shell, `**` is one folder deep. Mocha would find more.
  const needsShell = kept.some(({ text }) => /^[^"']*\*\*/.test(text));
  return needsShell
    ? { runner: "mocha", command: `${start} ${textOf(kept)}` }
    : suiteOf("mocha", start, kept, start === program);
}

/** The file shows which of Mocha's interfaces the project uses. */
function canary(host: Host): CanaryWriter | null {
  const declare = /\b(it|specify|test)(\.\w+)?\(\s*["'`]/.exec(host.text.replace(/\.test\(/g, ""))?.[1];
  return declare ? assertWriter(host, declare) : null;
}

export const mocha: Runner = {
  plan,
  byHand: { start: () => "mocha", passed: numbers(/^ {2}(\d+) passing \(/gm) },
  versions: packageVersion("mocha"),

  inPackages: {
    suiteName: "unit",
    fromCommand,
    // It finds its tests by its config, or else in `test`.
    fromFiles: (groups, uses) => (groups.length > 0 && "mocha" in uses ? { runner: "mocha" } : null),
    reach: "none",
    standalone: null,
  },

  testFiles: (suite) => commandTestFiles({ ...suite, command: suite.command ?? "mocha" }),
  optionSyntax: null,
  steering: () => [...PACKAGE_MANAGER_STEERING, ...BABEL_STEERING, ".mocharc.*", "mocha.opts"],

  canary,
  reorder: () => ({ env: { FAIRGREEN_REVERSE: "1" } }),
  repeat: { how: "when run twice in one process", args: null },
  startsAlone: 4,

  ...cannot("standby", "downloads", "detect", "warnings", "settings", "frozenBy", "build", "manifests", "inlineTests"),
  ...cannot("snapshots", "waitsMs"),
};
