import * as z from "zod";
import type { OpenAI, OpenRouter } from "../../../scripts/provider-types/sdks.ts";
import {
  bearer,
  callsOf,
  eventStream,
  type Failure,
  type Meanings,
  type Reply,
  type Service,
  SIGNATURE,
  type Stream,
  unpaired,
} from "./common.ts";
import { OVERLOAD as GOOGLES_OVERLOAD, google } from "./google.ts";

/** OpenRouter's SDK renames the fields that the wire has. */
type Snake<Name> = Name extends `${infer First}${infer Rest}`
  ? `${First extends Lowercase<First> ? First : `_${Lowercase<First>}`}${Snake<Rest>}`
  : Name;
type OnWire<T> = T extends string
  ? T
  : T extends (infer Item)[]
    ? OnWire<Item>[]
    : T extends object
      ? { [Key in keyof T as Snake<Key>]: OnWire<T[Key]> }
      : T;

type Request = OpenAI.ChatCompletionCreateParamsStreaming & Pick<OnWire<OpenRouter.ChatRequest>, "reasoning">;
type Ending = (typeof OpenRouter.ChatFinishReasonEnum)[keyof typeof OpenRouter.ChatFinishReasonEnum];
type Chunk = OnWire<OpenRouter.ChatStreamChunk>;
type Delta = OnWire<OpenRouter.ChatStreamDelta>;

const words = z.object({ type: z.literal("text"), text: z.string() });
const picture = z.object({ type: z.literal("image_url"), image_url: z.object({ url: z.string() }) });
const content = <Part extends z.ZodType>(part: Part) => z.union([z.string().min(1), z.array(part).min(1)]);
const aFunction = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z.object({ type: z.literal("function"), function: z.object({ name: z.string(), ...shape }) });
const toolCall = aFunction({ arguments: z.string() }).extend({ id: z.string() });
const effort = z.enum(["low", "medium", "high"]);

const requestWith = (reply: z.ZodType<OpenAI.ChatCompletionAssistantMessageParam>) =>
  z.strictObject({
    model: z.string(),
    max_tokens: z.int(),
    stream: z.literal(true),
    stream_options: z.strictObject({ include_usage: z.literal(true) }),
    temperature: z.number().optional(),
    seed: z.int().optional(),
    messages: z.array(
      z.union([
        z.object({ role: z.literal("system"), content: content(words) }),
        z.object({ role: z.literal("user"), content: content(z.union([words, picture])) }),
        z.object({ role: z.literal("tool"), tool_call_id: z.string(), content: content(words) }),
        reply.refine((one) => one.content || one.tool_calls),
      ]),
    ),
    tools: z.array(aFunction({})).optional(),
    tool_choice: z.union([z.literal("auto"), aFunction({})]).optional(),
  });

/** What one endpoint adds to the protocol. */
interface Dialect {
  thoughts?: Delta[];
  /** Gemini's, which no SDK has a type for. */
  signed?: object;
  usage: (OpenAI.CompletionUsage & Chunk["usage"]) | undefined;
}

const ENVELOPE = { object: "chat.completion.chunk", created: 0, model: "scripted" } as const;

export function chatStream(reply: Reply<Ending>, { thoughts = [], signed, usage }: Dialect): Stream {
  const { id, text, end } = reply;
  const calls = callsOf(reply).map(({ id, name, json }, index) => ({
    index,
    id,
    type: "function" as const,
    function: { name, arguments: json },
    ...signed,
  }));
  const deltas: (Delta & OpenAI.ChatCompletionChunk.Choice.Delta)[] = [...thoughts];
  if (end === "declined") deltas.push({ refusal: "I cannot help with that." });
  if (text) deltas.push({ content: text });
  if (calls.length > 0) deltas.push({ tool_calls: calls });
  const usual = calls.length > 0 ? "tool_calls" : "stop";
  const finish_reason = reply.ending ?? (end === "cut-off" ? "length" : end === "refusal" ? "content_filter" : usual);
  const pieces = deltas.map((delta): Chunk & OpenAI.ChatCompletionChunk => ({
    id,
    ...ENVELOPE,
    choices: [{ index: 0, delta: { role: "assistant", ...delta }, finish_reason: null }],
  }));
  const last: Chunk = { id, ...ENVELOPE, choices: [{ index: 0, delta: {}, finish_reason }], usage };
  return eventStream([...pieces, last, "[DONE]"]);
}

const endings: Meanings<Ending> = {
  stop: "answered",
  tool_calls: "answered",
  length: "cut-off",
  content_filter: "refused",
  error: "broke-off",
};

const chat = {
  base: "/v1",
  route: "/v1/chat/completions",
  keyOf: bearer,
  objection({ messages }: Request) {
    const calls = messages.flatMap((one) => (one.role === "assistant" && one.tool_calls?.map(({ id }) => id)) || []);
    const results = messages.flatMap((one) => (one.role === "tool" ? one.tool_call_id : []));
    return unpaired(calls, results) && "Each tool call needs a tool message.";
  },
  roomOf: (body: Request) => body.max_tokens,
  effortOf: (body: Request) => body.reasoning_effort ?? body.reasoning?.effort,
  endings,
};

const error = (code: number, message: string): Failure<Pick<Chunk, "error">> => ({
  status: code,
  body: { error: { code, message } },
});
const OVERLOAD = error(502, "Provider returned error");
const thought = { type: "reasoning.text", format: "anthropic-claude-v1", index: 0 } as const;
const aReply = z.object({ role: z.literal("assistant"), content: z.string().nullable() });
const claudesReply = aReply.extend({
  tool_calls: z.array(toolCall).optional(),
  reasoning: z.literal("Hm, well."),
  reasoning_content: z.never().optional(),
  reasoning_details: z.tuple([z.object({ text: z.literal("Hm, well."), signature: z.literal(SIGNATURE) })]),
});

export const openrouter: Service<Request, Ending> = {
  ...chat,
  config: { provider: "openrouter", name: "anthropic/claude-opus-5.6" },
  keyVariable: "OPENROUTER_API_KEY",
  // Its host asks more than the list price.
  rates: { input: 5, cacheRead: 0.5, cacheWrite: 6, output: 25 },
  request: requestWith(claudesReply).extend({ reasoning: z.strictObject({ effort }).optional() }),
  cacheMarks: /cache_control/g,
  reply(reply) {
    const { input, cacheRead, cacheWrite, thinking, answer, microUsd } = reply.usage;
    if (reply.end === "overload") {
      const choices: Chunk["choices"] = [{ index: 0, delta: {}, finish_reason: "error" }];
      return eventStream([{ id: reply.id, ...ENVELOPE, ...OVERLOAD.body, choices } satisfies Chunk]);
    }
    const pieces = [{ text: "Hm, " }, { text: "well." }, { signature: SIGNATURE }];
    return chatStream(reply, {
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
    overload: OVERLOAD,
  },
};

/** A gateway that speaks as OpenRouter does, with a price in the config that leaves out the cache. */
export const claudeGateway: typeof openrouter = {
  ...openrouter,
  config: {
    provider: "openai-compatible",
    name: "anthropic/claude-opus-5.6",
    apiKeyEnv: "GATEWAY_ACCESS",
    pricePerMillion: { input: 4, output: 20 },
  },
  keyVariable: "GATEWAY_ACCESS",
  rates: { input: 4, cacheRead: 0.4, cacheWrite: 5, output: 20 },
  request: requestWith(claudesReply).extend({ reasoning_effort: effort.optional() }),
};

const signed = { extra_content: { google: { thought_signature: SIGNATURE } } };
const isSigned = z.object({ google: z.object({ thought_signature: z.literal(SIGNATURE) }) });
const geminisReply = aReply.extend({ tool_calls: z.array(toolCall.extend({ extra_content: isSigned })).optional() });
const inList = ({ status, body }: Failure): Failure => ({ status, body: [body] });

/** Gemini's compatible endpoint: it counts thinking only in the total, and puts each error in a list. */
export const geminiCompatible: typeof openrouter = {
  ...chat,
  config: {
    provider: "openai-compatible",
    name: "gemini-3.1-pro-preview",
    apiKeyEnv: "GEMINI_API_KEY",
    pricePerMillion: { input: 2, output: 12, cacheRead: 0.2 },
  },
  keyVariable: "GEMINI_API_KEY",
  rates: google.rates,
  request: requestWith(geminisReply).extend({ reasoning_effort: effort.optional() }),
  reply(reply) {
    const { input, cacheRead, thinking, answer } = reply.usage;
    if (reply.end === "overload") return eventStream([GOOGLES_OVERLOAD.body]);
    const usage = {
      prompt_tokens: input,
      prompt_tokens_details: { cached_tokens: cacheRead },
      completion_tokens: answer,
      total_tokens: input + thinking + answer,
    };
    return chatStream(reply, { signed, usage });
  },
  invalid: (message) => inList(google.invalid(message)),
  errors: {
    key: inList(google.errors.key),
    spendLimit: inList(google.errors.spendLimit),
    overflow: inList(google.errors.overflow),
    overload: inList(google.errors.overload),
  },
};
