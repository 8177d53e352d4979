import * as z from "zod";

const dollars = z.number().nonnegative();

export const price = z.strictObject({
  input: dollars,
  output: dollars,
  cacheRead: dollars.optional(),
  cacheWrite: dollars.optional(),
});

const PROVIDERS = ["anthropic", "openai", "openai-compatible", "local"] as const;

const modelObject = z
  .strictObject({
    provider: z.enum(PROVIDERS),
    name: z
      .string()
      .min(1)
      .optional()
      .describe("The provider's name for the model. For `local`: an hf: URI or a file."),
    baseUrl: z.url({ protocol: /^https?$/ }).optional(),
    apiKeyEnv: z.string().min(1).optional().describe("The environment variable that holds the key."),
    pricePerMillion: price.optional().describe("Dollars per million tokens. Needed where no price is known."),
    maxOutputTokens: z.int().positive().default(8192).describe("The longest reply. Each call reserves its cost."),
    tools: z.boolean().default(true).describe("False for a model too small for tools: it rewrites whole functions."),
  })
  .superRefine((model, context) => {
    const need = (key: "name" | "baseUrl"): void => {
      if (!model[key]) context.addIssue({ code: "custom", message: `needs \`${key}\` for ${model.provider}` });
    };
    if (model.provider !== "local") need("name");
    if (model.provider === "openai-compatible") need("baseUrl");
  });

const shorthand = z
  .string()
  .regex(/^(local(\/.+)?|(anthropic|openai)\/.+)$/, "must be anthropic/MODEL, openai/MODEL, local, or a mapping")
  .transform((text) => {
    const [provider, ...name] = text.split("/");
    return modelObject.parse({ provider, name: name.join("/") || undefined });
  });

export const modelSchema = z.union([shorthand, modelObject]);

export type ModelConfig = z.output<typeof modelObject>;
export type PricePerMillion = z.output<typeof price>;

const USUAL_KEYS: Partial<Record<ModelConfig["provider"], string>> = {
  anthropic: "ANTHROPIC_API_KEY",
  openai: "OPENAI_API_KEY",
};

/** An OpenAI-compatible endpoint gets a key only if the config names one: no provider's key is sent to another. */
export function keyVariableOf(model: ModelConfig): string | undefined {
  return model.apiKeyEnv ?? USUAL_KEYS[model.provider];
}

export const HOW_TO_SET_A_MODEL = `Set agent.model in fairgreen.yaml to one of:
  anthropic/MODEL   with ANTHROPIC_API_KEY
  openai/MODEL      with OPENAI_API_KEY
  local             a small model on this machine, with no key
  { provider: openai-compatible, name: MODEL, baseUrl: URL, pricePerMillion: { input: 0, output: 0 } }`;

export function modelName({ provider, name }: ModelConfig): string {
  return [provider, name].filter(Boolean).join("/");
}
