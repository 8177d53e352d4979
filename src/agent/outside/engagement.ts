import type { Ledger } from "../../budget/ledger.ts";
import { configuredPricing, publishedPrices } from "../../budget/prices.ts";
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
  if (configured) return () => configuredPricing(configured);
  const published = await publishedPrices();
  return (model) => (model ? published(model) : null);
}

/** Refuses at once if the program is missing. */
export async function engage(command: string, { context, ledger, sharedAmong = 1 }: Employer): Promise<Engagement> {
  const agent = findAgent(command, context.repo.root);
  const { keepsAllowance = false } = agent.driver;
  return {
    agent,
    allowances: new Allowances(ledger, agent.name, { keepsAllowance, sharedAmong }),
    prices: await priceList(context.contract.config.agent.outside.pricePerMillion),
  };
}
