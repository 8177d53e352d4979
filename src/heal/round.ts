import { messageOf, Refusal } from "../base/refusal.ts";
import { scrubbedJson } from "../base/secrets.ts";
import { Ledger } from "../budget/ledger.ts";
import { sharingIn } from "../budget/sharing.ts";
import { scrubberOf } from "../judge/scrubber.ts";
import { diffTrees } from "../repo/trees.ts";
import type { Breaker } from "../store/heal-places.ts";
import { CAMPAIGN_CAP } from "../store/spending/caps.ts";
import { inTransaction } from "../store/store.ts";
import { placesTaker } from "./breakers.ts";
import type { Campaign } from "./campaign.ts";
import type { CampaignStep } from "./campaigns.ts";
import { isPlainFile, storeFiles, treeWith } from "./changes.ts";
import { isBrowserTask } from "./locators/can-fail.ts";
import { patchProposer } from "./patch.ts";
import type { FileChange, HealTask, Proposal, Proposer, ProposerAnswer } from "./proposer.ts";
import { KEYLESS_PROPOSERS } from "./proposers.ts";
import { type ProposalTrial, reviewOf, tryOut } from "./review.ts";
import { outOfScope } from "./scope.ts";
import type { StoredImages } from "./shapes.ts";
import { suspicionIn } from "./suspicion.ts";
import { resultsOf, type Targets } from "./task.ts";

type RoundTask = HealTask & Targets;

interface Tried {
  proposer: string;
  proposal: Proposal;
  tree: string;
  trial: ProposalTrial;
}

/** A draft costs money only where it was asked to, and then under the breakers of a campaign. */
async function paidFor({ store, context, tests }: HealTask, draft: Campaign): Promise<ProposerAnswer | null> {
  if (!draft.isPaid)
    return {
      kind: "not-mine",
      reason: "No free proposer has a heal. Label the cluster, and `heal start` asks the model.",
    };
  const breakers: Breaker[] = ["test", "same-error", "run", "concurrent"];
  const takePlaces = await placesTaker(store, draft, tests, context.contract.config, breakers);
  return inTransaction(store, takePlaces).then(
    () => null,
    (error: unknown) => {
      if (error instanceof Refusal) return { kind: "denied", code: error.code, reason: error.message };
      throw error;
    },
  );
}

async function proposersFor({ store, context }: RoundTask, campaign: Campaign, ledger: Ledger): Promise<Proposer[]> {
  const { patch, fixer, isDraft } = campaign;
  if (patch) return [patchProposer(await store.blobs.get(patch), campaign.requestedBy)];
  if (fixer) {
    const { askAgent } = await import("./model/outside-proposer.ts");
    const { findAgent } = await import("../agent/outside/find-agent.ts");
    return [{ name: findAgent(fixer, context.repo.root).name, propose: (task) => askAgent(task, ledger, fixer) }];
  }
  const model: Proposer = {
    name: "model",
    propose: async (task, start) =>
      (isDraft && (await paidFor(task, campaign))) ||
      (await import("./model/model-proposer.ts")).askModel(task, ledger, start),
  };
  return [...KEYLESS_PROPOSERS, model];
}

function held(suspicion: string): CampaignStep {
  const reason = `${suspicion} That looks like a regression, so no heal is offered. If it was meant, change the test yourself with --patch.`;
  return { to: "no-progress", reason, with: { suspicion } };
}

/** A flaky test passes most of the time, so its passing says nothing. */
async function needlessEnd(task: RoundTask): Promise<CampaignStep | null> {
  if (task.cluster.label === "flaky") return null;
  const { runs, passed } = await task.runAsIs();
  const doubt = runs.find((run) => run.doubt && run.doubt.cause !== "no-tests")?.doubt;
  if (doubt) return { to: "round-failed", reason: `The tests could not be run. ${doubt.message}` };
  if (resultsOf(task, runs).found.some(({ status }) => status === "failed")) return null;
  return {
    to: "no-heal-needed",
    reason: passed ? "The tests pass as they are." : "None of the tests that failed fails now.",
  };
}

async function offer(task: RoundTask, { proposer, proposal, tree, trial }: Tried): Promise<CampaignStep> {
  const { suspicion } = trial;
  if (suspicion && task.isDraft) return held(suspicion);
  const { blobs } = task.store;
  const put = async (bytes: Buffer | null): Promise<string | null> => bytes && blobs.put(bytes);
  const images: StoredImages[] = [];
  for (const image of proposal.images ?? [])
    images.push({
      name: image.name,
      old: await put(image.old),
      new: await put(image.new),
      difference: await put(image.difference),
    });
  const files = await storeFiles(task.context.repo, blobs, task.tree, tree);
  const stored = { proposer, explanation: proposal.explanation, files, images };
  return {
    to: "awaiting-review",
    with: { proposal: stored, review: await reviewOf(task, proposal, tree, trial), suspicion },
  };
}

/** A proposal whose trial fails is offered only if no later proposer has a better one. */
async function askProposers(task: RoundTask, campaign: Campaign): Promise<CampaignStep> {
  const { repo, contract, progress } = task.context;
  const ledger = new Ledger(task.store, campaign.id, CAMPAIGN_CAP, sharingIn(task.context));
  const doubt = await suspicionIn(task, await task.runAsIs());
  // A person's label outweighs an error that may have nothing to do with the test, but not a page that reads as broken.
  const holds = task.isDraft || (doubt?.isText && isBrowserTask(task) && !campaign.patch);
  if (doubt && holds) return held(doubt.reason);
  const reasons: string[] = [];
  let start: readonly FileChange[] = [];
  let failing: Tried | null = null;
  const orElse = (end: CampaignStep): CampaignStep | Promise<CampaignStep> => (failing ? offer(task, failing) : end);
  for (const proposer of await proposersFor(task, campaign, ledger)) {
    const { name } = proposer;
    progress(`asking the ${name} proposer`);
    const answer = await proposer.propose(task, start);
    if (answer.kind === "declined")
      return answer.isSuspicion ? held(answer.reason) : { to: "no-progress", reason: answer.reason };
    if (answer.kind === "exhausted") return orElse({ to: "budget-exhausted", reason: answer.reason });
    if (answer.kind === "denied") {
      await ledger.refuse(task.cluster, name, answer.reason);
      return orElse({
        to: "no-progress",
        reason: [...reasons, answer.reason].join("\n"),
        with: { denial: answer.code ?? "HEAL_DENIED" },
      });
    }
    if (answer.kind === "not-mine") {
      start = answer.start ?? start;
      if (answer.reason) reasons.push(answer.reason);
      continue;
    }
    const trespass = await outOfScope({ repo, contract, tree: task.tree }, answer.changes);
    if (trespass) await ledger.refuse(task.cluster, name, trespass);
    const tree = trespass ? task.tree : await treeWith(repo, task.tree, answer.changes);
    const changes = await diffTrees(repo, task.tree, tree);
    if (changes.length === 0 || !changes.every(isPlainFile)) {
      reasons.push(trespass ?? `The ${name} proposer had no change to plain files.`);
      continue;
    }
    const tried = { proposer: name, proposal: answer, tree, trial: await tryOut(task, answer.changes) };
    if (tried.trial.state === "passed") return offer(task, tried);
    failing = tried;
  }
  return orElse({ to: "no-progress", reason: reasons.join("\n") });
}

/** From a request to a reviewed proposal, or to an end without one. It writes none of the person's files. */
export async function runRound(task: RoundTask, campaign: Campaign): Promise<CampaignStep> {
  const { signal } = task.context;
  const scrub = scrubberOf(task.context);
  try {
    return scrubbedJson((await needlessEnd(task)) ?? (await askProposers(task, campaign)), scrub);
  } catch (error) {
    signal.throwIfAborted();
    return { to: "round-failed", reason: scrub(messageOf(error)) };
  }
}
