import { jsonSchema, type ModelMessage, type ToolResultPart, type ToolSet } from "ai";
import * as z from "zod";
import type { Scrubber } from "../base/secrets.ts";
import { clip } from "../base/text.ts";
import type { MeteredModel, Reply } from "./metered-model.ts";
import type { Tool } from "./tool.ts";

const MAX_RESULT_LENGTH = 16_000;
const MAX_CALLS_PER_TURN = 20;

export type LoopEvent =
  | { type: "turn"; turn: number; said: string; actions: string[] }
  | { type: "result"; turn: number; action: string; output: string };

export interface Conversation<End> {
  issueId: string;
  system: string;
  opening: string;
  tools: Record<string, Tool>;
  maxTurns: number;
  /** Said again, last in the context, every so many turns. */
  pins: { text: string; everyTurns: number };
  /** Looks at what a turn did. It ends the loop, or has something (maybe nothing) to tell the model. */
  review(turn: { acted: boolean; said: string }): Promise<{ end: End } | { tell: string }>;
  scrub: Scrubber;
  emit(event: LoopEvent): void;
  signal: AbortSignal;
}

export type LoopEnd<End> = { end: End } | { limit: "turns" | "budget" | "rejected"; reason: string };

function describeCall({ name, input }: Reply["calls"][number]): string {
  const [first] = typeof input === "object" && input !== null ? Object.values(input) : [];
  return clip(typeof first === "string" ? `${name} ${first}` : name, 2000);
}

function declared(tools: Record<string, Tool>): ToolSet {
  const declare = ({ description, input }: Tool): ToolSet[string] => ({
    description,
    inputSchema: jsonSchema(z.toJSONSchema(input, { io: "input", target: "draft-7" }) as object),
  });
  return Object.fromEntries(Object.entries(tools).map(([name, tool]) => [name, declare(tool)]));
}

async function act(conversation: Conversation<unknown>, { calls }: Reply, turn: number): Promise<ToolResultPart[]> {
  const { tools, scrub, emit, signal } = conversation;
  const answer = async ({ name, input }: Reply["calls"][number], index: number): Promise<string> => {
    if (index >= MAX_CALLS_PER_TURN) return `Not run: a turn takes at most ${MAX_CALLS_PER_TURN} calls.`;
    const tool = Object.hasOwn(tools, name) ? tools[name] : undefined;
    return tool ? tool.run(input) : `There is no such tool. The tools are: ${Object.keys(tools).join(", ")}.`;
  };
  const results: ToolResultPart[] = [];
  for (const [index, call] of calls.entries()) {
    signal.throwIfAborted();
    const value = clip(scrub(await answer(call, index)), MAX_RESULT_LENGTH);
    emit({ type: "result", turn, action: describeCall(call), output: value });
    results.push({ type: "tool-result", toolCallId: call.id, toolName: call.name, output: { type: "text", value } });
  }
  return results;
}

/** The conversation only ever grows at its end, so that every call can be served from the provider's cache. */
export async function runLoop<End>(model: MeteredModel, conversation: Conversation<End>): Promise<LoopEnd<End>> {
  const { issueId, maxTurns, pins, scrub, signal } = conversation;
  const [system, tools] = [scrub(conversation.system), declared(conversation.tools)];
  const messages: ModelMessage[] = [{ role: "user", content: scrub(`${conversation.opening}\n\n${pins.text}`) }];

  for (let turn = 1; turn <= maxTurns; turn++) {
    const answer = await model.ask({ issueId, system, messages, tools, signal });
    if (answer.kind !== "reply") return { limit: answer.kind, reason: answer.reason };
    conversation.emit({ type: "turn", turn, said: answer.text, actions: answer.calls.map(describeCall) });
    messages.push(...answer.messages);
    if (answer.calls.length > 0) messages.push({ role: "tool", content: await act(conversation, answer, turn) });

    const review = await conversation.review({ acted: answer.calls.length > 0, said: answer.text });
    if ("end" in review) return review;
    const told = [review.tell, turn % pins.everyTurns === 0 ? pins.text : ""].filter(Boolean).join("\n\n");
    if (told) messages.push({ role: "user", content: scrub(told) });
  }
  return { limit: "turns", reason: `It reached agent.fix.maxTurnsPerIssue (${maxTurns}).` };
}
