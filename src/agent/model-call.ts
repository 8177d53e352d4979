import {
  type AssistantModelMessage,
  type FinishReason,
  type LanguageModelUsage,
  type ModelMessage,
  streamText,
  type ToolSet,
} from "ai";
import * as z from "zod";
import type { TokenUsage } from "../base/token-usage.ts";
import type { Effort } from "../config/model-schema.ts";
import { type FailedCall, failedCall } from "./failed-call.ts";
import type { Connection } from "./providers/adapter.ts";

const CALL_TIMEOUT_MS = 15 * 60_000;
const MAX_REPLY_LENGTH = 2_000_000;

/** One request, as it is sent. */
export interface Call {
  task: string;
  system: string;
  messages: ModelMessage[];
  tools: ToolSet | undefined;
  mustCall: string | undefined;
  temperature: number | undefined;
  seed: number | undefined;
  effort: Effort | undefined;
  marksCache: boolean;
  maxOutputTokens: number;
  signal: AbortSignal;
}

export interface ReplyContent {
  text: string;
  /** What the model shows of its thinking. */
  thought: string;
  calls: { id: string; name: string; input: unknown }[];
  /** What to add to the conversation. */
  messages: ModelMessage[];
}

/** A reply that came to its end, and is billed whatever its kind. */
export interface FinishedCall {
  kind: "answered" | "cut-off" | "refused" | "overflow";
  /** The provider's own word for the end. */
  ending: string;
  content: ReplyContent;
  /** Null if the reply gave no counts. */
  usage: TokenUsage | null;
  billedUsd: number | undefined;
  /** The settings that the library left out, as the model takes none. */
  ignored: string[];
}

const count = z.number().nonnegative().optional().catch(undefined);

/** The counts that the libraries pass over. */
const rawCounts = z
  .object({
    total_tokens: count,
    totalTokenCount: count,
    prompt_cache_hit_tokens: count,
    cache_creation_input_tokens: count,
    prompt_tokens_details: z.object({ cache_write_tokens: count }).optional().catch(undefined),
  })
  .catch({});

/** Some endpoints count thinking only in the total. It is billed as output. */
function usageOf({ inputTokens: input, outputTokens, inputTokenDetails, raw }: LanguageModelUsage): TokenUsage | null {
  if (!input || input < 0 || outputTokens === undefined) return null;
  const counts = rawCounts.parse(raw);
  const { cacheReadTokens, cacheWriteTokens } = inputTokenDetails;
  const cacheRead = Math.min(input, cacheReadTokens || counts.prompt_cache_hit_tokens || 0);
  const written =
    cacheWriteTokens ?? counts.prompt_tokens_details?.cache_write_tokens ?? counts.cache_creation_input_tokens;
  return {
    input,
    cacheRead,
    cacheWrite: Math.min(input - cacheRead, written ?? 0),
    output: Math.max(0, outputTokens, (counts.total_tokens ?? counts.totalTokenCount ?? 0) - input),
  };
}

/** The endings that the libraries do not sort. After the last two kinds, what has come is only a part of a reply. */
const BLOCKED =
  /^(refusal|language|sensitive|escalation|model_armor|pup_.*|missing_thought_signature)$|prohibited|recitation/i;
const CUT_OFF = /^(max_((output_)?tokens|messages)|reasoning_deadline_exceeded|steered)$/i;
const BROKE_OFF = /^((network_)?error|insufficient_system_resource|abort)$/;

function kindOf(reason: FinishReason, raw = ""): FinishedCall["kind"] {
  if (/context_window|model_length/.test(raw)) return "overflow";
  if (reason === "length" || CUT_OFF.test(raw)) return "cut-off";
  return reason === "content-filter" || BLOCKED.test(raw) ? "refused" : "answered";
}

/** Providers turn away a message that is empty or ends in thinking, and a part that is blank. */
function sendable(message: AssistantModelMessage): AssistantModelMessage[] {
  const all =
    typeof message.content === "string" ? [{ type: "text" as const, text: message.content }] : message.content;
  const parts = all.filter((part) => part.type !== "text" || part.text.trim() !== "");
  const content = parts.slice(0, parts.findLastIndex(({ type }) => type !== "reasoning") + 1);
  return content.length > 0 ? [{ ...message, content }] : [];
}

function started(
  { model, options, cacheMark }: Connection,
  call: Call,
  done: AbortSignal,
): ReturnType<typeof streamText> {
  const { messages, mustCall, temperature, seed, maxOutputTokens } = call;
  const mark = call.marksCache && cacheMark ? { providerOptions: cacheMark } : {};
  return streamText({
    model,
    system: { role: "system", content: call.system, ...mark },
    messages: messages.map((message, index) => (index === messages.length - 1 ? { ...message, ...mark } : message)),
    tools: call.tools,
    toolChoice: mustCall === undefined ? undefined : { type: "tool", toolName: mustCall },
    temperature,
    seed,
    maxOutputTokens,
    maxRetries: 0,
    providerOptions: options(call),
    abortSignal: AbortSignal.any([call.signal, done, AbortSignal.timeout(CALL_TIMEOUT_MS)]),
    onError: () => {},
  });
}

async function finished(connection: Connection, result: ReturnType<typeof streamText>): Promise<FinishedCall> {
  const [step] = await result.steps;
  if (!step || (["other", "error"].includes(step.finishReason) && BROKE_OFF.test(step.rawFinishReason ?? "error")))
    throw new Error("The reply broke off before its end.");
  const { echoed, billedUsd } = connection;
  const echo = echoed && { providerOptions: { [echoed]: step.providerMetadata?.[echoed] ?? {} } };
  // The library answers a malformed call by itself; our loop answers every call.
  const messages = step.response.messages.flatMap((message) =>
    message.role === "assistant" ? sendable({ ...message, ...echo }) : [],
  );
  const calls = step.toolCalls.map(({ toolCallId, toolName, input }) => ({ id: toolCallId, name: toolName, input }));
  return {
    kind: kindOf(step.finishReason, step.rawFinishReason),
    ending: step.rawFinishReason ?? step.finishReason,
    content: { text: step.text, thought: step.reasoningText ?? "", calls, messages },
    usage: usageOf(step.usage),
    billedUsd: billedUsd?.(step.usage.raw),
    ignored: (step.warnings ?? []).flatMap((warning) => (warning.type === "unsupported" ? warning.feature : [])),
  };
}

/** Sends one call, and sorts what comes of it. It streams, or a slow model would outlast the wait for headers. */
export async function send(connection: Connection, call: Call): Promise<FinishedCall | FailedCall> {
  const done = new AbortController();
  let hadBegun = false;
  try {
    const result = started(connection, call, done.signal);
    let length = 0;
    for await (const part of result.fullStream) {
      if (part.type === "error") throw part.error;
      if (part.type === "abort") throw new Error("The call was cut short.");
      hadBegun ||= /^(text|reasoning|tool)-/.test(part.type);
      if (part.type === "text-delta" || part.type === "reasoning-delta") length += part.text.length;
      if (part.type === "tool-input-delta") length += part.delta.length;
      if (length > MAX_REPLY_LENGTH) throw new Error(`The reply is over the limit of ${MAX_REPLY_LENGTH} characters.`);
    }
    return await finished(connection, result);
  } catch (error) {
    return failedCall(error, hadBegun);
  } finally {
    done.abort();
  }
}
