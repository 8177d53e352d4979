import * as z from "zod";
import type { OpenAI } from "../../../scripts/provider-types/sdks.ts";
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

type Item = OpenAI.Responses.ResponseOutputItem;
type Event = OpenAI.Responses.ResponseStreamEvent;
type Unnumbered<Each = Event> = Each extends Event ? Omit<Each, "sequence_number"> : never;
type Incomplete = NonNullable<OpenAI.Responses.Response.IncompleteDetails["reason"]>;
type Ending = Incomplete | (typeof FAILURES)[number];

/** Those that are not about a picture or a store. */
const FAILURES = [
  "server_error",
  "rate_limit_exceeded",
  "invalid_prompt",
  "bio_policy",
  "misalignment_policy_violation",
] as const satisfies OpenAI.Responses.ResponseError["code"][];

const typed = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.strictObject({ type: z.literal(type), ...shape });
const id = z.string().optional();
const given = z.union([
  typed("input_text", { text: z.string() }),
  typed("input_image", { image_url: z.string(), detail: z.literal("auto").default("auto") }),
]);
const item = z.union([
  z.strictObject({ role: z.enum(["developer", "user"]), content: z.union([z.string(), z.array(given).min(1)]) }),
  // The service fills in what has a default here, though the SDK's type asks for it.
  z.strictObject({
    type: z.literal("message").default("message"),
    id: z.string().default(""),
    status: z.literal("completed").default("completed"),
    role: z.literal("assistant"),
    content: z.array(typed("output_text", { text: z.string(), annotations: z.tuple([]).default([]) })).min(1),
  }),
  typed("reasoning", {
    id: z.string(),
    summary: z.array(typed("summary_text", { text: z.string() })),
    encrypted_content: z.literal(SIGNATURE),
  }),
  typed("function_call", { id, call_id: z.string(), name: z.string(), arguments: z.string() }),
  typed("function_call_output", { id, call_id: z.string(), output: z.string() }),
]);
const tool = typed("function", {
  name: z.string(),
  description: z.string(),
  parameters: z.looseObject({}),
  strict: z.literal(false),
});

const error = (status: number, code: string, message: string): Failure<{ error: OpenAI.ErrorObject }> => ({
  status,
  body: { error: { message, type: code, param: null, code } },
});

const OVERLOAD = error(503, "server_is_overloaded", "Our servers are currently overloaded.");
const REFUSAL = "I cannot help with that.";

function itemsOf(reply: Reply<unknown>): Item[] {
  const { id, thinks, text, end } = reply;
  const items: Item[] = thinks
    ? [{ type: "reasoning", id: `rs_${id}`, summary: [], encrypted_content: SIGNATURE }]
    : [];
  const message = { type: "message", id: `msg_${id}`, role: "assistant", status: "completed" } as const;
  if (end === "declined") items.push({ ...message, content: [{ type: "refusal", refusal: REFUSAL }] });
  if (text) items.push({ ...message, content: [{ type: "output_text", text, annotations: [] }] });
  for (const { id: call_id, name, input, json } of callsOf(reply)) {
    const call = { id: `fc_${call_id}`, call_id, name };
    items.push(
      typeof input === "string"
        ? { type: "custom_tool_call", ...call, input }
        : { type: "function_call", ...call, status: "completed", arguments: json },
    );
  }
  return items;
}

function eventsOf(item: Item, output_index: number): Unnumbered[] {
  const place = { item_id: item.id ?? "", output_index, content_index: 0 };
  const said = (item.type === "message" ? item.content : []).flatMap((part): Unnumbered[] =>
    part.type === "refusal"
      ? [
          { type: "response.refusal.delta", ...place, delta: part.refusal },
          { type: "response.refusal.done", ...place, refusal: part.refusal },
        ]
      : [{ type: "response.output_text.delta", ...place, delta: part.text, logprobs: [] }],
  );
  return [
    { type: "response.output_item.added", output_index, item },
    ...said,
    { type: "response.output_item.done", output_index, item },
  ];
}

function lastEvent(reply: Reply<Ending>, response: OpenAI.Responses.Response): Unnumbered {
  const ending =
    reply.ending ?? (reply.end === "cut-off" ? "max_output_tokens" : reply.end === "refusal" ? "content_filter" : null);
  if (!ending) return { type: "response.completed", response: { ...response, status: "completed" } };
  const code = FAILURES.find((failure) => failure === ending);
  return code
    ? { type: "response.failed", response: { ...response, status: "failed", error: { code, message: "It failed." } } }
    : {
        type: "response.incomplete",
        response: { ...response, status: "incomplete", incomplete_details: { reason: ending as Incomplete } },
      };
}

export function responseStream(reply: Reply<Ending>): Stream {
  const { input, cacheRead, cacheWrite, thinking, answer } = reply.usage;
  const response: OpenAI.Responses.Response = {
    ...{
      id: reply.id,
      object: "response",
      created_at: 0,
      model: "scripted",
      status: "in_progress",
      output: [],
      output_text: "",
    },
    ...{ access_programs: null, error: null, incomplete_details: null, instructions: null, metadata: null },
    ...{ parallel_tool_calls: true, temperature: null, top_p: null, tool_choice: "auto", tools: [] },
  };
  const usage: OpenAI.Responses.ResponseUsage = {
    input_tokens: input,
    input_tokens_details: { cached_tokens: cacheRead, cache_write_tokens: cacheWrite },
    output_tokens: thinking + answer,
    output_tokens_details: { reasoning_tokens: thinking },
    total_tokens: input + thinking + answer,
  };
  const output = itemsOf(reply);
  const rest: Unnumbered[] =
    reply.end === "overload"
      ? [{ ...OVERLOAD.body.error, type: "error" }]
      : [...output.flatMap(eventsOf), lastEvent(reply, { ...response, output, usage })];
  const events: Unnumbered[] = [{ type: "response.created", response }, ...rest];
  return eventStream(events.map((event, sequence_number) => ({ ...event, sequence_number })));
}

export const openai: Service<OpenAI.Responses.ResponseCreateParamsStreaming, Ending> = {
  config: { provider: "openai", name: "gpt-6.2-astra" },
  keyVariable: "OPENAI_API_KEY",
  base: "/v1",
  route: "/v1/responses",
  rates: { input: 8, cacheRead: 0.4, cacheWrite: 10, output: 40 },
  keyOf: bearer,
  request: z.strictObject({
    model: z.string(),
    input: z.array(item),
    max_output_tokens: z.int().min(16).max(128_000),
    stream: z.literal(true),
    store: z.literal(false),
    include: z.tuple([z.literal("reasoning.encrypted_content")]),
    prompt_cache_key: z.string().max(64),
    reasoning: z.object({ effort: z.enum(["low", "medium", "high", "xhigh", "max"]) }).optional(),
    tools: z.array(tool).optional(),
    tool_choice: z.union([z.literal("auto"), typed("function", { name: z.string() })]).optional(),
  }),
  objection({ input }) {
    const items = Array.isArray(input) ? input : [];
    const isSaid = (one?: (typeof items)[number]) =>
      one?.type === "function_call" || (one && "role" in one && one.role === "assistant");
    if (items.some(({ type }, index) => type === "reasoning" && !isSaid(items[index + 1])))
      return "An item of type 'reasoning' was provided without its required following item.";
    const ids = (type: string) =>
      items.filter((one) => one.type === type).map((one) => "call_id" in one && one.call_id);
    if (ids("reasoning").length < ids("function_call").length) return "A function call lacks its reasoning item.";
    return unpaired(ids("function_call"), ids("function_call_output")) && "No tool output found for function call.";
  },
  roomOf: (body) => body.max_output_tokens,
  effortOf: (body) => body.reasoning?.effort,
  endings: {
    max_output_tokens: "cut-off",
    max_messages: "cut-off",
    reasoning_deadline_exceeded: "cut-off",
    steered: "cut-off",
    content_filter: "refused",
    invalid_prompt: "refused",
    bio_policy: "refused",
    misalignment_policy_violation: "refused",
    server_error: "broke-off",
    rate_limit_exceeded: "broke-off",
  },
  reply: responseStream,
  invalid: (message) => error(400, "invalid_request_error", message),
  errors: {
    key: error(401, "invalid_api_key", "Incorrect API key provided."),
    spendLimit: error(429, "insufficient_quota", "You exceeded your current quota."),
    overflow: error(400, "context_length_exceeded", "Your input exceeds the context window of this model."),
    overload: OVERLOAD,
  },
};

/** Its client is OpenAI's. */
export const azure: typeof openai = {
  ...openai,
  config: { provider: "azure", name: "gpt-6.1-sol" },
  keyVariable: "AZURE_OPENAI_API_KEY",
  base: "/",
  route: "/openai/v1/responses",
  rates: { input: 2, cacheRead: 0.1, cacheWrite: 2.5, output: 10 },
  keyOf: (headers) => headers["api-key"],
  errors: {
    ...openai.errors,
    key: error(401, "401", "Access denied due to invalid subscription key or wrong API endpoint."),
    overload: error(429, "429", "Requests have exceeded the token rate limit of your current pricing tier."),
  },
};
