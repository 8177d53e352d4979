import * as z from "zod";
import { isSet, PROVIDER_NAMES, PROVIDERS, SUGGESTED_MODELS } from "./providers.ts";

const dollars = z.number().nonnegative();

export const price = z.strictObject({
  input: dollars,
  output: dollars,
  cacheRead: dollars.optional(),
  cacheWrite: dollars.optional(),
});

const effort = z.enum(["low", "medium", "high", "xhigh", "max"]);

const headers = z.record(
  z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/, "is no name of a header"),
  z.string().regex(/^[\t\x20-\x7e]*$/, "must be one line of ASCII"),
);

/** `$NAME` or `${NAME}` in the value of a header. */
export const VARIABLE_IN_HEADER = /\$(?:\{(\w+)\}|([A-Za-z_]\w*))/g;

const modelObject = z
  .strictObject({
    provider: z.enum(PROVIDER_NAMES),
    name: z
      .string()
      .min(1)
      .optional()
      .describe("The provider's name for the model. For `local`: an hf: URI or a file."),
    baseUrl: z.url({ protocol: /^https?$/ }).optional(),
    apiKeyEnv: z.string().min(1).optional().describe("The environment variable that holds the key."),
    pricePerMillion: price.optional().describe("Dollars per million tokens. Needed where no price is known."),
    headers: headers.optional().describe("Sent with each call. `$NAME` stands for a variable, which is kept secret."),
    effort: effort.optional().describe("How hard the model thinks. The provider's own default, unless set."),
    maxOutputTokens: z
      .int()
      .positive()
      .optional()
      .describe("The longest reply, thinking included. Unless set, 8,192, and more after a reply that is cut off."),
    contextTokens: z.int().min(1024).optional().describe("The size of the model's context, where none is known."),
    tools: z.boolean().default(true).describe("False for a model too small for tools: it rewrites whole functions."),
  })
  .superRefine((model, context) => {
    const need = (key: "name" | "baseUrl"): void => {
      if (!model[key]) context.addIssue({ code: "custom", message: `needs \`${key}\` for ${model.provider}` });
    };
    if (model.provider !== "local") need("name");
    if (model.provider === "openai-compatible") need("baseUrl");
  });

const HOSTED = SUGGESTED_MODELS.map(({ provider }) => provider);

const shorthand = z
  .string()
  .regex(
    new RegExp(`^(local(/.+)?|(${HOSTED.join("|")})/.+)$`),
    `must be PROVIDER/MODEL (${HOSTED.join(", ")}), local, or a mapping`,
  )
  .transform((text) => {
    const [provider, ...name] = text.split("/");
    return modelObject.parse({ provider, name: name.join("/") || undefined });
  });

export const modelSchema = z.union([shorthand, modelObject]);

export type ModelConfig = z.output<typeof modelObject>;
export type PricePerMillion = z.output<typeof price>;
export type Effort = z.output<typeof effort>;

/** The variables that may hold a model's key, in the order in which they are tried. */
export function keyVariablesOf({ provider, apiKeyEnv }: ModelConfig): string[] {
  return apiKeyEnv ? [apiKeyEnv] : [...PROVIDERS[provider].keys, ...PROVIDERS[provider].cloudKeys];
}

export function headerVariablesOf({ headers = {} }: ModelConfig): string[] {
  const mentions = Object.values(headers).flatMap((value) => [...value.matchAll(VARIABLE_IN_HEADER)]);
  return mentions.map(([, braced, bare]) => braced ?? bare ?? "");
}

/** All that a call to the model may carry of the environment's secrets. No test, shell or record gets these. */
export function secretVariablesOf(model: ModelConfig | undefined): string[] {
  if (!model) return [];
  const companions = model.apiKeyEnv ? [] : PROVIDERS[model.provider].companions;
  return [...keyVariablesOf(model), ...companions, ...headerVariablesOf(model)];
}

/** A variable that the model cannot be called without, and that is not set. */
export function missingVariableOf(model: ModelConfig): string | undefined {
  const keys = keyVariablesOf(model);
  return (keys.some(isSet) ? undefined : keys[0]) ?? headerVariablesOf(model).find((variable) => !isSet(variable));
}

export const HOW_TO_SET_A_MODEL = `Set agent.model in fairgreen.yaml, for example to:
${SUGGESTED_MODELS.map(({ model, keys }) => `  ${model.padEnd(44)}with ${keys[0]}`).join("\n")}
  ${"local".padEnd(44)}a small model on this machine, with no key
  { provider: openai-compatible, name: MODEL, baseUrl: URL, pricePerMillion: { input: 0, output: 0 } }`;

export function modelName({ provider, name }: ModelConfig): string {
  return [provider, name].filter(Boolean).join("/");
}
