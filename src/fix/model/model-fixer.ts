import { localSampler } from "../../agent/local-model.ts";
import { MeteredModel } from "../../agent/metered-model.ts";
import { remoteSampler } from "../../agent/sampler.ts";
import { mayHaveShell, SHELL_NEEDS_ACKNOWLEDGEMENT } from "../../agent/tools/shell.ts";
import type { Ledger } from "../../budget/ledger.ts";
import type { ModelConfig } from "../../config/model-schema.ts";
import type { JudgeContext } from "../../judge/context.ts";
import type { Fixer } from "../fixer.ts";
import { samplingFixer } from "./sampling-fixer.ts";
import { toolFixer } from "./tool-fixer.ts";

export interface FixerSetup {
  context: JudgeContext;
  ledger: Ledger;
  say(line: string): void;
}

/** Refuses at once, before any test is run, if the model has no price, key or library. */
export async function modelFixer(model: ModelConfig, { context, ledger, say }: FixerSetup): Promise<Fixer> {
  const { repo, contract, sandbox, signal, progress } = context;
  if (model.provider === "local")
    return samplingFixer(await localSampler(model.name, { root: repo.root, signal, progress }), 1);
  const metered = await MeteredModel.open(model, ledger);
  const { maxParallelWorkers } = contract.config.agent.fix;
  if (!model.tools) return samplingFixer(remoteSampler(metered), maxParallelWorkers);
  if (!mayHaveShell(sandbox)) say(SHELL_NEEDS_ACKNOWLEDGEMENT);
  return toolFixer(metered, maxParallelWorkers);
}
