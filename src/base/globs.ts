import picomatch from "picomatch";

export type PathTest = (path: string) => boolean;

/** Negated, one glob would match nearly every path. */
const OPTIONS = { dot: true, nonegate: true };

/** Matches globs from the repository's root, dotfiles included. */
export function globMatcher(globs: readonly string[]): PathTest {
  return globs.length === 0 ? () => false : picomatch([...globs], OPTIONS);
}

const withoutEndSlashes = (patterns: readonly string[]): string[] =>
  patterns.map((pattern) => pattern.replace(/^(\.?\/)+|\/+$/g, "")).filter(Boolean);

/** The globs of `pathMatcher` as regex sources, for a process that cannot afford to load a glob library. */
export function pathSources(patterns: readonly string[]): string[] {
  const globs = withoutEndSlashes(patterns).flatMap((pattern) => [pattern, `${pattern}/**`]);
  return globs.map((glob) => picomatch.makeRe(glob, OPTIONS).source);
}

/** For patterns that people write: a plain path also covers what lies below it, and may hold glob characters. */
export function pathMatcher(patterns: readonly string[]): PathTest {
  const plain = withoutEndSlashes(patterns);
  const matchesGlob = globMatcher(plain.flatMap((pattern) => [pattern, `${pattern}/**`]));
  return (path) => matchesGlob(path) || plain.some((folder) => isAtOrBelow(folder, path));
}

/** For paths from the repository's root, where "." is the root. */
export function isAtOrBelow(folder: string, path: string): boolean {
  return folder === "." || path === folder || path.startsWith(`${folder}/`);
}

/** For many plain paths at once. The root is not among them. */
export function atOrBelowAny(entries: Iterable<string>): PathTest {
  const known = new Set(entries);
  return (path) => known.has(path) || parentsOf(path).some((folder) => known.has(folder));
}

/** The folders above a path, nearest first, without the root. */
export function parentsOf(path: string): string[] {
  const parents: string[] = [];
  for (let end = path.lastIndexOf("/"); end > 0; end = path.lastIndexOf("/", end - 1)) parents.push(path.slice(0, end));
  return parents;
}
