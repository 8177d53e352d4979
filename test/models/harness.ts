import http from "node:http";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import * as z from "zod";
import { runLoop } from "../../src/agent/loop.ts";
import { MeteredModel } from "../../src/agent/metered-model.ts";
import { USUAL_WAITING } from "../../src/agent/patience.ts";
import { defineTool } from "../../src/agent/tool.ts";
import { proxyAgent } from "../../src/base/http.ts";
import { modelSchema } from "../../src/config/model-schema.ts";
import { withEnv } from "../support/model-env.ts";

export const KEY = "made-up-key-1";
export const TASK = { id: "issue", title: "an issue" };

export const read = (file) => ({ call: { name: "read", input: { file } } });
export const DONE = { call: { name: "done", input: { why: "It is mended." } } };

/**
 * A provider on loopback, which turns away what the real one would, and keeps its own bill. A step of the script is
 * `{ text, call, end, ending, usage }` or `{ error }`, or a function of the request that gives one.
 */
export async function startService(service, script) {
  const seen = { requests: [], objections: [], microUsd: 0, tokens: { input: 0, output: 0 } };
  const steps = [...script];
  const server = http.createServer(async (incoming, response) => {
    const body = await json(incoming);
    const refuse = ({ status, headers, body }) => response.writeHead(status, headers).end(JSON.stringify(body));
    if (incoming.url !== service.route) return refuse({ status: 404, body: { error: { message: incoming.url } } });
    if (service.keyOf(incoming.headers) !== KEY) return refuse(service.errors.key);
    const { error } = service.request.safeParse(body);
    const objection = error ? z.prettifyError(error) : service.objection(body);
    if (objection) {
      seen.objections.push(objection);
      return refuse(service.invalid(objection));
    }
    const request = { body, headers: incoming.headers, text: JSON.stringify(body), room: service.roomOf(body) };
    const number = seen.requests.push(request);
    const next = steps.length > 1 ? steps.shift() : steps[0];
    const step = typeof next === "function" ? next(request) : next;
    if (step.error) return refuse(step.error);

    const { rates } = service;
    const thinking = step.end === "cut-off" ? request.room - 40 : 700;
    const cacheWrite = rates.cacheWrite === rates.input ? 0 : 200;
    const usage = { input: 1000, cacheRead: 500, cacheWrite, thinking, answer: 40, ...step.usage };
    const output = usage.thinking + usage.answer;
    const microUsd = Math.round(
      (usage.input - usage.cacheRead - usage.cacheWrite) * rates.input +
        usage.cacheRead * rates.cacheRead +
        usage.cacheWrite * rates.cacheWrite +
        output * rates.output,
    );
    if (step.end !== "overload") {
      seen.microUsd += microUsd;
      seen.tokens = { input: seen.tokens.input + usage.input, output: seen.tokens.output + output };
    }
    const reply = { ...step, id: `call_${number}`, thinks: true, calls: step.call ? [step.call] : [] };
    const { type, bytes } = service.reply({ ...reply, usage: { ...usage, microUsd } });
    response.writeHead(200, { "content-type": type }).end(bytes);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return Object.assign(seen, { origin: `http://127.0.0.1:${server.address().port}` });
}

/** The model of a service's mock. Its waits are noted, and take no time. */
export async function modelOn(service, script, ledger, { config, env } = {}) {
  const seen = await startService(service, script);
  withEnv({ [service.keyVariable]: KEY, ...service.env, ...(typeof env === "function" ? env(seen.origin) : env) });
  // If an adapter overlooked the address, the call must fail here, and not go to the real service.
  const agent = await proxyAgent();
  const dispatch = Object.getPrototypeOf(agent).dispatch.bind(agent);
  agent.dispatch = (options, handler) => {
    if (!String(options.origin).startsWith("http://127.0.0.1:")) throw new Error(`${options.origin} is no mock.`);
    return dispatch(options, handler);
  };
  const waits = [];
  const parsed = modelSchema.parse({ ...service.config, baseUrl: `${seen.origin}${service.base}`, ...config });
  const model = await MeteredModel.open(parsed, ledger, { ...USUAL_WAITING, wait: async (ms) => void waits.push(ms) });
  return { model, seen, waits };
}

export function ask(model, more) {
  const messages = [{ role: "user", content: "Well?" }];
  return model.ask({
    issue: TASK,
    system: "Be brief.",
    messages,
    sampling: {},
    signal: new AbortController().signal,
    ...more,
  });
}

/** Runs the loop with a tool that reads 12,000 characters, and one that ends it. */
export async function converse(model, more) {
  const [events, files] = [[], []];
  let end = "";
  const input = z.object({ file: z.string().min(1), from: z.int().positive().optional() });
  const tools = {
    read: defineTool("Reads.", input, async ({ file }) => {
      files.push(file);
      return `The start of ${file}.${" line".repeat(2400)}`;
    }),
    done: defineTool("Ends.", z.object({ why: z.string() }), async ({ why }) => {
      end = why;
      return "Noted.";
    }),
  };
  const ending = await runLoop(model, {
    issue: TASK,
    system: "You mend code.",
    opening: "The median is wrong.",
    tools,
    maxTurns: 20,
    sampling: {},
    state: () => String(files.length),
    diff: async (from, to) => `+ the change from ${from} to ${to}`,
    pins: { text: "Never sort in place.", everyTurns: 4 },
    review: async ({ acted }) => (end ? { end } : { tell: acted ? "" : "Go on." }),
    scrub: (text) => text,
    emit: (event) => events.push(event),
    signal: new AbortController().signal,
    ...more,
  });
  return { ...ending, files, notes: events.filter(({ type }) => type === "note").map(({ text }) => text) };
}
