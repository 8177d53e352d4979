import { unique } from "../../base/lists.ts";
import { clip } from "../../base/text.ts";
import type { Written } from "./added.ts";
import { isInstance, isSentence } from "./common.ts";
import { isLookedFor } from "./literals.ts";
import { isNewNumber } from "./numbers.ts";
import { samplesAmong } from "./samples.ts";
import { isMostlyUntested, type Sign, type Tracing } from "./sign.ts";
import { type TestedText, testedTexts, textsOf } from "./texts.ts";
import { isInterface, ownWordsOf } from "./vocabulary.ts";

/** Lines from a key to its answer. */
const REACH = 2;

function isCandidate({ literal, text, isPiece }: TestedText, { patch, known, examples }: Tracing): boolean {
  if (patch.old.has(text) || known.inSource(text) || isInterface(text, literal) || isPiece) return false;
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
  const testedCount = unique(
    tested.flatMap(({ text, isPiece }) => (isPiece && ownWordsOf(text).length === 0 ? [] : text)),
  ).length;
  if (isMostlyUntested(testedCount, Math.max(texts.length, cluster.filter(({ role }) => role === "field").length)))
    return [];
  const candidates = tested.filter((one) => isCandidate(one, tracing));
  const samples = samplesAmong(tested, cluster, tracing);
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
