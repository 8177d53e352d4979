import path from "node:path";
import { isAtOrBelow } from "../../base/globs.ts";
import { groupBy } from "../../base/lists.ts";
import type { SuiteInput } from "../../config/suite-schema.ts";
import { type Found, type FoundSuite, type ProjectTree, tidy } from "../../runners/common/project-tree.ts";
import { isJudgedByExitCode } from "../../runners/facts.ts";
import { ALL_RUNNERS, runnerOf } from "../../runners/runners.ts";
import { withBuilds } from "./builds.ts";
import { readTestScripts, type Scripted } from "./scripted.ts";
import { type Package, packagesOf, runnerConfigOf } from "./workspace.ts";

/** How many files are read for one guess at a runner. */
const MAX_GLOBS = 50;
const SAMPLE_PER_GLOB = 3;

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
  const kinds = ALL_RUNNERS.flatMap(([, { inPackages }]) => inPackages ?? []);
  const groups = sampled.filter(({ text }) => !kinds.some(({ standalone }) => standalone?.imports.test(text)));
  const suites = kinds.flatMap((kind) => kind.fromFiles?.(groups, member.uses, isAlone) ?? []);
  return suites.slice(0, 1).map((suite) => ({ ...suite, cwd }));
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
  const reach = runnerOf(suite).inPackages?.reach;
  if (reach !== "by-config") return reach === "all";
  const isNarrowed = /\b(include|testMatch|roots|projects|dir)["']?:/.test(config);
  return !isNarrowed || config.includes(`${top}/`) || /\b(include|testMatch)["']?: *\[\s*["']\*\*\//.test(config);
}

/** Several runners of one package are told apart by their scripts: `test:edge` of `api` gives `api-edge`. */
function nameOf({ folder }: Package, { suite, label, script }: Scripted, runners: number): string {
  const base = path.posix.basename(folder);
  const { inPackages } = runnerOf(suite);
  if (!inPackages) return folder === "." ? label : `${base}-${label}`;
  if (folder === "." || inPackages.standalone) return inPackages.suiteName;
  return [base, runners === 1 ? "" : script.replace(/^test\b\W?/, "")].filter(Boolean).join("-");
}

const isRunner = ({ suite }: Scripted): boolean => !isJudgedByExitCode(suite);

const unscripted = (suite: SuiteInput): Scripted => ({ suite, label: "", script: "" });

/** The suites of a package that the root's script does not start: those that the root's runners leave out. */
function besideRoot(member: Package, own: Scripted[], atRoot: Scripted[], config: string): Scripted[] {
  if (member.tests.length === 0) return [];
  const reaching = atRoot.filter((each) => isRunner(each) && reaches(each.suite, member, config));
  const fresh = own.filter(({ suite }) => !reaching.some((other) => other.suite.runner === suite.runner));
  return fresh.some(isRunner) || (reaching.length === 0 && !own.some(isRunner)) ? fresh : [];
}

/** A program such as `make` may start the runner with settings that its tests need, so only a person may go round it. */
function adviceOnHiddenRunner(member: Package, own: Scripted[], project: ProjectTree): string[] {
  const programs = own.flatMap(({ suite, isStatic }) => (isStatic ? [] : `\`${suite.command}\``));
  if (programs.length === 0 || own.some(isRunner)) return [];
  const name = path.posix.join(member.folder, "specs").replace(/[^\w-]+/g, "-");
  return fromFiles(member, member.tests, project, true).map(
    (suite) =>
      `Fairgreen sees only the exit code of ${programs.join(" and ")}, so no test is counted or probed, and the free fixer cannot work. If the tests also run without that, add to \`suites\`: ${name}: ${JSON.stringify(tidy(suite))}`,
  );
}

export function javascriptSuites(project: ProjectTree): Found & { advice: string[] } {
  const all = packagesOf(project);
  const [root, ...members] = all;
  if (!root) return { suites: [], steps: [], advice: [] };
  const rootScript = readTestScripts(root, project, members);
  const config = runnerConfigOf(root, project);
  const suites: FoundSuite[] = [];
  const steps = [...rootScript.steps];
  const advice = adviceOnHiddenRunner(root, rootScript.suites, project);
  const leftToRoot: Package[] = [];
  const named = (member: Package, own: Scripted[], tested: Package[]): FoundSuite[] =>
    own.map((each) => ({
      name: nameOf(member, each, own.filter(isRunner).length),
      suite: withBuilds(each.suite, each.isStatic && member === root ? [] : tested, all, project),
      refusal: each.refusal,
    }));

  for (const member of members) {
    const outer = rootScript.started.get(member);
    const script = readTestScripts(member, project, [], outer);
    const hasOwnRunner =
      member.tests.length > 0 &&
      ALL_RUNNERS.some(
        ([name, { inPackages }]) => inPackages?.fromFiles && inPackages.reach === "by-config" && name in member.uses,
      );
    const own =
      script.suites.length === 0 && hasOwnRunner
        ? fromFiles(member, member.tests, project, true).map(unscripted)
        : script.suites.filter((each) => member.tests.length > 0 || !isRunner(each));
    const fresh = outer ? own : besideRoot(member, own, rootScript.suites, config);
    if (fresh.length === 0 && member.tests.length > 0) leftToRoot.push(member);
    if (fresh.length > 0)
      steps.push(...script.steps.filter(({ suite }) => !suite || fresh.some((each) => each.suite === suite)));
    advice.push(...adviceOnHiddenRunner(member, fresh, project));
    suites.push(...named(member, fresh, [member]));
  }

  const tested = [root, ...leftToRoot];
  const tests = tested.flatMap((member) => member.tests);
  const hasScript = rootScript.suites.length > 0 || rootScript.started.size > 0;
  const atRoot = hasScript ? rootScript.suites : fromFiles(root, tests, project, suites.length === 0).map(unscripted);
  return { suites: [...named(root, atRoot, tested), ...suites], steps, advice };
}
