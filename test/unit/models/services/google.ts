// After GenerateContentParameters and GenerateContentResponse in @google/genai 2.32.
import * as z from "zod";
import { eventStream, SIGNATURE, unpaired } from "./common.ts";

const SCHEMA_KEYS =
  `anyOf default description enum example format items maxItems maxLength maxProperties maximum minItems
  minLength minProperties minimum nullable pattern properties propertyOrdering required title type`.split(/\s+/);

/** Only a part of JSON Schema is taken. */
const schema = z.lazy(() =>
  z.strictObject({
    ...Object.fromEntries(SCHEMA_KEYS.map((key) => [key, z.any().optional()])),
    properties: z.record(z.string(), schema).optional(),
  }),
);
const named = (shape) => z.strictObject({ id: z.string().optional(), name: z.string(), ...shape });
const part = z.union([
  z.strictObject({ text: z.string().min(1), thought: z.boolean().optional(), thoughtSignature: z.string().optional() }),
  z.strictObject({ inlineData: z.object({ mimeType: z.string(), data: z.base64() }) }),
  z.strictObject({ functionCall: named({ args: z.object() }), thoughtSignature: z.literal(SIGNATURE) }),
  z.strictObject({ functionResponse: named({ response: z.object() }) }),
]);

const error = (code, status, message, details = []) => ({
  status: code,
  body: { error: { code, message, status, details } },
});

const FINISH_REASONS = { "cut-off": "MAX_TOKENS", refusal: "PROHIBITED_CONTENT" };

export const google = {
  config: { provider: "google", name: "gemini-3.1-pro-preview" },
  keyVariable: "GEMINI_API_KEY",
  base: "/v1beta",
  route: "/v1beta/models/gemini-3.1-pro-preview:streamGenerateContent?alt=sse",
  rates: { input: 2, cacheRead: 0.2, cacheWrite: 2, output: 12 },
  keyOf: (headers) => headers["x-goog-api-key"],
  request: z.strictObject({
    systemInstruction: z.strictObject({ parts: z.array(part) }),
    contents: z.array(z.strictObject({ role: z.enum(["user", "model"]), parts: z.array(part).min(1) })),
    generationConfig: z.strictObject({
      maxOutputTokens: z.int().max(65_536),
      temperature: z.number().optional(),
      seed: z.int().optional(),
      thinkingConfig: z.strictObject({ thinkingLevel: z.enum(["minimal", "low", "medium", "high"]) }).optional(),
    }),
    tools: z
      .array(z.object({ functionDeclarations: z.array(named({ description: z.string(), parameters: schema })) }))
      .optional(),
    toolConfig: z.object().optional(),
  }),
  objection({ contents }) {
    const names = (key) => contents.flatMap(({ parts }) => parts).flatMap((one) => one[key]?.name ?? []);
    return unpaired(names("functionCall"), names("functionResponse")) && "Each function call needs its response.";
  },
  roomOf: (body) => body.generationConfig.maxOutputTokens,
  effortOf: (body) => body.generationConfig.thinkingConfig?.thinkingLevel,
  reply({ text, call, end }, { input, cacheRead, thinking, answer }) {
    const parts = [
      text && { text },
      call && end !== "cut-off" && { functionCall: { name: call.name, args: call.input }, thoughtSignature: SIGNATURE },
    ].filter(Boolean);
    const usageMetadata = {
      promptTokenCount: input,
      cachedContentTokenCount: cacheRead,
      thoughtsTokenCount: thinking,
      candidatesTokenCount: answer,
      totalTokenCount: input + thinking + answer,
    };
    const candidate = { content: { role: "model", parts }, finishReason: FINISH_REASONS[end] ?? "STOP" };
    return eventStream([end === "overload" ? this.errors.overload.body : { candidates: [candidate], usageMetadata }]);
  },
  invalid: (message) => error(400, "INVALID_ARGUMENT", message),
  errors: {
    key: error(400, "INVALID_ARGUMENT", "API key not valid. Please pass a valid API key.", [
      { reason: "API_KEY_INVALID" },
    ]),
    spendLimit: error(429, "RESOURCE_EXHAUSTED", "You exceeded your current quota.", [
      { violations: [{ quotaId: "GenerateRequestsPerDayPerProjectPerModel" }] },
    ]),
    overflow: error(
      400,
      "INVALID_ARGUMENT",
      "The input token count (1196265) exceeds the maximum number of tokens allowed (1048576).",
    ),
    overload: error(503, "UNAVAILABLE", "The model is overloaded. Please try again later."),
  },
};
