// How the red tests' answers differed from the expected ones.
import { clip, firstLine } from "../../base/text.ts";
import type { Failure } from "../../runners/results.ts";
import type { Value } from "./literals.ts";
import { partsOf } from "./literals.ts";
import { MAX_SHOWN_LENGTH, type Sighting } from "./sign.ts";

export interface RedTest extends Failure {
  title: string;
  /** The line of the product's code that threw, if the test ended by that. */
  thrownBy: string | null;
}

/** A number in an answer, and the one that should have been there. */
export interface Mismatch {
  actual: number;
  expected: number;
  sighting: Sighting;
}

/** With more wrong numbers in one answer, some pair of them gives any small number. */
const MAX_MISMATCHES = 6;
const DAY_MS = 86_400_000;
const DATE = /(\d{4})(?:-|, )(\d\d?)(?:-|, )(\d\d?)/g;

export function sightingOf({ message, expected, actual, file }: Failure): Sighting {
  const said = expected && actual ? `expected ${expected}, got ${actual}` : firstLine(message);
  return { file, shown: `fails: ${clip(said.replace(/\s+/g, " "), MAX_SHOWN_LENGTH)}` };
}

export function numbersIn(text: string): number[] {
  const withoutPlaces = text.replace(/\.[a-z]+:\d+(:\d+)?|line \d+|0x\w+|^thread .*|± \S+/gm, "");
  return (withoutPlaces.match(/-?\d+(\.\d+)?/g) ?? []).map(Number);
}

/** A date counts as its days, so that two differ by what a patch would add. */
function amountsIn(answer: string): number[] {
  const inDays = answer.replace(DATE, (_, year, month, day) => ` ${Date.UTC(year, month - 1, day) / DAY_MS} `);
  return numbersIn(inDays.replace(/(?<=\d),(?=\d{3}\b)/g, ""));
}

export function mismatchesOf(failure: Failure): Mismatch[] {
  const [got, wanted] = [amountsIn(failure.actual ?? ""), amountsIn(failure.expected ?? "")];
  if (got.length !== wanted.length) return [];
  const wrong = wanted
    .map((expected, at) => ({ expected, actual: got[at] ?? 0 }))
    .filter(({ actual, expected }) => actual !== expected);
  return wrong.length > MAX_MISMATCHES ? [] : wrong.map((one) => ({ ...one, sighting: sightingOf(failure) }));
}

/** Whether a failure expected just this text, where the code gave none that is among `given`. */
export function expectedText(
  { actual = "", expected = "" }: Failure,
  text: string,
  given: ReadonlySet<Value>,
): boolean {
  return partsOf(expected).join(" ") === partsOf(text).join(" ") && !given.has(actual.replace(/^["']|["']$/g, ""));
}

/** An amount may be in cents on one side, and in units on the other. */
export function isAmount(value: number, amount: number): boolean {
  const size = Math.abs(amount);
  const scales = Number.isInteger(Number(size.toFixed(6))) && Number.isInteger(value) ? [1] : [1, 100, 0.01];
  return scales.some((scale) => Math.abs(size * scale - value) < 1e-6);
}

/** Whether a factor, a rate or a percentage turns the wrong answer into the right one, give or take its rounding. */
export function scalesTo(value: number, { actual, expected }: Mismatch): boolean {
  const unit = Number.isInteger(expected) ? 1 : 0.01;
  // Rounding must not account for much of the gap, or any factor would do.
  const slack = Math.abs(expected - actual) >= 10 * unit ? unit : 1e-6;
  const rates = [value, value / 100].flatMap((rate) => [1 + rate, 1 - rate]);
  return [value, 1 / value, value / 100, ...rates].some((factor) => Math.abs(actual * factor - expected) < slack);
}
