import { Refusal } from "../../base/refusal.ts";
import { Ledger } from "../../budget/ledger.ts";
import { toMicroUsd } from "../../budget/money.ts";
import { sharingIn } from "../../budget/sharing.ts";
import { modelName } from "../../config/model-schema.ts";
import { type Judgement, verdictOf } from "../../judge/judgement.ts";
import { withoutReading, withReading } from "../../judge/reading.ts";
import type { Reading } from "../../judge/reading-words.ts";
import { requireConsent } from "../../runs/consent.ts";
import type { Invocation } from "../../runs/invocation.ts";
import type { Judging } from "../../runs/judging/open.ts";
import type { SecondReading } from "../../runs/run.ts";
import { readingCap } from "../../store/spending/caps.ts";
import { newId } from "../../store/store.ts";
import { whyAiIsOff } from "../fixers.ts";
import { readPatch } from "./read-patch.ts";
import { absentReader, localReader, modelReader, type Reader } from "./reader.ts";

const NO_READER = "no model is set. Set agent.model, or name a client in agent.reader.by.";

/** A reading outside a fix session has a cap of its own, and counts towards the day's. */
export function readingLedger({ context, store }: Judging, mostMicroUsd = Number.POSITIVE_INFINITY): Ledger {
  const cap = readingCap(Math.min(mostMicroUsd, toMicroUsd(context.contract.config.agent.reader.maxUsd)));
  return new Ledger(store, "", cap, sharingIn(context));
}

/** The reader that `agent.reader.by` names. It refuses if that one has no key, price or program. */
export async function openReader(from: Invocation, { context }: Judging, ledger: Ledger): Promise<Reader> {
  const { model, reader } = context.contract.config.agent;
  const whyNot = whyAiIsOff(context);
  if (whyNot) return absentReader("a model", whyNot);
  if (reader.by !== "model") {
    await requireConsent(context.repo, context.sandbox, from);
    const [{ engage }, { outsideReader }] = await Promise.all([
      import("../../agent/outside/engagement.ts"),
      import("./outside-reader.ts"),
    ]);
    return outsideReader(await engage(reader.by, { context, ledger, say: from.say }));
  }
  if (!model) return absentReader("a model", NO_READER);
  if (model.provider === "local") return localReader(modelName(model));
  const { MeteredModel } = await import("../../agent/metered-model.ts");
  return modelReader(await MeteredModel.open(model, ledger), modelName(model));
}

/** Has the change to the contract's tree read. A missing key holds nothing back: a fork's pull request never has one. */
export async function readChange(
  from: Invocation,
  judging: Judging,
  { patchDigest, repaired }: Pick<Judgement, "patchDigest" | "repaired">,
): Promise<Reading | null> {
  const { state, context, store } = judging;
  const reader = await openReader(from, judging, readingLedger(judging)).catch((error: unknown) => {
    if (!(error instanceof Refusal)) throw error;
    return absentReader("a model", error.message.replaceAll("\n", " "));
  });
  const task = { id: newId(), title: "A second reading" };
  const trees = { tree: context.contract.tree, patched: state.tree };
  return readPatch(reader, store, { context, task, ...trees, patchDigest, tests: repaired, onUnpriced: from.say });
}

/** `run --second-reader`. Nothing is paid to read a change whose tests do not pass. */
export function secondReading(from: Invocation): SecondReading {
  return async (judging, judgement) => {
    const verdict = verdictOf(judgement.runs, judgement.findings);
    if (verdict !== "green" && verdict !== "suspect") return judgement;
    const reading = await readChange(from, judging, judgement);
    return reading
      ? withReading(judgement, reading)
      : withoutReading(judgement, "no source changed, but what is exempt from the rule or was accepted");
  };
}
