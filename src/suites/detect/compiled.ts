import path from "node:path";
import { isAtOrBelow, parentsOf } from "../../base/globs.ts";
import type { SuiteInput } from "../../config/suite-schema.ts";
import { FOREIGN, type FoundSuite, groupByOwner, type ProjectTree } from "./tree.ts";

/** How many source files of a crate are read to see that it has tests. */
const SAMPLE = 200;

function foldersWith(project: ProjectTree, manifest: string): string[] {
  const manifests = project.paths.filter((file) => path.posix.basename(file) === manifest && !FOREIGN.test(file));
  return manifests.filter((file) => !/(^|\/)(tests?|src\/it|fuzz|_\w*)\//.test(file)).map(path.posix.dirname);
}

function suiteIn(cwd: string, language: string, suite: SuiteInput): FoundSuite {
  return { name: cwd === "." ? language : path.posix.basename(cwd), suite: { ...suite, cwd } };
}

/** Those of the folders that no folder above them includes. */
function outermost(folders: string[], includesOthers: (folder: string) => boolean): string[] {
  const roots = new Set(folders.filter(includesOthers));
  return folders.filter((folder) => folder === "." || ![".", ...parentsOf(folder)].some((above) => roots.has(above)));
}

/** `./...` stops at another module, so each has a suite. */
function goSuites(project: ProjectTree): FoundSuite[] {
  const modules = foldersWith(project, "go.mod");
  const allModules = project.paths.filter((file) => path.posix.basename(file) === "go.mod").map(path.posix.dirname);
  const tests = project.paths.filter((file) => file.endsWith("_test.go") && !/(^|\/)(testdata|vendor)\//.test(file));
  const owned = groupByOwner(tests, allModules);
  return modules.filter((cwd) => owned.get(cwd)?.length).map((cwd) => suiteIn(cwd, "go", { runner: "go" }));
}

function cargoSuites(project: ProjectTree): FoundSuite[] {
  const isWorkspace = (folder: string): boolean =>
    /^\s*\[workspace\b/m.test(project.read(path.posix.join(folder, "Cargo.toml")) ?? "");
  const hasTests = (cwd: string): boolean => {
    const files = project.paths.filter((file) => file.endsWith(".rs") && isAtOrBelow(cwd, file));
    const holdsTests = (file: string): boolean =>
      /#\[(cfg\(test|[\w:]*test\b)|\/\/[/!] ```/.test(project.read(file) ?? "");
    return files.some((file) => /(^|\/)tests\//.test(file)) || files.slice(0, SAMPLE).some(holdsTests);
  };
  return outermost(foldersWith(project, "Cargo.toml"), isWorkspace)
    .filter(hasTests)
    .map((cwd) => suiteIn(cwd, "rust", { runner: "cargo", args: isWorkspace(cwd) ? ["--workspace"] : [] }));
}

function mavenSuites(project: ProjectTree): FoundSuite[] {
  const hasModules = (folder: string): boolean =>
    /<(module|subproject)>/.test(project.read(path.posix.join(folder, "pom.xml")) ?? "");
  const tests = project.paths.filter((file) => /(^|\/)src\/test\/|Test\.java$/.test(file));
  return outermost(foldersWith(project, "pom.xml"), hasModules)
    .filter((cwd) => tests.some((file) => isAtOrBelow(cwd, file)))
    .map((cwd) => suiteIn(cwd, "java", { runner: "maven" }));
}

export function compiledSuites(project: ProjectTree): FoundSuite[] {
  return [...goSuites(project), ...cargoSuites(project), ...mavenSuites(project)];
}
