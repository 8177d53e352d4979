import type { SuiteInput } from "../../config/suite-schema.ts";
import type { CanaryWriter, Host } from "../../languages/canary.ts";
import { expectWriter, globalExpectWriter } from "../../languages/javascript/canary.ts";
import { PACKAGE_MANAGER_STEERING, scriptTestFiles } from "../common/arguments.ts";
import { numbers } from "../common/output.ts";
import { suiteOf, withoutNoise } from "../common/words.ts";
import { cannot, type Runner, type ScriptCommand } from "../runner.ts";
import { plan, SYNTAX, versions } from "./plan.ts";

function fromCommand({ program, start, words }: ScriptCommand): SuiteInput | null {
  if (program !== "playwright" || words[0]?.value !== "test") return null;
  return suiteOf("playwright", `${start} test`, withoutNoise(words, /^-u$/).slice(1), start === program);
}

/** A file's hooks may need the fixtures of its own `test`. */
function canary(host: Host): CanaryWriter {
  const hasOwnTest = /^\s*test[.(]/m.test(host.text) && /\bexpect[.(]/.test(host.text);
  return hasOwnTest ? globalExpectWriter(host, "tag") : expectWriter(host, "@playwright/test", { tagKey: "tag" });
}

export const playwright: Runner = {
  plan,
  byHand: { start: () => "playwright test", passed: numbers(/^ {2}(\d+) (?:passed \(|flaky$)/gm) },
  versions,

  inPackages: {
    suiteName: "e2e",
    fromCommand,
    fromFiles: null,
    reach: "by-config",
    standalone: {
      // Those that run all of the browser tests, the likeliest first. Others, such as `test:smoke`, may run a part.
      scripts: ["test", "test:e2e", "e2e", "e2e:test", "test:playwright", "playwright", "test:integration"],
      config: /(^|\/)playwright\.config\.[cm]?[jt]s$/,
      imports: /["']@?playwright\/test["']/,
    },
  },

  testFiles: scriptTestFiles(["**/*.{test,spec}"], SYNTAX),
  optionSyntax: SYNTAX,
  steering: () => [...PACKAGE_MANAGER_STEERING, "playwright{,-ct}.config.*", "playwright.*.config.*"],

  canary,
  repeat: { how: "when run twice against one server", args: ["--repeat-each=2"] },
  startsAlone: 4,
  snapshots: { args: ["--retries=0"] },
  waitsMs: 5000,

  ...cannot("standby", "downloads", "detect", "warnings", "settings", "frozenBy", "build", "manifests", "inlineTests"),
  ...cannot("reorder"),
};
