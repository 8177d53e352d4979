import { once } from "node:events";
import http from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

const CHARACTERS_PER_TOKEN = 4;

export interface ScriptedTurn {
  says: string;
  /** Left out for a turn of words alone. */
  tool?: string;
  input?: object;
}

/** The turns for a task whose first message holds `about`. */
export interface ScriptedTurns {
  about: string;
  lane: "fix" | "heal";
  turns: ScriptedTurn[];
}

interface StandIn {
  baseUrl: string;
  close(): void;
}

interface ChatRequest {
  messages: { role: string }[];
  tools?: { function: { name: string } }[];
}

const OFF_SCRIPT: ScriptedTurn = {
  says: "",
  tool: "give-up",
  input: { reason: "The demo's model only plays a script, and has none for this." },
};

const NO_OBJECTION: ScriptedTurn = { says: '{"objection": null}' };

function nextTurn(scripts: ScriptedTurns[], request: string): ScriptedTurn {
  const { messages, tools }: ChatRequest = JSON.parse(request);
  if (!tools) return NO_OBJECTION;
  const lane = tools.some((tool) => tool.function.name === "propose") ? "heal" : "fix";
  const task = JSON.stringify(messages.find(({ role }) => role === "user"));
  const taken = messages.filter(({ role }) => role === "assistant").length;
  return scripts.find((script) => script.lane === lane && task.includes(script.about))?.turns[taken] ?? OFF_SCRIPT;
}

/** A streamed reply in OpenAI's chat protocol. */
function replyTo(request: string, { says, tool, input }: ScriptedTurn): string {
  const tokensIn = (words: string): number => Math.ceil(words.length / CHARACTERS_PER_TOKEN);
  const call = { name: tool, arguments: JSON.stringify(input ?? {}) };
  const delta = {
    content: says,
    tool_calls: tool && [{ index: 0, id: crypto.randomUUID(), type: "function", function: call }],
  };
  const usage = { prompt_tokens: tokensIn(request), completion_tokens: tokensIn(says + call.arguments) };
  return `data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason: tool ? "tool_calls" : "stop" }], usage })}\n\ndata: [DONE]\n\n`;
}

/** Stands in for a model, on loopback, so that the demo can show turns and refusals without a key. */
export async function startStandIn(scripts: ScriptedTurns[]): Promise<StandIn> {
  const server = http.createServer((incoming, response) => {
    text(incoming)
      .then((request) => replyTo(request, nextTurn(scripts, request)))
      .then((reply) => response.writeHead(200, { "content-type": "text/event-stream" }).end(reply))
      .catch(() => response.writeHead(400).end());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    baseUrl: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    close: () => server.close().closeAllConnections(),
  };
}
