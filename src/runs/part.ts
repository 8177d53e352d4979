import path from "node:path";
import { repoPath } from "../base/files.ts";
import { isAtOrBelow } from "../base/globs.ts";
import { Refusal } from "../base/refusal.ts";
import type { Suite } from "../config/suite-schema.ts";
import type { SuiteTest } from "../judge/test-inventory.ts";
import { grepTree, listTree } from "../repo/trees.ts";
import { isJudgedByExitCode } from "../runners/facts.ts";
import { ownTestFiles } from "../runners/own-files.ts";
import { runnerOf } from "../runners/runners.ts";
import type { Judging } from "./judging/open.ts";

/** Some tests, as a person asked for them: by a file or a folder, by a part of their name, or as `FILE::NAME`. */
export interface NamedPart {
  /** From the repository's root. */
  place: string | null;
  name: string | null;
}

/** `cwd` is where it was typed. */
export async function readPart({ state }: Pick<Judging, "state">, cwd: string, typed: string): Promise<NamedPart> {
  const [start = "", ...rest] = typed.split("::");
  const paths = [...(await listTree(state.repo, state.tree)).keys()];
  const candidates = [repoPath(state.repo.root, path.resolve(cwd, start)), path.posix.normalize(start)];
  const place = candidates.find((each) => start && each && paths.some((file) => isAtOrBelow(each, file)));
  return place ? { place, name: rest.join(" > ") || null } : { place: null, name: typed };
}

export function isInPart({ place, name }: NamedPart, test: SuiteTest): boolean {
  const files = [test.file, test.failure?.file];
  const isThere = place === null || files.some((file) => file && isAtOrBelow(place, file));
  return isThere && (name === null || test.name.includes(name));
}

export function nothingNamed(typed: string, suites: readonly Suite[]): Refusal {
  return new Refusal("SUITE_UNKNOWN", {
    problem: `"${typed}" names no suite, test file or test.`,
    remedy: `The suites are: ${suites.map(({ name }) => name).join(", ")}. A test whose name is worked out as it runs can be had by its file.`,
  });
}

/** The suites that hold such tests, each cut down to the files that do. */
export async function suitesOfPart({ state, context }: Judging, { place, name }: NamedPart): Promise<Suite[]> {
  const { repo, tree } = state;
  const { suites, regions, frozen } = context.contract;
  const title = name
    ?.split(" > ")
    .at(-1)
    ?.replace(/\[.*\]$/, "");
  const holding = title ? await grepTree(repo, tree, "-F", [title]) : [...(await listTree(repo, tree)).keys()];
  return suites
    .filter((suite) => !isJudgedByExitCode(suite))
    .flatMap((suite): Suite[] => {
      const runner = runnerOf(suite);
      const isRun = ownTestFiles(suite, frozen.keys());
      const holdsTests = (file: string): boolean =>
        isRun(file) ||
        (regions.has(file) && isAtOrBelow(suite.cwd, file) && Boolean(runner.inlineTests?.names.test(file)));
      const files = holding.filter(
        (file) => isAtOrBelow(place ?? ".", file) && holdsTests(file) && frozen.get(file) !== "runner",
      );
      return files.length > 0 ? [{ ...suite, part: { files, name } }] : [];
    });
}
