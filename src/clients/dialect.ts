import type { ClientName } from "./facts.ts";

export const MOMENTS = ["start", "prompt", "before-tool", "after-tool", "compact", "stop", "end"] as const;

export type Moment = (typeof MOMENTS)[number];

/** All but `notice` are addressed to the agent. */
export interface Reply {
  deny?: string;
  context?: string;
  refuseStop?: string;
  notice?: string;
}

export type Fields = Record<string, unknown>;

/** How one client talks to its hooks. The before-tool hook loads it, so it imports next to nothing. */
export interface HookDialect {
  /** Keys that are undefined are left out of the JSON. */
  reply(reply: Reply, eventName: string): object;
  /** Whether the person sees a stop's notice, and the hook sees the prompt that answers it. */
  canAsk: boolean;
  /** By other client: it also runs the hooks that were installed for that one, and its payloads give it away. */
  borrows: { from: ClientName; isCaller(payload: Fields): boolean }[];
}
