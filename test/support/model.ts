import http from "node:http";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/** Steps of a script. A step may also be a function of the request, and may carry `usage` (null for none). */
export const call = (tool, input = {}) => ({ calls: [{ tool, input }] });
export const say = (text) => ({ text });
export const shell = (command) => call("shell", { command });
export const httpError = (status, message, headers = {}) => ({ status, message, headers });

const USAGE = { input: 1000, cached: 0, output: 100 };

function chatEvents({ text, calls }, usage, id) {
  const toolCalls = calls.map(({ tool, input }, index) => ({
    index,
    id: `${id}_${index}`,
    type: "function",
    function: { name: tool, arguments: JSON.stringify(input) },
  }));
  const delta = { role: "assistant", content: text ?? null, tool_calls: calls.length ? toolCalls : undefined };
  const chunk = { id, object: "chat.completion.chunk", created: 0, model: "scripted" };
  return [
    { ...chunk, choices: [{ index: 0, delta, finish_reason: null }] },
    {
      ...chunk,
      choices: [{ index: 0, delta: {}, finish_reason: calls.length ? "tool_calls" : "stop" }],
      usage: usage && {
        prompt_tokens: usage.input,
        completion_tokens: usage.output,
        total_tokens: usage.input + usage.output,
        prompt_tokens_details: { cached_tokens: usage.cached },
      },
    },
    "[DONE]",
  ];
}

function anthropicEvents({ text, calls }, usage, id) {
  const blocks = [
    ...(text
      ? [
          [
            { type: "text", text: "" },
            { type: "text_delta", text },
          ],
        ]
      : []),
    ...calls.map(({ tool, input }, index) => [
      { type: "tool_use", id: `${id}_${index}`, name: tool, input: {} },
      { type: "input_json_delta", partial_json: JSON.stringify(input) },
    ]),
  ];
  const input = { input_tokens: usage.input - usage.cached, cache_read_input_tokens: usage.cached, output_tokens: 1 };
  return [
    {
      type: "message_start",
      message: { id, type: "message", role: "assistant", model: "scripted", content: [], usage: input },
    },
    ...blocks.flatMap(([start, delta], index) => [
      { type: "content_block_start", index, content_block: start },
      { type: "content_block_delta", index, delta },
      { type: "content_block_stop", index },
    ]),
    {
      type: "message_delta",
      delta: { stop_reason: calls.length ? "tool_use" : "end_turn" },
      usage: { output_tokens: usage.output },
    },
    { type: "message_stop" },
  ];
}

function responsesEvents({ text, calls }, usage, id) {
  const message = {
    type: "message",
    id: `msg_${id}`,
    role: "assistant",
    content: [{ type: "output_text", text, annotations: [] }],
  };
  const items = [
    ...(text ? [message] : []),
    ...calls.map(({ tool, input }, index) => ({
      type: "function_call",
      id: `fc_${id}_${index}`,
      call_id: `${id}_${index}`,
      status: "completed",
      name: tool,
      arguments: JSON.stringify(input),
      ...(typeof input === "string" && { type: "custom_tool_call", input, arguments: undefined }),
    })),
  ];
  const tokens = {
    input_tokens: usage.input,
    output_tokens: usage.output,
    total_tokens: usage.input + usage.output,
    input_tokens_details: { cached_tokens: usage.cached },
    output_tokens_details: { reasoning_tokens: 0 },
  };
  return [
    { type: "response.created", response: { id, created_at: 0, model: "scripted" } },
    ...items.flatMap((item, output_index) => [
      { type: "response.output_item.added", output_index, item },
      ...(item === message
        ? [{ type: "response.output_text.delta", item_id: item.id, output_index, delta: text }]
        : []),
      { type: "response.output_item.done", output_index, item },
    ]),
    { type: "response.completed", response: { id, usage: tokens } },
  ];
}

function geminiEvents({ text, calls }, usage) {
  const parts = [
    ...(text ? [{ text }] : []),
    ...calls.map(({ tool, input }) => ({ functionCall: { name: tool, args: input } })),
  ];
  const usageMetadata = { promptTokenCount: usage.input, candidatesTokenCount: usage.output };
  return [{ candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }], usageMetadata }];
}

const DIALECTS = [
  [/:streamGenerateContent/, geminiEvents],
  [/\/chat\/completions/, chatEvents],
  [/\/messages/, anthropicEvents],
  [/\/responses/, responsesEvents],
];

export const object = (objection) => say(`I have read it.\n${JSON.stringify({ objection })}`);

/** Is the fixer only being told that the targets pass, or asked about its constants? */
function awaitsClosingWords({ body }) {
  const last = JSON.stringify((body.messages ?? body.input ?? body.contents ?? []).at(-1) ?? "");
  return /The targets pass\. Finish the change|You are asked only once/.test(last);
}

/** Scripts are about the fixing. What follows a patch that passes is answered here, unless a test says otherwise. */
function offScript(request, { reader = [], finishes = true }, readings) {
  if (request.text.includes("You are the second reader")) return reader[readings.push(request) - 1] ?? object(null);
  return finishes && awaitsClosingWords(request) ? say("Done.") : null;
}

/**
 * A model on loopback that speaks OpenAI's chat and Responses protocols, Anthropic's and Gemini's.
 * `script` is a list of steps, one for each request, or a function that gives the step for a request.
 * Two kinds of request take no step, and are not among `requests`. The second reader's are among `readings`: it takes
 * the steps in `reader`, and then has no objection. And once the targets pass the model is done, unless `finishes` is
 * false. Both are billed like any other, and are among `everyRequest`.
 */
export async function startModel(script, options = {}) {
  const [everyRequest, requests, readings] = [[], [], []];
  const answer = async (incoming, response) => {
    const body = await json(incoming).catch(() => ({}));
    const request = { path: incoming.url, headers: incoming.headers, body, text: JSON.stringify(body) };
    const number = everyRequest.push(request);
    let next = offScript(request, options, readings);
    if (!next) requests.push(request);
    next ??= Array.isArray(script) ? (script[requests.length - 1] ?? say("Done.")) : script;
    const step = typeof next === "function" ? await next(request) : next;
    const events = DIALECTS.find(([pattern]) => pattern.test(incoming.url))?.[1];
    if (step.status || !events) {
      response.writeHead(step.status ?? 404, { "content-type": "application/json", ...step.headers });
      response.end(
        JSON.stringify({ type: "error", error: { type: "scripted", message: step.message ?? "not found" } }),
      );
      return;
    }
    response.writeHead(200, { "content-type": "text/event-stream" });
    const usage = step.usage === null ? undefined : { ...USAGE, ...step.usage };
    for (const event of events({ calls: [], ...step }, usage, `r${number}`)) {
      const name = event.type ? `event: ${event.type}\n` : "";
      response.write(`${name}data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`);
    }
    response.end();
  };
  const server = http.createServer(answer);
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  const origin = `http://127.0.0.1:${server.address().port}`;
  const config = {
    provider: "openai-compatible",
    name: "scripted",
    baseUrl: `${origin}/v1`,
    pricePerMillion: { input: 3, output: 15 },
  };
  return { origin, requests, readings, everyRequest, config, answer };
}
