import { engage } from "../../agent/outside/engagement.ts";
import { OutsideWork } from "../../agent/outside/outside-work.ts";
import { clip } from "../../base/text.ts";
import type { Ledger } from "../../budget/ledger.ts";
import { isHoldout } from "../../judge/test-inventory.ts";
import type { HealTask, ProposerAnswer } from "../proposer.ts";
import { Draft } from "./draft.ts";
import { openingMessage, pinsText, systemPrompt } from "./prompt.ts";

const MAX_EXPLANATION_LENGTH = 2000;

const procedure = (giveUpFile: string): string =>
  `Edit the tests in place; the source is read-only. Nobody is there to answer questions. When you stop, the tests are run, and if they fail you are started again and shown why. Do not commit, and run no \`fairgreen\` command. End by saying what changed in the product, and why your edit is right. To give up, write why to ${giveUpFile}, and stop.`;

async function converse(task: HealTask, work: OutsideWork, draft: Draft): Promise<ProposerAnswer> {
  const opening = [await systemPrompt(task, procedure(work.giveUpFile)), await openingMessage(task, draft)];
  const tried = new Set([draft.tree]);
  for (let told = ""; ; ) {
    const left = await work.run([...opening, told, pinsText(task)].filter(Boolean).join("\n\n"));
    if (left.kind === "budget") return { kind: "exhausted", reason: left.reason };
    if (left.kind !== "left") return { kind: "not-mine", reason: `The agent gave up: ${left.reason}` };
    const said = clip(left.said, MAX_EXPLANATION_LENGTH);
    if (tried.has(left.tree) && !left.takenBack && !left.usedUpShare)
      return {
        kind: "not-mine",
        reason: `The agent stopped with no change that passes. It said: ${said || "nothing"}`,
      };
    tried.add(left.tree);
    await draft.become(left.tree);
    const failures = await draft.failures();
    if (!failures)
      return { kind: "proposal", changes: draft.changes, explanation: said || "The agent gave no reason." };
    if (work.limitReached) return { kind: "not-mine", reason: work.limitReached };
    told = `You have worked on this before, and your changes are still in place.${left.takenBack}\n${failures}\n\n${draft.takePage()?.text ?? ""}`;
  }
}

/** An outside agent proposes in a copy of the project, in which only the tests' side can be written. */
export async function askAgent(task: HealTask, ledger: Ledger, command: string): Promise<ProposerAnswer> {
  const { context, tests } = task;
  if (!context.contract.config.agent.enabled)
    return { kind: "denied", code: "AI_OFF", reason: "No agent was started: agent.enabled is false." };
  if (tests.some((test) => isHoldout(context.contract, test)))
    return { kind: "not-mine", reason: "No agent is shown a holdout." };
  const engagement = await engage(command, { context, ledger, say: context.progress });
  const draft = await Draft.open(task, ledger);
  const work = new OutsideWork(engagement, {
    context,
    issue: task.cluster,
    tree: draft.tree,
    targets: tests,
    mayWrite: (file) => draft.mayEdit(file),
    emit: (event) => event.type === "turn" && context.progress(`${engagement.agent.name}, turn ${event.turn}`),
  });
  try {
    await work.open();
    return await engagement.allowances.during(() => converse(task, work, draft));
  } finally {
    work.close();
  }
}
