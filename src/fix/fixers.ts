import { Refusal } from "../base/refusal.ts";
import { Ledger } from "../budget/ledger.ts";
import { RULES_FILE } from "../config/file-name.ts";
import { HOW_TO_SET_A_MODEL, modelName } from "../config/model-schema.ts";
import type { JudgeContext } from "../judge/context.ts";
import type { Attempt, Fixer, FixerSetup, FixTask } from "./fixer.ts";
import { rulesFixer } from "./rules/rules-fixer.ts";

/** `rules`, `model`, or the command of an outside agent. */
export type FixerName = string;

export function isOutside(name: FixerName | undefined): boolean {
  return name !== undefined && name !== "rules" && name !== "model";
}

/** A hint is pinned, and so is sent again every few turns. */
export const MAX_HINT_LENGTH = 4000;

/** The time box of the rules: brief where a model comes next. */
const RULES_SECONDS = { alone: 180, beforeModel: 20 };

export function whyAiIsOff({ repo, contract }: JudgeContext): string | null {
  if (!contract.config.agent.enabled) return "agent.enabled is false, which turns AI off for this project.";
  return repo.isReadOnly ? "`.git` is read-only here, so no spending could be held against the budget." : null;
}

/** The rules still work. Each issue that the model would have got next is recorded as denied. */
async function withoutAi({ context, store, ledger }: FixerSetup, why: string, only?: FixerName): Promise<Fixer> {
  const { model, fix } = context.contract.config.agent;
  if (only !== undefined && only !== "rules") {
    const by = isOutside(only) ? "outside agent" : "model";
    await new Ledger(store, null).refuse({ id: "", title: "fix" }, by, why);
    throw new Refusal("AI_OFF", { problem: why, remedy: "`fairgreen fix --fixer rules` needs none." });
  }
  const rules = rulesFixer({ seconds: fix.rulesSeconds ?? RULES_SECONDS.alone });
  async function attempt(task: FixTask): Promise<Attempt> {
    const result = await rules.attempt(task);
    if (result.outcome === "fixed" || only === "rules" || !model) return result;
    await ledger.refuse(task.issue, modelName(model), why);
    return { ...result, reason: `${result.reason}\nThe model was not asked: ${why}` };
  }
  return { ...rules, attempt };
}

async function fixersFor(setup: FixerSetup, only?: FixerName): Promise<Fixer[]> {
  const why = whyAiIsOff(setup.context);
  if (why) return [await withoutAi(setup, why, only)];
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

/** The fixers of a session, in the order in which they get each issue. */
export async function chooseFixers(setup: FixerSetup, only?: FixerName, hint?: string): Promise<Fixer[]> {
  if (hint && hint.length > MAX_HINT_LENGTH) {
    throw new Refusal("HINT_TOO_LONG", {
      problem: `A hint may have ${MAX_HINT_LENGTH} characters, and this one has ${hint.length}.`,
      remedy: `Shorten it, or put what always holds in ${RULES_FILE}.`,
    });
  }
  const fixers = await fixersFor(setup, only);
  if (!hint?.trim()) return fixers;
  if (fixers.every(({ onlyRunsTests }) => onlyRunsTests)) setup.say("No model takes part, so nothing reads the hint.");
  return fixers.map((fixer) => ({ ...fixer, attempt: (task) => fixer.attempt({ ...task, hint: hint.trim() }) }));
}
