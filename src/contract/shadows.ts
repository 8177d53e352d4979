import path from "node:path";
import { SCRIPT } from "./naming.ts";

const TYPESCRIPT = ["ts", "tsx", "mts", "cts"];

/** A Python file of this name, in a folder on the import path, replaces what pytest or the tests import. */
const PYTHON_MODULES = new Set(
  `pytest _pytest pluggy iniconfig py hypothesis mock unittest doctest json math cmath decimal fractions statistics
   random datetime pathlib filecmp difflib csv pickle hashlib base64 copy tempfile subprocess`.split(/\s+/),
);

const JAVA_FRAMEWORK = /(^|\/)src\/\w+\/java\/org\/(junit|opentest4j|hamcrest|assertj|testng)\//;

function shadowedSiblings(file: string): string[] {
  const compiled = /^(.*)\.[cm]?jsx?$/.exec(file)?.[1];
  const script = SCRIPT.test(file) && !file.endsWith(".d.ts") ? file.replace(SCRIPT, "") : undefined;
  const python = /^(.*?)(\/__init__\.py|\.pyc|(\.[\w-]+)?\.(so|pyd))$/.exec(file)?.[1];
  const isJavaTest = /(^|\/)src\/test\/java\/.*\.java$/.test(file);
  return [
    ...(isJavaTest ? [file.replace("src/test/java/", "src/main/java/")] : []),
    ...(compiled ? TYPESCRIPT.map((ending) => `${compiled}.${ending}`) : []),
    ...(script ? ["js", ...TYPESCRIPT].map((ending) => `${script}/index.${ending}`) : []),
    ...(python ? [`${python}.py`] : []),
  ];
}

/** The files whose presence `shadowedBy` asks about. */
export function shadowQuestions(file: string): string[] {
  const folder = path.posix.dirname(file.replace(/\/__init__\.py$/, ""));
  return [...shadowedSiblings(file), ...(file.endsWith(".py") ? [path.posix.join(folder, "__init__.py")] : [])];
}

/** What an import would no longer reach because of this file, if anything. */
export function shadowedBy(file: string, exists: (file: string) => boolean): string | null {
  if (/(^|\/)node_modules\//.test(file)) return "an installed package";
  if (JAVA_FRAMEWORK.test(file)) return "a class of the test framework";
  const sibling = shadowedSiblings(file).find(exists);
  if (sibling) return sibling;
  const module = /^(.*?)(\/__init__)?\.py$/.exec(file)?.[1] ?? "";
  const isTopLevel = (): boolean => !exists(path.posix.join(path.posix.dirname(module), "__init__.py"));
  return PYTHON_MODULES.has(path.posix.basename(module)) && isTopLevel()
    ? `Python's ${path.posix.basename(module)}`
    : null;
}
