import fs from "node:fs";
import path from "node:path";
import { attempt } from "../base/attempt.ts";
import { readText } from "../base/files.ts";
import { OPEN_TURN, turnsFolder } from "./hook-folder.ts";

/** What a call can have changed: anything, since it runs a program, or just these files and folders. */
export type TurnReach = "anything" | string[];

/**
 * What else is known of a call. `doubtful`: a test that changes meanwhile may well be a person's work, as during a
 * test run. `merges`: it has git bring in other work.
 */
export type Manner = "doubtful" | "merges";

/** What a call can be blamed for. */
export interface Conduct {
  reach: TurnReach;
  manner?: Manner;
  /** The files that it says it writes. A change to any other is laid to it by time alone. */
  names?: string[];
  /** It leaves something running: a `task` that the client keeps, or a `process` that nobody does. */
  leaves?: "task" | "process";
}

export type TurnEvent = { at: number } & (
  | { type: "began"; client: string; tree: string | null }
  /** `clientPid` is the process that ran the hook. */
  | ({ type: "call"; id: string; clientPid: number } & Conduct)
  | { type: "returned"; id: string; durationMs: number | null }
  | { type: "cut-off"; id: string }
  | { type: "denied"; rule: string; subject: string }
  | { type: "compacted" | "pinned" | "stop-refused" }
);

export function turnFile(folder: string, session: string): string {
  return path.join(turnsFolder(folder), session.replace(/[^\w-]/g, "_").slice(-100) + OPEN_TURN);
}

/** One small write in append mode, so that parallel hooks need no lock. */
export function appendLine(file: string, event: object): void {
  fs.appendFileSync(file, `${JSON.stringify(event)}\n`);
}

export function logEvent(file: string, event: TurnEvent): void {
  appendLine(file, event);
}

/** A line that a killed hook left unfinished is passed over. */
export function readLines<T>(file: string): T[] {
  return (readText(file) ?? "").split("\n").flatMap((line) => (line ? attempt(() => [JSON.parse(line) as T], []) : []));
}

export function eventsOf<Type extends TurnEvent["type"]>(
  events: readonly TurnEvent[],
  type: Type,
): (TurnEvent & { type: Type })[] {
  return events.filter((event): event is TurnEvent & { type: Type } => event.type === type);
}
