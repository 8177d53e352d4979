// After ConverseStreamRequest and ConverseStreamOutput in @aws-sdk/client-bedrock-runtime 3.1199.
import { crc32 } from "node:zlib";
import * as z from "zod";
import { argumentsOf, bearer, SIGNATURE, unpaired } from "./common.ts";

const one = (key, shape) => z.strictObject({ [key]: z.strictObject(shape) });
const text = z.strictObject({ text: z.string().regex(/\S/) });
const cachePoint = one("cachePoint", { type: z.literal("default") });
const block = z.union([
  text,
  cachePoint,
  one("image", { format: z.string(), source: z.object({ bytes: z.base64() }) }),
  one("reasoningContent", { reasoningText: z.strictObject({ text: z.string(), signature: z.literal(SIGNATURE) }) }),
  one("toolUse", { toolUseId: z.string(), name: z.string(), input: z.object() }),
  one("toolResult", { toolUseId: z.string(), content: z.array(text) }),
]);

function uint32(value) {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}

/** One message of AWS's binary event stream. */
function frame([name, value]) {
  const kind = name.endsWith("Exception") ? "exception" : "event";
  const header = ([key, word]) => [[key.length], key, [7, 0, word.length], word].map((part) => Buffer.from(part));
  const headers = Buffer.concat(Object.entries({ ":message-type": kind, [`:${kind}-type`]: name }).flatMap(header));
  const payload = Buffer.from(JSON.stringify(value));
  const lengths = Buffer.concat([uint32(16 + headers.length + payload.length), uint32(headers.length)]);
  const message = Buffer.concat([lengths, uint32(crc32(lengths)), headers, payload]);
  return Buffer.concat([message, uint32(crc32(message))]);
}

const frames = (events) => ({ type: "application/vnd.amazon.eventstream", bytes: Buffer.concat(events.map(frame)) });
const error = (status, message) => ({ status, body: { message } });

const STOP_REASONS = { "cut-off": "max_tokens", refusal: "content_filtered", full: "model_context_window_exceeded" };

export const bedrock = {
  config: { provider: "bedrock", name: "us.anthropic.claude-sonnet-5-6" },
  keyVariable: "AWS_BEARER_TOKEN_BEDROCK",
  env: { AWS_REGION: "us-east-1" },
  base: "",
  route: "/model/us.anthropic.claude-sonnet-5-6/converse-stream",
  rates: { input: 2.2, cacheRead: 0.11, cacheWrite: 2.75, output: 11 },
  keyOf: (headers) =>
    /^AWS4-HMAC-SHA256 Credential=([^/]+)\/\d+\/us-east-1\/bedrock/.exec(headers.authorization)?.[1] ?? bearer(headers),
  // Claude takes no temperature, and cannot be made to call a tool.
  request: z.strictObject({
    system: z.array(z.union([text, cachePoint])),
    messages: z.array(z.strictObject({ role: z.enum(["user", "assistant"]), content: z.array(block).min(1) })),
    inferenceConfig: z.strictObject({ maxTokens: z.int().max(128_000) }),
    toolConfig: z.strictObject({ tools: z.array(z.object()), toolChoice: one("auto", {}).optional() }).optional(),
    additionalModelRequestFields: one("output_config", { effort: z.string() }).optional(),
    additionalModelResponseFieldPaths: z.array(z.string()).optional(),
  }),
  objection({ messages }) {
    if (messages.some(({ role }, index) => role !== ["user", "assistant"][index % 2])) return "Roles must alternate.";
    const replies = messages.filter(({ role }) => role === "assistant");
    if (replies.some(({ content }) => !content[0].reasoningContent || content.at(-1).reasoningContent))
      return "A message must start with its thinking, and not end in it.";
    const ids = (key) => messages.flatMap(({ content }) => content).flatMap((part) => part[key]?.toolUseId ?? []);
    return unpaired(ids("toolUse"), ids("toolResult")) && "Each toolUse needs its toolResult.";
  },
  roomOf: (body) => body.inferenceConfig.maxTokens,
  effortOf: (body) => body.additionalModelRequestFields?.output_config.effort,
  cacheMarks: /cachePoint/g,
  reply(step, { input, cacheRead, cacheWrite, thinking, answer }, toolUseId) {
    if (step.end === "overload") return frames([["throttlingException", this.errors.overload.body]]);
    const blocks = [
      [null, { reasoningContent: { text: "Hm." } }, { reasoningContent: { signature: SIGNATURE } }],
      step.text && [null, { text: step.text }],
      step.call && [{ toolUse: { toolUseId, name: step.call.name } }, { toolUse: { input: argumentsOf(step) } }],
    ].filter(Boolean);
    const usage = {
      inputTokens: input - cacheRead - cacheWrite,
      cacheReadInputTokens: cacheRead,
      cacheWriteInputTokens: cacheWrite,
      outputTokens: thinking + answer,
      totalTokens: input + thinking + answer,
    };
    return frames([
      ["messageStart", { role: "assistant" }],
      ...blocks.flatMap(([start, ...deltas], contentBlockIndex) => [
        ...(start ? [["contentBlockStart", { contentBlockIndex, start }]] : []),
        ...deltas.map((delta) => ["contentBlockDelta", { contentBlockIndex, delta }]),
        ["contentBlockStop", { contentBlockIndex }],
      ]),
      ["messageStop", { stopReason: STOP_REASONS[step.end] ?? (step.call ? "tool_use" : "end_turn") }],
      ["metadata", { usage, metrics: { latencyMs: 1 } }],
    ]);
  },
  invalid: (message) => error(400, message),
  errors: {
    key: error(403, "The security token included in the request is invalid."),
    spendLimit: error(429, "Too many tokens per day, please wait before trying again."),
    overflow: error(400, "Input is too long for requested model."),
    overload: error(429, "Too many tokens, please wait before trying again."),
  },
};
