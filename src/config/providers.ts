/** What is known about a provider of models as plain data. Its adapter is in `src/agent/providers`. */
interface ProviderFacts {
  /** The variables that hold a key for it and for nothing else. The first that is set is used. */
  keys: readonly string[];
  /** Those that serve where no key is set, and open other services too. */
  cloudKeys: readonly string[];
  /** The other secrets that its adapter reads. */
  companions: readonly string[];
  /** The model that we suggest. It must be live, and have a known price. */
  model: string | null;
  /** Its name in the list of prices. Null where the address tells. */
  priceList: string | null;
  /** What cached tokens cost, as shares of the input's price, where no list says. If its models differ, the dearest. */
  cacheShares: { read: number; write: number };
}

/** `init` takes the first whose key is set. */
const FACTS = {
  anthropic: {
    keys: ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"],
    cloudKeys: [],
    companions: ["ANTHROPIC_CUSTOM_HEADERS"],
    model: "claude-sonnet-5-6",
    priceList: "anthropic",
    cacheShares: { read: 0.1, write: 1.25 },
  },
  openai: {
    keys: ["OPENAI_API_KEY"],
    cloudKeys: [],
    companions: [],
    model: "gpt-6.1-sol",
    priceList: "openai",
    cacheShares: { read: 0.1, write: 1.25 },
  },
  google: {
    keys: ["GEMINI_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY"],
    cloudKeys: ["GOOGLE_API_KEY"],
    companions: [],
    model: "gemini-3.8-flash",
    priceList: "google",
    cacheShares: { read: 0.1, write: 1 },
  },
  openrouter: {
    keys: ["OPENROUTER_API_KEY"],
    cloudKeys: [],
    companions: [],
    model: "anthropic/claude-sonnet-5.6",
    priceList: "openrouter",
    cacheShares: { read: 1, write: 1.25 },
  },
  azure: {
    keys: ["AZURE_OPENAI_API_KEY"],
    cloudKeys: ["AZURE_API_KEY"],
    companions: [],
    model: "gpt-6.1-sol",
    priceList: "azure",
    cacheShares: { read: 0.5, write: 1.25 },
  },
  bedrock: {
    keys: ["AWS_BEARER_TOKEN_BEDROCK"],
    cloudKeys: ["AWS_SECRET_ACCESS_KEY"],
    companions: ["AWS_ACCESS_KEY_ID", "AWS_SESSION_TOKEN"],
    model: "global.anthropic.claude-sonnet-5-6",
    priceList: "aws",
    cacheShares: { read: 1, write: 1.25 },
  },
  // It gets a key only if the config names one: no provider's key is sent to another.
  "openai-compatible": {
    keys: [],
    cloudKeys: [],
    companions: [],
    model: null,
    priceList: null,
    cacheShares: { read: 1, write: 1 },
  },
  local: { keys: [], cloudKeys: [], companions: [], model: null, priceList: null, cacheShares: { read: 1, write: 1 } },
} as const satisfies Record<string, ProviderFacts>;

export type ProviderName = keyof typeof FACTS;

export const PROVIDERS: Record<ProviderName, ProviderFacts> = FACTS;

export const PROVIDER_NAMES = Object.keys(FACTS) as ProviderName[];

interface SuggestedModel {
  provider: ProviderName;
  /** As `agent.model` takes it. */
  model: string;
  keys: readonly string[];
}

export const SUGGESTED_MODELS: readonly SuggestedModel[] = PROVIDER_NAMES.flatMap((provider) => {
  const { model, keys } = PROVIDERS[provider];
  return model === null ? [] : { provider, model: `${provider}/${model}`, keys };
});

/** Other hosts serve Anthropic's models too, with its way of caching. */
export function isAnthropicModel(name: string): boolean {
  return /\b(anthropic|claude)\b/.test(name);
}

export function isSet(variable: string): boolean {
  return Boolean(process.env[variable]?.trim());
}

/** The model that this machine has a key for. */
export function modelWithKey(): { model: string; key: string } | null {
  const found = SUGGESTED_MODELS.flatMap(({ model, keys }) => keys.filter(isSet).map((key) => ({ model, key })));
  return found[0] ?? null;
}
