import { type AwaitingFile, awaitingReview, awaitsReview, requestedChanges } from "../../contract/awaiting.ts";
import { type Contract, movedContract, resolveContract, type WorkingState } from "../../contract/contract.ts";
import type { Finding } from "../../contract/findings.ts";
import { sessionContract } from "../../contract/sealing.ts";
import { hiddenEdits } from "../../contract/surroundings.ts";
import { diffTrees } from "../../repo/trees.ts";
import { contractAsFound } from "../project.ts";

export interface ResolvedTerms {
  contract: Contract;
  /** What no tree shows: frozen files that differ on the person's disk, and changes that await a review. */
  hiddenEdits: Finding[];
}

/**
 * What a tree is held against.
 * - `in-force`: the seal, else HEAD, with what a person has approved or thawed.
 * - `session`: the seal, else the tree as it is now, so that a failing test that was just written counts.
 * - `as-found`: the tree itself, whatever is sealed or committed.
 * - `base`: this commit, which is a branch's merge base.
 * - `contract`: one that the caller has followed over time. Its hidden edits are looked for, unless they are given.
 */
export type Terms = "in-force" | "session" | "as-found" | { base: string } | { contract: Contract } | ResolvedTerms;

const NAMED = { "in-force": resolveContract, session: sessionContract, "as-found": contractAsFound };

async function contractOf(state: WorkingState, terms: Terms): Promise<Contract> {
  if (typeof terms === "string") return NAMED[terms](state);
  if ("contract" in terms) return terms.contract;
  return (await import("./base.ts")).baseContract(state, terms.base);
}

async function findHiddenEdits({ repo, tree }: WorkingState, contract: Contract): Promise<Finding[]> {
  if (!contract.seal) return [];
  const seenByGit = await diffTrees(repo, contract.tree, tree);
  return hiddenEdits(repo, contract, new Set(seenByGit.map(({ path }) => path)));
}

/** Requested tests run in their new form, so that the agent learns whether they pass. A branch's gate runs both. */
async function withRequested(state: WorkingState, contract: Contract, awaiting: AwaitingFile[]): Promise<Contract> {
  if (awaiting.length === 0 || contract.origin === "base") return contract;
  const changes = await requestedChanges(state, contract.tree, awaiting);
  return movedContract(state.repo, contract, changes, (file) => changes.some(({ path }) => path === file));
}

export async function resolveTerms(state: WorkingState, terms: Terms): Promise<ResolvedTerms> {
  if (typeof terms === "object" && "hiddenEdits" in terms) return terms;
  const [agreed, awaiting] = await Promise.all([contractOf(state, terms), awaitingReview(state)]);
  const contract = await withRequested(state, agreed, awaiting);
  return { contract, hiddenEdits: [...(await findHiddenEdits(state, contract)), ...awaitsReview(awaiting)] };
}
