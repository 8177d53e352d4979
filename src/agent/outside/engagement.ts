import type { Ledger } from "../../budget/ledger.ts";
import { configuredPricing, publishedTerms } from "../../budget/prices.ts";
import type { PricePerMillion } from "../../config/model-schema.ts";
import type { JudgeContext } from "../../judge/context.ts";
import { Allowances } from "./allowances.ts";
import { findAgent, type OutsideAgent } from "./find-agent.ts";
import type { PriceList } from "./meter.ts";

/** An outside agent with its money, for all the work of one session or campaign. */
export interface Engagement {
  agent: OutsideAgent;
  allowances: Allowances;
  prices: PriceList;
}

interface Employer {
  context: JudgeContext;
  ledger: Ledger;
  /** How many processes may be spending from the ledger's cap, this one included. */
  sharedAmong?: number;
  say(line: string): void;
}

async function priceList(configured: PricePerMillion | undefined): Promise<PriceList> {
  const published = await publishedTerms();
  return (name = "") => {
    const listed = published(name)?.pricing;
    return configured
      ? configuredPricing(configured, { provider: "openai-compatible", name, listed })
      : (listed ?? null);
  };
}

/** Refuses at once if the program is missing. Says now if the agent cannot be held to the cap. */
export async function engage(
  command: string,
  { context, ledger, sharedAmong = 1, say }: Employer,
): Promise<Engagement> {
  const agent = findAgent(command, context.repo.root);
  const { keepsAllowance = false, gapInCap } = agent.driver;
  const gaps = [gapInCap, sharedAmong > 1 && "each worker's first call is made before its cost is known"].filter(
    Boolean,
  );
  if (gaps.length > 0) say(`${agent.name} can pass the cap on spending by more than one call: ${gaps.join("; ")}.`);
  return {
    agent,
    allowances: new Allowances(ledger, agent.name, { keepsAllowance, sharedAmong }),
    prices: await priceList(context.contract.config.agent.outside.pricePerMillion),
  };
}
