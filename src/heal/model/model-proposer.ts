import * as z from "zod";
import { type LoopEnd, runLoop } from "../../agent/loop.ts";
import { MeteredModel } from "../../agent/metered-model.ts";
import { MOST_TOKENS_PER_IMAGE } from "../../agent/request-size.ts";
import { defineTool } from "../../agent/tool.ts";
import { clip } from "../../base/text.ts";
import type { Ledger } from "../../budget/ledger.ts";
import { missingVariableOf } from "../../config/model-schema.ts";
import { scrubberOf } from "../../judge/scrubber.ts";
import { isHoldout } from "../../judge/test-inventory.ts";
import { patchBetween } from "../../repo/trees.ts";
import { staleSignOf } from "../../triage/signs.ts";
import type { FileChange, HealTask, ProposerAnswer } from "../proposer.ts";
import { Draft } from "./draft.ts";
import { pageOf } from "./page.ts";
import { openingMessage, pinsText, readAttachment, systemPrompt } from "./prompt.ts";

const MAX_IDLE_TURNS = 3;
const MAX_EXPLANATION_LENGTH = 2000;
/** Within every provider's limit on one picture. */
const MAX_IMAGE_BYTES = 3 * 1024 * 1024;

const WITHOUT_A_MODEL = "Give the change yourself, with --patch FILE.";

/** Why the model must not, or cannot, be asked. */
function obstacle({ context: { contract }, tests }: HealTask): ProposerAnswer | null {
  const { enabled, visual, model } = contract.config.agent;
  if (!enabled)
    return { kind: "denied", code: "AI_OFF", reason: `No model was asked: agent.enabled is false. ${WITHOUT_A_MODEL}` };
  if (!visual && tests.some((test) => staleSignOf(test)?.kind === "screenshot")) {
    const reason = `This heal needs screenshots, and agent.visual: false keeps them from models. ${WITHOUT_A_MODEL}`;
    return { kind: "denied", code: "VISUAL_OFF", reason };
  }
  const notMine = (why: string): ProposerAnswer => ({ kind: "not-mine", reason: `${why} ${WITHOUT_A_MODEL}` });
  if (!model) return notMine("Nothing was proposed without a model, and agent.model is not set.");
  if (!model.tools || model.provider === "local") return notMine("A heal needs a model that can use tools.");
  const key = missingVariableOf(model);
  if (key) return notMine(`The model needs a key, and ${key} is not set.`);
  return tests.some((test) => isHoldout(contract, test)) ? notMine("No model is shown a holdout.") : null;
}

async function screenshotsFor(task: HealTask): Promise<Buffer[]> {
  const { visual, heal } = task.context.contract.config.agent;
  const isAffordable = heal.maxTokensPerTask >= 3 * MOST_TOKENS_PER_IMAGE;
  const page = pageOf(await task.runAsIs())?.screenshot;
  const image =
    visual &&
    isAffordable &&
    ((await readAttachment(task, "diff")) ?? page ?? (await readAttachment(task, "screenshot")));
  return image && image.length <= MAX_IMAGE_BYTES ? [image] : [];
}

async function converse(
  task: HealTask,
  model: MeteredModel,
  draft: Draft,
  images: Buffer[],
): Promise<LoopEnd<ProposerAnswer>> {
  const { contract, signal, progress } = task.context;
  const { temperature, seed, pinEveryTurns, maxTurnsPerIssue } = contract.config.agent.fix;
  const words = z.string().trim().min(1);
  const start = draft.tree;
  let end: ProposerAnswer | null = null;
  let idleTurns = 0;
  const propose = defineTool(
    "Hands the draft to the reviewer, if the tests pass on it.",
    z.object({ explanation: words.describe("What changed in the product, and why this is the right edit.") }),
    async ({ explanation }) => {
      const objection = draft.tree === start ? "The draft has no change." : await draft.failures();
      if (!objection)
        end = { kind: "proposal", changes: draft.changes, explanation: clip(explanation, MAX_EXPLANATION_LENGTH) };
      return objection ?? "Handed over.";
    },
  );
  const giveUp = defineTool(
    "Ends the work, when no honest change to the tests is right.",
    z.object({ reason: words }),
    async ({ reason }) => {
      end = { kind: "not-mine", reason: `The model gave up: ${clip(reason, MAX_EXPLANATION_LENGTH)}` };
      return "Noted.";
    },
  );
  return runLoop<ProposerAnswer>(model, {
    issue: task.cluster,
    system: await systemPrompt(task, "Then call propose."),
    opening: await openingMessage(task, draft),
    images,
    signal,
    maxTurns: maxTurnsPerIssue,
    sampling: { temperature, seed },
    scrub: scrubberOf(task.context),
    tools: { ...draft.tools(), propose, "give-up": giveUp },
    pins: { text: pinsText(task), everyTurns: pinEveryTurns },
    state: () => draft.tree,
    diff: async (from, to) => String(await patchBetween(task.context.repo, from, to)),
    emit: (event) => event.type === "turn" && progress(`model, turn ${event.turn}: ${event.actions.join(", ")}`),
    async review({ acted, said }) {
      idleTurns = acted ? 0 : idleTurns + 1;
      if (idleTurns === MAX_IDLE_TURNS)
        end = { kind: "not-mine", reason: `The model stopped acting. It said: ${clip(said, MAX_EXPLANATION_LENGTH)}` };
      if (end) return { end };
      if (!acted) return { tell: "Nothing has been proposed. Use a tool to go on, or call propose or give-up." };
      const page = draft.takePage();
      return { tell: page?.text ?? "", images: images.length > 0 && page?.screenshot ? [page.screenshot] : [] };
    },
  });
}

export async function askModel(task: HealTask, ledger: Ledger, start: readonly FileChange[]): Promise<ProposerAnswer> {
  const config = task.context.contract.config.agent.model;
  const refusal = obstacle(task);
  if (refusal || !config) return refusal ?? { kind: "not-mine" };
  const [model, images] = await Promise.all([MeteredModel.open(config, ledger), screenshotsFor(task)]);
  let ending = await converse(task, model, await Draft.open(task, ledger, start), images);
  // Not every model takes pictures.
  if ("limit" in ending && ending.limit === "rejected" && images.length > 0)
    ending = await converse(task, model, await Draft.open(task, ledger, start), []);
  if ("end" in ending) return ending.end;
  if (ending.limit === "rejected") throw new Error(ending.reason);
  if (ending.limit === "budget") return { kind: "exhausted", reason: ending.reason };
  return { kind: "not-mine", reason: `The model had no proposal. ${ending.reason}` };
}
