import { plural } from "../base/text.ts";
import { breakSource } from "./break-source.ts";
import { proveBrowserTestCanFail } from "./locators/can-fail.ts";
import type { FileChange, HealTask, Proposal } from "./proposer.ts";
import { deadChecksAfter, productChangesBehind } from "./renames/evidence.ts";
import type { FailureProof, HealReview } from "./shapes.ts";
import { suspicionIn, suspicionOfChange } from "./suspicion.ts";
import { shortfallOf, type Targets, wholeFilesOf } from "./task.ts";
import { sortHeal } from "./weakening.ts";

/** `suspicion` says why the change looks like one that hides a regression. */
export type ProposalTrial = HealReview["trial"] & { suspicion: string | undefined };

export async function tryOut(task: HealTask & Targets, changes: readonly FileChange[]): Promise<ProposalTrial> {
  task.context.progress("trying the proposal in a workspace");
  const trial = await task.run({ changes, ...wholeFilesOf(task.tests) });
  const { runs, tests } = trial;
  const suspicion = (await suspicionOfChange(task, changes)) ?? (await suspicionIn(task, trial))?.reason;
  const shortfall = shortfallOf(task, runs);
  if (shortfall)
    return { state: runs.some(({ doubt }) => doubt) ? "inconclusive" : "failed", detail: shortfall, suspicion };
  const once =
    task.cluster.label === "flaky" ? " One pass says little of a flaky test: the verify run repeats it." : "";
  return { state: "passed", detail: `${plural(tests.length, "test")} passed in a workspace.${once}`, suspicion };
}

async function proveCanFail(task: HealTask, proposal: Proposal): Promise<FailureProof> {
  task.context.progress("breaking what the healed test checks");
  let proof = (await proposal.proveCanFail?.()) ?? null;
  for (const prove of [proveBrowserTestCanFail, breakSource]) {
    if (proof && proof.state !== "not-run") break;
    const next = await prove(task, proposal.changes);
    if (next && (!proof || next.state !== "not-run")) proof = next;
  }
  return proof ?? { state: "not-run", detail: "No way was found to break what it checks." };
}

/** What the reviewer is shown. */
export async function reviewOf(
  task: HealTask,
  proposal: Proposal,
  tree: string,
  { suspicion, ...trial }: ProposalTrial,
): Promise<HealReview> {
  const edits = await sortHeal(task, proposal.changes);
  const canFail: FailureProof =
    trial.state === "passed"
      ? await proveCanFail(task, proposal)
      : { state: "not-run", detail: "The trial did not pass." };
  return {
    trial,
    edits,
    weakens: suspicion !== undefined || edits.some(({ weakens }) => weakens),
    canFail,
    productChanges: await productChangesBehind(task, proposal.changes),
    deadChecks: await deadChecksAfter(task, proposal.changes, tree),
  };
}
