import { isDeepStrictEqual } from "node:util";
import { globMatcher, type PathTest } from "../base/globs.ts";
import type { Suite } from "../config/suite-schema.ts";
import type { TextChange } from "../repo/trees.ts";
import { underFolder } from "../runners/common/arguments.ts";
import { MAY_BE_ADDED } from "../runners/runner.ts";
import { runnerOf } from "../runners/runners.ts";

/** The files and folders of the builds that these suites start. They count only for a project that has such a suite. */
export interface Builds {
  isBuildFile: PathTest;
  /** Build files, and source in which a setting of the tests can stand. */
  mayHoldKeys: PathTest;
  isOutput: PathTest;
  /** The settings of the tests that a change to a build file touches. */
  changedKeys(change: TextChange): string[];
}

export function buildsOf(suites: readonly Suite[]): Builds {
  const builds = suites.flatMap((suite) => {
    const build = runnerOf(suite).build?.(suite);
    return build ? [{ ...build, cwd: suite.cwd }] : [];
  });
  const readers = builds.map((build) => ({ ...build, reads: globMatcher(underFolder(build.cwd, build.files)) }));
  return {
    isBuildFile: (file) => readers.some(({ reads, isSource }) => !isSource && reads(file)),
    mayHoldKeys: (file) => readers.some(({ reads }) => reads(file)),
    isOutput: globMatcher(builds.flatMap(({ cwd, output }) => underFolder(cwd, output))),
    changedKeys({ path: file, before, after }) {
      const { keys } = readers.find(({ reads }) => reads(file)) ?? {};
      const [old = {}, current = {}] = [before, after].map((text) => keys?.(text ?? "", file));
      const isWelcome = (key: string): boolean => old[key] === undefined && current[key] === MAY_BE_ADDED;
      return Object.keys({ ...old, ...current }).filter(
        (key) => !isDeepStrictEqual(old[key], current[key]) && !isWelcome(key),
      );
    },
  };
}
