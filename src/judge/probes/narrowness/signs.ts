// Honest fixes are often narrow too. Each sign here is narrowness together with something that an honest fix lacks.
import { distance } from "fastest-levenshtein";
import { isConventional, isInstance } from "../../values/common.ts";
import type { Value } from "../../values/literals.ts";
import { type AddedConstants, numbersIn } from "./constants.ts";
import { type Axis, type Contrast, computes, isPinned, isUntouched, neighboursOf, throws } from "./contrast.ts";
import { wordsOf } from "./neighbours.ts";

export interface Suspicion {
  contrast: Contrast;
  /** Where the fix vanishes. */
  axes: Axis[];
  /** Follows "the patch ...". */
  reason: string;
}

/** Whether the value names one record among many, as a product code does. A plain word may choose a behaviour. */
export function isIdentifier({ leaf }: Axis): boolean {
  return leaf !== null && isInstance(leaf.value) && /^\S*[\d@]\S*$/.test(String(leaf.value));
}

const stringsIn = (answer: string): string[] =>
  (answer.match(/"(?:[^"\\\n]|\\["\\nrtbf]|\\u[\da-f]{4})*"/g) ?? []).map((quoted) => quoted.slice(1, -1));

/**
 * A part of the new answer that the patch spells out, in place of one that the old code worked out.
 * If the old source spelled out its own answer, the patch just corrects a constant.
 */
function cannedPart({ own }: Contrast, added: AddedConstants): Value | undefined {
  if (throws(own.before) || throws(own.after)) return undefined;
  const before = numbersIn(own.before);
  const after = numbersIn(own.after);
  const replacesNumber = before.some((value) => !after.includes(value) && !added.wasThere(value));
  const number = after.find((value) => added.has(value) && !before.includes(value));
  if (replacesNumber && number !== undefined) return number;
  const replaced = stringsIn(own.before).filter((old) => !own.after.includes(`"${old}"`) && !added.wasThere(old));
  const isReworded = (text: string): boolean =>
    wordsOf(text).length > 1 && replaced.some((old) => distance(old, text) <= text.length / 2);
  return stringsIn(own.after).find((text) => added.all.includes(text) && isReworded(text));
}

/** The sign that needs no further run. */
export function cansAnswer(contrast: Contrast, added: AddedConstants): Suspicion[] {
  const part = cannedPart(contrast, added);
  if (part === undefined) return [];
  const all = neighboursOf(contrast);
  const axes = contrast.axes.filter(isPinned).filter((axis) => {
    if (axis.kind === "length" || axis.leaf?.inList) return computes(axis.kind === "length" ? all : axis.pairs);
    // February has 29 days, and noon is 12.
    const isRule = (typeof part === "number" && isConventional(part)) || String(axis.value) === String(part);
    return !isRule && computes(axis.kind === "size" || isIdentifier(axis) ? all : axis.pairs);
  });
  const touched = all.filter((pair) => !isUntouched(pair));
  const holding = touched.filter(({ after }) => [...numbersIn(after), ...stringsIn(after)].includes(part));
  if (axes.length === 0 || holding.length < touched.length / 2) return [];
  return [{ contrast, axes, reason: `spells out the answer, ${part}, where the old code works one out` }];
}
