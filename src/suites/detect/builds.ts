import path from "node:path";
import { parse as parseJsonc } from "jsonc-parser";
import * as z from "zod";
import { unique } from "../../base/lists.ts";
import { shellWord } from "../../base/shell.ts";
import type { SuiteInput } from "../../config/suite-schema.ts";
import type { ProjectTree } from "../../runners/common/project-tree.ts";
import { runnerOf } from "../../runners/runners.ts";
import { stepsIn } from "../script/nodes.ts";
import { parseScript } from "../script/parse.ts";
import { sourceAliases } from "./aliases.ts";
import { type Package, runnerConfigOf } from "./workspace.ts";

/** How many of a package's tests are read to see what they use. */
const SAMPLE = 30;

/** A config also names the output as a place to write to, or to ignore. */
const LOADING_SETTING = /(setup|environment|mapper|alias|preset)\w*["']?\s*[:=]\s*(\[[^\]]*|\{[^}]*|.*)/gi;
const IMPORTED = /(?:from|import|require) ?\(?["']([^"'\n]+)["']/g;
/** Tests also start a built program, and name a built environment in a comment. */
const NEARBY_PATH = /(?<![\w./])(?:\.\.?|<rootDir>)\/[\w./-]+/g;

type IsAliased = (imported: string) => boolean;

function testsOwnOutput(member: Package, isAliased: IsAliased, project: ProjectTree): boolean {
  const { folder, output, manifest, tests } = member;
  if (!output) return false;
  const code = tests.slice(0, SAMPLE).map((file) => project.read(file) ?? "");
  const settings = member.configs.flatMap((file) => project.read(file)?.match(LOADING_SETTING) ?? []);
  const importsIn = (text = ""): string[] => [...text.matchAll(IMPORTED)].map(([, wanted = ""]) => wanted);
  const imported = code.flatMap(importsIn);
  // From `test`, `..` is the package and so its entry point. From `src/__tests__`, it is the source.
  const importsPackage = (file: string, at: number): boolean =>
    importsIn(code[at]).some(
      (wanted) => /^[./]+$/.test(wanted) && path.posix.join(file, "..", wanted, ".").replace(/\/$/, "") === folder,
    );
  const mentioned = [...code, ...settings].flatMap((text) => text.match(NEARBY_PATH) ?? []);
  const byName = imported.filter((wanted) => wanted === manifest.name || wanted.startsWith(`${manifest.name}/`));
  return (
    !byName.every(isAliased) ||
    tests.some(importsPackage) ||
    mentioned.some((wanted) => wanted.split("/").includes(output))
  );
}

/** No alias leads a program to its source. */
function isWhollyAliased({ manifest: { name, exports, bin } }: Package, isAliased: IsAliased): boolean {
  const subpaths = Object.keys(exports ?? {}).filter((key) => key.startsWith("./") && key !== "./package.json");
  return !bin && [name, ...subpaths.map((key) => path.posix.join(name, key))].every(isAliased);
}

const taskTable = z.record(
  z.string(),
  z.object({ dependsOn: z.array(z.unknown()).catch([]) }).catch({ dependsOn: [] }),
);

/** Turborepo and Nx may build a package before its own tests, which then rely on it, as for generated source. */
function taskRunnerBuildsFirst(project: ProjectTree): (member: Package) => boolean {
  const [turbo, nx] = ["turbo.json", "nx.json"].map((file) => parseJsonc(project.read(file) ?? "{}"));
  const tasks = taskTable.catch({}).parse(turbo?.tasks ?? turbo?.pipeline ?? nx?.targetDefaults);
  return ({ manifest }) => (tasks[`${manifest.name}#test`] ?? tasks.test)?.dependsOn.includes("build") ?? false;
}

/** The aliases that hold for a package's tests, when `host` starts the runner. */
function aliasesFor(member: Package, host: Package, suite: SuiteInput, project: ProjectTree): IsAliased {
  const hasOtherConfig = suite.args?.some((word) => /^(-c|--config)(=|$)/.test(String(word)));
  const hasOneRunner = new Set(host.configs.map((file) => path.posix.basename(file).startsWith("jest"))).size < 2;
  const { reach, standalone } = runnerOf(suite).inPackages ?? {};
  const isConfigured = reach === "by-config" && !standalone;
  if (hasOtherConfig || !hasOneRunner || !isConfigured) return () => false;
  const config = runnerConfigOf(host, project);
  const hasProjects = /\bprojects\b/.test(config) || host.configs.some((file) => file.includes(".workspace."));
  return sourceAliases(hasProjects ? runnerConfigOf(member, project) : config);
}

/** The packages whose output these tests load, dependencies first. */
function packagesToBuild(suite: SuiteInput, tested: Package[], all: Package[], project: ProjectTree): Package[] {
  const byName = new Map(all.map((member) => [member.manifest.name, member]));
  const dependenciesOf = ({ uses }: Package): Package[] => Object.keys(uses).flatMap((name) => byName.get(name) ?? []);
  const buildsFirst = taskRunnerBuildsFirst(project);
  const visited = new Set<Package>();
  const ordered: Package[] = [];
  const build = (member: Package): void => {
    if (visited.has(member)) return;
    visited.add(member);
    dependenciesOf(member).forEach(build);
    if (member.output) ordered.push(member);
  };
  for (const member of tested) {
    const isAliased = aliasesFor(member, tested[0] ?? member, suite, project);
    const loadedAsSource = new Set([member]);
    for (const source of loadedAsSource) {
      for (const dependency of dependenciesOf(source)) {
        if (isWhollyAliased(dependency, isAliased) && !buildsFirst(dependency)) loadedAsSource.add(dependency);
        else build(dependency);
      }
    }
    if (buildsFirst(member) || testsOwnOutput(member, isAliased, project)) build(member);
  }
  return ordered;
}

/** Preconstruct can fill each `dist` with links to the source, which is quick. Some projects do so as they install. */
function linksOnInstall({ manifest }: Package): boolean {
  const steps = ["postinstall", "prepare"]
    .flatMap((name) => parseScript(manifest.scripts, name) ?? [])
    .flatMap(stepsIn);
  return steps.some(({ words: [program, command] }) => program?.value === "preconstruct" && command?.value === "dev");
}

/** A package without a `build` script is built by the root's. A lone missing file is only npm's default `main`. */
function builderOf(member: Package, root: Package | undefined): Package[] {
  if ("build" in member.manifest.scripts) return [member];
  return root && "build" in root.manifest.scripts && !path.extname(member.output ?? "") ? [root] : [];
}

function buildCommand(builder: Package, cwd: string): string {
  const folder = path.posix.relative(cwd, builder.folder);
  if (linksOnInstall(builder)) return folder ? `(cd ${shellWord(folder)} && preconstruct dev)` : "preconstruct dev";
  return folder ? `npm --prefix ${shellWord(folder)} run build` : "npm run build";
}

/**
 * Adds the builds that the tests need to a suite's `setup`. Without them, broken source would pass on an old build.
 * The first of `tested` starts the runner, and the first of `all` is the root.
 */
export function withBuilds(suite: SuiteInput, tested: Package[], all: Package[], project: ProjectTree): SuiteInput {
  const builders = unique(packagesToBuild(suite, tested, all, project).flatMap((member) => builderOf(member, all[0])));
  // A script that builds knows best how to build its own package.
  const buildsItself = Boolean(suite.setup) || /\b(build|compile|tsc)\b/.test(suite.around ?? "");
  const builds = builders
    .filter((builder) => !(buildsItself && builder === tested[0]))
    .map((builder) => buildCommand(builder, suite.cwd ?? "."));
  return { ...suite, setup: [...builds, suite.setup].filter(Boolean).join(" && ") };
}
