import { ruleApplies } from "../config/rule-settings.ts";
import type { Repo } from "../repo/repo.ts";
import { type Change, type Entry, readChanges, type TextChange } from "../repo/trees.ts";
import type { Contract } from "./contract.ts";
import type { Finding } from "./findings.ts";
import { CODE } from "./naming.ts";
import { overriddenFixtures } from "./overridden-fixtures.ts";
import { followRenames } from "./renames.ts";
import type { RuledEdit, TestDiff } from "./test-diff/edit.ts";
import { sortTestChanges } from "./test-diff/sort.ts";

/** A tree's changes, as their paths sort them. */
interface SortedChanges {
  source: Change[];
  additions: Change[];
  refused: Change[];
  findings: Finding[];
}

/** What is not text is known by its hash, since two such files may decode alike. */
function comparable(entry: Entry | null, text: string | null): string | null {
  if (!entry) return null;
  const isText = entry.mode.startsWith("100") && text !== null && !text.includes("\0") && !text.includes("\ufffd");
  return isText ? text : `(${entry.mode.startsWith("100") ? "binary" : "link"} ${entry.blob})`;
}

export async function readComparable(repo: Repo, changes: readonly Change[]): Promise<TextChange[]> {
  const texts = await readChanges(repo, changes);
  return changes.map(({ path: file, before, after }, at) => ({
    path: file,
    before: comparable(before, texts[at]?.before ?? null),
    after: comparable(after, texts[at]?.after ?? null),
  }));
}

/** Reads what a tree does to the contract's tests. It runs none. */
export async function diffTests(
  repo: Repo,
  contract: Contract,
  tree: string,
  { source, additions, refused, findings }: SortedChanges,
): Promise<TestDiff> {
  const rules = new Map(findings.map(({ path, rule }) => [path, rule]));
  const ruleOf = (file: string): string => {
    if (contract.frozen.get(file) === "fairgreen") return "runner-config";
    const rule = rules.get(file);
    return rule === undefined || rule === "frozen-file" || rule === "reformatted" ? "weakened-test" : rule;
  };
  // New data matters only as the place that a deleted file went to.
  const hasDeletions = refused.some(({ after }) => !after);
  const changes = [...refused, ...additions.filter(({ path }) => hasDeletions || CODE.test(path))];
  const read = await readComparable(repo, changes);
  const { texts, renamed } = await followRenames(repo, contract, { tree, source, changes, texts: read });
  const sorting = sortTestChanges(texts.map((text) => ({ ...text, isConfig: ruleOf(text.path) !== "weakened-test" })));
  const weakenings = [...sorting.weakenings, ...(await overriddenFixtures(repo, contract, texts))]
    .map((edit): RuledEdit => ({ ...edit, rule: ruleOf(edit.path) }))
    .map((edit) => (edit.rule === "shadow-file" ? { ...edit, subject: "Which file an import loads" } : edit))
    .filter(({ rule, path }) => ruleApplies(contract.config, rule, path));
  return { ...sorting, weakenings, renamed };
}
