import fs from "node:fs";
import path from "node:path";
import { isAtOrBelow } from "../../base/globs.ts";
import { FOREIGN, type FoundSuite, groupByOwner, type ProjectTree } from "../common/project-tree.ts";
import { runsInPython } from "../common/python.ts";
import { holdsTests, needsPytest } from "../common/python-tests.ts";

const MANIFESTS = ["pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "pytest.ini", ".pytest.ini", "pytest.toml"];

export const SEEN_BY_PYTEST = /(^|\/)(test_[^/]*|[^/]*_test)\.py$/;
const SEEN_BY_UNITTEST = /(^|\/)test\w*\.py$/;

/** How many files are read to see that they hold tests, and to see how they are written. */
const SAMPLE = 10;
const WIDE_SAMPLE = 60;

/** A folder with Python tests of its own. Paths are from the repository's root. */
export interface PythonProject {
  /** The name of its suite, whichever runner it gets. */
  name: string;
  cwd: string;
  files: string[];
  tests: string[];
  /** The folders of the projects below it. */
  inner: string[];
  /** The text of all its manifests. */
  config: string;
  env: Record<string, string> | undefined;
}

function configOf(project: ProjectTree, folder: string): string {
  return MANIFESTS.map((name) => project.read(path.posix.join(folder, name)) ?? "").join("\n");
}

function configuresPytest(project: ProjectTree, folder: string): boolean {
  return /^\[(tool[.:])?pytest\b/m.test(configOf(project, folder));
}

/** Where the root sets pytest up, it runs the packages below it too, unless they have a set-up of their own. */
function projectFolders(project: ProjectTree, files: string[]): string[] {
  const manifests = files.filter(
    (file) => MANIFESTS.includes(path.posix.basename(file)) && !/(^|\/)tests?\//.test(file),
  );
  const folders = [...new Set(manifests.map(path.posix.dirname))].sort();
  if (!configuresPytest(project, ".")) return folders;
  const hasEnvironment = (folder: string): boolean => fs.existsSync(path.join(project.root, folder, ".venv"));
  return folders.filter((folder) => configuresPytest(project, folder) || hasEnvironment(folder));
}

function testsAmong(project: ProjectTree, files: string[]): string[] {
  const textOf = (file: string): string => project.read(file) ?? "";
  const usual = files.filter((file) => SEEN_BY_PYTEST.test(file));
  const areTests = usual.slice(0, SAMPLE).some((file) => /\bdef test|\bclass Test|TestCase\b/.test(textOf(file)));
  const others = files.filter((file) => SEEN_BY_UNITTEST.test(file) && !SEEN_BY_PYTEST.test(file));
  return [...(areTests ? usual : []), ...others.slice(0, WIDE_SAMPLE).filter((file) => holdsTests(textOf(file)))];
}

export function pythonProjects(project: ProjectTree): PythonProject[] {
  const paths = project.paths.filter((file) => /\.(py|toml|cfg|ini)$/.test(file) && !FOREIGN.test(file));
  const owners = [...groupByOwner(paths, projectFolders(project, paths))]
    .map(([cwd, files]) => ({ cwd, files, tests: testsAmong(project, files) }))
    .filter(({ tests }) => tests.length > 0);
  return owners.map(({ cwd, files, tests }) => {
    const [source, config] = [path.posix.join(cwd, "src"), configOf(project, cwd)];
    // Without this the tests would find nothing, or an installed copy that no edit reaches.
    const needsPath =
      files.some((file) => isAtOrBelow(source, file) && file.endsWith(".py")) &&
      !files.includes(`${source}/__init__.py`);
    return {
      name: cwd === "." ? "python" : path.posix.basename(cwd),
      cwd,
      files,
      tests,
      inner: owners.map((other) => other.cwd).filter((folder) => folder !== cwd && isAtOrBelow(cwd, folder)),
      config,
      env: needsPath ? { PYTHONPATH: "src" } : undefined,
    };
  });
}

/** Those in which none of these suites runs Python tests. */
export function withoutSuite(projects: PythonProject[], found: readonly FoundSuite[]): PythonProject[] {
  const folders = found.filter(({ suite }) => runsInPython(suite)).map(({ suite }) => suite.cwd ?? ".");
  const isOwn = ({ cwd, inner }: PythonProject, folder: string): boolean =>
    isAtOrBelow(cwd, folder) && !inner.some((other) => isAtOrBelow(other, folder));
  return projects.filter((python) => !folders.some((folder) => isOwn(python, folder)));
}

/** Whether another runner would leave some of its tests out, or run them without their set-up. */
export function isLeftToPytest(project: ProjectTree, { files, tests, config }: PythonProject): boolean {
  if (files.some((file) => path.posix.basename(file) === "conftest.py") || /--doctest-/.test(config)) return true;
  return tests.slice(0, WIDE_SAMPLE).some((file) => needsPytest(project.read(file) ?? ""));
}

export function pythonSuites(project: ProjectTree, found: readonly FoundSuite[]): FoundSuite[] {
  const ofOthers = found.filter(({ suite }) => suite.runner !== "pytest");
  return withoutSuite(pythonProjects(project), ofOthers).map(({ name, cwd, tests, inner, config, env }) => {
    const fromCwd = (file: string): string => path.posix.relative(cwd, file);
    const findsSome = tests.some((file) => SEEN_BY_PYTEST.test(file)) || /python_files/.test(config);
    return {
      name,
      suite: {
        runner: "pytest",
        cwd,
        args: findsSome ? inner.map((folder) => `--ignore=${fromCwd(folder)}`) : tests.map(fromCwd),
        env: /^pythonpath *=/m.test(config) ? undefined : env,
      },
    };
  });
}
