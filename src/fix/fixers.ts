import { Refusal } from "../base/refusal.ts";
import { HOW_TO_SET_A_MODEL } from "../config/model-schema.ts";
import type { Fixer, FixerSetup } from "./fixer.ts";
import { rulesFixer } from "./rules/rules-fixer.ts";

/** `rules`, `model`, or the command of an outside agent. */
export type FixerName = string;

export function isOutside(name: FixerName | undefined): boolean {
  return name !== undefined && name !== "rules" && name !== "model";
}

/** The time box of the rules: brief where a model comes next. */
const RULES_SECONDS = { alone: 180, beforeModel: 20 };

/** The fixers of a session, in the order in which they get each issue. */
export async function chooseFixers(setup: FixerSetup, only?: FixerName): Promise<Fixer[]> {
  if (isOutside(only)) return [await (await import("./outside/outside-fixer.ts")).outsideFixer(only ?? "", setup)];
  const { agent } = setup.context.contract.config;
  const model = only === "rules" ? undefined : agent.model;
  if (only === "model" && !model)
    throw new Refusal("NO_MODEL", { problem: "No model is set.", remedy: HOW_TO_SET_A_MODEL });
  const seconds = agent.fix.rulesSeconds ?? (model ? RULES_SECONDS.beforeModel : RULES_SECONDS.alone);
  const fixers = only === "model" ? [] : [rulesFixer({ seconds: seconds / (setup.sharedAmong ?? 1) })];
  if (model) fixers.push(await (await import("./model/model-fixer.ts")).modelFixer(model, setup));
  return fixers;
}
