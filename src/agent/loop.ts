import { jsonSchema, type ModelMessage, type ToolResultPart, type ToolSet } from "ai";
import * as z from "zod";
import type { Scrubber } from "../base/secrets.ts";
import { clip, digestOf } from "../base/text.ts";
import type { SpendingTask } from "../budget/ledger.ts";
import type { TurnNotes } from "./compaction.ts";
import type { MeteredModel, ModelReply, Sampling } from "./metered-model.ts";
import type { Tool } from "./tool.ts";
import { Transcript } from "./transcript.ts";

const MAX_RESULT_LENGTH = 16_000;
const MAX_CALLS_PER_TURN = 20;

/** The time before this, the model is warned. */
const MAX_REPEATS = 4;
const REPEAT_WARNING = "You have done exactly this before, to no effect. Try something else, or call give-up.";

const CUT_OFF_ADVICE =
  "Your last reply ran out of room, and nothing in it was carried out. Think less, and take one small step at a time.";

type LoopEvent =
  | { type: "turn"; turn: number; said: string; actions: string[] }
  | { type: "result"; turn: number; action: string; output: string }
  | { type: "pinned"; turn: number }
  | { type: "note"; text: string };

interface Conversation<End> {
  issue: SpendingTask;
  system: string;
  opening: string;
  /** Pictures that go with the opening. */
  images?: Buffer[];
  tools: Record<string, Tool>;
  maxTurns: number;
  sampling: Sampling;
  /** Names the state of the work. The same calls leading to the same state are no progress. */
  state(): string;
  /** The change from one state to another, for a conversation that has to be shortened. */
  diff(from: string, to: string): Promise<string>;
  /** Said again, last in the context, every so many turns. */
  pins: { text: string; everyTurns: number };
  /** Looks at what a turn did. It ends the loop, or has something (maybe nothing) to tell the model. */
  review(turn: { acted: boolean; said: string }): Promise<{ end: End } | { tell: string; images?: Buffer[] }>;
  scrub: Scrubber;
  emit(event: LoopEvent): void;
  signal: AbortSignal;
}

export type LoopEnd<End> = { end: End } | { limit: "turns" | "repeats" | "budget" | "rejected"; reason: string };

/** The limit that ends the loop, by the answer that stood in for a reply. */
const LIMITS = { budget: "budget", rejected: "rejected", overflow: "rejected", "cut-off": "repeats" } as const;

function describeCall({ name, input }: ModelReply["calls"][number]): string {
  const [first] = typeof input === "object" && input !== null ? Object.values(input) : [];
  return clip(typeof first === "string" ? `${name} ${first}` : name, 2000);
}

export function declared(tools: Record<string, Omit<Tool, "run">>): ToolSet {
  const declare = ({ description, input }: Omit<Tool, "run">): ToolSet[string] => ({
    description,
    inputSchema: jsonSchema(z.toJSONSchema(input, { io: "input", target: "draft-7" }) as object),
  });
  return Object.fromEntries(Object.entries(tools).map(([name, tool]) => [name, declare(tool)]));
}

async function act(
  conversation: Conversation<unknown>,
  { calls }: ModelReply,
  turn: number,
): Promise<{ messages: ModelMessage[]; results: TurnNotes["results"] }> {
  const { tools, scrub, emit, signal } = conversation;
  const answer = async ({ name, input }: ModelReply["calls"][number], index: number): Promise<string> => {
    if (index >= MAX_CALLS_PER_TURN) return `Not run: a turn takes at most ${MAX_CALLS_PER_TURN} calls.`;
    const tool = Object.hasOwn(tools, name) ? tools[name] : undefined;
    return tool ? tool.run(input) : `There is no such tool. The tools are: ${Object.keys(tools).join(", ")}.`;
  };
  const parts: ToolResultPart[] = [];
  const results: TurnNotes["results"] = [];
  for (const [index, call] of calls.entries()) {
    signal.throwIfAborted();
    const value = clip(scrub(await answer(call, index)), MAX_RESULT_LENGTH);
    const result = { action: describeCall(call), output: value };
    emit({ type: "result", turn, ...result });
    results.push(result);
    parts.push({ type: "tool-result", toolCallId: call.id, toolName: call.name, output: { type: "text", value } });
  }
  return { messages: parts.length > 0 ? [{ role: "tool", content: parts }] : [], results };
}

function transcriptOf(model: MeteredModel, conversation: Conversation<unknown>, onCompacted: () => void): Transcript {
  const { issue, sampling, scrub, emit, signal } = conversation;
  const start = conversation.state();
  const onWait = (text: string): void => emit({ type: "note", text });
  return new Transcript(
    model,
    { issue, system: scrub(conversation.system), tools: declared(conversation.tools), sampling, onWait, signal },
    {
      opening: scrub(conversation.opening),
      images: conversation.images ?? [],
      pins: scrub(conversation.pins.text),
      diff: async () => scrub(await conversation.diff(start, conversation.state())),
      onCompacted() {
        emit({ type: "note", text: "The conversation was shortened to fit the model's context." });
        onCompacted();
      },
    },
  );
}

export async function runLoop<End>(model: MeteredModel, conversation: Conversation<End>): Promise<LoopEnd<End>> {
  const { maxTurns, pins, scrub, emit } = conversation;
  const repeats = new Map<string, number>();
  // What was dropped from the conversation has to be read again.
  const transcript = transcriptOf(model, conversation, () => repeats.clear());
  let wasCutOff = false;

  for (let turn = 1; turn <= maxTurns; turn++) {
    const answer = await transcript.ask();
    if (answer.kind === "cut-off" && !wasCutOff) {
      wasCutOff = true;
      emit({ type: "turn", turn, said: answer.reason, actions: [] });
      transcript.tell(CUT_OFF_ADVICE, []);
      continue;
    }
    if (answer.kind !== "reply") return { limit: LIMITS[answer.kind], reason: answer.reason };
    wasCutOff = false;
    const { text: said, calls } = answer;
    for (const text of answer.notes) emit({ type: "note", text });
    emit({ type: "turn", turn, said, actions: calls.map(describeCall) });
    const { messages, results } = await act(conversation, answer, turn);

    const review = await conversation.review({ acted: calls.length > 0, said });
    if ("end" in review) return review;
    const deed = digestOf([calls.map(({ name, input }) => [name, input]), conversation.state()]);
    const times = (repeats.get(deed) ?? 0) + 1;
    repeats.set(deed, times);
    if (times === MAX_REPEATS)
      return { limit: "repeats", reason: `It was stopped for doing the same thing ${times} times.` };

    const notes = { turn, said: `${answer.thought}\n${said}`, results, told: scrub(review.tell) };
    transcript.addTurn([...answer.messages, ...messages], notes);
    const pinned = turn % pins.everyTurns === 0;
    if (pinned) emit({ type: "pinned", turn });
    const told = [review.tell, times === MAX_REPEATS - 1 && REPEAT_WARNING, pinned && pins.text].filter(Boolean);
    if (told.length > 0) transcript.tell(scrub(told.join("\n\n")), review.images ?? []);
  }
  return { limit: "turns", reason: `It reached agent.fix.maxTurnsPerIssue (${maxTurns}).` };
}
