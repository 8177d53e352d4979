import { localSampler } from "../../agent/local-model.ts";
import { MeteredModel } from "../../agent/metered-model.ts";
import { remoteSampler } from "../../agent/sampler.ts";
import { type ModelConfig, modelName } from "../../config/model-schema.ts";
import type { Fixer, FixerSetup } from "../fixer.ts";
import { localReader, modelReader } from "../reader/reader.ts";
import { labelling } from "../voting/labelling.ts";
import { votingOnPatches } from "../voting/patch-vote.ts";
import { samplingFixer } from "./sampling-fixer.ts";
import { toolFixer } from "./tool-fixer.ts";

async function singleAttempts(model: ModelConfig, { context, ledger, store }: FixerSetup): Promise<Fixer> {
  const { repo, contract, signal, progress } = context;
  const isLocal = model.provider === "local";
  const { maxParallelWorkers, secondReader = model.tools && !isLocal } = contract.config.agent.fix;
  if (isLocal) {
    const sampler = await localSampler(model.name, { root: repo.root, signal, progress });
    return samplingFixer(sampler, 1, secondReader ? { reader: localReader(modelName(model)), store } : null);
  }
  const metered = await MeteredModel.open(model, ledger);
  const second = secondReader ? { reader: modelReader(metered, modelName(model)), store } : null;
  if (!model.tools) return samplingFixer(remoteSampler(metered), maxParallelWorkers, second);
  return toolFixer(metered, maxParallelWorkers, second);
}

/** Refuses at once, before any test is run, if the model has no price, key or library. */
export async function modelFixer(model: ModelConfig, setup: FixerSetup): Promise<Fixer> {
  const { samples, vote } = setup.context.contract.config.agent.fix;
  const fixer = labelling(await singleAttempts(model, setup), setup.store, modelName(model));
  // A model without tools cannot give a diagnosis, so its vote is always on patches.
  const votesOnPlan = vote === "plan" && model.tools && model.provider !== "local";
  return samples > 1 && !votesOnPlan ? votingOnPatches(fixer, samples) : fixer;
}
