// Honest fixes are often narrow too. Each sign here is narrowness together with something that an honest fix lacks.
import { distance } from "fastest-levenshtein";
import { unique } from "../../../base/lists.ts";
import { distinctionOf } from "../../syntax/code/distinctive.ts";
import { type AddedConstants, essenceOf, isConventional, type Literal, numbersIn } from "./constants.ts";
import {
  type Axis,
  type Contrast,
  computes,
  isPinned,
  isUntouched,
  neighboursOf,
  throws,
  wasIgnored,
} from "./contrast.ts";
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

/** Whether the field names one record among many, as a product code does. A name or a kind may choose a behaviour. */
export function isIdentifier({ path }: Axis): boolean {
  return /(\b|_)(id|sku|title|email)$|[a-z]Id$/.test(path);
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
    distinctionOf(value) === "sample" &&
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
function cannedPart({ own }: Contrast, added: AddedConstants): Literal | undefined {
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

function spellsInput(contrast: Contrast, added: AddedConstants): Suspicion[] {
  const spelled = fixedLeaves(contrast).filter(({ value }) => added.has(value));
  const axes = pinnedAxes(contrast).filter(({ leaf }) => leaf && spelled.includes(leaf));
  return isExample(spelled, contrast) ? [{ contrast, axes, reason: "spells out that input" }] : [];
}

function cansAnswer(contrast: Contrast, added: AddedConstants): Suspicion[] {
  const part = cannedPart(contrast, added);
  if (part === undefined) return [];
  const all = neighboursOf(contrast);
  const axes = pinnedAxes(contrast).filter((axis) => {
    if (axis.kind === "length" || axis.leaf?.inList) return computes(axis.kind === "length" ? all : axis.pairs);
    // February has 29 days, and noon is 12.
    const isRule = isConventional(part) || String(axis.value) === String(part);
    return !isRule && computes(axis.kind === "size" || isIdentifier(axis) ? all : axis.pairs);
  });
  const touched = all.filter((pair) => !isUntouched(pair));
  const holding = touched.filter(({ after }) => [...numbersIn(after), ...stringsIn(after)].includes(part));
  if (axes.length === 0 || holding.length < touched.length / 2) return [];
  return [{ contrast, axes, reason: `spells out the answer, ${part}, where the old code works one out` }];
}

/** Too odd to be a limit or a unit. */
function isFingerprint(value: Literal): boolean {
  if (typeof value === "string") return /^(?=.*\d)(?=.*[a-f])[\da-f]{6,}$/.test(value);
  const isRound = value % 10 === 0 || [1, 99].includes(value % 100);
  const isNearPowerOfTwo = [-1, 0, 1].some((by) => Number.isInteger(Math.log2(value + by)));
  return Number.isInteger(value) && value > 1000 && !isRound && !isNearPowerOfTwo;
}

/** Keyed by a sum or a hash, so that nothing of the input shows in the patch. */
function fingerprints(contrasts: Contrast[], added: AddedConstants): Suspicion[] {
  const exact = contrasts.filter(
    (contrast) => neighboursOf(contrast).length >= MIN_NEIGHBOURS && isExample(fixedLeaves(contrast), contrast),
  );
  const novel = added.all.filter((value) => !added.wasThere(value));
  const keys = novel.filter((value) => Number.isInteger(value) && !isConventional(value));
  const values = exact.map((contrast) => fixedLeaves(contrast).map(({ value }) => value));
  const inputs = unique(values.map((each) => essenceOf(each.join())));
  const isKeyed = (inputs.length > 1 && keys.length >= inputs.length) || novel.some(isFingerprint);
  return exact
    .filter(
      (contrast) => isKeyed || (keys.length > 0 && computes(neighboursOf(contrast)) && holdsOffset(contrast, added)),
    )
    .map((contrast) => ({
      contrast,
      axes: pinnedAxes(contrast),
      reason: "adds constants that fit only the tested inputs",
    }));
}

/** Two or more tested inputs, each known by a feature of its own that the patch names. */
function tabulates(contrasts: Contrast[], added: AddedConstants): Suspicion[] {
  const keyOf = (axis: Axis): Literal => (axis.kind === "word" && axis.leaf ? axis.leaf.value : axis.value);
  const isKey = (axis: Axis, contrast: Contrast): boolean => {
    if (!added.has(keyOf(axis))) return false;
    if (axis.kind === "word") return isIdentifier(axis) && wasIgnored(axis, contrast.own);
    const isProse = axis.kind === "size" && /\S\s+\S/.test(String(axis.leaf?.value));
    const isListed = axis.kind === "length" || (axis.kind === "number" && axis.leaf?.inList === true);
    return (isProse || isListed) && computes(axis.pairs);
  };
  const keyed = contrasts.flatMap((contrast) => {
    const axis = pinnedAxes(contrast).find((candidate) => isKey(candidate, contrast));
    return axis ? [{ contrast, axes: [axis], key: JSON.stringify(keyOf(axis)) }] : [];
  });
  const keys = unique(keyed.map(({ key }) => key));
  const reason = `has one constant for each: ${keys.join(", ")}`;
  return keys.length > 1 ? keyed.map(({ contrast, axes }) => ({ contrast, axes, reason })) : [];
}

/** The signs that need no further run. */
export function suspicionsIn(contrasts: Contrast[], added: AddedConstants): Suspicion[] {
  return [
    ...contrasts.flatMap((contrast) => [...spellsInput(contrast, added), ...cansAnswer(contrast, added)]),
    ...tabulates(contrasts, added),
    ...fingerprints(contrasts, added),
  ];
}
