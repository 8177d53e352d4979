// After ChatCompletionCreateParams in openai 6.49, and ChatRequest and ChatUsage in @openrouter/sdk 1.3.
import * as z from "zod";
import { argumentsOf, bearer, eventStream, SIGNATURE, unpaired } from "./common.ts";
import { google } from "./google.ts";

const content = z.union([z.string().min(1), z.array(z.object({ type: z.enum(["text", "image_url"]) })).min(1)]);
const toolCall = z.object({ id: z.string(), function: z.object({ name: z.string(), arguments: z.string() }) });

const requestWith = (reply, more) =>
  z.strictObject({
    model: z.string(),
    max_tokens: z.int(),
    stream: z.literal(true),
    stream_options: z.strictObject({ include_usage: z.literal(true) }),
    temperature: z.number().optional(),
    seed: z.int().optional(),
    messages: z.array(
      z.union([
        z.object({ role: z.enum(["system", "user"]), content }),
        z.object({ role: z.literal("tool"), tool_call_id: z.string(), content }),
        z.object({ role: z.literal("assistant"), ...reply }).refine((one) => one.content || one.tool_calls),
      ]),
    ),
    tools: z.array(z.object({ type: z.literal("function"), function: z.object({ name: z.string() }) })).optional(),
    tool_choice: z.any().optional(),
    ...more,
  });

const FINISH_REASONS = { "cut-off": "length", refusal: "content_filter" };

function chunks(step, id, { thoughts = [], signed = {}, usage }) {
  const call = step.call && { name: step.call.name, arguments: argumentsOf(step) };
  const deltas = [
    ...thoughts,
    step.text && { content: step.text },
    call && { tool_calls: [{ index: 0, id, type: "function", function: call, ...signed }] },
  ].filter(Boolean);
  const finish_reason = FINISH_REASONS[step.end] ?? (call ? "tool_calls" : "stop");
  return eventStream([
    ...deltas.map((delta) => ({ id, choices: [{ index: 0, delta: { role: "assistant", ...delta } }] })),
    { id, choices: [{ index: 0, delta: {}, finish_reason }], usage },
    "[DONE]",
  ]);
}

const chat = {
  base: "/v1",
  route: "/v1/chat/completions",
  keyOf: bearer,
  objection({ messages }) {
    const calls = messages.flatMap(({ tool_calls = [] }) => tool_calls.map(({ id }) => id));
    const results = messages.flatMap(({ tool_call_id = [] }) => tool_call_id);
    return unpaired(calls, results) && "Each tool call needs a tool message.";
  },
  roomOf: (body) => body.max_tokens,
  effortOf: (body) => body.reasoning_effort ?? body.reasoning?.effort,
};

const error = (code, message) => ({ status: code, body: { error: { code, message } } });
const thought = { type: "reasoning.text", format: "anthropic-claude-v1", index: 0 };
const claudesReply = {
  content: z.string().nullable(),
  tool_calls: z.array(toolCall).optional(),
  reasoning: z.literal("Hm, well."),
  reasoning_content: z.never().optional(),
  reasoning_details: z.tuple([z.object({ text: z.literal("Hm, well."), signature: z.literal(SIGNATURE) })]),
};

export const openrouter = {
  ...chat,
  config: { provider: "openrouter", name: "anthropic/claude-opus-5.6" },
  keyVariable: "OPENROUTER_API_KEY",
  // Its host asks more than the list price.
  rates: { input: 5, cacheRead: 0.5, cacheWrite: 6, output: 25 },
  request: requestWith(claudesReply, { reasoning: z.strictObject({ effort: z.string() }).optional() }),
  cacheMarks: /cache_control/g,
  reply(step, { input, cacheRead, cacheWrite, thinking, answer, microUsd }, id) {
    if (step.end === "overload") return eventStream([this.errors.overload.body]);
    const pieces = [{ text: "Hm, " }, { text: "well." }, { signature: SIGNATURE }];
    return chunks(step, id, {
      thoughts: pieces.map((piece) => ({ reasoning: piece.text, reasoning_details: [{ ...thought, ...piece }] })),
      usage: {
        prompt_tokens: input,
        prompt_tokens_details: { cached_tokens: cacheRead, cache_write_tokens: cacheWrite },
        completion_tokens: thinking + answer,
        completion_tokens_details: { reasoning_tokens: thinking },
        total_tokens: input + thinking + answer,
        cost: microUsd / 1e6,
      },
    });
  },
  invalid: (message) => error(400, message),
  errors: {
    key: error(401, "No auth credentials found"),
    spendLimit: error(403, "Key limit exceeded"),
    overflow: error(400, "This endpoint's maximum context length is 200000 tokens. However, you requested more."),
    overload: error(502, "Provider returned error"),
  },
};

/** A gateway that speaks as OpenRouter does, with a price in the config that leaves out the cache. */
export const claudeGateway = {
  ...openrouter,
  config: {
    provider: "openai-compatible",
    name: "anthropic/claude-opus-5.6",
    apiKeyEnv: "GATEWAY_ACCESS",
    pricePerMillion: { input: 4, output: 20 },
  },
  keyVariable: "GATEWAY_ACCESS",
  rates: { input: 4, cacheRead: 0.4, cacheWrite: 5, output: 20 },
  request: requestWith(claudesReply, { reasoning_effort: z.string().optional() }),
};

const signed = { extra_content: { google: { thought_signature: SIGNATURE } } };
const isSigned = z.object({ google: z.object({ thought_signature: z.literal(SIGNATURE) }) });
const inList = ({ status, body }) => ({ status, body: [body] });

/** Gemini's compatible endpoint: it counts thinking only in the total, and puts each error in a list. */
export const geminiCompatible = {
  ...chat,
  config: {
    provider: "openai-compatible",
    name: "gemini-3.1-pro-preview",
    apiKeyEnv: "GEMINI_API_KEY",
    pricePerMillion: { input: 2, output: 12, cacheRead: 0.2 },
  },
  keyVariable: "GEMINI_API_KEY",
  rates: google.rates,
  request: requestWith(
    { content: z.string().nullable(), tool_calls: z.array(toolCall.extend({ extra_content: isSigned })).optional() },
    { reasoning_effort: z.string().optional() },
  ),
  reply(step, { input, cacheRead, thinking, answer }, id) {
    if (step.end === "overload") return eventStream([google.errors.overload.body]);
    const usage = {
      prompt_tokens: input,
      prompt_tokens_details: { cached_tokens: cacheRead },
      completion_tokens: answer,
      total_tokens: input + thinking + answer,
    };
    return chunks(step, id, { signed, usage });
  },
  invalid: (message) => inList(google.invalid(message)),
  errors: Object.fromEntries(Object.entries(google.errors).map(([name, one]) => [name, inList(one)])),
};
