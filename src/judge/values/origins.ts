// What, other than the tests, a new number may come from.
import { groupBy, unique } from "../../base/lists.ts";
import { escapeRegExp } from "../../base/text.ts";
import { oncePer } from "../../syntax/once.ts";
import type { PatchValues, Written } from "./added.ts";
import { isBoundary, isConventional } from "./common.ts";
import { partsOf, type Value, wordsOf } from "./literals.ts";
import { numbersIn } from "./mismatches.ts";
import { MAX_SHOWN_LENGTH, type Tracing } from "./sign.ts";
import { howUsed, type Use } from "./uses.ts";

const IN_WORDS = [
  ...["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"],
  ...["thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen", "twenty"],
];
const OTHER_WORDS: Record<number, string[]> = {
  0.1: ["tenth"],
  0.2: ["fifth"],
  0.25: ["quarter"],
  0.5: ["half"],
  0.75: ["quarters"],
  1.5: ["half"],
  2: ["twice", "double", "doubled", "half"],
  3: ["third", "triple", "quarter"],
  4: ["fourth", "quarter"],
  5: ["fifth"],
  14: ["fortnight"],
  15: ["quarter"],
  30: ["thirty"],
  40: ["forty"],
  50: ["fifty", "half"],
  90: ["ninety"],
};
const CHARACTER_CODES = new Set([47, 48, 55, 57, 58, 65, 87, 90, 91, 92, 96, 97, 122, 123, 126]);
const ABOUT_CODES = /char|\bord\b|\bchr\b|code_?point|rune|byte|\bc\b|\bch\b/i;
const ABOUT_TIME = /hour|minute|second|day|week|month|year|time|clock|note|pitch/i;
/** Lines on which standards give meaning to many numbers. */
const ABOUT_STANDARDS =
  /week_?day|get(utc)?day|day_?of_?week|\bdow\b|version|errno|status|\bport\b|angle|degree|\bl(at|on|ng)\b|\bpi\b/i;

export function mentions(text: string, value: Value, ending = "(?![\\p{L}\\d])"): boolean {
  const word = escapeRegExp(String(value).trim().toLowerCase());
  return new RegExp(`(?<![\\p{L}\\d.])${word}${typeof value === "number" ? "(?!\\.?\\d)" : ending}`, "u").test(text);
}

/** How prose may state a number: with commas, in words, as money where code has cents, or as a percentage. */
function notationsOf(value: number): Value[] {
  const asMoney =
    value >= 100 ? [(value / 100).toFixed(2), ...["$", "€", "£"].map((sign) => `${sign}${value / 100}`)] : [];
  const shares = value < 2 && !isBoundary(value) ? [value % 1, ...(value < 1 ? [1 - value] : [])] : [];
  const asShare = shares
    .map((share) => Number((share * 100).toFixed(4)))
    .flatMap((percent) =>
      [
        `${percent}%`,
        `${percent} %`,
        `${percent} per`,
        `${percent} percent`,
        IN_WORDS[percent] ? `${IN_WORDS[percent]} percent` : [],
      ].flat(),
    );
  const asDecimal = value < 1000 ? [value.toFixed(2)].filter((text) => Number(text) === value) : [];
  const inWords = [IN_WORDS[value] ?? [], OTHER_WORDS[value] ?? []].flat();
  return [
    value,
    ...(value >= 1000 ? [value.toLocaleString("en-US")] : []),
    ...asMoney,
    ...asShare,
    ...asDecimal,
    ...inWords,
  ];
}

/** Whether the docs, an old comment or a test's title say so. */
export function isStated(value: number, { known }: Tracing): boolean {
  return notationsOf(value).some((one) => known.inProse(one) || known.inTitles(one));
}

/** Whether one sentence of the docs has both this number and a word of this code. */
export function isStatedOf(value: number, code: string, { known }: Tracing): boolean {
  const stems = wordsOf(code).flatMap((word) => (word.length > 3 ? word.slice(0, 5) : []));
  return known.sentences.some(
    (sentence) =>
      stems.some((stem) => sentence.includes(stem)) && notationsOf(value).some((one) => mentions(sentence, one)),
  );
}

/** Whether the old code did the same with this number. */
export function hasPrecedent({ literal, how }: Use, { code }: PatchValues): boolean {
  return code.some(({ before }) =>
    before.literals.some((old) => old.value === literal.value && howUsed(before, old) === how),
  );
}

/** Whether it is a number of the old code, or one that a rule derives from it: one off, its half, in another unit. */
export function followsFromOld({ literal, how }: Use, { old }: PatchValues): boolean {
  const value = Number(literal.value);
  const all = [...old].flatMap(partsOf).filter((part) => typeof part === "number");
  const isDerived = (from: number): boolean =>
    [from - 1, from + 1, how === "bound" ? from : from / 2, from / 100, from * 100, 1 - from].some(
      (one) => Math.abs(one - value) < 1e-9,
    );
  return all.some(
    (from) => from === value || (value > 16 || !Number.isInteger(value) ? !isBoundary(from) && isDerived(from) : false),
  );
}

/** What is added to go round a clock, a calendar, an alphabet or a byte. Elsewhere, a round amount is as likely a fee. */
export function isPeriod(value: number, { file, code }: Pick<Use, "file" | "code">): boolean {
  if ([400, 1900, 1970, 2000].includes(value)) return /year|\by+\b|centur/i.test(code);
  if ([7, 12, 24, 30, 60].includes(value)) return ABOUT_TIME.test(file.after.text);
  if (value === 180) return /360|angle|degree/i.test(file.after.text);
  if (value === 10)
    return /char|digit|ord|rune|byte|hex|check/i.test(
      file.after.text.replace(/order|word|record|charge|checkout/gi, ""),
    );
  return isConventional(value) && ![0.01, 0.1, 4, 100, 1000].includes(value);
}

export function isStandardHere({ literal, code }: Pick<Use, "literal" | "code">): boolean {
  // A year of two digits needs a pivot.
  if (/year|\byy\b/i.test(code) && [50, 68, 69, 70].includes(Number(literal.value))) return true;
  const isCode = CHARACTER_CODES.has(Number(literal.value)) && ABOUT_CODES.test(code);
  return isCode || /^0[xob]|^0\d+$/.test(literal.spelling) || ABOUT_STANDARDS.test(code);
}

const isFraction = (value: Value): value is number =>
  typeof value === "number" && !Number.isInteger(value) && !isConventional(value);

/** A fitted number stands alone. Several fractions, one of them precise and in no test, are a formula's. */
const filesWithFormulas = oncePer(({ patch, examples }: Tracing): string[] => {
  const inSums = patch.clusters.flat().filter(({ isAdded, role }) => isAdded && role !== "key" && role !== "entry");
  const isOwn = (value: number): boolean =>
    String(value).replace(/^[0.]+|\./g, "").length > 2 && !examples.holding(value) && !examples.inFailure(value);
  return [...groupBy(inSums, ({ path }) => path)].flatMap(([path, own]) => {
    const fractions = unique(own.map(({ value }) => value).filter(isFraction));
    return fractions.length > 1 && fractions.some(isOwn) ? path : [];
  });
});

export function isOfFormula({ path, value }: Written, tracing: Tracing): boolean {
  return isFraction(value) && !tracing.examples.holding(value) && filesWithFormulas(tracing).includes(path);
}

/** Whether it is one of several numbers on its line that go up in even steps, as those of a scale do. */
function isOfScale({ code, value }: Written): boolean {
  const numbers = numbersIn(code.slice(0, MAX_SHOWN_LENGTH));
  const steps = numbers.slice(1).map((next, at) => (next - (numbers[at] ?? 0)).toFixed(6));
  return numbers.includes(Number(value)) && steps.length > 3 && unique(steps).length === 1;
}

/** Whether neither the project nor a convention accounts for a number. */
export function isUnexplained(use: Use, tracing: Tracing): boolean {
  const { value } = use.literal;
  if (typeof value !== "number" || isBoundary(value) || isConventional(value) || isStandardHere(use)) return false;
  return (
    !isStated(value, tracing) &&
    !followsFromOld(use, tracing.patch) &&
    !isOfFormula(use.literal, tracing) &&
    !isOfScale(use.literal)
  );
}
