import type { PricePerMillion } from "../config/model-schema.ts";

interface NewerModel {
  price: Required<PricePerMillion>;
  contextTokens: number;
  /** Past this much input, the whole call costs twice as much for input, and half as much again for output. */
  dearerAbove: number;
}

type Rates = [input: number, cacheWrite: number, cacheRead: number, output: number];

/** List prices of December 2026, for models that the published list lacks. Remove a row once that list has it. */
const RATES: Record<string, Rates> = {
  "claude-fable-5-2": [8, 10, 0.2, 40],
  "claude-mythos-5-2": [8, 10, 0.2, 40],
  "claude-opus-5-6": [4, 5, 0.2, 20],
  "claude-sonnet-5-6": [2, 2.5, 0.1, 10],
  "gpt-6-3-astra": [8, 10, 0.4, 40],
  "gpt-6-2-astra": [8, 10, 0.4, 40],
  "gpt-6-2-sol": [2, 2.5, 0.1, 10],
  "gpt-6-1-terra": [1, 1.25, 0.05, 5],
  "gemini-4-carbon": [4, 4, 0.2, 20],
  "gemini-4-neon": [3, 3, 0.15, 15],
  "gemini-4-hydrogen": [1.5, 1.5, 0.075, 7.5],
};

/** The hosts that ask the makers' own prices. */
const AT_LIST_PRICE = ["anthropic", "openai", "google", "azure", "openrouter", "aws"];

/** On Bedrock, all but the global profiles cost a tenth more. */
const REGIONAL_SURCHARGE = 1.1;

const HOSTS_NAME = /^(?:(?<profile>[a-z-]+)\.)?(?<bedrock>anthropic|openai)\.|^(?:anthropic|openai|google|models)\//;

/** Takes a name as its maker, OpenRouter or Bedrock writes it. Without a host, the name says whose it is. */
export function newerModel(name: string, host?: string): NewerModel | null {
  const { profile, bedrock } = HOSTS_NAME.exec(name)?.groups ?? {};
  const plain = name
    .replace(HOSTS_NAME, "")
    .replace(/-\d{4}-?\d\d-?\d\d$/, "")
    .replaceAll(".", "-");
  const rates = Object.hasOwn(RATES, plain) ? RATES[plain] : undefined;
  if (!rates || (host && !AT_LIST_PRICE.includes(host))) return null;
  const factor = bedrock && profile !== "global" ? REGIONAL_SURCHARGE : 1;
  const [input, cacheWrite, cacheRead, output] = rates.map((rate) => rate * factor) as Rates;
  const isGpt = plain.startsWith("gpt");
  return {
    price: { input, cacheWrite, cacheRead, output },
    contextTokens: isGpt ? 922_000 : 1_000_000,
    dearerAbove: isGpt ? 272_000 : Number.POSITIVE_INFINITY,
  };
}
