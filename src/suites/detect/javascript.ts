import path from "node:path";
import { readText } from "../../base/files.ts";
import { isAtOrBelow } from "../../base/globs.ts";
import { groupBy } from "../../base/lists.ts";
import type { SuiteInput } from "../../config/suite-schema.ts";
import { ancestors } from "../programs.ts";
import { withBuilds } from "./builds.ts";
import { buildsAmong, shellWord, suiteOfStep } from "./runner-step.ts";
import { stepsOf } from "./script.ts";
import { type FoundSuite, type ProjectTree, tidy } from "./tree.ts";
import { type Package, packagesOf, runnerConfigOf } from "./workspace.ts";

/** How many files are read for one guess at a runner. */
const MAX_GLOBS = 50;
const SAMPLE_PER_GLOB = 3;

const NODE_FINDS_BY_ITSELF = /(^|\/)test\/.*\.[cm]?js$|(^|[/._-])test\.[cm]?js$/;

function majorOf(project: ProjectTree, member: Package, name: string): number | undefined {
  const installed = ancestors(path.join(project.root, member.folder))
    .map((folder) => readText(path.join(folder, "node_modules", name, "package.json")))
    .find(Boolean);
  const major = /"version": *"(\d+)/.exec(installed ?? "")?.[1] ?? /\d+/.exec(String(member.uses[name]))?.[0];
  return major === undefined ? undefined : Number(major);
}

/** `script` is the one that holds the runner's command. */
type ScriptedSuite = SuiteInput & { script?: string };

function fromScript(member: Package, project: ProjectTree): ScriptedSuite[] {
  const { scripts } = member.manifest;
  const steps = stepsOf(scripts, "test" in scripts ? "test" : "test:unit");
  const suites = steps.flatMap((step, index) => {
    const cwd = path.posix.join(member.folder, step.cwd).replace(/\/$/, "");
    const suite = suiteOfStep(step, {
      majorOf: (name) => majorOf(project, member, name),
      read: (file) => project.read(path.posix.join(cwd, file)),
    });
    if (!suite || cwd.startsWith("..") || path.isAbsolute(step.cwd)) return [];
    const builds = buildsAmong(steps.slice(0, index));
    const back =
      step.cwd === "." || builds.length === 0 ? [] : [`cd ${shellWord(path.posix.relative(cwd, member.folder))}`];
    return [{ ...suite, cwd, setup: [...back, ...builds].join(" && "), script: step.scripts[0] }];
  });
  // `test` often runs the same tests again under coverage.
  return [...new Map(suites.map((suite) => [JSON.stringify(tidy(suite)), suite])).values()];
}

/** A glob for this file and others like it, so that a test written later is run too. */
function globFor(file: string): string {
  const suffix = /[._-](test|spec)\.\w+$/.exec(file)?.[0];
  const folder = path.posix.dirname(file);
  if (folder === ".") return suffix ? `*${suffix}` : file;
  return suffix ? `${folder.split("/", 1)[0]}/**/*${suffix}` : `${folder}/*${path.posix.extname(file)}`;
}

/** With no script to go by, the dependencies tell, and then the tests' own imports. */
function fromFiles(member: Package, tests: string[], project: ProjectTree, isAlone: boolean): SuiteInput[] {
  const cwd = member.folder;
  const byGlob = groupBy(tests, (file) => globFor(path.posix.relative(cwd, file)));
  const sampled = [...byGlob].slice(0, MAX_GLOBS).map(([glob, files]) => {
    const texts = files.slice(0, SAMPLE_PER_GLOB).map((file) => project.read(file));
    return { glob, files, text: texts.join("\n") };
  });
  const groups = sampled.filter(({ text }) => !/["']@?playwright\/test["']/.test(text));
  const importing = (name: string): typeof groups =>
    groups.filter(({ text }) => new RegExp(`["']${name}["']`).test(text));

  const nodeTests = importing("node:test");
  if (nodeTests.length > 0) {
    const needsNoPaths =
      isAlone && nodeTests.every(({ files }) => files.every((file) => NODE_FINDS_BY_ITSELF.test(file)));
    const globs = needsNoPaths ? [] : nodeTests.map(({ glob }) => glob);
    const loader = "tsx" in member.uses && globs.some((glob) => /tsx?$/.test(glob)) ? ["--import=tsx"] : [];
    return [{ runner: "node", cwd, args: [...loader, ...globs] }];
  }
  const runner = (["vitest", "jest"] as const).find((name) => name in member.uses || importing(name).length > 0);
  if (runner && groups.length > 0) return [{ runner, cwd, args: isAlone ? [] : groups.map(({ glob }) => glob) }];
  const tapeGlobs = importing("tape").map(({ glob }) => shellWord(glob));
  return tapeGlobs.length > 0 ? [{ runner: "tap", cwd, command: `tape ${tapeGlobs.join(" ")}` }] : [];
}

/** Whether a suite at the root runs this package's tests already. */
function reaches(suite: SuiteInput, member: Package, config: string): boolean {
  const [top = ""] = member.folder.split("/");
  if (suite.cwd !== ".") return isAtOrBelow(suite.cwd ?? ".", member.folder);
  const words = [...(suite.args ?? []).map(String), ...(suite.command?.split(" ").slice(1) ?? [])];
  const paths = words
    .map((word) => word.replace(/^["']?(\.\/)?/, ""))
    .filter((word) => !word.startsWith("-") && /[/*]|^(tests?|src|lib)$/.test(word) && !word.includes("config"));
  if (paths.length > 0) {
    const bases = paths.map((word) => word.replace(/\/?[^/]*[*{].*|\/$/, "") || (word.includes("/") ? "." : word));
    return bases.some((base) => isAtOrBelow(base, member.folder) || isAtOrBelow(member.folder, base));
  }
  if (suite.runner === "tap") return false;
  if (suite.runner === "node") return true;
  const isNarrowed = /\b(include|testMatch|roots|projects|dir)["']?:/.test(config);
  return !isNarrowed || config.includes(`${top}/`) || /\b(include|testMatch)["']?: *\[\s*["']\*\*\//.test(config);
}

/** Several suites of one package are told apart by their scripts: `test:edge` of `api` gives `api-edge`. */
function nameOf({ folder }: Package, { script = "" }: ScriptedSuite, isAlone: boolean): string {
  const variant = isAlone ? "" : script.replace(/^test\b\W?/, "");
  return [path.posix.basename(folder), variant].filter(Boolean).join("-");
}

export function javascriptSuites(project: ProjectTree): FoundSuite[] {
  const all = packagesOf(project);
  const [root, ...members] = all;
  if (!root) return [];
  const rootSuites = fromScript(root, project);
  const config = runnerConfigOf(root, project);
  const found: FoundSuite[] = [];
  const leftToRoot: Package[] = [];

  for (const member of members.filter(({ tests }) => tests.length > 0)) {
    const scripted = fromScript(member, project);
    const hasOwnRunner = ["vitest", "jest"].some((name) => name in member.uses);
    const own = scripted.length === 0 && hasOwnRunner ? fromFiles(member, member.tests, project, true) : scripted;
    const fresh = own.filter(
      ({ runner }) => !rootSuites.some((suite) => suite.runner === runner && reaches(suite, member, config)),
    );
    if (fresh.length === 0) leftToRoot.push(member);
    for (const suite of fresh) {
      found.push({ name: nameOf(member, suite, fresh.length === 1), suite: withBuilds(suite, [member], all, project) });
    }
  }

  const tested = [root, ...leftToRoot];
  const tests = tested.flatMap((member) => member.tests);
  const atRoot = rootSuites.length > 0 ? rootSuites : fromFiles(root, tests, project, found.length === 0);
  return [...atRoot.map((suite) => ({ name: "unit", suite: withBuilds(suite, tested, all, project) })), ...found];
}
