// After ResponseCreateParams and ResponseStreamEvent in openai 6.49, which is Azure's client too.
import * as z from "zod";
import { argumentsOf, bearer, eventStream, SIGNATURE, unpaired } from "./common.ts";

const typed = (type, shape) => z.strictObject({ type: z.literal(type), id: z.string().optional(), ...shape });
const item = z.union([
  z.object({
    role: z.enum(["developer", "user", "assistant"]),
    content: z.union([z.string(), z.array(z.any()).min(1)]),
  }),
  typed("reasoning", { summary: z.array(z.any()), encrypted_content: z.literal(SIGNATURE) }),
  typed("function_call", { call_id: z.string(), name: z.string(), arguments: z.string() }),
  typed("function_call_output", { call_id: z.string(), output: z.string() }),
]);

const error = (status, code, message) => ({ status, body: { error: { message, type: code, param: null, code } } });

const INCOMPLETE = { "cut-off": "max_output_tokens", refusal: "content_filter" };

export const openai = {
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
    tools: z.array(z.object({ type: z.literal("function"), name: z.string(), strict: z.literal(false) })).optional(),
    tool_choice: z.any().optional(),
  }),
  objection({ input }) {
    const follows = (index) => input[index + 1]?.type === "function_call" || input[index + 1]?.role === "assistant";
    if (input.some(({ type }, index) => type === "reasoning" && !follows(index)))
      return "An item of type 'reasoning' was provided without its required following item.";
    const ids = (type) => input.filter((one) => one.type === type).map(({ call_id }) => call_id);
    if (ids("reasoning").length < ids("function_call").length) return "A function call lacks its reasoning item.";
    return unpaired(ids("function_call"), ids("function_call_output")) && "No tool output found for function call.";
  },
  roomOf: (body) => body.max_output_tokens,
  effortOf: (body) => body.reasoning?.effort,
  reply(step, { input, cacheRead, cacheWrite, thinking, answer }, id) {
    const created = { type: "response.created", response: { id, created_at: 0, model: "m" } };
    if (step.end === "overload")
      return eventStream([created, { type: "error", sequence_number: 1, ...this.errors.overload.body }]);
    const items = [
      { type: "reasoning", id: `rs_${id}`, summary: [], encrypted_content: SIGNATURE },
      step.text && { type: "message", id: `msg_${id}`, role: "assistant", content: [] },
      step.call && {
        type: "function_call",
        id: `fc_${id}`,
        call_id: id,
        status: "completed",
        name: step.call.name,
        arguments: argumentsOf(step),
      },
    ].filter(Boolean);
    const usage = {
      input_tokens: input,
      input_tokens_details: { cached_tokens: cacheRead, cache_write_tokens: cacheWrite },
      output_tokens: thinking + answer,
      output_tokens_details: { reasoning_tokens: thinking },
      total_tokens: input + thinking + answer,
    };
    const reason = INCOMPLETE[step.end];
    return eventStream([
      created,
      ...items.flatMap((item, output_index) => [
        { type: "response.output_item.added", output_index, item },
        ...(item.role
          ? [{ type: "response.output_text.delta", item_id: item.id, output_index, delta: step.text }]
          : []),
        { type: "response.output_item.done", output_index, item },
      ]),
      {
        type: reason ? "response.incomplete" : "response.completed",
        response: { id, usage, incomplete_details: reason ? { reason } : null },
      },
    ]);
  },
  invalid: (message) => error(400, "invalid_request_error", message),
  errors: {
    key: error(401, "invalid_api_key", "Incorrect API key provided."),
    spendLimit: error(429, "insufficient_quota", "You exceeded your current quota."),
    overflow: error(400, "context_length_exceeded", "Your input exceeds the context window of this model."),
    overload: error(503, "server_is_overloaded", "Our servers are currently overloaded."),
  },
};

export const azure = {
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
