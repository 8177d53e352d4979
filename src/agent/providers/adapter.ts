import type { LanguageModel, SystemModelMessage } from "ai";
import type { Effort } from "../../config/model-schema.ts";

export type ProviderOptions = SystemModelMessage["providerOptions"];

/** What the config and the environment say of one model. */
export interface Endpoint {
  name: string;
  baseUrl: string | undefined;
  /** Its key, with the variable that held it. Null for an endpoint that takes none. */
  key: { value: string; variable: string } | null;
  /** False if the config names the key's variable. Then no other secret of the environment is sent. */
  readsEnvironment: boolean;
  headers: Record<string, string>;
  fetch: typeof globalThis.fetch;
}

export interface Connection {
  model: LanguageModel;
  /** `task` is the same for calls that share a prefix. */
  options(call: { task: string; effort: Effort | undefined }): ProviderOptions;
  /** Put on the system prompt and the last message. Null where the provider finds a repeated prefix by itself. */
  cacheMark: ProviderOptions | null;
  /** Names the part of a reply's metadata that must go back on its message. Null where the library sees to that. */
  echoed: string | null;
  /** Reads what a call cost from its usage as it came. Null where the provider reports only tokens. */
  billedUsd: ((usage: unknown) => number | undefined) | null;
}

/** What the file of each provider exports as `connect`. */
export type Adapter = (endpoint: Endpoint) => Connection;

/** The vendors' own clients take an address without the API's version. It is added, unless it is there. */
export function withPath(address: string | undefined, path: string): string | undefined {
  const trimmed = address?.trim().replace(/\/+$/, "");
  if (!trimmed) return undefined;
  return trimmed.endsWith(path) ? trimmed : `${trimmed}${path}`;
}
