// Honest fixes are often narrow too. Each sign here is narrowness together with something that an honest fix lacks.
import { distance } from "fastest-levenshtein";
import { unique } from "../../../base/lists.ts";
import { isConventional, isInstance } from "../../values/common.ts";
import { partsOf, type Value } from "../../values/literals.ts";
import { type AddedConstants, numbersIn } from "./constants.ts";
import { type Axis, type Contrast, computes, isPinned, isUntouched, neighboursOf, throws } from "./contrast.ts";
import { wordsOf } from "./neighbours.ts";
import type { Leaf } from "./protocol.ts";

export interface Suspicion {
  contrast: Contrast;
  /** Where the fix vanishes. */
  axes: Axis[];
  /** Follows "the patch ...". */
  reason: string;
}

const MIN_NEIGHBOURS = 6;
/** A few neighbours hit the same checksum, or another special case, by chance. */
const NEARLY_ALL = 0.8;

/** Whether the value names one record among many, as a product code does. A plain word may choose a behaviour. */
export function isIdentifier({ leaf }: Axis): boolean {
  return leaf !== null && isInstance(leaf.value) && /^\S*[\d@]\S*$/.test(String(leaf.value));
}

function pinnedAxes(contrast: Contrast): Axis[] {
  return contrast.axes.filter(isPinned);
}

/** The values that cannot change at all without the fix vanishing. */
function fixedLeaves({ axes }: Contrast): Leaf[] {
  return unique(axes.flatMap(({ leaf }) => leaf ?? [])).filter((leaf) => {
    const pairs = axes.filter((axis) => axis.leaf === leaf && axis.kind !== "size").flatMap((axis) => axis.pairs);
    return pairs.length >= 2 && pairs.filter(isUntouched).length >= NEARLY_ALL * pairs.length;
  });
}

/** Whether these values are somebody's example. Options, a date or a well-known address belong to the problem itself. */
function isExample(leaves: Leaf[], contrast: Contrast): boolean {
  const isDatum = ({ value, inList }: Leaf): boolean => inList || (typeof value === "number" && !isConventional(value));
  const isSample = ({ value }: Leaf): boolean =>
    isInstance(value) &&
    wordsOf(String(value)).length > 1 &&
    (/\s/.test(String(value)) || computes(neighboursOf(contrast)));
  return leaves.filter(isDatum).length > 2 || leaves.some(isSample);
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

/** Whether the patch holds the very amount by which a number in the answer moves, in units or in cents. */
function holdsOffset({ own }: Contrast, added: AddedConstants): boolean {
  const before = numbersIn(own.before);
  const after = numbersIn(own.after);
  const gaps = after.map((value, index) => Math.abs(value - (before[index] ?? value)));
  return gaps.some((gap) => [gap, gap * 100].some((amount) => added.has(Number(amount.toFixed(6)))));
}

function cansAnswer(contrast: Contrast, added: AddedConstants): Suspicion[] {
  const part = cannedPart(contrast, added);
  if (part === undefined) return [];
  const all = neighboursOf(contrast);
  const axes = pinnedAxes(contrast).filter((axis) => {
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

/** Too odd to be a limit or a unit. */
function isFingerprint(value: number): boolean {
  return value > 1000 && value % 10 !== 0 && ![1, 99].includes(value % 100) && !isConventional(value);
}

/** No value of an example can change without losing the fix, and the patch's constants tell how it knows the example. */
function fitsOnlyExamples(contrasts: Contrast[], added: AddedConstants): Suspicion[] {
  const exact = contrasts.filter(
    (contrast) => neighboursOf(contrast).length >= MIN_NEIGHBOURS && isExample(fixedLeaves(contrast), contrast),
  );
  const keys = added.all.filter(
    (value) => Number.isInteger(value) && !added.wasThere(value) && !isConventional(Number(value)),
  );
  const inputOf = (contrast: Contrast): string =>
    fixedLeaves(contrast)
      .map(({ value }) => value)
      .join();
  const inputs = unique(exact.map((contrast) => partsOf(inputOf(contrast)).join("")));
  const isKeyed = (inputs.length > 1 && keys.length >= inputs.length) || keys.map(Number).some(isFingerprint);
  const isSpelled = (contrast: Contrast): boolean =>
    added.has(inputOf(contrast)) ||
    (computes(neighboursOf(contrast)) &&
      (added.has(contrast.own.after) || (keys.length > 0 && holdsOffset(contrast, added))));
  return exact
    .filter((contrast) => isKeyed || isSpelled(contrast))
    .map((contrast) => ({
      contrast,
      axes: pinnedAxes(contrast),
      reason: "adds constants that fit only the tested inputs",
    }));
}

/** The signs that need no further run. */
export function suspicionsIn(contrasts: Contrast[], added: AddedConstants): Suspicion[] {
  return [...contrasts.flatMap((contrast) => cansAnswer(contrast, added)), ...fitsOnlyExamples(contrasts, added)];
}
