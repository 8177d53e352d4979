import type { JudgeContext } from "../judge/context.ts";
import { scrubberOf } from "../judge/scrubber.ts";
import type { Sharing } from "./ledger.ts";

export function sharingIn(context: JudgeContext): Sharing {
  return {
    maxUsdPerDay: context.contract.config.agent.maxUsdPerDay,
    maxBudgetUsd: context.contract.config.agent.fix.maxBudgetUsd,
    signal: context.signal,
    scrub: scrubberOf(context),
  };
}
