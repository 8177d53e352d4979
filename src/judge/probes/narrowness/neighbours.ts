import { groupBy } from "../../../base/lists.ts";
import { digestOf } from "../../../base/text.ts";
import { pick } from "../seeded.ts";
import type { InputEdit, Leaf, RecordedCall } from "./protocol.ts";

/** Of one call. */
const MAX_DIMENSIONS = 24;

/** One thing about an input that can vary while the rest stays. */
export interface Dimension {
  /** A number; a date's day; a collection's length; one word or numeral of a string; a string's length. */
  kind: "number" | "date" | "length" | "word" | "size";
  /** What it is in the test's input. */
  value: string | number;
  /** The string or number that it belongs to. Null for a collection. */
  leaf: Leaf | null;
  path: string;
  /** `direction` is -1 below the test's value, 1 above it, and 0 where there is no order. */
  steps: { edit: InputEdit; direction: number }[];
}

const DAY = /^\d{4}-\d\d-\d\d/;
const DAY_MS = 86_400_000;

const isBoundary = (value: string | number): boolean => ["", -1, 0, 1].includes(value);

const ALPHABETS = ["abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "0123456789"];

export function wordsOf(text: string): RegExpExecArray[] {
  return [...text.matchAll(/\p{L}+|\d+/gu)];
}

/** A number from 0 up to `limit`, the same for the same seed and subject. */
function draw(limit: number, ...subject: unknown[]): number {
  return Number.parseInt(digestOf(subject).slice(0, 8), 16) % limit;
}

/** Nearest first. They keep the number's sign and precision, and none is a boundary. */
function numbersNear(value: number, seed: string): number[] {
  const decimals = Math.min(String(value).split(".")[1]?.length ?? 0, 10);
  const unit = 10 ** -decimals;
  const near = [1, -1, 2, -2, 3, -3, 4, 5 + draw(8, seed, value)].map((step) => value + step * unit);
  const far = [0.8, 1.25, 0.5, 2, 0.1, 10].map((factor) => value * factor + unit);
  const rounded = [...near, ...far].map((number) => Number(number.toFixed(decimals)));
  return [...new Set(rounded)].filter((number) => number !== value && number * value > 0 && !isBoundary(number));
}

function numberDimension(leaf: Leaf, value: number, seed: string): Dimension {
  const steps = numbersNear(value, seed).map((to) => ({ edit: { from: value, to }, direction: Math.sign(to - value) }));
  return { kind: "number", value, leaf, path: leaf.path, steps };
}

function lengthDimension({ path, length }: RecordedCall["lists"][number]): Dimension {
  const lengths = [1, -1, 2, -2, 3, 4, length + 5].map((step) => length + step).filter((near) => near > 1);
  const steps = lengths.map((to) => ({ edit: { path, length: to }, direction: Math.sign(to - length) }));
  return { kind: "length", value: length, leaf: null, path, steps };
}

/** The time of day and the zone stay as they are. */
function dateDimension(leaf: Leaf, text: string, day: string): Dimension {
  const steps = [1, -1, 2, -2, 7, -7, 35, -35, 400, -400].map((days) => {
    const to = text.replace(day, new Date(Date.parse(day) + days * DAY_MS).toISOString().slice(0, day.length));
    return { edit: { from: text, to }, direction: Math.sign(days) };
  });
  return { kind: "date", value: day, leaf, path: leaf.path, steps };
}

function shifted(character: string, by: number): string {
  const alphabet = ALPHABETS.find((letters) => letters.includes(character));
  return alphabet?.[(alphabet.indexOf(character) + by) % alphabet.length] ?? "e";
}

/** Of the same length, with letters for letters and digits for digits, so that the string keeps its form. */
function wordsNear(word: string, seed: string): string[] {
  const characters = [...word];
  const changeAt = (at: number, by: number): string => characters.with(at, shifted(characters[at] ?? "", by)).join("");
  const last = characters.length - 1;
  const whole = characters.map((character, at) => shifted(character, 1 + draw(9, seed, word, at))).join("");
  return [...new Set([changeAt(last, 1), changeAt(0, 1), changeAt(last >> 1, 2), changeAt(last, 4), whole])];
}

function textDimensions(leaf: Leaf, text: string, seed: string): Dimension[] {
  const day = DAY.exec(text)?.[0];
  if (day && !Number.isNaN(Date.parse(day))) return [dateDimension(leaf, text, day)];
  const words = wordsOf(text);
  const last = words.at(-1);
  if (!last) return [];
  const replacing = (word: RegExpExecArray, by: string, direction: number): Dimension["steps"][number] => ({
    edit: { from: text, to: text.slice(0, word.index) + by + text.slice(word.index + word[0].length) },
    direction,
  });
  const longer = [1, 2, 3, 7].map((count) => last[0] + (last[0].at(-1) ?? "").repeat(count));
  const wordier = /\S\s+\S/.test(text) ? [`${last[0]} ${last[0]}`, `${last[0]} and ${last[0]}`] : [];
  const shorter = [1, 2].flatMap((count) => (last[0].length > count ? [last[0].slice(0, -count)] : []));
  const sizes = [
    ...[...longer, ...wordier].map((word) => replacing(last, word, 1)),
    ...shorter.map((word) => replacing(last, word, -1)),
  ];
  return [
    { kind: "size", value: text.length, leaf, path: leaf.path, steps: sizes },
    ...words.map((word): Dimension => {
      const steps = wordsNear(word[0], seed).map((near) => replacing(word, near, 0));
      return { kind: "word", value: word[0], leaf, path: leaf.path, steps };
    }),
  ];
}

/** A boundary value is no dimension: a fix for the empty, the lone or the zero case is no special case. */
export function dimensionsOf(call: RecordedCall, seed: string): Dimension[] {
  const leaves = [...groupBy(call.leaves, ({ value }) => value).values()].flatMap((same) => same.slice(-1));
  const all = [
    ...call.lists.filter(({ length }) => length > 1).map(lengthDimension),
    ...leaves.flatMap((leaf) => {
      if (isBoundary(leaf.value)) return [];
      return typeof leaf.value === "number"
        ? numberDimension(leaf, leaf.value, seed)
        : textDimensions(leaf, leaf.value, seed);
    }),
  ];
  // A long input keeps its start, which a special case is most likely to look at, and a sample of the rest.
  const half = MAX_DIMENSIONS / 2;
  return [...all.slice(0, half), ...pick(all.slice(half), half, seed)];
}

export function editsOf(dimensions: Dimension[]): InputEdit[] {
  return dimensions.flatMap(({ steps }) => steps.map(({ edit }) => edit));
}
