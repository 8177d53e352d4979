import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import { CONFIG_FILE } from "../config/file-name.ts";
import { parseConfig } from "../config/parse.ts";
import { ruleApplies } from "../config/rule-settings.ts";
import { type Comparison, compareWithContract } from "../contract/compare.ts";
import type { Contract } from "../contract/contract.ts";
import type { TestDiff } from "../contract/test-diff/edit.ts";
import { lineEdits } from "../contract/test-diff/lines.ts";
import { sortTestChanges } from "../contract/test-diff/sort.ts";
import { readComparable } from "../contract/weakenings.ts";
import type { JudgeContext } from "../judge/context.ts";
import { applyChanges, type Change, readChanges, type TextChange } from "../repo/trees.ts";

type BranchProject = Pick<JudgeContext, "repo" | "contract">;

/** Attributes that make a file's bytes on disk differ from git's, or hide it from a search. */
const REWRITING_ATTRIBUTE = /\s(filter|working-tree-encoding|ident|binary|-diff)\b|^\[attr\]/m;

export interface BranchChanges extends Pick<TestDiff, "weakenings" | "insertions" | "moves"> {
  comparison: Comparison;
  /** All that the branch did to the tests and to what belongs to them, new files included. */
  testSide: TextChange[];
  /** The branch's tests on the base's source. */
  ownContract: string;
}

/** A first config is welcome if it only writes down what applies anyway. */
function loosens({ suites }: Contract, text: string): boolean {
  const config = parseConfig(text);
  const named = Object.entries(config.suites).map(([name, suite]) => ({ ...suite, name }));
  const hasOtherSuites = named.length > 0 && !isDeepStrictEqual(named, suites);
  return hasOtherSuites || config.contract.open.length > 0 || Object.values(config.rules).some((rule) => rule !== "on");
}

/** Files that the contract does not hold, but that would loosen it once merged. */
async function looseningSettings({ repo, contract }: BranchProject, source: readonly Change[]): Promise<Change[]> {
  const candidates = source.filter(
    ({ path: file, before }) =>
      ((file === CONFIG_FILE && !before) || path.posix.basename(file) === ".gitattributes") &&
      ruleApplies(contract.config, "runner-config", file),
  );
  const isLoosening = (text: TextChange): boolean =>
    text.path === CONFIG_FILE
      ? loosens(contract, text.after ?? "")
      : lineEdits(text, "").some(({ after }) => REWRITING_ATTRIBUTE.test(after ?? ""));
  const texts = await readChanges(repo, candidates);
  return candidates.filter((_, at) => texts[at] && isLoosening(texts[at]));
}

export async function sortBranch(context: BranchProject, tree: string): Promise<BranchChanges> {
  const { repo, contract } = context;
  const comparison = await compareWithContract(repo, { ...contract, admitsAdditions: true }, tree);
  const { refused, additions, insertions, moves } = comparison;
  const settings = await looseningSettings(context, comparison.source);
  const all = [...refused, ...settings, ...additions];
  const [testSide, ownContract] = await Promise.all([
    readComparable(repo, all),
    applyChanges(repo, contract.tree, all),
  ]);
  const inSettings = sortTestChanges(
    testSide
      .filter(({ path: file }) => settings.some((change) => change.path === file))
      .map((text) => ({ ...text, isConfig: true })),
  ).weakenings.map((edit) => ({ ...edit, rule: "runner-config" }));
  return {
    comparison,
    weakenings: [...inSettings, ...comparison.weakenings],
    insertions,
    moves,
    testSide,
    ownContract,
  };
}
