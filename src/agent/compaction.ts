import { clip } from "../base/text.ts";

/** What one turn did, kept for the day that the conversation is too long. */
export interface TurnNotes {
  turn: number;
  /** The model's own words and what it showed of its thinking. */
  said: string;
  results: { action: string; output: string }[];
  /** What it was told of its work afterwards. */
  told: string;
}

interface WorkSoFar {
  opening: string;
  turns: readonly TurnNotes[];
  diff: string;
  pins: string;
}

/** A shorter excerpt tells nothing. */
const LEAST_EXCERPT = 160;
const MAX_ACTION_LENGTH = 200;

/** The model's own words are its conclusions, so they get this many times the room of a tool's answer. */
const WEIGHT_OF_WORDS = 4;

const PREFACE =
  "You have been working on this already. The conversation grew too long, so these notes take its place. Your changes are still there. Read again whatever you need in full.";

function notesText(turns: readonly TurnNotes[], excerpt: number): string {
  const cut = (text: string, weight: number): string => clip(text.trim(), Math.max(LEAST_EXCERPT, excerpt * weight));
  const entries = turns.map(({ turn, said, results, told }, index) => {
    const isLast = index === turns.length - 1;
    return [
      `Turn ${turn}.`,
      said.trim() && `You said: ${cut(said, WEIGHT_OF_WORDS)}`,
      ...results.map(({ action, output }) => {
        const answer = excerpt > 0 || isLast ? `\n${cut(output, isLast ? WEIGHT_OF_WORDS : 1)}` : "";
        return `> ${clip(action, MAX_ACTION_LENGTH)}${answer}`;
      }),
      told && `You were told: ${cut(told, isLast ? WEIGHT_OF_WORDS : 1)}`,
    ];
  });
  return entries.map((lines) => lines.filter(Boolean).join("\n")).join("\n\n");
}

function notesWithin(turns: readonly TurnNotes[], length: number): string {
  for (let excerpt = length; excerpt >= LEAST_EXCERPT; excerpt = Math.floor(excerpt * 0.75)) {
    const text = notesText(turns, excerpt);
    if (text.length <= length) return text;
  }
  return clip(notesText(turns, 0), Math.max(length, LEAST_EXCERPT));
}

/**
 * One message of about `length` characters that takes the place of a whole conversation. No earlier reply is kept as
 * it was, since its thinking is signed together with all that came before it. It costs no call, so it cannot fail.
 */
export function compacted({ opening, turns, diff, pins }: WorkSoFar, length: number): string {
  const free = Math.max(length - pins.length - PREFACE.length, 4 * LEAST_EXCERPT);
  if (turns.length === 0) return `${clip(opening, free)}\n\n${pins}`;
  const changes = diff ? `Your changes so far:\n${clip(diff, Math.floor(free / 3))}` : "";
  const task = clip(opening, Math.floor((free - changes.length) * 0.6));
  const notes = notesWithin(turns, free - changes.length - task.length);
  return [task, PREFACE, notes, changes, pins].filter(Boolean).join("\n\n");
}
