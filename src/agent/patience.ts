import { setTimeout as sleep } from "node:timers/promises";
import type { FailedCall } from "./failed-call.ts";

export interface WaitLimits {
  /** The longest that one request waits in all. */
  minutes: number;
  wait(milliseconds: number, signal: AbortSignal): Promise<void>;
}

export const USUAL_WAITING: WaitLimits = {
  minutes: 10,
  wait: (milliseconds, signal) => sleep(milliseconds, undefined, { signal }).catch(() => {}),
};

const FIRST_WAIT_MS = 1000;
const LONGEST_WAIT_MS = 30_000;
/** Ends the tries where a provider keeps asking for no wait at all. */
const MAX_TRIES = 40;
/** For a failure that costs money each time, and for an address that has never answered. */
const FEW_TRIES = 4;

/** How long one request waits out a provider's overload. */
export class Patience {
  private tries = 0;
  private doubtfulTries = 0;
  private waitedMs = 0;

  constructor(private readonly minutes: number) {}

  /** The wait before the next try, or else what to say on giving up. `hasAnswered`: to any call before. */
  after(failure: FailedCall, hasAnswered: boolean): { waitMs: number } | { givenUp: string } {
    const { retryAfterMs, mayBeBilled, wasReached } = failure;
    // Workers that were turned away together should not come back together.
    const backOff = Math.min(LONGEST_WAIT_MS, FIRST_WAIT_MS * 2 ** this.tries) * (1 + Math.random() / 4);
    const waitMs = retryAfterMs ?? backOff;
    const minutes = (milliseconds: number): number => Math.round(milliseconds / 60_000);
    this.tries++;
    if (mayBeBilled || !(wasReached || hasAnswered)) this.doubtfulTries++;
    if (this.minutes === 0) return { givenUp: "" };
    if (minutes(waitMs) > this.minutes) return { givenUp: `It asks for a wait of ${minutes(waitMs)} minutes.` };
    if (minutes(this.waitedMs) >= this.minutes)
      return { givenUp: `It was tried for ${minutes(this.waitedMs)} minutes.` };
    if (this.tries === MAX_TRIES || this.doubtfulTries === FEW_TRIES)
      return { givenUp: `It was tried ${this.tries} times.` };
    this.waitedMs += waitMs;
    return { waitMs };
  }
}
