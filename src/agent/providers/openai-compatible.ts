import { createOpenAICompatible, type MetadataExtractor } from "@ai-sdk/openai-compatible";
import type { JSONValue } from "ai";
import * as z from "zod";
import type { Connection, Endpoint, ProviderOptions } from "./adapter.ts";

/** The library files a call's thought signature under the provider's name, and sends back only what is under this. */
const PROVIDER_NAME = "google";
const CACHE_MARK = { cache_control: { type: "ephemeral" } };

type JsonFields = Record<string, JSONValue>;

const fields = z.record(z.string(), z.json());
const thinking = z.object({
  reasoning: z.string().nullish(),
  reasoning_content: z.string().nullish(),
  reasoning_details: z.array(fields).nullish(),
  extra_content: fields.nullish(),
});
const chunkWithDelta = z.object({ choices: z.array(z.object({ delta: thinking })) });

/** Thinking in words is streamed in pieces, and signed as a whole. An encrypted block comes whole. */
function withPiece(details: JsonFields[], piece: JsonFields): JsonFields[] {
  const last = details.at(-1);
  const words = ["text", "summary"].find((key) => piece.type === `reasoning.${key}`);
  if (!words || !last || last.signature || last.type !== piece.type || last.index !== piece.index)
    return [...details, piece];
  const given = Object.fromEntries(Object.entries(piece).filter(([, value]) => value !== null && value !== ""));
  return [...details.slice(0, -1), { ...last, ...given, [words]: `${last[words] ?? ""}${piece[words] ?? ""}` }];
}

/** Collects what a reply carries of its thinking beside the fields that the library knows. */
const SIGNED_THINKING: MetadataExtractor = {
  extractMetadata: async () => undefined,
  createStreamExtractor() {
    const kept: {
      reasoning?: string;
      reasoning_content?: undefined;
      reasoning_details?: JsonFields[];
      extra_content?: JsonFields;
    } = {};
    return {
      processChunk(chunk): void {
        const delta = chunkWithDelta.safeParse(chunk).data?.choices[0]?.delta;
        for (const piece of delta?.reasoning_details ?? [])
          kept.reasoning_details = withPiece(kept.reasoning_details ?? [], piece);
        // The library would send it back as `reasoning_content`, which servers that do not use that name turn away.
        if (delta?.reasoning && !delta.reasoning_content)
          Object.assign(kept, { reasoning: `${kept.reasoning ?? ""}${delta.reasoning}`, reasoning_content: undefined });
        if (delta?.extra_content) kept.extra_content = delta.extra_content;
      },
      buildMetadata: () => ({ openaiCompatible: kept }),
    };
  },
};

/** Gateways that name Claude as OpenRouter does pass a cache marker on to Anthropic. It goes on a part of a message. */
function withCacheMarks(body: Record<string, unknown>): Record<string, unknown> {
  const messages = (body.messages as JsonFields[]).map((message, index, all) => {
    if (index > 0 && index < all.length - 1) return message;
    const parts = Array.isArray(message.content) ? message.content : [{ type: "text", text: message.content }];
    return { ...message, content: [...parts.slice(0, -1), { ...(parts.at(-1) as JsonFields), ...CACHE_MARK }] };
  });
  return { ...body, messages };
}

/** More fields for the body of a request. */
export function withFields(more: JsonFields): ProviderOptions {
  return { [PROVIDER_NAME]: more };
}

export function connect({ name, baseUrl = "", key, headers, fetch }: Endpoint): Connection {
  const provider = createOpenAICompatible({
    name: PROVIDER_NAME,
    baseURL: baseUrl,
    apiKey: key?.value,
    headers,
    fetch,
    includeUsage: true,
    metadataExtractor: SIGNED_THINKING,
    transformRequestBody: name.includes("anthropic/") ? withCacheMarks : undefined,
  });
  return {
    model: provider(name),
    options: ({ effort }) => effort && { openaiCompatible: { reasoningEffort: effort } },
    cacheMark: null,
    echoed: "openaiCompatible",
    billedUsd: null,
  };
}
