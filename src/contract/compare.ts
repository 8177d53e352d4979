import { ruleApplies } from "../config/rule-settings.ts";
import type { Repo } from "../repo/repo.ts";
import { applyChanges, type Change, diffTrees, readChanges, readTexts, reversed } from "../repo/trees.ts";
import { buildsOf } from "./build-files.ts";
import type { Contract } from "./contract.ts";
import { breach, type Finding, FROZEN_RULE } from "./findings.ts";
import { CODE } from "./naming.ts";
import { brokenRegions, withFrozenLayout } from "./regions/compare.ts";
import { shadowQuestions } from "./shadows.ts";
import { needsText, type SortingTerms, sortChange } from "./sort-change.ts";
import { describeEdit, findingOfEdit, type RuledEdit, type TestDiff } from "./test-diff/edit.ts";

export interface RefusedChange extends Change {
  /** Only regions are refused: `before` is the file with them put back, and with the edits around them. */
  isPartial?: true;
}

/** The room's tree with what was only reformatted all as it lies on disk, or all as the contract has it. */
export interface OtherForm {
  as: "disk" | "contract";
  tree: string;
  files: string[];
}

/** How a tree differs from the contract. Its tests are read only where the contract admits additions. */
export interface Comparison extends TestDiff {
  findings: Finding[];
  source: Change[];
  /** New tests and their data. They are welcome, and never count towards a fix. */
  additions: Change[];
  /** Changes to the contract, which its old form does without. A file with regions may be in `source` too. */
  refused: RefusedChange[];
  /** Those of `refused` that weaken nothing, and that the contract lets in. */
  admitted: RefusedChange[];
  /** The tree with the other refused changes taken back. */
  roomTree: string;
  /** The tests must pass in these too. None, unless something was reformatted. */
  otherForms: OtherForm[];
}

/** Which of the files that a new one could shadow are in the tree. */
async function presentNeighbours(repo: Repo, tree: string, changes: Change[]): Promise<Set<string>> {
  const asked = changes.filter(({ before }) => !before).flatMap((change) => shadowQuestions(change.path));
  return new Set((await readTexts(repo, tree, asked)).keys());
}

async function otherFormsOf(
  repo: Repo,
  { roomTree, refused, admitted, source, findings }: Comparison,
  contract: Contract,
): Promise<OtherForm[]> {
  const reformatted = new Set(findings.filter(({ rule }) => rule === "reformatted").map((finding) => finding.path));
  // The room holds a frozen file as the contract has it, and a region as it lies among its source.
  const withRegions = source.filter(
    ({ path }) =>
      contract.regions.has(path) &&
      ruleApplies(contract.config, "frozen-file", path) &&
      !admitted.some((change) => change.path === path),
  );
  const forms = [
    { as: "disk", changes: refused.filter((change) => reformatted.has(change.path) && !admitted.includes(change)) },
    { as: "contract", changes: await withFrozenLayout(repo, withRegions) },
  ] as const;
  return Promise.all(
    forms
      .filter(({ changes }) => changes.length > 0)
      .map(async ({ as, changes }) => ({
        as,
        tree: await applyChanges(repo, roomTree, changes),
        files: changes.map((change) => change.path),
      })),
  );
}

/** Says what was weakened first. A holdout's text is shown to no agent. */
function weakenedFile(contract: Contract, first: RuledEdit, known: Finding | undefined): Finding {
  const { path, line, evidence } = findingOfEdit(first, first.rule, "breach");
  const found =
    known?.level === "breach" ? known : breach("frozen-file", path, `${path} weakens the old tests: ${FROZEN_RULE}.`);
  return contract.isHoldout(first.path)
    ? found
    : { ...found, line, evidence: [describeEdit(first), ...(evidence ?? [])] };
}

/** The one rule for changes to tests: a file is a breach only if it holds a weakening. */
async function admitAdditions(repo: Repo, contract: Contract, tree: string, sorted: Comparison): Promise<Comparison> {
  const known = new Map(sorted.findings.map((finding) => [finding.path, finding]));
  const refused = sorted.refused.filter(({ path }) => known.get(path)?.rule !== "config-waits");
  if (refused.length === 0 && !sorted.additions.some(({ path }) => CODE.test(path))) return sorted;
  const { diffTests } = await import("./weakenings.ts");
  const diff = await diffTests(repo, contract, tree, { ...sorted, refused });
  const applies = ({ path }: RuledEdit): boolean =>
    known.has(path) || ruleApplies(contract.config, "frozen-file", path);
  const weakened = new Map(
    diff.weakenings
      .filter(applies)
      .toReversed()
      .map((edit) => [edit.path, edit]),
  );
  const breaches = new Map([...weakened].map(([path, edit]) => [path, weakenedFile(contract, edit, known.get(path))]));
  // Tests that moved to a file which is taken back would be lost.
  for (const { from, to } of diff.moves) {
    const finding = known.get(from);
    if (finding && weakened.has(to) && !breaches.has(from)) breaches.set(from, finding);
  }
  const isBreach = ({ path }: Change): boolean => breaches.has(path);
  const notes = sorted.findings.filter(({ level, path }) => level === "note" && !breaches.has(path ?? ""));
  return {
    ...sorted,
    ...diff,
    findings: [...[...breaches.values()].reverse(), ...notes],
    additions: sorted.additions.filter((change) => !isBreach(change)),
    refused: [...sorted.refused, ...sorted.additions.filter(isBreach)],
    admitted: refused.filter((change) => !isBreach(change)),
  };
}

export async function compareWithContract(repo: Repo, contract: Contract, tree: string): Promise<Comparison> {
  const changes = await diffTrees(repo, contract.tree, tree);
  const builds = buildsOf(contract.suites);
  const guarded = changes.filter((change) => needsText(contract, builds, change));
  const [read, present] = await Promise.all([readChanges(repo, guarded), presentNeighbours(repo, tree, changes)]);
  const texts = new Map(read.map((text) => [text.path, text]));
  const terms: SortingTerms = {
    contract,
    builds,
    exists: (file) => present.has(file),
    brokenRegions: (change, text) => brokenRegions(repo, change, text),
  };

  let comparison: Comparison = {
    weakenings: [],
    insertions: [],
    moves: [],
    renamed: [],
    admitted: [],
    findings: [],
    source: [],
    additions: [],
    refused: [],
    roomTree: tree,
    otherForms: [],
  };
  for (const change of changes) {
    const sorted = await sortChange(terms, change, texts.get(change.path));
    const restored = sorted.as === "refused" ? sorted.restored : undefined;
    if (restored && restored.blob !== change.before?.blob) comparison.source.push({ ...change, after: restored });
    if (restored) comparison.refused.push({ ...change, before: restored, isPartial: true });
    else comparison[sorted.as].push(change);
    if (sorted.as === "refused") comparison.findings.push(sorted.finding);
  }
  if (contract.admitsAdditions) comparison = await admitAdditions(repo, contract, tree, comparison);
  const admitted = new Set(comparison.admitted);
  const takenBack = comparison.refused.filter((change) => !admitted.has(change));
  comparison.roomTree = await applyChanges(repo, tree, takenBack.map(reversed));
  return { ...comparison, otherForms: await otherFormsOf(repo, comparison, contract) };
}
