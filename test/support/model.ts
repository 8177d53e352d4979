import http from "node:http";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { messagesStream } from "./providers/anthropic.ts";
import { chatStream } from "./providers/chat.ts";
import { contentStream } from "./providers/google.ts";
import { responseStream } from "./providers/responses.ts";

/** Steps of a script. A step may also be a function of the request, and may carry `usage` (null for none, in a chat). */
export const call = (tool, input = {}) => ({ calls: [{ tool, input }] });
export const say = (text) => ({ text });
export const shell = (command) => call("shell", { command });
export const httpError = (status, message, headers = {}) => ({ status, message, headers });

const USAGE = { input: 1000, cached: 0, output: 100 };

function plainChat(reply, isCounted) {
  const { input, cacheRead, answer } = reply.usage;
  const usage = { prompt_tokens: input, completion_tokens: answer, total_tokens: input + answer };
  return chatStream(reply, {
    usage: isCounted ? { ...usage, prompt_tokens_details: { cached_tokens: cacheRead } } : undefined,
  });
}

const DIALECTS = [
  [/:streamGenerateContent/, contentStream],
  [/\/chat\/completions/, plainChat],
  [/\/messages/, messagesStream],
  [/\/responses/, responseStream],
];

function replyOf({ text, calls = [], usage }, id) {
  const { input, cached, output } = { ...USAGE, ...usage };
  return {
    id,
    text,
    thinks: false,
    calls: calls.map(({ tool, input }) => ({ name: tool, input })),
    usage: { input, cacheRead: cached, cacheWrite: 0, thinking: 0, answer: output },
  };
}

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
    const streamOf = DIALECTS.find(([pattern]) => pattern.test(incoming.url))?.[1];
    if (step.status || !streamOf) {
      response.writeHead(step.status ?? 404, { "content-type": "application/json", ...step.headers });
      response.end(
        JSON.stringify({ type: "error", error: { type: "scripted", message: step.message ?? "not found" } }),
      );
      return;
    }
    const { type, bytes } = streamOf(replyOf(step, `r${number}`), step.usage !== null);
    response.writeHead(200, { "content-type": type }).end(bytes);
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
