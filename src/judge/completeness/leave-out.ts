import { groupBy, unique } from "../../base/lists.ts";
import { escapeRegExp } from "../../base/text.ts";
import type { Suite } from "../../config/suite-schema.ts";
import type { Declaration } from "../../languages/declaration.ts";
import { languageOf } from "../../languages/languages.ts";
import { grepTree, readTexts, withText } from "../../repo/trees.ts";
import type { TestResult } from "../../runners/results.ts";
import { readTree } from "../../syntax/read-tree.ts";
import { replaceRanges } from "../../syntax/replacements.ts";
import { descendantsOf } from "../../syntax/tree.ts";
import type { JudgeContext } from "../context.ts";

type LeaveOutProject = Pick<JudgeContext, "repo" | "contract">;

/** A failed test, and where it may be declared. */
export interface Located {
  test: TestResult;
  own: Declaration[];
  /** What those declare in turn. */
  subtests: Declaration[];
}

const GO_TEST = /(?:^| > )((?:Test|Example|Fuzz)\w*(?:(?: > |\/).*)?)$/;

/** Empty for a file that cannot be read. */
export function declarationsIn(file: string, text: string): Declaration[] {
  const [language, root] = [languageOf(file), readTree(file, text)];
  if (!language || !root) return [];
  return descendantsOf(root).flatMap((node) => {
    const found = language.tests.declarationOf(node);
    return found ? [{ ...found, file, node }] : [];
  });
}

const isInside = (inner: Declaration, outer: Declaration): boolean =>
  inner !== outer &&
  inner.file === outer.file &&
  inner.node.start >= outer.node.start &&
  inner.node.end <= outer.node.end;

/** The longest title that fits, or else any that is worked out. The failure's own lines decide among several. */
export function locateAmong(test: TestResult, all: readonly Declaration[]): Located {
  const fitting = all.filter(({ fits }) => fits(test.name));
  const longest = Math.max(0, ...fitting.map(({ titleLength }) => titleLength));
  const frames = [...(test.failure?.stack ?? []), ...(test.failure ? [test.failure] : [])];
  const holdsFailure = ({ file, node }: Declaration): boolean =>
    frames.some(({ file: at, line }) => at === file && line !== null && line >= node.startLine && line <= node.endLine);
  const best = fitting.filter(({ titleLength }) => titleLength === longest);
  const choices = [best.filter(holdsFailure), fitting.filter((each) => each.titleLength === 0 && holdsFailure(each))];
  const chosen = choices.find((some) => some.length > 0) ?? best;
  const own = chosen.filter((outer) => !chosen.some((inner) => isInside(inner, outer)));
  return { test, own, subtests: all.filter((each) => each.isSubtest && own.some((outer) => isInside(each, outer))) };
}

export async function locate({ repo, contract }: LeaveOutProject, tree: string, test: TestResult): Promise<Located> {
  const among = async (files: string[]): Promise<Located> => {
    const texts = await readTexts(repo, tree, unique(files));
    const declarations = [...texts].flatMap(([file, text]) => declarationsIn(file, text));
    return locateAmong(test, declarations);
  };
  const isTests = (file: string): boolean => contract.frozen.has(file) || contract.isTestSide(file);
  const inStack = (test.failure?.stack ?? []).map(({ file }) => file).filter(isTests);
  const near = await among([...(test.file === null ? [] : [test.file]), ...inStack]);
  if (near.own.length > 0) return near;
  // A TAP or JUnit report may name no file.
  const lastWord =
    test.name
      .replace(/[[(].*/s, "")
      .match(/[\p{L}\p{N}_]+/gu)
      ?.slice(-1) ?? [];
  return among((await grepTree(repo, tree, "-F", lastWord)).filter(isTests));
}

/** Go skips by name, which also picks one case out of a table. A variable reaches it behind any wrapper. */
function withGoSkips(suite: Suite, tests: readonly TestResult[]): Suite {
  const exactly = (name: string): string =>
    name
      .split(/ > |\//)
      .map((part) => `^${escapeRegExp(part)}$`)
      .join("/");
  const patterns = tests.flatMap(({ name }) => GO_TEST.exec(name)?.[1] ?? []).map(exactly);
  if (patterns.length === 0 || patterns.some((pattern) => /\s/.test(pattern))) return suite;
  const GOFLAGS = `${suite.env.GOFLAGS ?? process.env.GOFLAGS ?? ""} -skip=${patterns.join("|")}`.trim();
  return { ...suite, env: { ...suite.env, GOFLAGS } };
}

/** The tree and the suite, changed so that these tests do not fail. Null if no way to that is known. */
export async function leaveOut(
  { repo }: LeaveOutProject,
  { tree, suite }: { tree: string; suite: Suite },
  located: readonly Located[],
): Promise<{ tree: string; suite: Suite } | null> {
  const declarations = located.flatMap(({ own }) => own);
  const byFile = groupBy(declarations, ({ file }) => file);
  let edited = tree;
  for (const [file, text] of await readTexts(repo, tree, [...byFile.keys()])) {
    const edits = new Map(byFile.get(file)?.flatMap(({ edit }) => (edit ? [[edit.start, edit] as const] : [])));
    if (edits.size > 0) edited = await withText(repo, edited, file, replaceRanges(text, [...edits.values()]));
  }
  const inGo = located.filter(({ own }) => own.every(({ edit }) => !edit)).map(({ test }) => test);
  const skipping = withGoSkips(suite, inGo);
  return edited === tree && skipping === suite ? null : { tree: edited, suite: skipping };
}
