import path from "node:path";
import { atOrBelowAny, isAtOrBelow } from "../../base/globs.ts";
import type { RunnerName, Suite } from "../../config/suite-schema.ts";
import type { Repo } from "../../repo/repo.ts";
import { grepTree, readTexts, type TreeFiles } from "../../repo/trees.ts";
import { SCRIPT } from "../naming.ts";

const MARKS: Partial<Record<RunnerName, { name: RegExp; marks: string[] }>> = {
  cargo: { name: /\.rs$/, marks: ["#!?\\[cfg\\((all\\(.*)?test", "#\\[[a-z_:]*test(_case)?[](]", "//[/!] *(```|~~~)"] },
  vitest: { name: SCRIPT, marks: ["import\\.meta\\.vitest"] },
  pytest: { name: /\.py$/, marks: [">>> "] },
};

const TEST_MODULE =
  /#\[cfg\(test\)\]\s*(?:#\[path\s*=\s*"([^"]+)"\]\s*|#\[[^\]]*\]\s*)*(?:pub(?:\(\w+\))?\s+)?mod\s+(\w+)\s*;/g;

/** `#[cfg(test)] mod tests;` makes a whole file, and the folder of that name, a test. */
function testModulesOf(file: string, text: string): string[] {
  const { dir, name } = path.posix.parse(file);
  const folder = ["lib", "main", "mod"].includes(name) ? dir : path.posix.join(dir, name);
  return [...text.matchAll(TEST_MODULE)].flatMap(([, given, module = ""]) =>
    given ? [path.posix.join(dir, given)] : [path.posix.join(folder, `${module}.rs`), path.posix.join(folder, module)],
  );
}

const INCLUDED_PAGE = /^[^/\n]*\b(?:doc\s*=\s*include_str|doctest)!\(\s*"([^"]+\.md)"/gm;

/** Rustdoc runs the examples of a README that a crate includes in its documentation. */
async function includedPages(repo: Repo, tree: string, suites: readonly Suite[]): Promise<string[]> {
  const crates = suites.filter(({ runner }) => runner === "cargo");
  const including = crates.length > 0 ? await grepTree(repo, tree, "-F", ["include_str!(", "doctest!("]) : [];
  const own = including.filter((file) => file.endsWith(".rs") && crates.some(({ cwd }) => isAtOrBelow(cwd, file)));
  return [...(await readTexts(repo, tree, own))].flatMap(([file, text]) =>
    [...text.matchAll(INCLUDED_PAGE)].map(([, page = ""]) => path.posix.join(file, "..", page)),
  );
}

/** The source files that hold tests which a suite runs, and the files among or beside them that are tests whole. */
export async function findRegionFiles(
  { repo, tree, paths }: TreeFiles,
  suites: readonly Suite[],
  configs: Map<string, string>,
): Promise<{ partly: string[]; wholly: string[] }> {
  const runsDoctests = ({ args, command = "" }: Suite): boolean =>
    [...args, command, ...configs.values()].some((text) => text.includes("--doctest-modules"));
  const found = new Set(await includedPages(repo, tree, suites));
  for (const [runner, { name, marks }] of Object.entries(MARKS)) {
    const own = suites.filter((suite) => suite.runner === runner && (runner !== "pytest" || runsDoctests(suite)));
    for (const file of own.length > 0 ? await grepTree(repo, tree, "-E", marks) : []) {
      if (name.test(file) && own.some(({ cwd }) => isAtOrBelow(cwd, file))) found.add(file);
    }
  }
  const partly = paths.filter((file) => found.has(file));
  if (partly.length === 0) return { partly, wholly: [] };
  const { MAX_SOURCE_LENGTH } = await import("../../syntax/parse.ts");
  const whole = [...(await readTexts(repo, tree, partly))].flatMap(([file, text]) => {
    const isWhole = text.length > MAX_SOURCE_LENGTH || /^#!\[cfg\(test\)\]/m.test(text);
    return [...(isWhole ? [file] : []), ...(file.endsWith(".rs") ? testModulesOf(file, text) : [])];
  });
  return { partly, wholly: paths.filter(atOrBelowAny(whole)) };
}
