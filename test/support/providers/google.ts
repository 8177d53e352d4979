import * as z from "zod";
import type { Google } from "../../../scripts/provider-types/sdks.ts";
import { eventStream, type Failure, type Reply, type Service, SIGNATURE, type Stream, unpaired } from "./common.ts";

/** The SDK's enums as the wire has them. The service takes them in either case. */
type Plain<T> = T extends string ? `${T}` | Lowercase<T> : T extends object ? { [Key in keyof T]: Plain<T[Key]> } : T;
type Ending = `${Google.FinishReason}`;

/** The SDK takes these as one `config`. */
type Request = Plain<{
  systemInstruction: Google.Content;
  contents: Google.Content[];
  generationConfig: Google.GenerationConfig;
  tools?: Google.Tool[];
  toolConfig?: Google.ToolConfig;
}>;

/** Only a part of JSON Schema is taken. */
const SCHEMA_KEYS: (keyof Google.Schema)[] = [
  ...(["anyOf", "default", "description", "enum", "example", "format", "items", "nullable", "pattern"] as const),
  ...(["maxItems", "maxLength", "maxProperties", "maximum", "minItems", "minLength", "minProperties"] as const),
  ...(["minimum", "propertyOrdering", "required", "title", "type"] as const),
];

const schema: z.ZodType<Plain<Google.Schema>> = z.lazy(() =>
  z.strictObject({
    ...Object.fromEntries(SCHEMA_KEYS.map((key) => [key, z.any().optional()])),
    properties: z.record(z.string(), schema).optional(),
  }),
);
const named = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z.strictObject({ id: z.string().optional(), name: z.string(), ...shape });
const part = z.union([
  z.strictObject({ text: z.string().min(1), thought: z.boolean().optional(), thoughtSignature: z.string().optional() }),
  z.strictObject({ inlineData: z.object({ mimeType: z.string(), data: z.base64() }) }),
  z.strictObject({ functionCall: named({ args: z.looseObject({}) }), thoughtSignature: z.literal(SIGNATURE) }),
  z.strictObject({ functionResponse: named({ response: z.looseObject({}) }) }),
]);

const error = (code: number, status: string, message: string, details: object[] = []): Failure<object> => ({
  status: code,
  body: { error: { code, message, status, details } },
});

export const OVERLOAD = error(503, "UNAVAILABLE", "The model is overloaded. Please try again later.");

type Chunk = Plain<Pick<Google.GenerateContentResponse, "candidates" | "promptFeedback" | "usageMetadata">>;

export function contentStream({ text, calls, thinks, end, ending, usage }: Reply<Ending>): Stream {
  if (end === "overload") return eventStream([OVERLOAD.body]);
  const { input, cacheRead, thinking, answer } = usage;
  const parts: Plain<Google.Part>[] = text ? [{ text }] : [];
  for (const { name, input: args } of end === "cut-off" ? [] : calls)
    parts.push({ functionCall: { name, args: Object(args) }, thoughtSignature: thinks ? SIGNATURE : undefined });
  const usageMetadata: Chunk["usageMetadata"] = {
    promptTokenCount: input,
    cachedContentTokenCount: cacheRead,
    thoughtsTokenCount: thinking,
    candidatesTokenCount: answer,
    totalTokenCount: input + thinking + answer,
  };
  const finishReason = ending ?? (end === "cut-off" ? "MAX_TOKENS" : end ? "PROHIBITED_CONTENT" : "STOP");
  const chunk: Chunk =
    end === "declined"
      ? { promptFeedback: { blockReason: "OTHER" }, usageMetadata }
      : { candidates: [{ content: { role: "model", parts }, finishReason }], usageMetadata };
  return eventStream([chunk]);
}

export const google: Service<Request, Ending> = {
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
    toolConfig: z.object({}).optional(),
  }),
  objection({ contents }) {
    const names = (key: "functionCall" | "functionResponse") =>
      contents.flatMap(({ parts = [] }) => parts).flatMap((one) => one[key]?.name ?? []);
    return unpaired(names("functionCall"), names("functionResponse")) && "Each function call needs its response.";
  },
  roomOf: (body) => body.generationConfig.maxOutputTokens,
  effortOf: (body) => body.generationConfig.thinkingConfig?.thinkingLevel,
  endings: {
    STOP: "answered",
    FINISH_REASON_UNSPECIFIED: "answered",
    OTHER: "answered",
    IMAGE_OTHER: "answered",
    NO_IMAGE: "answered",
    MALFORMED_FUNCTION_CALL: "answered",
    MALFORMED_RESPONSE: "answered",
    UNEXPECTED_TOOL_CALL: "answered",
    TOO_MANY_TOOL_CALLS: "answered",
    MAX_TOKENS: "cut-off",
    CONTINUATION: "cut-off",
    SAFETY: "refused",
    RECITATION: "refused",
    LANGUAGE: "refused",
    BLOCKLIST: "refused",
    PROHIBITED_CONTENT: "refused",
    SPII: "refused",
    IMAGE_SAFETY: "refused",
    IMAGE_PROHIBITED_CONTENT: "refused",
    IMAGE_RECITATION: "refused",
    MISSING_THOUGHT_SIGNATURE: "refused",
    ESCALATION: "refused",
    PUP_LIMITED_DISABLED: "refused",
    MODEL_ARMOR: "refused",
  },
  reply: contentStream,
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
    overload: OVERLOAD,
  },
};
