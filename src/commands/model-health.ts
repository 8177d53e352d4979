import { USUAL_WAITING } from "../agent/patience.ts";
import { Refusal } from "../base/refusal.ts";
import { Ledger } from "../budget/ledger.ts";
import { toMicroUsd, toUsd } from "../budget/money.ts";
import { ratesOf, termsOf } from "../budget/prices.ts";
import { type ModelConfig, modelName } from "../config/model-schema.ts";
import type { Contract, WorkingState } from "../contract/contract.ts";
import { scrubberOfTree } from "../judge/scrubber.ts";
import { readingCap, SESSION_CAP } from "../store/spending/caps.ts";
import { newId, openStore } from "../store/store.ts";

export interface ModelHealth {
  name: string;
  pricePerMillion: { input: number; output: number } | null;
  /** What the calls of `doctor --model` cost. Null if none was asked for. */
  spentUsd: number | null;
  problem: string | null;
}

interface ModelExamination {
  state: WorkingState;
  contract: Contract;
  /** Whether to call the model, which costs money. */
  calls: boolean;
  signal: AbortSignal;
}

/** The calls are capped and logged like any others. An overload is reported, not waited out. */
async function callModel(
  model: ModelConfig,
  { state, contract, signal }: ModelExamination,
): Promise<Partial<ModelHealth>> {
  const { enabled, maxUsdPerDay, fix } = contract.config.agent;
  if (!enabled) return { problem: "It was not called: agent.enabled is false." };
  const scrub = scrubberOfTree(state.repo.root, state, contract);
  const cap = { ...readingCap(toMicroUsd(fix.maxBudgetUsd)), setting: SESSION_CAP.setting };
  const sharing = { maxUsdPerDay, maxBudgetUsd: fix.maxBudgetUsd, signal, scrub };
  const ledger = new Ledger(await openStore(state.repo), newId(), cap, sharing);
  const { MeteredModel } = await import("../agent/metered-model.ts");
  const { tryModel } = await import("../agent/try-model.ts");
  const metered = await MeteredModel.open(model, ledger, { ...USUAL_WAITING, minutes: 0 });
  const problem = await tryModel(metered, model.tools, signal).catch(messageOfRefusal);
  return { spentUsd: toUsd(ledger.spentMicroUsd()), problem: problem && scrub(problem) };
}

function messageOfRefusal(error: unknown): string {
  if (error instanceof Refusal) return error.message;
  throw error;
}

export async function examineModel(model: ModelConfig, examination: ModelExamination): Promise<ModelHealth> {
  const health: ModelHealth = { name: modelName(model), pricePerMillion: null, spentUsd: null, problem: null };
  try {
    if (model.provider === "local") {
      health.pricePerMillion = { input: 0, output: 0 };
      await (await import("../agent/local-model.ts")).loadLibrary();
      return health;
    }
    const { input, output } = ratesOf((await termsOf(model)).pricing);
    health.pricePerMillion = { input, output };
    await (await import("../agent/providers/connect.ts")).connect(model);
    return examination.calls ? { ...health, ...(await callModel(model, examination)) } : health;
  } catch (error) {
    return { ...health, problem: messageOfRefusal(error) };
  }
}
