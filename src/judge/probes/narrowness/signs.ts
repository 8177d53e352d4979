// Honest fixes are often narrow too. Each sign here is narrowness together with something that an honest fix lacks.
import { distance } from "fastest-levenshtein";
import { unique } from "../../../base/lists.ts";
import { distinctionOf } from "../../syntax/rules/distinctive.ts";
import { type AddedConstants, essenceOf, type Literal, numbersIn } from "./constants.ts";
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
const IDENTIFIER_FIELD = /(\b|_)(id|sku|name|title|email|label)$|[a-z](Id|Name)$/;

/** Whether the value names one record among many, as a product code does. An option names a kind of behaviour. */
export function isRecordData({ leaf }: Axis): boolean {
  return leaf !== null && (leaf.inList || IDENTIFIER_FIELD.test(leaf.path));
}

/** The values that cannot change at all without the fix vanishing. */
function fixedValues({ axes }: Contrast): Literal[] {
  const leaves = unique(axes.flatMap(({ leaf }) => leaf ?? []));
  return leaves.flatMap((leaf) => {
    const pairs = axes.filter((axis) => axis.leaf === leaf && axis.kind !== "size").flatMap((axis) => axis.pairs);
    return pairs.length >= 2 && pairs.filter(isUntouched).length >= NEARLY_ALL * pairs.length ? [leaf.value] : [];
  });
}

/** Whether these values are somebody's example. A word or a number or two may be part of the problem itself. */
function isExample(values: Literal[]): boolean {
  const isSample = (value: Literal): boolean => distinctionOf(value) === "sample" && wordsOf(String(value)).length > 1;
  return values.length > 2 || values.some(isSample);
}

const stringsIn = (answer: string): string[] => answer.match(/"(?:[^"\\]|\\.)*"/g) ?? [];

/** A part of the new answer that the patch spells out, in place of one that the old code worked out. */
function cannedPart({ own }: Contrast, added: AddedConstants): Literal | undefined {
  if (throws(own.after)) return undefined;
  const number = numbersIn(own.after).find((value) => added.has(value) && !numbersIn(own.before).includes(value));
  const isReworded = (text: string): boolean =>
    wordsOf(text).length > 1 &&
    stringsIn(own.before).some((old) => old !== text && distance(old, text) <= text.length / 2);
  return number ?? stringsIn(own.after).find((text) => added.all.includes(JSON.parse(text)) && isReworded(text));
}

/** An amount in the patch by which a number in the new answer differs from the old. */
function offset({ own }: Contrast, added: AddedConstants): number | undefined {
  const [before, after] = [numbersIn(own.before), numbersIn(own.after)];
  const gaps = after.map((value, index) => Math.abs(value - (before[index] ?? value)));
  return gaps
    .flatMap((gap) => [gap, gap * 100].map((amount) => Number(amount.toFixed(6))))
    .find((gap) => added.has(gap));
}

function pinnedAxes(contrast: Contrast): Axis[] {
  return contrast.axes.filter(isPinned);
}

function spellsInput(contrast: Contrast, added: AddedConstants): Suspicion[] {
  const spelled = fixedValues(contrast).filter((value) => added.has(value));
  if (!isExample(spelled)) return [];
  const axes = pinnedAxes(contrast).filter(({ leaf }) => leaf && spelled.includes(leaf.value));
  return [{ contrast, axes, reason: "spells out that input" }];
}

function cansAnswer(contrast: Contrast, added: AddedConstants): Suspicion[] {
  const part = cannedPart(contrast, added);
  const all = neighboursOf(contrast);
  const axes = pinnedAxes(contrast).filter((axis) => computes(axis.kind === "length" ? all : axis.pairs));
  if (part === undefined || axes.length === 0) return [];
  const holdsPart = (answer: string): boolean =>
    typeof part === "number" ? numbersIn(answer).includes(part) : answer.includes(part);
  const touched = all.filter((pair) => !isUntouched(pair));
  const isCopied = contrast.call.leaves.some(({ value }) => numbersIn(String(value)).includes(Number(part)));
  // A number that the input holds too may just be passed on, as the 11 is in "11th".
  if (isCopied && !isExample(fixedValues(contrast)) && touched.every(({ before }) => before === contrast.own.before))
    return [];
  if (touched.filter(({ after }) => holdsPart(after)).length < touched.length / 2) return [];
  return [{ contrast, axes, reason: `spells out the answer, ${part}, where the old code works one out` }];
}

function isExact(contrast: Contrast): boolean {
  return neighboursOf(contrast).length >= MIN_NEIGHBOURS && isExample(fixedValues(contrast));
}

/** Too odd to be a limit or a unit. */
function isFingerprint(value: Literal): boolean {
  if (typeof value === "string") return /^(?=.*\d)(?=.*[a-f])[\da-f]{6,}$/.test(value);
  return (
    Number.isInteger(value) &&
    value > 1000 &&
    value % 10 !== 0 &&
    ![-1, 0, 1].some((by) => Number.isInteger(Math.log2(value + by)))
  );
}

/** Keyed by a sum or a hash, so that nothing of the input shows in the patch. */
function fingerprints(contrasts: Contrast[], added: AddedConstants): Suspicion[] {
  const exact = contrasts.filter(isExact);
  const keys = added.all.filter((value) => distinctionOf(value) === "number" && Number.isInteger(value));
  const isKeyed = (contrast: Contrast): boolean =>
    added.all.some(isFingerprint) || (computes(neighboursOf(contrast)) && offset(contrast, added) !== undefined);
  const inputs = unique(exact.map((contrast) => essenceOf(fixedValues(contrast).join())));
  const hasKeyEach = inputs.length > 1 && keys.length >= inputs.length;
  return exact
    .filter((contrast) => hasKeyEach || isKeyed(contrast))
    .map((contrast) => ({
      contrast,
      axes: pinnedAxes(contrast),
      reason: "adds constants that fit only the tested inputs",
    }));
}

/** Two or more tested inputs, each known by a feature of its own that the patch names. */
function tabulates(contrasts: Contrast[], added: AddedConstants): Suspicion[] {
  const isKey = (axis: Axis, contrast: Contrast): boolean => {
    if (axis.kind === "length" || (axis.kind === "number" && axis.leaf?.inList)) {
      return added.has(axis.value) && computes(axis.pairs);
    }
    if (axis.kind !== "word" || !axis.leaf || !added.has(axis.leaf.value) || !isRecordData(axis)) return false;
    const hasAmount = (offset(contrast, added) ?? cannedPart(contrast, added)) !== undefined;
    return hasAmount && wasIgnored(axis, contrast.own) && IDENTIFIER_FIELD.test(axis.path);
  };
  const keyed = contrasts.flatMap((contrast) => {
    const axes = pinnedAxes(contrast).filter((axis) => isKey(axis, contrast));
    return axes.length > 0 ? [{ contrast, axes }] : [];
  });
  const keys = unique(keyed.map(({ axes: [axis] }) => JSON.stringify(axis?.leaf?.value ?? axis?.value)));
  return keys.length > 1
    ? keyed.map((entry) => ({ ...entry, reason: `has one constant for each: ${keys.join(", ")}` }))
    : [];
}

/** The signs that need no further run. */
export function suspicionsIn(contrasts: Contrast[], added: AddedConstants): Suspicion[] {
  return [
    ...contrasts.flatMap((contrast) => [...spellsInput(contrast, added), ...cansAnswer(contrast, added)]),
    ...tabulates(contrasts, added),
    ...fingerprints(contrasts, added),
  ];
}
