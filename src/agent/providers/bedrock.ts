import { createAmazonBedrock } from "@ai-sdk/amazon-bedrock";
import { Refusal } from "../../base/refusal.ts";
import { isAnthropicModel } from "../../config/providers.ts";
import type { Connection, Endpoint } from "./adapter.ts";

function required(name: string, ...variables: string[]): string {
  const value = variables.map((variable) => process.env[variable]?.trim()).find(Boolean);
  if (value) return value;
  throw new Refusal("MODEL_INCOMPLETE", {
    problem: `bedrock/${name} needs ${variables[0]}, which is not set.`,
    remedy: "Export it. For a profile, `aws configure export-credentials --format env` prints the keys.",
  });
}

export function connect({ name, baseUrl, key, headers, fetch }: Endpoint): Connection {
  const region = required(name, "AWS_REGION", "AWS_DEFAULT_REGION");
  const login =
    key?.variable === "AWS_SECRET_ACCESS_KEY"
      ? {
          accessKeyId: required(name, "AWS_ACCESS_KEY_ID"),
          secretAccessKey: key.value,
          sessionToken: process.env.AWS_SESSION_TOKEN?.trim() || undefined,
        }
      : { apiKey: key?.value };
  return {
    model: createAmazonBedrock({ region, baseURL: baseUrl, ...login, headers, fetch })(name),
    options: ({ effort }) => effort && { bedrock: { reasoningConfig: { maxReasoningEffort: effort } } },
    // Most other models there turn a cache point away.
    cacheMark: isAnthropicModel(name) ? { bedrock: { cachePoint: { type: "default" } } } : null,
    echoed: null,
    billedUsd: null,
  };
}
