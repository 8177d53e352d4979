import type { ModelMessage } from "ai";
import { compacted, type TurnNotes } from "./compaction.ts";
import type { MeteredModel, ModelAnswer, ModelRequest } from "./metered-model.ts";
import { BYTES_PER_TOKEN, sizeOf } from "./request-size.ts";

/** The count of tokens is partly a guess, so the conversation is shortened at this share of the context. */
const FULL = 0.9;
/** It is shortened to this share of the context, or of its own size if that is less. */
const SHORTENED = 0.4;
/** Few notes serve better than many, and every later call pays for them. */
const MAX_COMPACTED_LENGTH = 120_000;
const MAX_OVERFLOWS_IN_A_ROW = 3;

interface TranscriptSubject {
  opening: string;
  images: Buffer[];
  pins: string;
  /** What the model has changed so far, scrubbed. */
  diff(): Promise<string>;
  onCompacted(): void;
}

function userMessage(text: string, images: Buffer[]): ModelMessage {
  const pictures = images.map((image) => ({ type: "image" as const, image }));
  return { role: "user", content: pictures.length > 0 ? [{ type: "text", text }, ...pictures] : text };
}

/** The messages of one conversation. They only grow at their end, for the provider's cache, until they do not fit. */
export class Transcript {
  private messages: ModelMessage[];
  private readonly turns: TurnNotes[] = [];

  constructor(
    private readonly model: MeteredModel,
    private readonly request: Omit<ModelRequest, "messages">,
    private readonly subject: TranscriptSubject,
  ) {
    this.messages = [userMessage(`${subject.opening}\n\n${subject.pins}`, subject.images)];
  }

  addTurn(messages: ModelMessage[], notes: TurnNotes): void {
    this.messages.push(...messages);
    this.turns.push(notes);
  }

  tell(text: string, images: Buffer[]): void {
    this.messages.push(userMessage(text, images));
  }

  private async compact(): Promise<void> {
    const { model, request, subject, turns } = this;
    const fixed = (await sizeOf({ ...request, messages: [] })).bytes;
    const own = (await sizeOf({ ...request, messages: this.messages })).bytes - fixed;
    const context = (model.limits.contextTokens ?? Number.POSITIVE_INFINITY) * BYTES_PER_TOKEN - fixed;
    const length = Math.min(MAX_COMPACTED_LENGTH, SHORTENED * Math.min(own, context));
    this.messages = [userMessage(compacted({ ...subject, turns, diff: await subject.diff() }, length), [])];
    subject.onCompacted();
  }

  private async isFull(): Promise<boolean> {
    const { contextTokens, room } = this.model.limits;
    if (contextTokens === null) return false;
    const tokens = await this.model.likelyTokens({ ...this.request, messages: this.messages });
    return tokens + Math.min(room, contextTokens / 4) > FULL * contextTokens;
  }

  async ask(): Promise<ModelAnswer> {
    if (await this.isFull()) await this.compact();
    for (let overflows = 0; ; overflows++) {
      const answer = await this.model.ask({ ...this.request, messages: this.messages });
      if (answer.kind !== "overflow" || overflows === MAX_OVERFLOWS_IN_A_ROW) return answer;
      await this.compact();
    }
  }
}
