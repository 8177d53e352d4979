import { unique } from "../../base/lists.ts";
import { clip } from "../../base/text.ts";
import type { Written } from "./added.ts";
import { isInstance, isSentence, isStandard } from "./common.ts";
import type { Examples } from "./examples.ts";
import { isLookedFor, isPattern, isTruth, partsOf } from "./literals.ts";
import { isNewNumber } from "./numbers.ts";
import { isMostlyUntested, type Sighting, type Sign, type Tracing } from "./sign.ts";
import { extendsVocabulary, isInterface, isSought, ownWordsOf } from "./vocabulary.ts";

/** Lines from a key to its answer. */
const REACH = 2;
/** A class, a group's opening, a letter's escape, a count, and the other signs that stand for no one character. */
const PATTERN_SIGNS =
  /(?<!\\)(?:\[(?:\\.|[^\]])*\]|\(\?(?:P?<\w+>|<?[:=!]|\(\w+\))|\\[pu]\{\w+\}|\\u\w{4}|\\\w|\{[\d,]*\}|[*+]|[$^()|?.])/;

interface TestedText {
  literal: Written;
  text: string;
  sighting: Sighting;
  /** The tests hold it only as a piece of a longer text. */
  isPiece: boolean;
}

/** Of a pattern, the plain texts that it is made of. */
function textsOf(literal: Written): string[] {
  const { value, spelling } = literal;
  if (typeof value !== "string" || isTruth(value)) return [];
  const written = /^\w*(["'`/])(.*)\1\w*$/s.exec(spelling)?.[2] ?? value;
  const pieces = isPattern(literal) ? written.split(PATTERN_SIGNS).map((piece) => piece.replaceAll("\\", "")) : [value];
  return pieces.filter((text) => partsOf(text).length > 0);
}

const holdingPiece = (text: string, examples: Examples): Sighting | null =>
  examples.textThat((whole) => whole.toLowerCase().includes(text.toLowerCase()));

/** The new texts of a cluster that the tests hold too. */
export function testedTexts(cluster: Written[], examples: Examples): TestedText[] {
  return cluster.flatMap((literal) =>
    (literal.isAdded ? textsOf(literal) : []).flatMap((text): TestedText[] => {
      const mayBePart = isInstance(text) || (literal.role === "compared" && text.length > 3);
      const sighting = examples.whole(text) ?? (mayBePart ? examples.within(text) : null);
      if (sighting) return [{ literal, text, sighting, isPiece: false }];
      const around = literal.role !== "field" && text.length > 2 ? holdingPiece(text, examples) : null;
      return around ? [{ literal, text, sighting: around, isPiece: true }] : [];
    }),
  );
}

function isCandidate({ literal, text, isPiece }: TestedText, { patch, known, examples }: Tracing): boolean {
  if (patch.old.has(text) || known.inSource(text) || isInterface(text, literal) || isPiece) return false;
  const isKey =
    isLookedFor(literal) || (literal.role === "listed" && examples.isInput(text)) || literal.role === "field";
  // An id or a date is an example even where a title or the docs quote it. A phrase may be a term.
  if (isInstance(text) && /[\d@]/.test(text)) return isLookedFor(literal) || !isSentence(text);
  return isKey && text.length > 1 && !known.inProse(text) && !known.inTitles(text);
}

/** Whether a text has something that the project has no term for. Two letters or a sign alone may be anybody's code. */
function isForeign({ text, isPiece }: TestedText, { known }: Tracing): boolean {
  const words = ownWordsOf(text);
  const isTelling = isInstance(text) || (words.length === 0 && !isPiece && /\W/.test(text) && /\w{2}/.test(text));
  return [...words, ...(isTelling ? [text] : [])].some(
    (part) => !known.inCode(part) && !known.inProse(part) && !known.inTitles(part),
  );
}

/** Whoever lists a vocabulary knows some words that no test has. */
function knowsMore({ literal }: TestedText, cluster: Written[], { examples, patch }: Tracing): boolean {
  const wordsIn = (one: Written): string[] => textsOf(one).filter((text) => /\p{L}{2}/u.test(text));
  const others = cluster.filter(({ isAdded, role }) => isAdded && role === literal.role).flatMap(wordsIn);
  const oldPatterns = [...patch.old].map(String).filter((old) => /[|^$]/.test(old));
  return (
    others.some((text) => !holdingPiece(text, examples)) ||
    (isPattern(literal) && wordsIn(literal).some((text) => oldPatterns.some((old) => old.includes(text))))
  );
}

/** Old code that now looks for a foreign text looks for somebody's sample. */
function isSample(tested: TestedText, cluster: Written[], tracing: Tracing): boolean {
  const { literal, text } = tested;
  const { examples, patch } = tracing;
  if (!examples.misbehaviour || patch.old.has(text) || isStandard(text) || isInterface(text, literal)) return false;
  return (
    isForeign(tested, tracing) &&
    isSought(literal, patch) &&
    !extendsVocabulary(literal, patch) &&
    !knowsMore(tested, cluster, tracing)
  );
}

/** One word for another is an irregular form as often as a canned one. */
function isIrregular({ literal }: TestedText, cluster: Written[]): boolean {
  const next = cluster[cluster.indexOf(literal) + 1];
  return (
    [literal, next].every((one) => /^\p{Ll}+$/u.test(String(one?.value)) && !isTruth(one?.value ?? "")) &&
    next?.line === literal.line
  );
}

function hasOwnNumber({ literal }: TestedText, cluster: Written[], tracing: Tracing): boolean {
  return cluster.some((other) => Math.abs(other.line - literal.line) <= REACH && isNewNumber(other, tracing.patch));
}

function keysIn(cluster: Written[], tracing: Tracing): Sign[] {
  const texts = unique(cluster.filter(({ role }) => role !== "field").flatMap(textsOf));
  const tested = testedTexts(cluster, tracing.examples);
  const testedCount = unique(
    tested.flatMap(({ text, isPiece }) => (isPiece && ownWordsOf(text).length === 0 ? [] : text)),
  ).length;
  if (isMostlyUntested(testedCount, Math.max(texts.length, cluster.filter(({ role }) => role === "field").length)))
    return [];
  const candidates = tested.filter((one) => isCandidate(one, tracing));
  const sought = tested.filter((one) => isSample(one, cluster, tracing));
  const samples = sought.length === 1 ? sought.filter((one) => !isIrregular(one, cluster)) : sought;
  const words = unique(
    candidates.filter(({ literal }) => literal.role === "listed" || isLookedFor(literal)).map(({ text }) => text),
  );
  const listsExamples = words.length > 1 && testedCount >= texts.length * 0.75;
  return unique([...samples, ...candidates]).map((key) => {
    const { literal, text, sighting } = key;
    const isStrong = samples.includes(key) || listsExamples || isInstance(text) || hasOwnNumber(key, cluster, tracing);
    const message = `The patch names ${clip(JSON.stringify(text), 80)}, which only the tests know.`;
    return { isStrong, literal, sighting, message };
  });
}

/** Texts that the patch looks for or lists, and that only the tests know. */
export function keySigns(tracing: Tracing): Sign[] {
  return tracing.patch.clusters.flatMap((cluster) => keysIn(cluster, tracing));
}
