import { createGoogleGenerativeAI } from "@ai-sdk/google";
import { type Connection, type Endpoint, withPath } from "./adapter.ts";

export function connect({ name, baseUrl, key, headers, fetch }: Endpoint): Connection {
  const baseURL = baseUrl ?? withPath(process.env.GOOGLE_GEMINI_BASE_URL, "/v1beta");
  return {
    model: createGoogleGenerativeAI({ baseURL, apiKey: key?.value, headers, fetch })(name),
    options: ({ effort }) =>
      effort && {
        google: { thinkingConfig: { thinkingLevel: effort === "low" || effort === "medium" ? effort : "high" } },
      },
    cacheMark: null,
    echoed: null,
    billedUsd: null,
  };
}
