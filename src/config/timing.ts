import { Cron } from "croner";
import { attempt } from "../base/attempt.ts";
import { messageOf } from "../base/refusal.ts";

interface Timing {
  cron: string;
  timezone: string;
}

/** Null if there is none. */
export function nextFiring({ cron, timezone }: Timing, after: Date): Date | null {
  return new Cron(cron, { timezone, sloppyRanges: true }).nextRun(after);
}

export function isTimeZone(timeZone: string): boolean {
  return attempt(() => Boolean(new Intl.DateTimeFormat("en", { timeZone })), false);
}

/** What is wrong with a cron expression, or null. */
export function cronProblem(cron: string): string | null {
  try {
    return nextFiring({ cron, timezone: "UTC" }, new Date()) ? null : "never fires";
  } catch (error) {
    return `is no cron expression, such as "0 2 * * *": ${messageOf(error).replace(/^Cron\w+: |\.$/g, "")}`;
  }
}
