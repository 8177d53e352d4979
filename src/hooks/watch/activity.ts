import fs from "node:fs";
import path from "node:path";
import { isInside, lstat } from "../../base/files.ts";
import { OPEN_TURN, TURN_SILENCE_MS, turnsFolder } from "../../repo/hook-folder.ts";
import { type Conduct, type Manner, readLines, type TurnEvent } from "../../repo/turn-log.ts";

/** The time between a tool's end and the hook's look at the disk, at most. */
const HOOK_DELAY_MS = 2000;

/** The time in which a tool call could change files. `to` is null while it runs, and if it was cut off. */
export interface Span extends Conduct {
  id: string;
  from: number;
  to: number | null;
  /** When the person interrupted or refused it, where that is known. */
  cutOffAt?: number;
  clientPid?: number;
}

export interface Turn {
  file: string;
  events: TurnEvent[];
  lastEventAt: number;
}

/**
 * `unclear`: no call explains it. `running`: a call that has not returned may. Unless a call named the file, blame on
 * the agent rests on time alone.
 */
export type Blame =
  { on: "agent"; manner?: Manner; isNamed: boolean } | { on: "unclear" } | { on: "running"; calls: string[] };

export function readTurns(folder: string): Turn[] {
  const turns = turnsFolder(folder);
  return (fs.existsSync(turns) ? fs.readdirSync(turns) : []).map((name) => {
    const file = path.join(turns, name);
    const events = readLines<TurnEvent>(file);
    const lastAt = events.reduce((last, { at }) => Math.max(last, at), 0);
    // Files are dated by a clock that lags ours, so one saved just after an event can seem older. The log lags alike.
    return { file, events, lastEventAt: Math.min(lastAt, lstat(file)?.mtimeMs ?? lastAt) };
  });
}

export function isLive({ file, lastEventAt }: Turn): boolean {
  return file.endsWith(OPEN_TURN) && Date.now() - lastEventAt < TURN_SILENCE_MS;
}

export function spansOf({ events }: Pick<Turn, "events">): Span[] {
  const spans: Span[] = [];
  const running = new Map<string, Span>();
  let previousAt = 0;
  for (const event of events) {
    if (event.type === "call") {
      const { type: _, at, ...call } = event;
      const span = { ...call, from: at, to: null };
      running.set(event.id, span);
      spans.push(span);
    } else if (event.type === "cut-off") {
      const span = running.get(event.id);
      if (span) span.cutOffAt = event.at;
    } else if (event.type === "returned") {
      const span = running.get(event.id) ?? { id: event.id, from: previousAt, to: null, reach: "anything" };
      if (!running.delete(event.id)) spans.push(span);
      span.to = event.at;
      // The wait for a person's permission is no part of the call.
      if (event.durationMs !== null) span.from = Math.max(span.from, event.at - event.durationMs - HOOK_DELAY_MS);
    }
    previousAt = event.at;
  }
  return spans;
}

/** When a file last changed. For one that is gone, when its folder did. */
export function changedAt(file: string): number {
  return lstat(file)?.ctimeMs ?? changedAt(path.dirname(file));
}

function jointManner(spans: readonly Span[]): Manner | undefined {
  if (spans.some(({ manner }) => manner === "merges")) return "merges";
  return spans.every(({ manner }) => manner === "doubtful") ? "doubtful" : undefined;
}

export function onlyReads({ reach }: Span): boolean {
  return reach.length === 0;
}

/** Who did something at that time: to this absolute file, or, with none, by running a program. */
export function blame(spans: readonly Span[], at: number, file?: string): Blame {
  const reaches = ({ reach }: Span): boolean =>
    reach === "anything" || (file !== undefined && reach.some((reached) => isInside(reached, file)));
  // Files are dated more finely than events.
  const covering = spans.filter(
    (span) => span.from <= at && (span.to ?? span.cutOffAt ?? at) >= Math.floor(at) && reaches(span),
  );
  if (covering.some(({ to }) => to !== null)) {
    const isNamed = covering.some(({ to, names }) => to !== null && file !== undefined && names?.includes(file));
    return { on: "agent", manner: jointManner(covering), isNamed };
  }
  return covering.length > 0 ? { on: "running", calls: covering.map(({ id }) => id) } : { on: "unclear" };
}
