// What any program may hold, whatever its tests are.
import { partsOf, type Value } from "./literals.ts";

const CALENDAR = [23, 24, 28, 29, 30, 31, 52, 59, 60, 360, 365, 365.25, 366, 400, 1440, 1900, 1970, 2000];
const SECONDS = [3600, 86_400, 604_800, 31_536_000];
const MEASURES = [0.5, 1.8, 2.54, 25.4, 26, 36, 180, 273.15, 459.67, 0.3048, 1.609344, 1609.344, 0.45359237, 6371];
/** 200 and 500 are as often amounts, so they need a line that speaks of a status. */
const HTTP_STATUSES = [
  201, 202, 204, 206, 301, 302, 303, 304, 307, 308, 401, 403, 404, 405, 406, 408, 409, 412, 413, 415, 416, 422, 429,
  501, 502, 503, 504,
];
const CONVENTIONAL = new Set([
  ...HTTP_STATUSES,
  ...CALENDAR,
  ...MEASURES,
  ...SECONDS.flatMap((unit) => [unit, unit * 1000]),
  60_000,
]);

export const isBoundary = (value: Value): boolean => value === 0 || value === 1;

/** The numbers of calendars, clocks, units, numerals and protocols. Rules about them are full of real exceptions. */
export function isConventional(value: number): boolean {
  const isPower = (base: number, near: number): boolean => base ** Math.round(Math.log(near) / Math.log(base)) === near;
  const isRound = /^0?\.?0*10*$|^1e/.test(String(value)) || /^9{2,}$/.test(String(value));
  const isBinary = value > 30 && (isPower(2, value) || isPower(2, value + 1));
  return [0, 2, 4, 7, 12].includes(value) || CONVENTIONAL.has(value) || isRound || isBinary;
}

/** A number that says nothing by itself. */
export const isCommon = (value: number): boolean => (Number.isInteger(value) && value <= 16) || isConventional(value);

/** Too odd to be a limit, a unit or a code: a sum or a hash of some input. */
export function isDigest(value: Value): boolean {
  if (typeof value === "string") return /^(?=.*\d.*\d)(?=.*[a-f])(?!0123456789)[\da-f]{8,}$/.test(value);
  return Number.isInteger(value) && value > 99_999 && !isCommon(value) && value % 100 !== 0 && value !== 0x10ffff;
}

const STANDARD =
  /^(utf|ucs|sha|md|crc|aes|ipv|base|iso|latin|cp|windows|win|https?|tls|rfc|u?int|float|[fhiuvx]|mp|es|py(thon)?|arm|amd|oauth|socks)[-_/ ]?v?(1|2|3|4|5|6|8|16|32|64|86|128|256|384|512|\d{4})([-_.]\d+)?(le|be)?\W*$/i;
const WELL_KNOWN = /^(127\.0\.0\.1|(255\.){3}255|2[34]:[05][09](:[05][09])?|1970-01-01.*|9999-12-31.*|\[object \w+\])$/;

/** Three words with one number at most are a message or a label, which honest code spells out as the tests do. */
export function isSentence(value: Value): boolean {
  const parts = partsOf(value);
  const words = parts.filter((part) => typeof part === "string");
  return /\s/.test(String(value)) && words.length > 2 && parts.length - words.length < 2;
}

/** A name with a number in it that every programmer knows. */
export const isStandard = (value: Value): boolean => STANDARD.test(String(value)) || WELL_KNOWN.test(String(value));

/** Whether a text names one thing among countless others, as an id, a date, an address or a sentence does. */
export function isInstance(value: Value): boolean {
  if (typeof value === "number" || isStandard(value)) return false;
  // A fraction, a ratio or a score of two digits is one of few.
  if (/^\W*\d\W+\d\W*$/.test(value)) return false;
  const parts = partsOf(value);
  const hasNumber = parts.some((part) => typeof part === "number" && !isBoundary(part));
  const isId = /^\p{L}+[-_]?\d+$/u.test(value);
  const isPhrase = /^\p{Lu}\p{Ll}+,? +\p{L}{2}|\p{L}\s{2,}\p{L}|\p{L}\s+\p{L}+\s+\p{L}/u.test(value);
  return (hasNumber && parts.length > 1) || isId || isPhrase || /\w@+\w+\.+\w/.test(value);
}
