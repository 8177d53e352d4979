import path from "node:path";
import { globMatcher, type PathTest } from "../base/globs.ts";
import type { Suite } from "../config/suite-schema.ts";
import { splitArguments } from "./common/arguments.ts";
import { runnerOf } from "./runners.ts";

/** Runners take such a word as a path, a part of one, a glob or a regular expression. Here it may be any of them. */
function matcherOf(word: string): PathTest {
  const plain = path.posix.normalize(word.replace(/(::|:\d+$).*/, "")).toLowerCase();
  const matchesGlob = globMatcher([plain, `${plain}/**`]);
  const matchesPlainly: PathTest = (file) =>
    plain === "." || plain === "./" || file.includes(plain) || matchesGlob(file);
  try {
    const pattern = new RegExp(word, "i");
    return (file) => matchesPlainly(file.toLowerCase()) || pattern.test(`/${file}`);
  } catch {
    return (file) => matchesPlainly(file.toLowerCase());
  }
}

/**
 * Tells the files that a suite runs as tests, within the paths that its `args` name. `all` are the project's files: a
 * word that fits none of its tests may be the value of an option, and narrows nothing.
 */
export function ownTestFiles(suite: Suite, all: Iterable<string>): PathTest {
  const { testFiles, optionSyntax } = runnerOf(suite);
  const isTest = globMatcher(testFiles(suite));
  const words = optionSyntax ? splitArguments(suite.args, optionSyntax).paths : [];
  if (words.length === 0) return isTest;
  const filters = words.map(matcherOf);
  const isNamed: PathTest = (file) =>
    isTest(file) && filters.some((fits) => fits(path.posix.relative(suite.cwd, file)));
  return [...all].some(isNamed) ? isNamed : isTest;
}
