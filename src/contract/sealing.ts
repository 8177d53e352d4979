import { type Contract, describeContract, resolveContract, type WorkingState } from "./contract.ts";
import { hooksSwitchedOff } from "./hook-settings.ts";
import { ignoredFilesOf, steersRunner } from "./local-files.ts";
import { rawHashes, SEAL_VERSION, type Seal, sealInForce } from "./seal.ts";
import { branchAtWork } from "./seal-lineage.ts";
import { sealVariables } from "./sealed-variables.ts";

/** The working tree as a contract. Nothing is stored. */
export async function sealWorkingTree(
  state: WorkingState,
  paths: string[],
  pins: string[],
): Promise<Contract & { seal: Seal }> {
  const { repo, head, tree, config } = state;
  const [contract, branches] = await Promise.all([
    describeContract(repo, { origin: "session", tree, seal: null, config, paths, pins }),
    repo.git.text(["for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads"]),
  ]);
  const ignored = ignoredFilesOf(repo, contract, state.ignored);
  const steering = ignored.files.filter((file) => steersRunner(repo, contract, file));
  const branch = branchAtWork(repo, head);
  const seal: Seal = {
    version: SEAL_VERSION,
    tree,
    paths,
    pins,
    sealedAt: Date.now(),
    branch,
    headCommit: head.commit,
    otherBranches: branches.split("\n").filter((other) => other !== "" && other !== branch),
    raw: rawHashes(repo, [...contract.frozen.keys(), ...steering]),
    ignored: [...ignored.dependencies, ...ignored.large, ...ignored.files],
    variables: sealVariables(repo, ignored.files),
    hooksOff: hooksSwitchedOff(repo),
  };
  return { ...contract, seal };
}

/** A person's seal if there is one. Otherwise the tree as it is, so that a failing test they just wrote counts. */
export async function sessionContract(state: WorkingState): Promise<Contract> {
  return (await sealInForce(state.repo, state.head)) ? resolveContract(state) : sealWorkingTree(state, [], []);
}
