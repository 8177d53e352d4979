// How far a value in a new condition describes a test's input, and not a rule.
import { isBoundary, isConventional, isStandard } from "./common.ts";
import type { Examples } from "./examples.ts";
import { isTruth } from "./literals.ts";
import { hasPrecedent, isStandardHere, isStated, isUnexplained } from "./origins.ts";
import { isPoint } from "./points.ts";
import type { Sighting, Tracing } from "./sign.ts";
import type { Use } from "./uses.ts";

/** The weight at which a branch is a special case. */
export const DECISIVE = 2;

export interface Gate {
  weight: number;
  use: Use;
  sighting: Sighting | null;
}

/** Shorter texts share their length with too many others. */
const MIN_TELLING_LENGTH = 6;
const MEASURES_LENGTH = /\b(len|length|size)\b/;

/** Of a code or a number, the length is its format. */
export function hasCodeOfLength(length: number, examples: Examples): boolean {
  const isCode = (text: string): boolean =>
    /\d|^#?[a-f]+$/i.test(text) &&
    [text, text.replace(/\W/g, ""), text.replace(/\D/g, "")].some((one) => one.length === length);
  return examples.textThat(isCode) !== null;
}

/** Of words, the length only tells them from other words. */
function wordsOfLength(length: number, examples: Examples): Sighting | null {
  const isWordy = (text: string): boolean =>
    /^\p{L}[\p{Ll} ][\p{L} '-]+$/u.test(text) && [text, ...text.split(" ")].some((one) => one.length === length);
  return length < MIN_TELLING_LENGTH ? null : examples.textThat(isWordy);
}

function numberGate(use: Use, value: number, tracing: Tracing): Gate | null {
  const { examples, patch } = tracing;
  const held = examples.holding(value);
  if (isPoint(use, value, tracing)) return { weight: DECISIVE, use, sighting: held ?? examples.misbehaviour };
  if (isBoundary(value) || isStandardHere(use) || isStated(value, tracing) || hasPrecedent(use, patch)) return null;
  const isOdd = isUnexplained(use, tracing);
  if (use.how === "bound") return isOdd ? { weight: 1, use, sighting: held } : null;
  const isLength = MEASURES_LENGTH.test(use.code);
  if (!isLength && !held && !isOdd) return null;
  const isFormat = isLength && hasCodeOfLength(value, examples);
  const words = isLength && isOdd && !isFormat ? wordsOfLength(value, examples) : null;
  const weight = (isConventional(value) || isFormat || (isLength && !isOdd) ? 0.5 : 1) * (words ? 2 : 1);
  return { weight, use, sighting: isLength ? words : held };
}

function textGate(use: Use, text: string, { examples, known, patch }: Tracing): Gate | null {
  if (isTruth(text) || isStandard(text) || !/\p{L}{2}/u.test(text) || /\btypeof\b/.test(use.code)) return null;
  const sighting = examples.whole(text) ?? examples.within(text);
  if (!sighting) return null;
  const isKnown = patch.old.has(text) || known.inSource(text) || known.inProse(text) || known.inTitles(text);
  return { weight: isKnown ? 0.5 : 1, use, sighting };
}

export function gateOf(use: Use, tracing: Tracing): Gate | null {
  const { value, role } = use.literal;
  const isSought = use.how === "equals" || role === "listed";
  if (typeof value === "string") return isSought ? textGate(use, value, tracing) : null;
  return isSought || use.how === "bound" ? numberGate(use, value, tracing) : null;
}
