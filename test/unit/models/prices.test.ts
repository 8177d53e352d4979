import { expect, test } from "vitest";
import { publishedTerms, ratesOf, termsOf, worstCase } from "../../../src/budget/prices.ts";
import { modelSchema } from "../../../src/config/model-schema.ts";
import { SUGGESTED_MODELS } from "../../../src/config/providers.ts";

const terms = (model) => termsOf(modelSchema.parse(model));
const priced = (provider, name, more) => ({
  provider,
  name,
  baseUrl: "http://127.0.0.1/v1",
  pricePerMillion: { input: 10, output: 50, ...more },
});

test.for(SUGGESTED_MODELS)("$model has a price and a known context, and is not retired", async ({ model }) => {
  expect((await terms(model)).contextTokens).toBeGreaterThan(100_000);
  expect(model).not.toMatch(/claude-(3|(sonnet|opus)-4)|gpt-4|gemini-[12]/);
});

// Input, cache read, cache write and output.
test.for([
  ["anthropic/claude-opus-5-5", [4, 0.2, 5, 20]],
  ["anthropic/claude-fable-5-2", [8, 0.2, 10, 40]],
  ["openai/gpt-4.1", [2, 0.5, 2, 8]],
  ["openai/gpt-6.2-sol-2026-11-17", [2, 0.1, 2.5, 10]],
  ["google/gemini-4-neon", [3, 0.15, 3, 15]],
  ["openrouter/anthropic/claude-opus-5.6", [4, 0.2, 5, 20]],
  ["bedrock/global.anthropic.claude-opus-5-6", [4, 0.2, 5, 20]],
  ["bedrock/eu.anthropic.claude-opus-5-6", [4.4, 0.22, 5.5, 22]],
  [
    { provider: "openai-compatible", name: "openai/gpt-6-sol", baseUrl: "https://openrouter.ai/api/v1" },
    [2, 0.2, 2.5, 10],
  ],
  [priced("anthropic", "claude-next"), [10, 1, 12.5, 50]],
  [priced("anthropic", "claude-opus-5-5"), [10, 0.5, 12.5, 50]],
  [priced("openai", "gpt-next"), [10, 1, 12.5, 50]],
  [priced("openai", "gpt-4o"), [10, 5, 10, 50]],
  [priced("bedrock", "arn:profile/claude-ours"), [10, 1, 12.5, 50]],
  [priced("openai-compatible", "gpt-4o"), [10, 10, 10, 50]],
  [priced("anthropic", "claude-next", { cacheRead: 3, cacheWrite: 20 }), [10, 3, 20, 50]],
])("%j costs %j", async ([model, rates]) => {
  expect(Object.values(ratesOf((await terms(model)).pricing))).toEqual(rates);
});

test.for(["openai/gpt-6-sol", "openai/gpt-6.2-sol"])(
  "a long call to %s is dearer, and so is its worst case",
  async (model) => {
    expect(worstCase((await terms(model)).pricing, 300_000, 1000)).toBe(300_000 * 5 + 1000 * 15);
  },
);

test.for([
  "anthropic/claude-opus-9",
  "anthropic/constructor",
  "azure/our-deployment",
  { provider: "openai-compatible", name: "claude-opus-5-6", baseUrl: "http://gateway.invalid/" },
  { provider: "openai-compatible", name: "claude-opus-5-6", baseUrl: "https://api.groq.com/" },
])("%j is refused, and no figure is suggested", async (model) => {
  const { code, message } = await terms(model).catch((error) => error);
  expect(code).toBe("PRICE_UNKNOWN");
  expect(message).not.toMatch(/(in|out)put: \d/);
});

test("an outside agent's model is priced by its name alone, and the config can set the context", async () => {
  const published = await publishedTerms();
  expect(["gpt-6.2-astra", "gpt-4.1"].map((name) => ratesOf(published(name).pricing).input)).toEqual([8, 2]);
  expect((await terms({ provider: "openai", name: "gpt-4.1", contextTokens: 9000 })).contextTokens).toBe(9000);
});
