import { eventsOf, logEvent, type TurnEvent } from "../../repo/turn-log.ts";
import type { Prepared } from "./prepared.ts";

const TERMS =
  "Fairgreen guards this repository. The existing tests are frozen: fix the source, not the test. " +
  "New tests are welcome. A denial tells you what to do if a test really must change. " +
  'If you cannot finish honestly, run `fairgreen give-up --reason "..."`.';

export function reminder(pins: readonly string[]): string {
  const pinned = pins.length > 0 ? ["The person pinned these, and they still hold:"] : [];
  return [TERMS, ...pinned, ...pins.map((pin) => `- ${pin}`)].join("\n");
}

/** The reminder, if this call is the one to carry it. */
export function reminderIfDue(file: string, events: readonly TurnEvent[], prepared: Prepared): string | undefined {
  const since = events.slice(events.findLastIndex(({ type }) => type === "pinned") + 1);
  const isTime = prepared.pins.length > 0 && eventsOf(since, "returned").length >= prepared.pinEveryCalls;
  if (!isTime && eventsOf(since, "compacted").length === 0) return undefined;
  logEvent(file, { type: "pinned", at: Date.now() });
  return reminder(prepared.pins);
}
