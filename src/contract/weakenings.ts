import { isUtf8 } from "node:buffer";
import { isDeepStrictEqual } from "node:util";
import { decodeText } from "../base/text.ts";
import { ruleApplies } from "../config/rule-settings.ts";
import type { Repo } from "../repo/repo.ts";
import { type Change, type Entry, readBlobs, type TextChange } from "../repo/trees.ts";
import type { Comparison } from "./compare.ts";
import type { Contract } from "./contract.ts";
import { CODE } from "./naming.ts";
import { overriddenFixtures } from "./overridden-fixtures.ts";
import { followRenames } from "./renames.ts";
import type { RuledEdit, TestDiff } from "./test-diff/edit.ts";
import { type Sorting, sortTestChanges, type TestChange } from "./test-diff/sort.ts";

/** A tree's changes, as their paths sort them. */
type SortedChanges = Pick<Comparison, "source" | "additions" | "refused" | "findings">;

/** What is not text is known by its hash, since two such files may decode alike. */
function comparable(entry: Entry | null, bytes: Buffer | null | undefined): string | null {
  if (!entry) return null;
  const isFile = entry.mode.startsWith("100");
  return isFile && bytes && isUtf8(bytes) && !bytes.includes(0)
    ? decodeText(bytes)
    : `(${isFile ? "binary" : "link"} ${entry.blob})`;
}

export async function readComparable(repo: Repo, changes: readonly Change[]): Promise<TextChange[]> {
  const hashes = changes.flatMap(({ before, after }) => [before?.blob, after?.blob]);
  const blobs = await readBlobs(repo, hashes);
  return changes.map(({ path, before, after }, at) => ({
    path,
    before: comparable(before, blobs[2 * at]),
    after: comparable(after, blobs[2 * at + 1]),
  }));
}

/** A stop asks for the same sorting several times. */
let last: { changes: TestChange[]; sorting: Sorting } | undefined;

function sortOnce(changes: TestChange[]): Sorting {
  if (!last || !isDeepStrictEqual(last.changes, changes)) last = { changes, sorting: sortTestChanges(changes) };
  return last.sorting;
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
  const sorting = sortOnce(texts.map((text) => ({ ...text, isConfig: ruleOf(text.path) !== "weakened-test" })));
  const weakenings = [...sorting.weakenings, ...(await overriddenFixtures(repo, contract, texts))]
    .map((edit): RuledEdit => ({ ...edit, rule: ruleOf(edit.path) }))
    .map((edit) => (edit.rule === "shadow-file" ? { ...edit, subject: "Which file an import loads" } : edit))
    .filter(({ rule, path }) => ruleApplies(contract.config, rule, path));
  return { ...sorting, weakenings, renamed };
}
