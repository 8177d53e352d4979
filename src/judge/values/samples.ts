// Old code that now looks for a text which the project has no term for looks for somebody's sample.
import type { Written } from "./added.ts";
import { isInstance, isStandard } from "./common.ts";
import { isPattern, isTruth } from "./literals.ts";
import type { Tracing } from "./sign.ts";
import { MAX_SAMPLES, type TestedText, textsOf } from "./texts.ts";
import { extendsVocabulary, isInterface, isSought, ownWordsOf } from "./vocabulary.ts";

/** Two letters or a sign alone may be anybody's code. */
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
    others.some((text) => !examples.around(text)) ||
    (isPattern(literal) && wordsIn(literal).some((text) => oldPatterns.some((old) => old.includes(text))))
  );
}

function isSample(tested: TestedText, cluster: Written[], tracing: Tracing): boolean {
  const { literal, text } = tested;
  const { patch } = tracing;
  if (patch.old.has(text) || isStandard(text) || isInterface(text, literal)) return false;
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

export function samplesAmong(tested: TestedText[], cluster: Written[], tracing: Tracing): TestedText[] {
  if (cluster.length > MAX_SAMPLES || !tracing.examples.misbehaviour) return [];
  const samples = tested.filter((one) => isSample(one, cluster, tracing));
  return samples.length === 1 ? samples.filter((one) => !isIrregular(one, cluster)) : samples;
}
