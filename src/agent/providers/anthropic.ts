import { createAnthropic } from "@ai-sdk/anthropic";
import { type Connection, type Endpoint, withPath } from "./adapter.ts";

const TOKEN_VARIABLE = "ANTHROPIC_AUTH_TOKEN";
const USUAL_ADDRESS = "https://api.anthropic.com/v1";

/** What Anthropic's own client sends for a gateway: the token beside the key, and a `Name: value` for each line. */
function gatewayHeaders(): Record<string, string> {
  const token = process.env[TOKEN_VARIABLE]?.trim();
  const lines = (process.env.ANTHROPIC_CUSTOM_HEADERS ?? "").matchAll(/^([^:\n]+):(.*)$/gm);
  return {
    ...(token && { Authorization: `Bearer ${token}` }),
    ...Object.fromEntries([...lines].map(([, name = "", value = ""]) => [name.trim(), value.trim()])),
  };
}

export function connect({ name, baseUrl, key, readsEnvironment, headers, fetch }: Endpoint): Connection {
  const provider = createAnthropic({
    baseURL: baseUrl ?? withPath(process.env.ANTHROPIC_BASE_URL, "/v1") ?? USUAL_ADDRESS,
    ...(key?.variable === TOKEN_VARIABLE ? { authToken: key.value } : { apiKey: key?.value }),
    headers: { ...(readsEnvironment && gatewayHeaders()), ...headers },
    fetch,
  });
  return {
    model: provider(name),
    // Gateways turn away the field that asks for a tool's input early, and nothing here reads it early.
    options: ({ effort }) => ({ anthropic: { effort, toolStreaming: false } }),
    cacheMark: { anthropic: { cacheControl: { type: "ephemeral" } } },
    echoed: null,
    billedUsd: null,
  };
}
