import { createOpenAI } from "@ai-sdk/openai";
import { type LanguageModelMiddleware, wrapLanguageModel } from "ai";
import * as z from "zod";
import type { Connection, Endpoint } from "./adapter.ts";

const USUAL_ADDRESS = "https://api.openai.com/v1";

const refusal = z.object({ type: z.literal("response.refusal.done") });

/** Unless it is told not to, the Responses API makes every optional argument of a tool a required one. */
const OPTIONAL_ARGUMENTS: LanguageModelMiddleware = {
  specificationVersion: "v3",
  transformParams: async ({ params }) => ({
    ...params,
    tools: params.tools?.map((tool) => ({ ...tool, strict: false })),
  }),
};

/** A model that declines says so in an event of its own, and the response still counts as completed. */
const REFUSALS: LanguageModelMiddleware = {
  specificationVersion: "v3",
  transformParams: async ({ params }) => ({ ...params, includeRawChunks: true }),
  async wrapStream({ doStream }) {
    const { stream, ...rest } = await doStream();
    let hasRefused = false;
    const sorted: typeof stream = stream.pipeThrough(
      new TransformStream({
        transform(part, output): void {
          if (part.type === "raw") hasRefused ||= refusal.safeParse(part.rawValue).success;
          else if (part.type !== "finish" || !hasRefused) output.enqueue(part);
          else output.enqueue({ ...part, finishReason: { unified: "content-filter", raw: "refusal" } });
        },
      }),
    );
    return { ...rest, stream: sorted };
  },
};

export function connect({ name, baseUrl, key, headers, fetch }: Endpoint): Connection {
  const baseURL = baseUrl ?? (process.env.OPENAI_BASE_URL?.trim() || USUAL_ADDRESS);
  const model = createOpenAI({ baseURL, apiKey: key?.value, headers, fetch }).responses(name);
  return {
    model: wrapLanguageModel({ model, middleware: [OPTIONAL_ARGUMENTS, REFUSALS] }),
    options: ({ task, effort }) => ({
      openai: {
        // With stored responses, the request's size would no longer bound its tokens.
        store: false,
        promptCacheKey: task,
        // A deployment's name does not tell that its model thinks.
        ...(effort && { reasoningEffort: effort, forceReasoning: true }),
      },
    }),
    cacheMark: null,
    echoed: null,
    billedUsd: null,
  };
}
