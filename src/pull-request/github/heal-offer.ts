import { Refusal } from "../../base/refusal.ts";
import type { Finding } from "../../contract/findings.ts";
import { findingOfEdit } from "../../contract/test-diff/edit.ts";
import type { IssueRecord } from "../../fix/session-record.ts";
import type { RunReview } from "../../heal/campaigns.ts";
import { requestDrafts } from "../../heal/lifecycle/draft.ts";
import { proposeHeal } from "../../heal/lifecycle/propose.ts";
import { isSound, reviewOfRun } from "../../heal/lifecycle/review-run.ts";
import { rehearseHeals } from "../../heal/lifecycle/verify.ts";
import { deliver } from "../../repo/deliver.ts";
import { applyChanges, commitOfTree, diffTrees } from "../../repo/trees.ts";
import type { Invocation } from "../../runs/invocation.ts";
import { baseContract, findMergeBase } from "../../runs/judging/base.ts";
import { readWorkingState } from "../../runs/project.ts";
import { openRecords } from "../../runs/records.ts";
import type { RunRecord } from "../../runs/run-record.ts";
import { expectedDigest } from "../approval.ts";
import { sortBranch } from "../changes.ts";

/** With more changes of its own to the tests than a comment can show, a branch is left to the gate's own approval. */
const MAX_OWN_CHANGES = 20;

export const DIGEST_TRAILER = "Fairgreen-Digest";

interface OfferTerms {
  /** The ref that the pull request is to be merged into. */
  base: string;
  isPaid: boolean;
  /** Who tries to fix the source for the failures that are left. Null for nobody. */
  fixer: string | null;
}

/** All that one act would approve. */
export interface HealOffer {
  review: RunReview;
  /** By draft, what the run of them all together said of it. Only those that passed it are in the commit. */
  verified: Map<string, { passed: boolean; detail: string }>;
  fixes: IssueRecord[];
  /** Why no fix was tried, if one was asked for. */
  fixProblem: string | null;
  commit: string | null;
  /** The branch's own changes to tests. The gate has one digest for a branch, so the approval covers them too. */
  alsoAllowed: Finding[];
}

/** The checkout is the job's own, so the heals are written into it: no fixer must take a stale test for a fault. */
async function fixTheRest(
  from: Invocation,
  { fixer, found, healed }: Record<"fixer" | "found" | "healed", string>,
): Promise<Pick<HealOffer, "fixes" | "fixProblem"> & { tree: string }> {
  const [{ repo }, { fix }] = await Promise.all([openRecords(from.cwd), import("../../fix/lifecycle/fix.ts")]);
  await deliver(repo, found, healed);
  try {
    // A fix of the imported run would be held to that run's tests, which the heals have changed.
    const { session } = await fix(from, { fixer });
    const fixes = session.issues.filter(({ outcome }) => outcome === "fixed");
    return {
      fixes,
      fixProblem: session.stoppedBy?.message ?? null,
      tree: fixes.length > 0 ? (await readWorkingState(repo)).tree : healed,
    };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { fixes: [], fixProblem: error.message, tree: healed };
  }
}

/** Drafts the heals of a red run, verifies them together, and makes the commit that an approval would push. */
export async function prepareOffer(from: Invocation, run: RunRecord, terms: OfferTerms): Promise<HealOffer> {
  const { repo, store } = await openRecords(from.cwd);
  const state = await readWorkingState(repo);
  const contract = await baseContract(state, await findMergeBase(repo, terms.base));
  for (const { id } of (await requestDrafts(from, run.id, terms)).items) await proposeHeal(from, id);
  const review = await reviewOfRun(store, run.id);
  const { tree: healed, verified } = await rehearseHeals(from, state, review.items.filter(isSound));
  const isAllHealed = review.unhealed.length === 0 && review.items.every(({ id }) => verified.get(id)?.passed);
  const { tree, ...fixed } =
    terms.fixer === null || isAllHealed
      ? { tree: healed, fixes: [], fixProblem: null }
      : await fixTheRest(from, { fixer: terms.fixer, found: state.tree, healed });
  const offer = { review, verified, ...fixed, commit: null, alsoAllowed: [] };
  const { commit: parent, tree: headTree } = state.head;
  if (tree === state.tree || !parent || !headTree) return offer;

  // The job's checkout also holds the reports that it downloaded.
  const toCommit = await applyChanges(repo, headTree, await diffTrees(repo, state.tree, tree));
  const own = await sortBranch({ repo, contract }, headTree);
  const ownEdits = [...own.weakenings, ...own.insertions];
  const isShown = healed !== state.tree && ownEdits.length <= MAX_OWN_CHANGES;
  const digest = isShown ? expectedDigest(await sortBranch({ repo, contract }, toCommit)) : null;
  const subject = [healed !== state.tree && "Heal stale tests", tree !== healed && "Fix failing tests"]
    .filter(Boolean)
    .join(". ");
  const message = `${subject}\n${digest ? `\n${DIGEST_TRAILER}: ${digest}\n` : ""}`;
  const commit = await commitOfTree(repo, toCommit, message, parent);
  return {
    ...offer,
    commit,
    alsoAllowed: digest ? ownEdits.map((edit) => findingOfEdit(edit, "changed", "note")) : [],
  };
}
