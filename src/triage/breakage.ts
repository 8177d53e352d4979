import { clip } from "../base/text.ts";
import type { Miss, PassNotes, TestNotes } from "../runners/playwright/runtime/locator-notes.ts";
import type { TestResult } from "../runners/results.ts";
import { linesOfValue, staleSignOf } from "./signs.ts";

const MAX_SHOWN_LENGTH = 200;

/** What a program prints where a value or a translation is missing. */
const MISSING_VALUE =
  /(?<![\w-])(undefined|NaN)(?![\w-])|\[object \w+\]|Invalid Date|translation missing|\[missing ["'].*translation\]|\?{2,}[\w.]+\?{2,}|\{\{ *[\w.]+ *\}\}/g;
const TRANSLATION_KEY = /^(\w+:)?[a-z][\w-]+(\.[a-zA-Z][\w-]*)+$|^[A-Z]{2,}(_[A-Z]{2,})+$/;
const HOST_OR_FILE =
  /\.(com|org|net|io|dev|app|co|eu|de|uk|fr|test|invalid|pdf|csv|txt|md|png|jpe?g|svg|zip|html?|[jt]sx?|json|xml|xlsx?|docx?)$/i;

/** What is known of a browser test's page. */
export interface PageEvidence {
  notes?: TestNotes;
  /** Playwright's own outline of it, which a report has even without our notes. */
  outline?: string;
}

const isRawKey = (text: string): boolean => TRANSLATION_KEY.test(text) && !HOST_OR_FILE.test(text);

/** The piece of a text that shows it to be broken, unless the old text had it too. */
export function brokenPartOf(text: string, old = ""): string | null {
  const [now = "", before = ""] = [text, old].map((each) => each.trim().replace(/^(["'])(.*)\1$/, "$2"));
  if (isRawKey(now) && !isRawKey(before)) return now;
  return now.match(MISSING_VALUE)?.find((part) => !before.includes(part)) ?? null;
}

/** A snapshot prints a new optional field as `undefined`, which breaks nothing. */
function brokenValue({ failure }: TestResult): string | null {
  const { expected, actual } = failure ?? {};
  if (expected === undefined || actual === undefined) return null;
  const known = linesOfValue(actual)
    .join("\n")
    .replace(/^\s*("?\w+"?): undefined,?$/gm, (line, key) => (expected.includes(key) ? line : ""));
  const part = brokenPartOf(known, expected);
  return part && `The product gives ${part}, where the test expects something else.`;
}

/** Among the elements of the role that the locator wants, one that was not on the page when the test passed. */
function brokenName({ link, selector, elements }: Miss, { sightings }: PassNotes): string | undefined {
  const seen = sightings.flatMap(({ matched, beside, elsewhere }) => [
    ...[...matched, ...beside].map(({ name }) => name),
    ...elsewhere,
  ]);
  const old = sightings.find((sighting) => sighting.selector === selector)?.matched[0];
  const role = old?.role ?? /^internal:role=([a-z]+)/.exec(link)?.[1];
  return elements
    .filter((element) => element.isVisible && element.namedBy !== "parts" && element.role === (role ?? element.role))
    .map(({ name }) => name)
    .find((name) => !seen.includes(name) && brokenPartOf(name, old?.name ?? link));
}

/** Without notes, the outline of the page is searched for the role that a stale locator asks for. */
function brokenInOutline(test: TestResult, outline: string): string | undefined {
  const subject = staleSignOf(test)?.subject ?? "";
  const role = [...subject.matchAll(/getByRole\('(\w+)'/g)].at(-1)?.[1];
  const names = [...outline.matchAll(/^\s*- '?(\w+) "(.*?)"/gm)].flatMap(([, each, name = ""]) =>
    each === role ? name : [],
  );
  return names.find((name) => brokenPartOf(name, subject));
}

/** What reads as broken where a test failed. A heal would teach the test to expect it. */
export function brokenTextSign(
  test: TestResult,
  { notes, outline = "" }: PageEvidence,
  pass: PassNotes,
): string | null {
  const name = notes
    ? notes.misses.map((miss) => brokenName(miss, pass)).find(Boolean)
    : brokenInOutline(test, outline);
  if (!name) return brokenValue(test);
  return `The page shows ${JSON.stringify(clip(name, MAX_SHOWN_LENGTH))}, which reads like a value that is missing.`;
}

const shapeOf = (error: string): string => error.replace(/\d+/g, "0");

/** Without a pass that was watched for errors, none is known to be new. */
export function newErrorSign(notes: TestNotes | undefined, pass: PassNotes): string | null {
  const known = pass.pageErrors?.map(shapeOf);
  const error = known && notes?.pageErrors?.find((each) => !known.includes(shapeOf(each)));
  return error
    ? `The page throws an error that it did not when the test passed: ${clip(error, MAX_SHOWN_LENGTH)}`
    : null;
}

export function notesOfTest(
  all: readonly TestNotes[] | undefined,
  { id, file, name }: TestResult,
): TestNotes | undefined {
  const isOwn = ({ place }: TestNotes): boolean =>
    place?.name === name && `/${file}`.endsWith(`/${place.file}`) && id.startsWith(place.project);
  return all?.findLast(isOwn);
}
