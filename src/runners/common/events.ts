import fs from "node:fs";
import { inspect } from "node:util";
import { clip } from "../../base/text.ts";
import type { ReportedCase } from "../plan.ts";
import type { Doubt } from "../results.ts";

/** What our reporters write from inside a runner, one JSON object a line. Those in Python write the same. */
export type RunEvent =
  | { type: "file-start"; file: string }
  | { type: "test-start"; file: string; name: string }
  /** `script`: the file asserts without a runner's API, so the file is the test. */
  | { type: "file-end"; file: string; script?: boolean }
  | { type: "case"; case: ReportedCase }
  | { type: "doubt"; cause?: Doubt["cause"]; message: string }
  | { type: "end" };

export const EVENTS_VARIABLE = "FAIRGREEN_EVENTS";

/** Characters kept of one message, stack or value. */
export const MAX_TEXT = 8000;

/** Appends at once, so that a hang or an exit loses nothing. Call it before the project's code can mock anything. */
export function eventWriter(file: string): (event: RunEvent) => void {
  const { writeSync } = fs;
  const { stringify } = JSON;
  const { now } = Date;
  const descriptor = fs.openSync(file, "a");
  const clipped = (_key: string, value: unknown): unknown =>
    typeof value === "string" ? clip(value, MAX_TEXT) : value;
  return (event) => {
    writeSync(descriptor, `${stringify({ ...event, at: now() }, clipped)}\n`);
  };
}

/** What a test threw, as the JavaScript runners hand it on. */
export interface Thrown {
  name?: string;
  message?: string;
  stack?: string;
  expected?: unknown;
  actual?: unknown;
}

export function showValue(value: unknown): string {
  return inspect(value, { depth: 6, breakLength: 100 });
}

/** "fetch failed" says nothing; what caused it does. A refused connection to localhost has only a code. */
export function causesOf(error: object, depth = 3): string {
  const { cause } = error as { cause?: { message?: string; code?: string } | null };
  if (depth === 0 || typeof cause !== "object" || cause === null) return "";
  return `\nCaused by: ${cause.message || cause.code}${causesOf(cause, depth - 1)}`;
}
