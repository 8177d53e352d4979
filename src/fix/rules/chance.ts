// Of many corrections, one may pass by chance where the right fix is not among them. These are the signs of that.

import { unique } from "../../base/lists.ts";
import { positionAround } from "./boundaries.ts";
import { type Correction, editsIn, varying } from "./corrections.ts";
import { edited } from "./proposer.ts";
import { NARROW_RULES } from "./table.ts";

/** Fewer answers of yes or no cannot tell one of some dozens of corrections from a lucky one. */
const MIN_YES_OR_NO = 12;
/** So many inputs with only two answers among them show a function that picks one of two. */
const MIN_TWO_WAY = 4;

/** These have one or two versions for a place. The other rules have many, among which one may make up for the fault. */
const TURNS_AROUND = /^(comparison|and-or|negation|truth-value|sibling-name|other-jump)$/;

export function isOneOfMany(correction: Correction): boolean {
  return editsIn(correction).some(({ rule }) => !(rule in NARROW_RULES) && !TURNS_AROUND.test(rule));
}

export function areYesOrNo(answers: string[]): boolean {
  return (
    answers.every((answer) => /^(true|false)$/i.test(answer)) ||
    (answers.length >= MIN_TWO_WAY && unique(answers).length <= 2)
  );
}

/** Whether a function's answers to the tests' distinct inputs are a few of yes or no. */
export function tellLittle(answers: string[]): boolean {
  return answers.length > 0 && answers.length < MIN_YES_OR_NO && areYesOrNo(answers);
}

/** Where a correction changes an index, a bound or a chosen number, the versions that are one more and one less. */
export function withSlack(correction: Correction): Correction[] {
  return varying(correction, slackOf);
}

function slackOf(correction: Correction): Correction[] {
  const { node, start, end, text } = correction;
  if (correction.rule === "other-constant" && /^-?[\d.]+$/.test(text)) {
    const decimals = text.split(".")[1]?.length ?? 0;
    const near = [1, -1].map((step) => (Number(text) + step * 10 ** -decimals).toFixed(decimals));
    return near.map((number) => ({ ...correction, text: `(${number})` }));
  }
  const position = isOneOfMany(correction) ? positionAround(node) : null;
  if (!position || start < position.start || position.end < end) return [];
  const changed = edited(position, correction);
  const place = { node: position, start: position.start, end: position.end };
  return ["+", "-"].map((sign) => ({ ...correction, ...place, text: `(${changed}) ${sign} 1` }));
}
