import { openThaws } from "../../contract/amendments.ts";
import { awaitingReview, awaitsReview } from "../../contract/awaiting.ts";
import { compareWithContract } from "../../contract/compare.ts";
import type { Contract, WorkingState } from "../../contract/contract.ts";
import { resolveContract } from "../../contract/contract.ts";
import type { Finding } from "../../contract/findings.ts";
import { FROZEN_REASONS, type FrozenReason } from "../../contract/footprint.ts";
import { sealLeftBehind } from "../../contract/seal-notes.ts";
import { hiddenEdits } from "../../contract/surroundings.ts";
import type { RunnerName } from "../../runners/facts.ts";
import { openProjectToRead } from "../../runs/project.ts";

/** The contract as a person is shown it. */
export interface ContractView {
  origin: Contract["origin"];
  tree: string;
  sealedAt: string | null;
  suites: {
    name: string;
    runner: RunnerName;
    cwd: string;
    command: string | null;
    args: readonly string[];
    setup: string | null;
    around: string | null;
  }[];
  frozen: { path: string; reason: FrozenReason; why: string }[];
  /** Files of which only the test keys are frozen. */
  manifests: readonly string[];
  /** Source files of which only the tests inside are frozen. */
  regions: string[];
  holdouts: string[];
  pins: string[];
  thawed: { path: string; until: string }[];
  /** How the working tree differs. No test is run to tell. */
  changes: { source: string[]; newTests: string[]; findings: Finding[] };
}

export async function viewContract(state: WorkingState, contract: Contract): Promise<ContractView> {
  const { source, additions, refused, findings } = await compareWithContract(state.repo, contract, state.tree);
  const seenByGit = new Set([...source, ...refused].map(({ path }) => path));
  return {
    origin: contract.origin,
    tree: contract.tree,
    sealedAt: contract.seal && new Date(contract.seal.sealedAt).toISOString(),
    suites: contract.suites.map(({ name, runner, cwd, command, args, setup, around }) => ({
      name,
      runner,
      cwd,
      command: command ?? null,
      args,
      setup: setup ?? null,
      around: around ?? null,
    })),
    frozen: [...contract.frozen].map(([path, reason]) => ({ path, reason, why: FROZEN_REASONS[reason] })),
    manifests: contract.manifests,
    regions: [...contract.regions],
    holdouts: [...contract.frozen.keys()].filter((file) => contract.isHoldout(file)),
    pins: contract.pins,
    thawed: openThaws(state.repo).map(({ pattern, until }) => ({
      path: pattern,
      until: new Date(until).toISOString(),
    })),
    changes: {
      source: source.map(({ path }) => path),
      newTests: additions.map(({ path }) => path),
      findings: [
        ...findings,
        ...hiddenEdits(state.repo, contract, seenByGit),
        ...awaitsReview(await awaitingReview(state)),
        ...sealLeftBehind(state.repo, contract),
      ],
    },
  };
}

export async function status(cwd: string): Promise<ContractView> {
  const state = await openProjectToRead(cwd);
  return viewContract(state, await resolveContract(state));
}
