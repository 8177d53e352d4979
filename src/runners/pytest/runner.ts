import fs from "node:fs";
import { runtimeFile } from "../../base/install.ts";
import type { SuiteInput } from "../../config/suite-schema.ts";
import { type CanaryWriter, functionNameOf, type Host } from "../../languages/canary.ts";
import { unittestWriter } from "../../languages/python/canary.ts";
import { isNamedLikeATest, namedTestFiles, splitArguments, underFolder } from "../common/arguments.ts";
import { numbers } from "../common/output.ts";
import { environmentOf, installedVersion, pythonVersion } from "../common/python.ts";
import { suiteOf, valuesOf } from "../common/words.ts";
import { cannot, type Runner, type ScriptCommand } from "../runner.ts";
import { plan, SYNTAX, withoutTestName } from "./plan.ts";
import { pythonSuites } from "./projects.ts";

const CLAIMS = ["assert False", "assert [1] == [2]", 'assert 1.0 == __import__("pytest").approx(1.001)'];

/** A wrapper such as `poetry run` chooses the environment, so the typed start is always kept. */
function fromCommand({ program, start, words }: ScriptCommand): SuiteInput | null {
  if (program === "pytest") return suiteOf("pytest", start, words, false);
  const isModule = /^python3?$/.test(program) && valuesOf(words.slice(0, 2)).join(" ") === "-m pytest";
  return isModule ? suiteOf("pytest", `${start} -m pytest`, words.slice(2), false) : null;
}

function canary(host: Host): CanaryWriter {
  const { text, like } = host;
  if (/\bTestCase\b/.test(text)) return unittestWriter(host);
  // `python_functions` may ask for another beginning than "test".
  const own = functionNameOf(like);
  const prefix = text.includes(`def ${own}(`) ? `${own}_` : "";
  const test = (name: string, claim: string): string => `def ${prefix}${name}():\n    ${claim}\n`;
  return { head: "", claims: CLAIMS, test, namesOf: (name) => [prefix + name] };
}

const versions: Runner["versions"] = ({ root, suite, output }) => {
  const header = /^platform \S+ -- Python (\S+), pytest-([^\s,]+)/m.exec(output);
  if (header) return { python: header[1], pytest: header[2] };
  const venv = environmentOf(root, suite);
  return venv ? { python: pythonVersion(venv), pytest: installedVersion(venv, "pytest") } : {};
};

export const pytest: Runner = {
  plan,
  standby: (cold, { room, folder }) => {
    const [program = "", option] = cold;
    if (option !== "-c") return null;
    const source = fs.readFileSync(runtimeFile("pytest_standby.py"), "utf8");
    return { argv: [program, "-c", source, folder, room.root, room.projectRoot], standsFor: cold.slice(0, 3) };
  },
  byHand: { start: () => "pytest", passed: numbers(/^(?:=+ )?(?:\d+ \w+, )*(\d+) passed\b.* in [\d.]+s/gm) },
  versions,

  detect: pythonSuites,
  inPackages: { suiteName: "python", fromCommand, fromFiles: null, reach: "none", standalone: null },

  testFiles({ cwd, args }) {
    const paths = splitArguments(args, SYNTAX).paths.map(withoutTestName);
    // With doctests, the paths are source files too.
    const tests = args.includes("--doctest-modules") ? paths.filter(isNamedLikeATest) : paths;
    return underFolder(cwd, ["**/test_*.py", "**/*_test.py", ...namedTestFiles(tests, "py")]);
  },
  optionSyntax: SYNTAX,
  steering: () => [
    "conftest.py",
    "{.,}pytest.{ini,toml}",
    "{site,user}customize.py",
    "*.pth",
    ".coveragerc",
    "entry_points.txt",
  ],
  inlineTests: {
    names: /\.py$/,
    marks: [">>> "],
    areRun: ({ args, command = "" }, configs) =>
      [...args, command, ...configs.values()].some((text) => text.includes("--doctest-modules")),
    manifest: null,
    includes: null,
    wholeTests: null,
  },

  canary,
  reorder: () => ({ env: { FAIRGREEN_REVERSE: "1" } }),
  repeat: { how: "when run twice in one process", args: null },
  startsAlone: 4,

  ...cannot("downloads", "warnings", "settings", "frozenBy", "build", "manifests", "snapshots", "waitsMs"),
};
