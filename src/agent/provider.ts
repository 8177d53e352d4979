import type { LanguageModel } from "ai";
import { Refusal } from "../base/refusal.ts";
import { keyVariableOf, type ModelConfig } from "../config/model-schema.ts";

export function apiKeyOf(model: ModelConfig): string | undefined {
  const variable = keyVariableOf(model);
  const key = variable && process.env[variable]?.trim();
  if (!variable || key) return key;
  throw new Refusal("KEY_MISSING", {
    problem: `${model.provider}/${model.name} needs a key, and ${variable} is not set.`,
    remedy: `Export ${variable}, or run \`fairgreen fix --fixer rules\`, which needs none.`,
  });
}

export async function connect(model: ModelConfig): Promise<LanguageModel> {
  const { provider, name = "", baseUrl: baseURL } = model;
  const apiKey = apiKeyOf(model);
  if (provider === "anthropic") return (await import("@ai-sdk/anthropic")).createAnthropic({ apiKey, baseURL })(name);
  if (provider === "openai") return (await import("@ai-sdk/openai")).createOpenAI({ apiKey, baseURL })(name);
  const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
  return createOpenAICompatible({ name: "endpoint", baseURL: baseURL ?? "", apiKey, includeUsage: true })(name);
}
