import path from "node:path";
import { parse as parseJsonc } from "jsonc-parser";
import { globMatcher, parentsOf } from "../base/globs.ts";
import { unique } from "../base/lists.ts";
import { languageOf } from "../languages/languages.ts";
import { grepTree, type TreeFiles } from "../repo/trees.ts";
import { ALL_FACTS } from "../runners/facts.ts";
import { CODE, SCRIPT } from "./naming.ts";
import { mentionedPaths, moduleName, PathIndex } from "./references.ts";

/** Config keys that name code for the runner to load. Aliases and entry points name the product, and are left out. */
const LOADS_CODE =
  /\b(setupFiles(AfterEnv)?|global(Setup|Teardown)|(testE|e)nvironment|snapshot(Serializers|Resolver)|(testR|r)unner|reporters|resolver|testSequencer|preset|projects|require|pytest_plugins)["']?\s*[:=]\s*(\[[^\]]*\]|.*)/g;

const RELATIVE_IMPORT = /(?:from|require\(|import\(?)\s*["']\.[^"'\n]*config[^"'\n]*["']/g;
const SNAPSHOT_PLACE = /\b(snapshotDir|snapshotPathTemplate|pathTemplate)["']?\s*:\s*["'`]([^"'`\n]+)/g;
const RENAMES_TESTS = /\b(include|testMatch|testRegex)["']?\s*:/;
const DECLARES_A_TEST = "^(describe|suite|test|it|setup|teardown)(\\.[a-zA-Z]+)*\\([\"'`]";

/** The rest of a manifest names the product and its build, which the tests do not load as config. */
function runnerKeysOf(manifest: string): string {
  const parsed = parseJsonc(manifest) ?? {};
  const values = ALL_FACTS.flatMap(({ manifestKeys }) => manifestKeys.map((key) => parsed[key]));
  return JSON.stringify(values, null, 1);
}

/** Set-up files, plugins and shared config that these config texts have the runner load. */
export function loadedByConfig(configs: Map<string, string>, paths: readonly string[]): string[] {
  const modules = new PathIndex(paths, moduleName);
  return [...configs].flatMap(([file, whole]) => {
    const text = path.posix.basename(file) === "package.json" ? runnerKeysOf(whole) : whole;
    const fragments = [...text.matchAll(LOADS_CODE), ...text.matchAll(RELATIVE_IMPORT)].map(([fragment]) => fragment);
    const isDotted = languageOf(file)?.reaches === "dotted-names";
    const mentions = mentionedPaths(fragments.join("\n"), isDotted);
    const folder = path.posix.dirname(file);
    return mentions.flatMap((mention) => {
      if (isDotted) return modules.endingWith(mention.replaceAll(".", "/"));
      const found = modules.endingWith(mention);
      const nearby = found.filter((other) => moduleName(other) === moduleName(path.posix.join(folder, mention)));
      return nearby.length > 0 || found.length > 1 ? nearby : found;
    });
  });
}

/** The folders that Playwright's configs keep snapshots in, where they name one. One that holds code is not theirs alone. */
export function snapshotFolders(configs: Map<string, string>, paths: readonly string[]): string[] {
  const globs = [...configs].flatMap(([file, text]) =>
    [...text.matchAll(SNAPSHOT_PLACE)].map(([, key, template = ""]) => {
      const folder = key === "snapshotDir" ? template : path.posix.dirname(template);
      const fixed = folder.replace(/^\{(testDir|snapshotDir)\}(\/\{\w+\})*/, "**").replace(/\/?[^/]*\{.*/, "");
      return /\w$/.test(fixed) ? path.posix.join(path.posix.dirname(file), fixed) : "";
    }),
  );
  if (!globs.some(Boolean)) return [];
  const isNamed = globMatcher(globs.filter(Boolean));
  const withCode = new Set(paths.filter((file) => CODE.test(file)).flatMap(parentsOf));
  return unique(paths.flatMap(parentsOf)).filter((folder) => isNamed(folder) && !withCode.has(folder));
}

/** Tests that follow a naming of the project's own, which only its runner config tells of. */
export async function unconventionalTests(
  { repo, tree, paths }: TreeFiles,
  configs: Map<string, string>,
): Promise<string[]> {
  const texts = [...configs.values()];
  const pythonNames = texts.flatMap(
    (text) => /^\s*python_files\s*=\s*(\[[^\]]*\]|.*)/m.exec(text)?.[1]?.match(/[\w*?./-]+\.py/g) ?? [],
  );
  // `*.py` is meant together with `testpaths`; alone it would freeze the product.
  const isPythonTest = globMatcher(pythonNames.filter((name) => name !== "*.py").map((name) => `**/${name}`));
  const declaring = texts.some((text) => RENAMES_TESTS.test(text))
    ? await grepTree(repo, tree, "-E", [DECLARES_A_TEST])
    : [];
  return [...paths.filter((file) => isPythonTest(file)), ...declaring.filter((file) => SCRIPT.test(file))];
}
