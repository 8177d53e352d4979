// After MessageCreateParams and RawMessageStreamEvent in @anthropic-ai/sdk 1.25.
import * as z from "zod";
import { argumentsOf, bearer, eventStream, SIGNATURE, unpaired } from "./common.ts";

const cached = { cache_control: z.strictObject({ type: z.literal("ephemeral") }).optional() };
const part = (type, shape) => z.strictObject({ type: z.literal(type), ...shape });
const text = part("text", { text: z.string().regex(/\S/), ...cached });
const block = z.discriminatedUnion("type", [
  text,
  part("image", { source: z.object({ media_type: z.string(), data: z.base64() }), ...cached }),
  part("thinking", { thinking: z.string(), signature: z.literal(SIGNATURE) }),
  part("tool_use", { id: z.string(), name: z.string(), input: z.looseObject({}), ...cached }),
  part("tool_result", { tool_use_id: z.string(), content: z.string(), ...cached }),
]);

const error = (status, type, message, more = {}) => ({
  status,
  body: { type: "error", error: { type, message, ...more } },
});

const STOP_REASONS = { "cut-off": "max_tokens", refusal: "refusal", full: "model_context_window_exceeded" };

export const anthropic = {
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
    tools: z.array(z.strictObject({ name: z.string(), description: z.string(), input_schema: z.object() })).optional(),
    tool_choice: z.strictObject({ type: z.literal("auto") }).optional(),
  }),
  objection({ messages }) {
    const replies = messages.filter(({ role }) => role === "assistant");
    const blocks = messages.flatMap(({ content }) => content);
    if (replies.some(({ content }) => content.at(-1).type === "thinking")) return "A message ends in thinking.";
    if (replies.some(({ content }) => content[0].type !== "thinking")) return "A message lacks its thinking.";
    const ids = (key) => blocks.flatMap((one) => one[key] ?? []);
    return unpaired(ids("id"), ids("tool_use_id")) && "Each tool_use needs its tool_result.";
  },
  roomOf: (body) => body.max_tokens,
  effortOf: (body) => body.output_config?.effort,
  cacheMarks: /cache_control/g,
  reply(step, { input, cacheRead, cacheWrite, thinking, answer }, id) {
    const blocks = [
      [
        { type: "thinking", thinking: "", signature: "" },
        { type: "thinking_delta", thinking: "Hm." },
        { type: "signature_delta", signature: SIGNATURE },
      ],
      step.text && [
        { type: "text", text: "" },
        { type: "text_delta", text: step.text },
      ],
      step.call && [
        { type: "tool_use", id, name: step.call.name, input: {} },
        { type: "input_json_delta", partial_json: argumentsOf(step) },
      ],
    ].filter(Boolean);
    const usage = {
      input_tokens: input - cacheRead - cacheWrite,
      cache_read_input_tokens: cacheRead,
      cache_creation_input_tokens: cacheWrite,
      output_tokens: 1,
    };
    const start = { type: "message_start", message: { id, type: "message", role: "assistant", content: [], usage } };
    if (step.end === "overload") return eventStream([start, this.errors.overload.body]);
    const stop_reason = STOP_REASONS[step.end] ?? (step.call ? "tool_use" : "end_turn");
    return eventStream([
      start,
      ...blocks.flatMap(([content_block, ...deltas], index) => [
        { type: "content_block_start", index, content_block },
        ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
        { type: "content_block_stop", index },
      ]),
      { type: "message_delta", delta: { stop_reason }, usage: { output_tokens: thinking + answer } },
      { type: "message_stop" },
    ]);
  },
  invalid: (message) => error(400, "invalid_request_error", message),
  errors: {
    key: error(401, "authentication_error", "invalid x-api-key"),
    spendLimit: error(400, "invalid_request_error", "You have reached your specified API usage limits."),
    overflow: error(400, "invalid_request_error", "prompt is too long: 213462 tokens > 200000 maximum"),
    overload: error(529, "overloaded_error", "Overloaded"),
  },
};
