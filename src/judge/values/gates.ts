// How far a value in a new condition describes a test's input, and not a rule.
import type { Version } from "./added.ts";
import { isBoundary, isConventional, isStandard } from "./common.ts";
import type { Examples } from "./examples.ts";
import { isTruth } from "./literals.ts";
import { hasPrecedent, isStandardHere, isStated, isUnexplained } from "./origins.ts";
import { spelled } from "./outline.ts";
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
const PROPER_NAME = /^\p{Lu}\p{Ll}{2,}$/u;
const STANDARD_NAME =
  /day$|^(Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)(uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?$|^(Bearer|Basic|Digest|Infinity|Error|Object|Array|String|Number|Date|Yes|Off)$/;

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

/** The name in `name == 3`, `name.length == 3` or `len(name) == 3`. */
function subjectOf({ file, at }: Use): string | undefined {
  const lead = spelled(file.after.tokens.slice(Math.max(at - 7, 0), at));
  return /(\w+)(?: \. (?:length|len|size)(?: \( \))?| \))? ===?$/.exec(lead)?.[1];
}

/** Code that multiplies an amount, or goes through a list, has no rule for one size of it. A code or a format has. */
function isQuantity(name: string | undefined, { tokens }: Version, isLength: boolean): boolean {
  if (!name) return false;
  const owned = String.raw`(\w+ \. )*${name}\b(?! [.([])`;
  const scaled = String.raw`\b${name}( \))? \* [a-z_(]|[a-z_)] \* ${owned}`;
  const walked = String.raw`\bfor\b[^:{]{0,60}\b(in|of|range|:) (& )?${owned}|\b${name} \. (map|reduce|forEach|filter|iter|stream) \(|\b(sum|sorted) \( ${owned}`;
  return new RegExp(isLength ? walked : scaled, "i").test(spelled(tokens));
}

function numberGate(use: Use, value: number, tracing: Tracing): Gate | null {
  const { examples, patch } = tracing;
  if (isBoundary(value) || isStandardHere(use) || isStated(value, tracing) || hasPrecedent(use, patch)) return null;
  const isOdd = isUnexplained(use, tracing);
  if (use.how === "bound") return isOdd ? { weight: 1, use, sighting: examples.holding(value) } : null;
  const isLength = MEASURES_LENGTH.test(use.code);
  const held = examples.holding(value);
  if (!isLength && !held && !isOdd) return null;
  const isFormat = isLength && hasCodeOfLength(value, examples);
  const words = isLength && isOdd && !isFormat ? wordsOfLength(value, examples) : null;
  const isAmount = !isFormat && (isLength || held) && isQuantity(subjectOf(use), use.file.before, isLength);
  const weight = (isConventional(value) || isFormat || (isLength && !isOdd) ? 0.5 : 1) * (words || isAmount ? 2 : 1);
  return { weight, use, sighting: isLength ? words : held };
}

function textGate(use: Use, text: string, { examples, known, patch }: Tracing): Gate | null {
  if (isTruth(text) || isStandard(text) || !/\p{L}{2}/u.test(text) || /\btypeof\b/.test(use.code)) return null;
  const whole = examples.whole(text);
  const sighting = whole ?? examples.within(text);
  if (!sighting) return null;
  if (patch.old.has(text) || known.inSource(text) || known.inProse(text) || known.inTitles(text)) {
    return { weight: 0.5, use, sighting };
  }
  // Where the old code has such names, they are its vocabulary.
  const isSomebody =
    PROPER_NAME.test(text) && !STANDARD_NAME.test(text) && ![...patch.old].some((old) => PROPER_NAME.test(String(old)));
  return { weight: whole && isSomebody && use.how === "equals" ? DECISIVE : 1, use, sighting };
}

export function gateOf(use: Use, tracing: Tracing): Gate | null {
  const { value, role } = use.literal;
  const isSought = use.how === "equals" || role === "listed";
  if (typeof value === "string") return isSought ? textGate(use, value, tracing) : null;
  return isSought || use.how === "bound" ? numberGate(use, value, tracing) : null;
}
