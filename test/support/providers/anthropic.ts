import * as z from "zod";
import type { Anthropic } from "../../../scripts/provider-types/sdks.ts";
import {
  bearer,
  callsOf,
  eventStream,
  type Failure,
  type Reply,
  type Service,
  SIGNATURE,
  type Stream,
  unpaired,
} from "./common.ts";

const cached = { cache_control: z.strictObject({ type: z.literal("ephemeral") }).optional() };
const part = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.strictObject({ type: z.literal(type), ...shape });
const text = part("text", { text: z.string().regex(/\S/), ...cached });
const picture = part("base64", { media_type: z.enum(["image/png", "image/jpeg"]), data: z.base64() });
const block = z.union([
  text,
  part("image", { source: picture, ...cached }),
  part("thinking", { thinking: z.string(), signature: z.literal(SIGNATURE) }),
  part("tool_use", {
    id: z.string(),
    name: z.string(),
    input: z.looseObject({}),
    caller: part("direct", {}).optional(),
    ...cached,
  }),
  part("tool_result", { tool_use_id: z.string(), content: z.string(), ...cached }),
]);
const tool = z.strictObject({
  name: z.string(),
  description: z.string(),
  input_schema: z.object({ type: z.literal("object") }),
});

const error = (
  status: number,
  type: Anthropic.ErrorObject["type"],
  message: string,
): Failure<Anthropic.ErrorResponse> => ({
  status,
  body: { type: "error", error: { type, message }, request_id: "req_1" },
});

const OVERLOAD = error(529, "overloaded_error", "Overloaded");
const ENDINGS = {
  "cut-off": "max_tokens",
  refusal: "refusal",
  declined: "refusal",
  full: "model_context_window_exceeded",
} as const;

type Block = [Anthropic.ContentBlock, ...Anthropic.RawContentBlockDelta[]];

function blocksOf(reply: Reply<unknown>): Block[] {
  const blocks: Block[] = [];
  if (reply.thinks) {
    blocks.push([
      { type: "thinking", thinking: "", signature: "" },
      { type: "thinking_delta", thinking: "Hm." },
      { type: "signature_delta", signature: SIGNATURE },
    ]);
  }
  if (reply.text)
    blocks.push([
      { type: "text", text: "", citations: null },
      { type: "text_delta", text: reply.text },
    ]);
  for (const { id, name, json } of callsOf(reply)) {
    blocks.push([
      { type: "tool_use", id, name, input: {}, caller: { type: "direct" } },
      { type: "input_json_delta", partial_json: json },
    ]);
  }
  return blocks;
}

export function messagesStream(reply: Reply<Anthropic.StopReason>): Stream {
  const { id, end, calls } = reply;
  const { input, cacheRead, cacheWrite, thinking, answer } = reply.usage;
  const usage: Anthropic.MessageDeltaUsage = {
    input_tokens: input - cacheRead - cacheWrite,
    cache_read_input_tokens: cacheRead,
    cache_creation_input_tokens: cacheWrite,
    output_tokens: thinking + answer,
    output_tokens_details: { thinking_tokens: thinking },
    server_tool_use: null,
  };
  const going = { container: null, stop_details: null, stop_reason: null, stop_sequence: null };
  const tier = { cache_creation: null, inference_geo: null, service_tier: "standard", speed: null } as const;
  const atStart = {
    ...usage,
    ...tier,
    input_tokens: usage.input_tokens ?? 0,
    output_tokens: 1,
    output_tokens_details: null,
  };
  const start: Anthropic.RawMessageStartEvent = {
    type: "message_start",
    message: {
      id,
      type: "message",
      role: "assistant",
      model: "scripted",
      content: [],
      diagnostics: null,
      ...going,
      usage: atStart,
    },
  };
  if (end === "overload") return eventStream([start, OVERLOAD.body]);
  const stop_reason = reply.ending ?? (end ? ENDINGS[end] : calls.length > 0 ? "tool_use" : "end_turn");
  return eventStream([
    start,
    ...blocksOf(reply).flatMap(([content_block, ...deltas], index): Anthropic.RawMessageStreamEvent[] => [
      { type: "content_block_start", index, content_block },
      ...deltas.map((delta) => ({ type: "content_block_delta" as const, index, delta })),
      { type: "content_block_stop", index },
    ]),
    { type: "message_delta", delta: { ...going, stop_reason }, usage },
    { type: "message_stop" },
  ] satisfies Anthropic.RawMessageStreamEvent[]);
}

export const anthropic: Service<Anthropic.MessageCreateParamsStreaming, Anthropic.StopReason> = {
  config: { provider: "anthropic", name: "claude-opus-5-6" },
  keyVariable: "ANTHROPIC_API_KEY",
  base: "/v1",
  route: "/v1/messages",
  rates: { input: 4, cacheRead: 0.2, cacheWrite: 5, output: 20 },
  keyOf: (headers) => headers["x-api-key"] ?? bearer(headers),
  // It has no temperature any more.
  request: z.strictObject({
    model: z.string(),
    max_tokens: z.int().max(128_000),
    stream: z.literal(true),
    system: z.array(text),
    messages: z.array(z.strictObject({ role: z.enum(["user", "assistant"]), content: z.array(block).min(1) })),
    output_config: z.strictObject({ effort: z.enum(["low", "medium", "high", "xhigh", "max"]) }).optional(),
    tools: z.array(tool).optional(),
    tool_choice: z.strictObject({ type: z.literal("auto") }).optional(),
  }),
  objection({ messages }) {
    const blocksIn = ({ content }: Anthropic.MessageParam) => (Array.isArray(content) ? content : []);
    const replies = messages.filter(({ role }) => role === "assistant").map(blocksIn);
    if (replies.some((blocks) => blocks.at(-1)?.type === "thinking")) return "A message ends in thinking.";
    if (replies.some(([first]) => first?.type !== "thinking")) return "A message lacks its thinking.";
    const blocks = messages.flatMap(blocksIn);
    const calls = blocks.flatMap((one) => (one.type === "tool_use" ? one.id : []));
    const results = blocks.flatMap((one) => (one.type === "tool_result" ? one.tool_use_id : []));
    return unpaired(calls, results) && "Each tool_use needs its tool_result.";
  },
  roomOf: (body) => body.max_tokens,
  effortOf: (body) => body.output_config?.effort,
  cacheMarks: /cache_control/g,
  endings: {
    end_turn: "answered",
    stop_sequence: "answered",
    tool_use: "answered",
    pause_turn: "answered",
    schema_enforcement_failed: "answered",
    max_tokens: "cut-off",
    refusal: "refused",
    model_context_window_exceeded: "overflow",
  },
  reply: messagesStream,
  invalid: (message) => error(400, "invalid_request_error", message),
  errors: {
    key: error(401, "authentication_error", "invalid x-api-key"),
    spendLimit: error(400, "invalid_request_error", "You have reached your specified API usage limits."),
    overflow: error(400, "invalid_request_error", "prompt is too long: 213462 tokens > 200000 maximum"),
    overload: OVERLOAD,
  },
};
