import type { Ledger } from "../budget/ledger.ts";
import type { JudgeContext } from "../judge/context.ts";
import type { Fixer } from "./fixer.ts";
import { rulesFixer } from "./rules/rules-fixer.ts";

export type FixerName = "rules" | "model";

/** The fixers of a session, in the order in which they get each issue. */
export async function chooseFixers(context: JudgeContext, _ledger: Ledger, only?: FixerName): Promise<Fixer[]> {
  return only === "model" ? [] : [rulesFixer({ seconds: context.contract.config.agent.fix.rulesSeconds ?? 180 })];
}
