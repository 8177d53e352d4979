import { listSome } from "../base/lists.ts";
import { existing } from "../repo/held.ts";
import type { Repo } from "../repo/repo.ts";
import { applyChanges, type Change, diffTrees } from "../repo/trees.ts";
import { approvedRequests } from "./amendments.ts";
import { compareWithContract } from "./compare.ts";
import { type Contract, configOf, describeContract, type WorkingState } from "./contract.ts";
import { breach, type Finding } from "./findings.ts";
import { type DoubtedFile, readReview, requestMatcher } from "./requests.ts";
import { findSeal } from "./seal.ts";
import type { Edit } from "./test-diff/edit.ts";

export const AWAITS_REVIEW = "awaits-review";

/** What a change did to one file of the tests. */
export interface ChangedTest {
  /** For a file with regions, `before` has the edits around them. */
  change: Change;
  weakenings: Edit[];
  insertions: Edit[];
  isBreach: boolean;
}

export interface AwaitingFile {
  change: Change;
  edits: Edit[];
  /** Null where nobody asked for the change. */
  reason: string | null;
}

/** The changes to the tests since an earlier tree, whatever the contract has taken in meanwhile. */
export async function testsChangedSince(state: WorkingState, tree: string): Promise<ChangedTest[]> {
  const { repo, head } = state;
  const [config, seal] = await Promise.all([configOf(state, tree, null), findSeal(repo, head)]);
  const contract = await describeContract(repo, { origin: "head", tree, seal: null, config, paths: seal?.paths });
  const { refused, findings, weakenings, insertions } = await compareWithContract(repo, contract, state.tree);
  return refused.map((change) => {
    const isItsOwn = ({ path }: { path: string | null }): boolean => path === change.path;
    const isBreach = findings.some((finding) => isItsOwn(finding) && finding.level === "breach");
    return { change, isBreach, weakenings: weakenings.filter(isItsOwn), insertions: insertions.filter(isItsOwn) };
  });
}

/** What a tree holds at each of these paths. */
export async function blobsAt(repo: Repo, tree: string | null, files: string[]): Promise<(string | null)[]> {
  if (!tree || files.length === 0) return files.map(() => null);
  const fields = await repo.git.fields(["--literal-pathspecs", "ls-tree", "-z", tree, "--", ...files]);
  const blobs = new Map(fields.map((field) => [field.slice(field.indexOf("\t") + 1), field.split(/\s/)[2]]));
  return files.map((file) => blobs.get(file) ?? null);
}

export async function standingDoubts(
  { repo, head, tree }: WorkingState,
  doubts: DoubtedFile[],
): Promise<DoubtedFile[]> {
  const files = doubts.map(({ path }) => path);
  const [onDisk, inHead] = await Promise.all([blobsAt(repo, tree, files), blobsAt(repo, head.tree, files)]);
  return doubts.filter(({ blob, committed }, at) => blob === onDisk[at] && committed === inHead[at]);
}

/**
 * What is harmless now, and would be a breach once the requested files are approved: the config of a runner that the
 * new script starts, or a fixture that moved to a conftest.py. One answer covers these too.
 */
async function broughtAlong(
  state: WorkingState,
  tree: string,
  asked: AwaitingFile[],
  changed: ChangedTest[],
): Promise<AwaitingFile[]> {
  const reason = asked.findLast((file) => file.reason !== null)?.reason;
  if (!reason) return [];
  const approved = asked.map(({ change }) => change);
  const known = new Set([...asked, ...changed.filter(({ isBreach }) => isBreach)].map(({ change }) => change.path));
  const afterwards = await testsChangedSince(state, await applyChanges(state.repo, tree, approved));
  return afterwards
    .filter(({ change, isBreach }) => isBreach && !known.has(change.path))
    .map(({ change, weakenings }) => ({ change, reason, edits: weakenings }));
}

/** The files that wait for a person. New lines count under a request, since the old tests may fail without them. */
export async function awaitingReview(state: WorkingState): Promise<AwaitingFile[]> {
  const review = readReview(state.repo);
  if (!review) return [];
  const doubted = new Set((await standingDoubts(state, review.doubts)).map(({ path }) => path));
  const requests = review.requests.map(({ patterns, reason }) => ({ covers: requestMatcher(patterns), reason }));
  const changed = await testsChangedSince(state, review.tree);
  const asked = changed.flatMap(({ change, weakenings, insertions, isBreach }) => {
    const reason = requests.findLast(({ covers }) => covers(change.path))?.reason ?? null;
    const waits = doubted.has(change.path) || (reason !== null && (isBreach || insertions.length > 0));
    return waits ? [{ change, reason, edits: [...weakenings, ...insertions] }] : [];
  });
  return [...asked, ...(await broughtAlong(state, review.tree, asked, changed))];
}

export function awaitsReview(files: AwaitingFile[]): Finding[] {
  const paths = files.map(({ change }) => change.path);
  const message = `The change to ${listSome(paths, 6)} waits for a person's answer, which \`fairgreen review\` takes. No verdict is green until then.`;
  return paths.length > 0 ? [breach(AWAITS_REVIEW, null, message)] : [];
}

/** The requested files as they are now, for a contract that is to run them in their new form. */
export async function requestedChanges(state: WorkingState, from: string, files: AwaitingFile[]): Promise<Change[]> {
  const requested = new Set(askedFor(files).map(({ path }) => path));
  return (await diffTrees(state.repo, from, state.tree)).filter(({ path }) => requested.has(path));
}

export const askedFor = (files: AwaitingFile[]): Change[] =>
  files.flatMap(({ change, reason }) => (reason === null ? [] : change));

/** The requested changes, open or approved, that a contract holds exactly as the agent left them. */
export async function changedByRequest(state: WorkingState, contract: Contract): Promise<Change[]> {
  if (!contract.admitsAdditions || contract.origin === "base") return [];
  const all = [...approvedRequests(state.repo), ...askedFor(await awaitingReview(state))];
  const held = await blobsAt(
    state.repo,
    contract.tree,
    all.map(({ path }) => path),
  );
  const standing = all.filter(({ after }, at) => (after?.blob ?? null) === held[at]);
  const kept = await existing(
    state.repo,
    standing.flatMap(({ before }) => before?.blob ?? []),
  );
  return standing.filter(({ before }) => !before || kept.has(before.blob));
}
