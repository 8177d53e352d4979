import { proxyAgent, request } from "../../base/http.ts";
import { Refusal } from "../../base/refusal.ts";
import {
  keyVariablesOf,
  type ModelConfig,
  missingVariableOf,
  modelName,
  VARIABLE_IN_HEADER,
} from "../../config/model-schema.ts";
import { isSet, type ProviderName } from "../../config/providers.ts";
import type { Adapter, Connection } from "./adapter.ts";

const MAX_RESPONSE_MEGABYTES = 64;

/** Each takes a tenth of a second to load, so only the one in use is. A local model runs in this process. */
const ADAPTERS: Record<ProviderName, (() => Promise<{ connect: Adapter }>) | null> = {
  anthropic: () => import("./anthropic.ts"),
  openai: () => import("./openai.ts"),
  google: () => import("./google.ts"),
  openrouter: () => import("./openrouter.ts"),
  azure: () => import("./azure.ts"),
  bedrock: () => import("./bedrock.ts"),
  "openai-compatible": () => import("./openai-compatible.ts"),
  local: null,
};

/** The library holds a whole line of a stream, or a whole error, before it hands on any of it. */
async function fetchWithLimit(url: string | URL | Request, init?: RequestInit): Promise<Response> {
  const response = await request(String(url), init);
  let size = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, output): void {
      size += chunk.length;
      if (size > MAX_RESPONSE_MEGABYTES * 2 ** 20)
        throw new Error(`The reply is over the limit of ${MAX_RESPONSE_MEGABYTES} MB.`);
      output.enqueue(chunk);
    },
  });
  const { status, statusText, headers } = response;
  return new Response(response.body?.pipeThrough(counter), { status, statusText, headers: [...headers] });
}

/** An HTTP client that is given a bad value quotes it in its error. */
function secretIn(variable: string): string {
  const value = process.env[variable]?.trim() ?? "";
  if (/^[\x20-\x7e]*$/.test(value)) return value;
  throw new Refusal("KEY_INVALID", {
    problem: `${variable} holds a line break, or another character that no header can carry.`,
    remedy: "Export it anew.",
  });
}

/** Refuses at once if a key or an address is missing. It makes no call. */
export async function connect(config: ModelConfig): Promise<Connection> {
  const missing = missingVariableOf(config);
  if (missing) {
    throw new Refusal("KEY_MISSING", {
      problem: `${modelName(config)} needs a key, and ${missing} is not set.`,
      remedy: `Export ${missing}, or run \`fairgreen fix --fixer rules\`, which needs none.`,
    });
  }
  const load = ADAPTERS[config.provider];
  if (!load) throw new Error(`${modelName(config)} is not called over HTTP.`);
  await proxyAgent();
  const variable = keyVariablesOf(config).find(isSet);
  const headers = Object.entries(config.headers ?? {}).map(([name, value]) => [
    name,
    value.replace(VARIABLE_IN_HEADER, (_, braced, bare) => secretIn(braced ?? bare)),
  ]);
  return (await load()).connect({
    name: config.name ?? "",
    baseUrl: config.baseUrl,
    key: variable ? { variable, value: secretIn(variable) } : null,
    readsEnvironment: !config.apiKeyEnv,
    headers: Object.fromEntries(headers),
    fetch: fetchWithLimit,
  });
}
