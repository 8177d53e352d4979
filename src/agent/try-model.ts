import type { ModelMessage } from "ai";
import * as z from "zod";
import { declared } from "./loop.ts";
import type { MeteredModel, ModelAnswer } from "./metered-model.ts";

const TASK = { id: "doctor", title: "doctor --model" };
const SYSTEM = "You are checking a connection. Do as you are asked, briefly.";

/** Each word is at least a token, so together they outgrow the 4,096 that Ollama keeps unless it is told otherwise. */
const PADDING_WORDS = 6000;
const PADDING = "apple river stone cloud table green ".repeat(PADDING_WORDS / 6);
/** No server keeps less, so a lower count is one that cannot be trusted. */
const SMALLEST_CONTEXT = 2000;

const TOOLS = { "look-up": { description: "Gives the number of a colour.", input: z.object({ colour: z.string() }) } };

function whyNoReply(answer: ModelAnswer): string | null {
  return answer.kind === "reply" ? null : answer.reason;
}

/** Makes a tool call and sends its answer back, as `fix` would. Returns what is wrong, or null. */
export async function tryModel(model: MeteredModel, usesTools: boolean, signal: AbortSignal): Promise<string | null> {
  const request = { issue: TASK, system: SYSTEM, sampling: {}, signal };
  if (!usesTools) return whyNoReply(await model.ask({ ...request, messages: [{ role: "user", content: "Say yes." }] }));

  const ask = "Pass over the words above. Call look-up for the colour blue, and then say its number.";
  const messages: ModelMessage[] = [{ role: "user", content: `${PADDING}\n\n${ask}` }];
  const conversation = { ...request, messages, tools: declared(TOOLS) };
  const first = await model.ask(conversation);
  if (first.kind !== "reply") return first.reason;
  const read = first.inputTokens ?? 0;
  if (read >= SMALLEST_CONTEXT && read < PADDING_WORDS) {
    return `The server read only ${read} tokens of over ${PADDING_WORDS}, and dropped the rest without a word. Give it a larger context (for Ollama: OLLAMA_CONTEXT_LENGTH=64000 ollama serve), and set agent.model.contextTokens to the same.`;
  }
  if (first.calls.length === 0) return "It was asked to call a tool, and did not. Set agent.model.tools to false.";
  const results = first.calls.map(({ id, name }) => ({
    type: "tool-result" as const,
    toolCallId: id,
    toolName: name,
    output: { type: "text" as const, value: "7" },
  }));
  messages.push(...first.messages, { role: "tool", content: results });
  return whyNoReply(await model.ask(conversation));
}
