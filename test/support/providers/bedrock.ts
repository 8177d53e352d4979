import { crc32 } from "node:zlib";
import * as z from "zod";
import type { Bedrock } from "../../../scripts/provider-types/sdks.ts";
import { bearer, callsOf, type Failure, type Reply, type Service, SIGNATURE, type Stream, unpaired } from "./common.ts";

const exactly = z.strictObject;
const text = exactly({ text: z.string().regex(/\S/) });
const cachePoint = exactly({ cachePoint: exactly({ type: z.literal("default") }) });
const bytes = z.base64().transform((data) => Buffer.from(data, "base64"));
const block = z.union([
  text,
  cachePoint,
  exactly({ image: exactly({ format: z.enum(["png", "jpeg"]), source: exactly({ bytes }) }) }),
  exactly({
    reasoningContent: exactly({ reasoningText: exactly({ text: z.string(), signature: z.literal(SIGNATURE) }) }),
  }),
  exactly({ toolUse: exactly({ toolUseId: z.string(), name: z.string(), input: z.object({}) }) }),
  exactly({ toolResult: exactly({ toolUseId: z.string(), content: z.array(text) }) }),
]);
const toolSpec = exactly({ name: z.string(), description: z.string(), inputSchema: exactly({ json: z.object({}) }) });

function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}

type Event = Bedrock.ConverseStreamOutput | { throttlingException: Pick<Bedrock.ThrottlingException, "message"> };

/** One message of AWS's binary event stream. */
function frame(event: Event): Buffer {
  const [name = "", value] = Object.entries(event)[0] ?? [];
  const kind = name.endsWith("Exception") ? "exception" : "event";
  const header = ([key, word]: [string, string]) =>
    [[key.length], key, [7, 0, word.length], word].map((part) => Buffer.from(part));
  const headers = Buffer.concat(Object.entries({ ":message-type": kind, [`:${kind}-type`]: name }).flatMap(header));
  const payload = Buffer.from(JSON.stringify(value));
  const lengths = Buffer.concat([uint32(16 + headers.length + payload.length), uint32(headers.length)]);
  const message = Buffer.concat([lengths, uint32(crc32(lengths)), headers, payload]);
  return Buffer.concat([message, uint32(crc32(message))]);
}

const frames = (events: Event[]): Stream => ({
  type: "application/vnd.amazon.eventstream",
  bytes: Buffer.concat(events.map(frame)),
});
const error = (status: number, message: string): Failure<{ message: string }> => ({ status, body: { message } });

const OVERLOAD = error(429, "Too many tokens, please wait before trying again.");
const ENDINGS = {
  "cut-off": "max_tokens",
  refusal: "content_filtered",
  declined: "guardrail_intervened",
  full: "model_context_window_exceeded",
} as const;

type Block = [Bedrock.ContentBlockStart | null, ...Bedrock.ContentBlockDelta[]];

function converseStream(reply: Reply<Bedrock.StopReason>): Stream {
  const { text, calls, end } = reply;
  const { input, cacheRead, cacheWrite, thinking, answer } = reply.usage;
  if (end === "overload") return frames([{ throttlingException: OVERLOAD.body }]);
  const blocks: Block[] = [
    [null, { reasoningContent: { text: "Hm." } }, { reasoningContent: { signature: SIGNATURE } }],
  ];
  if (text) blocks.push([null, { text }]);
  for (const { id, name, json } of callsOf(reply))
    blocks.push([{ toolUse: { toolUseId: id, name } }, { toolUse: { input: json } }]);
  const usage: Bedrock.TokenUsage = {
    inputTokens: input - cacheRead - cacheWrite,
    cacheReadInputTokens: cacheRead,
    cacheWriteInputTokens: cacheWrite,
    outputTokens: thinking + answer,
    totalTokens: input + thinking + answer,
  };
  return frames([
    { messageStart: { role: "assistant" } },
    ...blocks.flatMap(([start, ...deltas], contentBlockIndex): Event[] => [
      ...(start ? [{ contentBlockStart: { contentBlockIndex, start } }] : []),
      ...deltas.map((delta) => ({ contentBlockDelta: { contentBlockIndex, delta } })),
      { contentBlockStop: { contentBlockIndex } },
    ]),
    { messageStop: { stopReason: reply.ending ?? (end ? ENDINGS[end] : calls.length > 0 ? "tool_use" : "end_turn") } },
    { metadata: { usage, metrics: { latencyMs: 1 } } },
  ]);
}

export const bedrock: Service<Omit<Bedrock.ConverseStreamRequest, "modelId">, Bedrock.StopReason> = {
  config: { provider: "bedrock", name: "us.anthropic.claude-sonnet-5-6" },
  keyVariable: "AWS_BEARER_TOKEN_BEDROCK",
  env: { AWS_REGION: "us-east-1" },
  base: "",
  route: "/model/us.anthropic.claude-sonnet-5-6/converse-stream",
  rates: { input: 2.2, cacheRead: 0.11, cacheWrite: 2.75, output: 11 },
  keyOf: (headers) =>
    /^AWS4-HMAC-SHA256 Credential=([^/]+)\/\d+\/us-east-1\/bedrock/.exec(headers.authorization ?? "")?.[1] ??
    bearer(headers),
  // Claude takes no temperature, and cannot be made to call a tool.
  request: exactly({
    system: z.array(z.union([text, cachePoint])),
    messages: z.array(exactly({ role: z.enum(["user", "assistant"]), content: z.array(block).min(1) })),
    inferenceConfig: exactly({ maxTokens: z.int().max(128_000) }),
    toolConfig: exactly({
      tools: z.array(exactly({ toolSpec })),
      toolChoice: exactly({ auto: exactly({}) }).optional(),
    }).optional(),
    additionalModelRequestFields: exactly({ output_config: exactly({ effort: z.string() }) }).optional(),
    additionalModelResponseFieldPaths: z.array(z.string()).optional(),
  }),
  objection({ messages = [] }) {
    if (messages.some(({ role }, index) => role !== ["user", "assistant"][index % 2])) return "Roles must alternate.";
    const replies = messages.filter(({ role }) => role === "assistant");
    if (replies.some(({ content = [] }) => !content[0]?.reasoningContent || content.at(-1)?.reasoningContent))
      return "A message must start with its thinking, and not end in it.";
    const ids = (key: "toolUse" | "toolResult") =>
      messages.flatMap(({ content = [] }) => content).flatMap((part) => part[key]?.toolUseId ?? []);
    return unpaired(ids("toolUse"), ids("toolResult")) && "Each toolUse needs its toolResult.";
  },
  roomOf: (body) => body.inferenceConfig?.maxTokens,
  effortOf: (body) => Object(body.additionalModelRequestFields).output_config?.effort,
  cacheMarks: /cachePoint/g,
  endings: {
    end_turn: "answered",
    stop_sequence: "answered",
    tool_use: "answered",
    malformed_model_output: "answered",
    malformed_tool_use: "answered",
    max_tokens: "cut-off",
    content_filtered: "refused",
    guardrail_intervened: "refused",
    model_context_window_exceeded: "overflow",
  },
  reply: converseStream,
  invalid: (message) => error(400, message),
  errors: {
    key: error(403, "The security token included in the request is invalid."),
    spendLimit: error(429, "Too many tokens per day, please wait before trying again."),
    overflow: error(400, "Input is too long for requested model."),
    overload: OVERLOAD,
  },
};
