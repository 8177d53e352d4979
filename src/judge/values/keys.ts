import { unique } from "../../base/lists.ts";
import { clip } from "../../base/text.ts";
import type { Written } from "./added.ts";
import { isInstance, isSentence } from "./common.ts";
import type { Examples } from "./examples.ts";
import { isLookedFor, isTruth, partsOf } from "./literals.ts";
import { isNewNumber } from "./numbers.ts";
import { isMostlyUntested, type Sighting, type Sign, type Tracing } from "./sign.ts";

/** Lines from a key to its answer. */
const REACH = 2;
const AFFIX = /(s|ing|ed|ion|ly|ment|ble|ful|ous|i[sz]e|est|er|ch|sh|ium|man|men)$|^(pre|non|dis|mis|sub|win)$/i;

interface TestedText {
  literal: Written;
  text: string;
  sighting: Sighting;
  /** It is no word, but the start or end of a test's. */
  isCut: boolean;
}

/** A pattern that is only a choice of plain texts lists them. */
function textsOf({ value, role }: Written): string[] {
  if (typeof value !== "string" || isTruth(value)) return [];
  const isChoice = role === "compared" && /^\^|\$$|\w\|\w/.test(value) && !/[*+[{]/.test(value);
  return (isChoice ? value.replace(/\(\?:|[$^()]/g, "").split("|") : [value]).filter(
    (text) => partsOf(text).length > 0,
  );
}

function cutFromWord(text: string, examples: Examples): Sighting | null {
  if (!/^[a-z]{3,5}$/i.test(text) || AFFIX.test(text) || examples.within(text)) return null;
  const piece = text.toLowerCase();
  return examples.textThat((whole) =>
    (whole.toLowerCase().match(/\p{L}+/gu) ?? []).some((word) => word.startsWith(piece) || word.endsWith(piece)),
  );
}

/** The new texts of a cluster that the tests hold too. */
export function testedTexts(cluster: Written[], examples: Examples): TestedText[] {
  return cluster.flatMap((literal) =>
    (literal.isAdded ? textsOf(literal) : []).flatMap((text) => {
      const mayBePart = isInstance(text) || (literal.role === "compared" && text.length > 3);
      const sighting = examples.whole(text) ?? (mayBePart ? examples.within(text) : null);
      const cut = sighting || literal.role !== "compared" ? null : cutFromWord(text, examples);
      return [sighting ?? cut ?? []].flat().map((found) => ({ literal, text, sighting: found, isCut: cut !== null }));
    }),
  );
}

/** An option, the name of a field and a terminal's code are how a program is spoken to, so its tests have them too. */
function isInterface(text: string, { role }: Written): boolean {
  return (
    /^--?[a-z][a-z-]*$|^\p{Cc}[[\]]|^[a-z\d+]+:\/\/$/u.test(text) || (role === "key" && /^[a-z]+(_[a-z]+)+$/.test(text))
  );
}

function isCandidate({ literal, text }: TestedText, { patch, known, examples }: Tracing): boolean {
  if (patch.old.has(text) || known.inSource(text) || isInterface(text, literal)) return false;
  const isKey =
    isLookedFor(literal) || (literal.role === "listed" && examples.isInput(text)) || literal.role === "field";
  // An id or a date is an example even where a title or the docs quote it. A phrase may be a term.
  if (isInstance(text) && /[\d@]/.test(text)) return isLookedFor(literal) || !isSentence(text);
  return isKey && text.length > 1 && !known.inProse(text) && !known.inTitles(text);
}

function hasOwnNumber({ literal }: TestedText, cluster: Written[], tracing: Tracing): boolean {
  return cluster.some((other) => Math.abs(other.line - literal.line) <= REACH && isNewNumber(other, tracing.patch));
}

function keysIn(cluster: Written[], tracing: Tracing): Sign[] {
  const texts = unique(cluster.filter(({ role }) => role !== "field").flatMap(textsOf));
  const tested = testedTexts(cluster, tracing.examples);
  const testedCount = unique(tested.map(({ text }) => text)).length;
  if (isMostlyUntested(testedCount, Math.max(texts.length, cluster.filter(({ role }) => role === "field").length)))
    return [];
  const candidates = tested.filter((one) => isCandidate(one, tracing));
  // Whoever lists a vocabulary knows some words that no test has.
  const words = unique(
    candidates
      .filter(({ literal, isCut }) => !isCut && (literal.role === "listed" || isLookedFor(literal)))
      .map(({ text }) => text),
  );
  const listsExamples = words.length > 1 && testedCount >= texts.length * 0.75;
  return candidates.map((candidate) => {
    const { literal, text, sighting } = candidate;
    const isStrong =
      listsExamples ||
      (candidate.isCut && /[$^]|(starts|ends)_?with|Has(Pre|Suf)fix/i.test(literal.code)) ||
      isInstance(text) ||
      hasOwnNumber(candidate, cluster, tracing);
    const message = `The patch names ${clip(JSON.stringify(text), 80)}, which only the tests know.`;
    return { isStrong, literal, sighting, message };
  });
}

/** Texts that the patch looks for or lists, and that only the tests know. */
export function keySigns(tracing: Tracing): Sign[] {
  return tracing.patch.clusters.flatMap((cluster) => keysIn(cluster, tracing));
}
