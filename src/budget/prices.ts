import { Refusal } from "../base/refusal.ts";
import type { TokenUsage } from "../base/token-usage.ts";
import { type ModelConfig, modelName, type PricePerMillion } from "../config/model-schema.ts";
import { isAnthropicModel, PROVIDERS, type ProviderName } from "../config/providers.ts";
import { newerModel } from "./newer-models.ts";

/** What these tokens cost, in whole micro-dollars. */
export type Pricing = (usage: TokenUsage) => number;

interface ModelTerms {
  pricing: Pricing;
  contextTokens: number | null;
}

/** Without a host, the model's name says whose it is. */
type PublishedTerms = (name: string, host?: string) => ModelTerms | null;

/** Below the size at which providers raise their rates. */
const SAMPLE_TOKENS = 100_000;

const roundUp = (microUsd: number): number => Math.max(0, Math.ceil(microUsd - 1e-6));

function atRates(price: Required<PricePerMillion>, dearerAbove = Number.POSITIVE_INFINITY): Pricing {
  return ({ input, cacheRead, cacheWrite, output }) => {
    const forInput =
      (input - cacheRead - cacheWrite) * price.input + cacheRead * price.cacheRead + cacheWrite * price.cacheWrite;
    const forOutput = output * price.output;
    return roundUp(input > dearerAbove ? 2 * forInput + 1.5 * forOutput : forInput + forOutput);
  };
}

/** In dollars, for a request of ordinary size. */
export function ratesOf(pricing: Pricing): Required<PricePerMillion> {
  const rate = (usage: Partial<TokenUsage>): number =>
    pricing({ input: SAMPLE_TOKENS, cacheRead: 0, cacheWrite: 0, output: 0, ...usage }) / SAMPLE_TOKENS;
  return {
    input: rate({}),
    cacheRead: rate({ cacheRead: SAMPLE_TOKENS }),
    cacheWrite: rate({ cacheWrite: SAMPLE_TOKENS }),
    output: rate({ input: 0, output: SAMPLE_TOKENS }),
  };
}

export async function publishedTerms(): Promise<PublishedTerms> {
  const { calcPrice } = await import("@pydantic/genai-prices");
  return (name, providerId) => {
    const newer = newerModel(name, providerId);
    if (newer) return { pricing: atRates(newer.price, newer.dearerAbove), contextTokens: newer.contextTokens };
    const quote = ({ input, cacheRead, cacheWrite, output }: TokenUsage): ReturnType<typeof calcPrice> => {
      const usage = {
        input_tokens: input,
        cache_read_tokens: cacheRead,
        cache_write_tokens: cacheWrite,
        output_tokens: output,
      };
      return calcPrice(usage, name, { providerId });
    };
    const listed = quote({ input: 1e6, cacheRead: 0, cacheWrite: 0, output: 1e6 });
    if (!listed?.total_price) return null;
    return {
      pricing: (usage) => roundUp(Number(quote(usage)?.total_price) * 1e6),
      contextTokens: listed.model.context_window ?? null,
    };
  };
}

/** Cache rates that are left out keep the proportions of the model's list price, or else the provider's usual ones. */
export function configuredPricing(
  price: PricePerMillion,
  model: { provider: ProviderName; name: string; listed: Pricing | undefined },
): Pricing {
  const listed = model.listed && ratesOf(model.listed);
  const usual = PROVIDERS[isAnthropicModel(model.name) ? "anthropic" : model.provider].cacheShares;
  const shares = listed?.input
    ? { read: listed.cacheRead / listed.input, write: listed.cacheWrite / listed.input }
    : usual;
  const { cacheRead = price.input * shares.read, cacheWrite = price.input * shares.write } = price;
  return atRates({ ...price, cacheRead, cacheWrite });
}

/** A model with no known price is refused: a cap cannot hold for calls that are counted as free. */
export async function termsOf(model: ModelConfig): Promise<ModelTerms> {
  const { provider, name = "", baseUrl, pricePerMillion } = model;
  const { findProvider } = await import("@pydantic/genai-prices");
  // The same name costs different amounts at different hosts, so an endpoint must be a known one.
  const host = PROVIDERS[provider].priceList ?? findProvider({ providerApiUrl: baseUrl })?.id;
  const published = host ? (await publishedTerms())(name, host) : null;
  const listed = published?.pricing;
  const pricing = pricePerMillion ? configuredPricing(pricePerMillion, { provider, name, listed }) : listed;
  if (pricing) return { pricing, contextTokens: model.contextTokens ?? published?.contextTokens ?? null };
  throw new Refusal("PRICE_UNKNOWN", {
    problem: `No price is known for ${modelName(model)}, so the budget could not be kept.`,
    remedy: `Check the name. If it is right, copy its prices from the provider into agent.model.pricePerMillion in fairgreen.yaml, in dollars for a million tokens (zero for a server of your own):
  model: { provider: ${provider}, name: "${name}"${baseUrl ? `, baseUrl: "${baseUrl}"` : ""}, pricePerMillion: { input: DOLLARS, output: DOLLARS } }`,
  });
}

/** The most that a call can cost, whatever becomes of the cache. */
export function worstCase(pricing: Pricing, input: number, output: number): number {
  const plain = { input, output, cacheRead: 0, cacheWrite: 0 };
  return Math.max(pricing(plain), pricing({ ...plain, cacheWrite: input }), pricing({ ...plain, cacheRead: input }));
}
