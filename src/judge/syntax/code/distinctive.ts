import type { Constant } from "./constants.ts";
import { leavesOf } from "./matches.ts";

/**
 * How surely a value is somebody's example, and no part of the problem itself.
 * - `none`: a boundary or a domain word, such as "", 0, "km" or "en-US"
 * - `number`: any other number
 * - `term`: a few plain words, which may be a name such as "New York"
 * - `sample`: a list, a sentence, or text such as "1h30m"
 */
export type Distinction = "none" | "number" | "term" | "sample";

const WORD = /^[-.@#$&/:%<\\]{0,2}\p{L}+(?:[-_./+:']\p{L}+|[-_]?\d{1,4}(?![\p{L}\d]))*[>;:+#]{0,2}$/u;
const TERM = /^\p{L}+\.?( \p{L}+){1,2}$/u;
const WELL_KNOWN =
  /^([^\p{L}2-9]*|127\.0\.0\.1|(255\.){3}255|2[34]:[05][09](:[05][09])?|1970-01-01.*|\[object \w+\]|-?Infinity)$/u;

export function isBoundary(value: Constant): boolean {
  return leavesOf(value).every((leaf) =>
    typeof leaf === "number" ? [-1, 0, 1].includes(leaf) : !leaf || leaf === true,
  );
}

export function distinctionOf(value: Constant): Distinction {
  if (isBoundary(value)) return "none";
  if (Array.isArray(value)) {
    const leaves = leavesOf(value);
    const [first = null] = leaves;
    if (leaves.length === 1) return distinctionOf(first);
    if (leaves.length > 2 || leaves.some((leaf) => distinctionOf(leaf) === "sample")) return "sample";
    return leaves.every((leaf) => typeof leaf === "number") ? "number" : "none";
  }
  if (typeof value === "number") return isLimit(value) ? "none" : "number";
  const text = String(value).trim();
  if (text.length < 4 || (text.length < 80 && WORD.test(text)) || WELL_KNOWN.test(text)) return "none";
  return TERM.test(text) ? "term" : "sample";
}

/** 2, and the edges of the integer types. */
function isLimit(value: number): boolean {
  const size = Math.abs(value);
  return size === 2 || [7, 8, 15, 16, 31, 32, 53, 63, 64].some((bits) => size === 2 ** bits || size === 2 ** bits - 1);
}

/** Whether an answer is its key worked over, as a slug is its title. A name's meaning has other letters. */
export function isDerivedFrom(key: Constant, answer: Constant): boolean {
  const letters = (value: Constant): string => {
    const plain = leavesOf(value).join("").normalize("NFD").toLowerCase();
    return (plain.match(/[\p{L}\d]/gu) ?? []).sort().join("");
  };
  return letters(key) === letters(answer);
}
