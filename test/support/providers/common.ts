import type { IncomingHttpHeaders } from "node:http";
import type * as z from "zod";
import type { FinishedCall } from "../../../src/agent/model-call.ts";

export const SIGNATURE = "c2lnbmVk";

export interface Usage {
  input: number;
  cacheRead: number;
  cacheWrite: number;
  thinking: number;
  answer: number;
  microUsd: number;
}

/** What a model says, whatever the protocol. `Ending` are the provider's own words for why it stopped. */
export interface Reply<Ending = never> {
  id: string;
  /** Whether it starts with signed thinking. */
  thinks: boolean;
  text?: string;
  calls: { name: string; input: unknown }[];
  /** `full`: the context filled up. `declined`: the model's own refusal. `overload`: an error inside the stream. */
  end?: "cut-off" | "refusal" | "declined" | "full" | "overload";
  ending?: Ending;
  usage: Usage;
}

export interface Stream {
  type: string;
  bytes: string | Buffer;
}

export interface Failure<Body = unknown> {
  status: number;
  body: Body;
}

/** What each ending means. `broke-off` is tried again. */
export type Meanings<Ending extends string> = Record<Ending, FinishedCall["kind"] | "broke-off">;

/** A provider's mock. All that it takes is a `Request` of the provider's SDK. */
export interface Service<Request, Ending extends string> {
  config: object;
  keyVariable: string;
  env?: Record<string, string>;
  base: string;
  route: string;
  rates: Record<"input" | "cacheRead" | "cacheWrite" | "output", number>;
  keyOf(headers: IncomingHttpHeaders): unknown;
  request: z.ZodType<Request>;
  /** What the service turns away, though its types allow it. */
  objection(request: Request): string | false;
  roomOf(request: Request): unknown;
  effortOf(request: Request): unknown;
  cacheMarks?: RegExp;
  endings: Meanings<Ending>;
  reply(reply: Reply<Ending>): Stream;
  invalid(message: string): Failure;
  errors: Record<"key" | "spendLimit" | "overflow" | "overload", Failure>;
}

/** Server-sent events. */
export const eventStream = (events: readonly (object | "[DONE]")[]): Stream => ({
  type: "text/event-stream",
  bytes: events
    .map((event) => {
      if (typeof event === "string") return `data: ${event}\n\n`;
      return `${"type" in event ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`;
    })
    .join(""),
});

export const bearer = ({ authorization }: IncomingHttpHeaders) => authorization?.replace(/^Bearer /, "");

/** A reply that is cut off in a call has only the start of its arguments. */
export const callsOf = ({ id, calls, end }: Reply<unknown>) =>
  calls.map((call, index) => ({
    ...call,
    id: `${id}_${index}`,
    json: JSON.stringify(call.input).slice(0, end === "cut-off" ? 5 : undefined),
  }));

/** Whether two lists of ids are the same, as each call needs one result. */
export const unpaired = (calls: unknown[], results: unknown[]) => calls.join() !== results.join();
