import type { LanguageModel } from "ai";
import { Refusal } from "../base/refusal.ts";
import { keyVariableOf, type ModelConfig } from "../config/model-schema.ts";

const MAX_RESPONSE_MEGABYTES = 64;

export function apiKeyOf(model: ModelConfig): string | undefined {
  const variable = keyVariableOf(model);
  const key = variable && process.env[variable]?.trim();
  if (!variable || key) return key;
  throw new Refusal("KEY_MISSING", {
    problem: `${model.provider}/${model.name} needs a key, and ${variable} is not set.`,
    remedy: `Export ${variable}, or run \`fairgreen fix --fixer rules\`, which needs none.`,
  });
}

/** The SDK holds a whole line of a stream, or a whole error, before it hands on any of it. */
async function fetchWithLimit(...request: Parameters<typeof globalThis.fetch>): Promise<Response> {
  const response = await globalThis.fetch(...request);
  let size = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, output): void {
      size += chunk.length;
      if (size > MAX_RESPONSE_MEGABYTES * 2 ** 20)
        throw new Error(`The reply is over the limit of ${MAX_RESPONSE_MEGABYTES} MB.`);
      output.enqueue(chunk);
    },
  });
  return new Response(response.body?.pipeThrough(counter), response);
}

export async function connect(model: ModelConfig): Promise<LanguageModel> {
  const { provider, name = "", baseUrl: baseURL } = model;
  const settings = { apiKey: apiKeyOf(model), baseURL, fetch: fetchWithLimit };
  if (provider === "anthropic") return (await import("@ai-sdk/anthropic")).createAnthropic(settings)(name);
  if (provider === "openai") return (await import("@ai-sdk/openai")).createOpenAI(settings)(name);
  const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
  return createOpenAICompatible({ ...settings, name: "endpoint", baseURL: baseURL ?? "", includeUsage: true })(name);
}
