// Of many corrections, one may pass by chance where the right fix is not among them. These are the signs of that.

import { unique } from "../../base/lists.ts";
import { positionAround } from "./boundaries.ts";
import type { Correction } from "./corrections.ts";
import { NARROW_RULES } from "./table.ts";

/** Fewer answers of yes or no cannot tell one of some dozens of corrections from a lucky one. */
const MIN_YES_OR_NO = 12;
/** So many inputs with only two answers among them show a function that picks one of two. */
const MIN_TWO_WAY = 4;

/** These have one or two versions for a place. The other rules have many, among which one may make up for the fault. */
const TURNS_AROUND = /^(comparison|and-or|negation|truth-value|sibling-name)$/;

export function isOneOfMany({ rule }: Correction): boolean {
  return !(rule in NARROW_RULES) && !TURNS_AROUND.test(rule);
}

/** Whether a function's answers to the tests' distinct inputs are a few of yes or no. */
export function tellLittle(answers: string[]): boolean {
  const isYesOrNo =
    answers.every((answer) => /^(true|false)$/i.test(answer)) ||
    (answers.length >= MIN_TWO_WAY && unique(answers).length <= 2);
  return answers.length > 0 && answers.length < MIN_YES_OR_NO && isYesOrNo;
}

/** Where a correction changes an index or a bound, the versions that are one more and one less. */
export function withSlack(correction: Correction): Correction[] {
  const { at, node, start, end, text } = correction;
  const position = isOneOfMany(correction) ? positionAround(node) : null;
  if (!position || start < position.start || position.end < end) return [];
  const source = at.statement.file.text;
  const changed = source.slice(position.start, start) + text + source.slice(end, position.end);
  const place = { node: position, start: position.start, end: position.end };
  return ["+", "-"].map((sign) => ({ ...correction, ...place, text: `(${changed}) ${sign} 1` }));
}
