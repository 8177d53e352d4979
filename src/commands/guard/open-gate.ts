import { spawnSync } from "node:child_process";
import path from "node:path";
import { packageRoot } from "../../base/install.ts";
import { type Contract, contractOfSeal, resolveContract, type WorkingState } from "../../contract/contract.ts";
import { readReview, requestedPatterns } from "../../contract/requests.ts";
import { type Seal, sealInForce } from "../../contract/seal.ts";
import { sealWorkingTree } from "../../contract/sealing.ts";
import { gatePolicyFor } from "../../gate/contract-policy.ts";
import { ruleOn } from "../../gate/gate.ts";
import type { GatePolicy, Ruling, ToolCall } from "../../gate/policy.ts";
import { stampOf } from "../../hooks/quick/prepared.ts";
import { ruleWithTree } from "../../hooks/second-look.ts";
import { termsFiles } from "../../hooks/watch/prepare.ts";
import { openProjectToRead } from "../../runs/project.ts";

/** A call that was denied at first sight. `found` is the tree as the gate found it. */
export interface SecondQuestion {
  root: string;
  found: Seal;
  call: ToolCall;
}

const MAX_RULING_MS = 120_000;

async function termsOf(state: WorkingState, found: Seal): Promise<{ contract: Contract; policy: GatePolicy }> {
  const { repo, head, ignored } = state;
  const contract = await ((await sealInForce(repo, head)) ? resolveContract(state) : contractOfSeal(state, found));
  const requested = contract.admitsAdditions ? requestedPatterns(readReview(repo)) : undefined;
  return { contract, policy: gatePolicyFor(repo, contract, ignored, requested) };
}

/** Rules as the hooks do, by the tree and the terms as they are now. */
export async function ruleAgain({ root, found, call }: SecondQuestion): Promise<Ruling> {
  const state = await openProjectToRead(root);
  const { contract, policy } = await termsOf(state, found);
  return ruleWithTree(call, policy, { state, contract }, (known) => ruleOn(call, known));
}

/** A ruling is synchronous and reading a tree is not, so another process does that. Null if it could not. */
function askAgain(question: SecondQuestion): Ruling | null {
  const { status, stdout } = spawnSync(process.execPath, [path.join(packageRoot, "dist", "ruling.js")], {
    input: JSON.stringify(question),
    encoding: "utf8",
    timeout: MAX_RULING_MS,
  });
  return status === 0 ? (JSON.parse(stdout) as Ruling) : null;
}

/** For a program that runs an agent of its own. */
export async function openGate(cwd: string): Promise<(call: ToolCall) => Ruling> {
  const state = await openProjectToRead(cwd);
  const found: Seal = { ...(await sealWorkingTree(state, [], [])).seal, byHooks: true };
  const stamps = (): string => termsFiles(state.repo).map(stampOf).join();
  const { contract, policy } = await termsOf(state, found);
  const atOpening = stamps();
  return (call) => {
    const first = ruleOn(call, policy);
    if (first.allowed) return first;
    const needsTree = first.rule === "discard-changes" || (first.rule === "frozen-file" && contract.admitsAdditions);
    // A thaw or a request may have opened the path since.
    const mayPass = needsTree || stamps() !== atOpening;
    return (mayPass && askAgain({ root: state.repo.root, found, call })) || first;
  };
}
