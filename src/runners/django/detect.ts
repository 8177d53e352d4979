import path from "node:path";
import { isAtOrBelow } from "../../base/globs.ts";
import type { SuiteInput } from "../../config/suite-schema.ts";
import type { FoundSuite, ProjectTree } from "../common/project-tree.ts";
import { isPytestInstalled } from "../pytest/installed.ts";
import {
  isLeftToPytest,
  type PythonProject,
  pythonProjects,
  SEEN_BY_PYTEST,
  withoutSuite,
} from "../pytest/projects.ts";
import { declaredArguments, taskLines } from "../unittest/declared.ts";
import { patternFor, startFolders } from "../unittest/detect.ts";
import { settingsNamedIn } from "./settings.ts";

const STARTS_TESTS = /(manage\.py|django-admin(\.py)?|-m django) test\b/;
const SETTINGS_FOR_TESTS = /^(tests?\/(\w+\/)?(test_)?settings(\/__init__)?|(\w+\/)?test_?settings)\.py$/;

/** How many tests are read to see whether they use Django. */
const SAMPLE = 20;

type DjangoStart = Omit<SuiteInput, "runner">;

/** None, unless Django would find no test without them. */
function labelsFor({ files, tests: all }: PythonProject, cwd: string): string[] {
  const tests = all.filter((file) => isAtOrBelow(cwd, file));
  const starts = startFolders({ cwd, files, tests });
  const isUsualName = tests.some((file) => path.posix.basename(file).startsWith("test"));
  return [...(starts.includes(".") ? [] : starts), ...(isUsualName ? [] : patternFor(tests))];
}

/** A `manage.py` counts only for the tests at or below its folder. Any other is that of a demo. */
function byManageScripts(project: ProjectTree, python: PythonProject): DjangoStart[] {
  const scripts = python.files.filter(
    (file) => /(^|\/)manage\.py$/.test(file) && /django/i.test(project.read(file) ?? ""),
  );
  const all = scripts.map(path.posix.dirname);
  const folders = all.filter(
    (folder) =>
      python.tests.some((file) => isAtOrBelow(folder, file)) &&
      !all.some((other) => other !== folder && isAtOrBelow(other, folder)),
  );
  const isCovered = (file: string): boolean => folders.some((folder) => isAtOrBelow(folder, file));
  if (python.tests.filter(isCovered).length * 2 <= python.tests.length) return [];
  return folders.map((cwd) => {
    const args = declaredArguments(taskLines(project, cwd), STARTS_TESTS) ?? labelsFor(python, cwd);
    // A library's tests may be a Django project of their own, beside the library.
    const library = path.posix.relative(cwd, path.posix.join(python.cwd, python.env?.PYTHONPATH ?? "."));
    const needsPath = library !== "" && (python.env || /test/.test(path.posix.relative(python.cwd, cwd)));
    return { cwd, args, env: needsPath ? { PYTHONPATH: library } : undefined };
  });
}

function byOwnScript(project: ProjectTree, { cwd, env }: PythonProject): DjangoStart[] {
  const startsDjango = (name: string): boolean => {
    const text = project.read(path.posix.join(cwd, name)) ?? "";
    return /^\s*(from|import) django\b/m.test(text) && !/\bpytest\b/.test(text);
  };
  const script = ["runtests.py", "run_tests.py", "tests/runtests.py"].find(startsDjango);
  if (!script) return [];
  const isBelow = script.includes("/");
  return [{ cwd, command: `python3 ${script}`, env: env ?? (isBelow ? { PYTHONPATH: "." } : undefined) }];
}

/** A library with no script: its tasks name the settings, or they lie among its tests. */
function bySettings(project: ProjectTree, python: PythonProject): DjangoStart[] {
  const { cwd, files, config, env } = python;
  const lines = taskLines(project, cwd);
  const own = files
    .filter((file) => SETTINGS_FOR_TESTS.test(path.posix.relative(cwd, file)))
    .filter((file) => /^(INSTALLED_APPS|DATABASES)\b/m.test(project.read(file) ?? ""))
    .map((file) =>
      path.posix
        .relative(cwd, file)
        .replace(/(\/__init__)?\.py$/, "")
        .replaceAll("/", "."),
    );
  const [module] = [...settingsNamedIn([...lines, config].join("\n")), ...own];
  if (!module) return [];
  const args = declaredArguments(lines, STARTS_TESTS) ?? labelsFor(python, cwd);
  return [{ cwd, args, env: { ...env, DJANGO_SETTINGS_MODULE: module } }];
}

/** Without its plugin and the settings, pytest can run only tests that do without Django. */
function isSetUpForPytest(project: ProjectTree, { cwd, files, tests, config }: PythonProject): boolean {
  const lists = project.paths.filter(
    (file) => isAtOrBelow(cwd, file) && /(^|\/)(requirements[^/]*(\/[^/]+)?\.(txt|in)|Pipfile)$/.test(file),
  );
  const text = [config, ...lists.slice(0, 10).map(project.read)].join("\n");
  const isNamed = /pytest[-_]django|^\[(tool[.:])?pytest\b/m.test(text);
  const hasSettings = /DJANGO_SETTINGS_MODULE|--ds\b/.test(config) || Boolean(process.env.DJANGO_SETTINGS_MODULE);
  const needsDjango = (file: string): boolean =>
    !SEEN_BY_PYTEST.test(file) || /django|rest_framework|\bmodels\b/.test(project.read(file) ?? "");
  const hasTestsApart = (): boolean =>
    startFolders({ cwd, files, tests }).some((start) => start !== ".") && !tests.slice(0, SAMPLE).some(needsDjango);
  return ((isNamed && hasSettings) || hasTestsApart()) && isPytestInstalled(project.root, cwd, () => true);
}

export function djangoSuites(project: ProjectTree, found: readonly FoundSuite[]): FoundSuite[] {
  return withoutSuite(pythonProjects(project), found).flatMap((python) => {
    const starts = [byManageScripts, byOwnScript, bySettings].map((find) => find(project, python));
    const chosen = starts.find((some) => some.length > 0);
    if (!chosen || isLeftToPytest(project, python) || isSetUpForPytest(project, python)) return [];
    return chosen.map((start) => ({
      name: chosen.length > 1 ? path.posix.basename(start.cwd ?? "") : python.name,
      suite: { runner: "django", ...start },
    }));
  });
}
