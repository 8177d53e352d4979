import type { Ledger } from "../budget/ledger.ts";
import type { JudgeContext } from "../judge/context.ts";
import type { Fixer } from "./fixer.ts";

export type FixerName = "rules" | "model";

/** The fixers of a session, in the order in which they get each issue. */
export async function chooseFixers(_context: JudgeContext, _ledger: Ledger, _only?: FixerName): Promise<Fixer[]> {
  return [];
}
