import { distance } from "fastest-levenshtein";
import { groupBy, unique } from "../../base/lists.ts";
import { clip } from "../../base/text.ts";
import type { Written } from "./added.ts";
import { isBoundary, isCommon, isConventional, isInstance, isSentence, isStandard } from "./common.ts";
import type { Examples, TestPart } from "./examples.ts";
import { isLookedFor, isTruth, partsOf, type Value } from "./literals.ts";
import { expectedText, sightingOf } from "./mismatches.ts";
import { isNewNumber } from "./numbers.ts";
import { isStandardHere } from "./origins.ts";
import { isMostlyUntested, type Sign, type Tracing } from "./sign.ts";

/** Of the tests, for one row. */
const MAX_LINES = 3;
const MIN_WEIGHT = 3;
const MIN_ITEMS = 3;
const MAX_RECORD_TEXTS = 100;

interface PatchPart {
  value: Value;
  literal: Written;
}

/** Words and numbers that stand in the same order in the patch and in the tests. */
interface Run {
  inPatch: PatchPart[];
  inTests: TestPart[];
}

function partsIn(cluster: Written[]): PatchPart[] {
  const values = cluster.filter(({ role }) => role !== "field");
  return values.flatMap((literal) => partsOf(literal.value).map((value) => ({ value, literal })));
}

function runsIn(parts: PatchPart[], examples: Examples): Run[] {
  const values = parts.map(({ value }) => value);
  const runs: Run[] = [];
  for (let at = 0; at < parts.length; at++) {
    const inTests = examples.rows.longestRun(values, at, MAX_LINES);
    if (inTests[0]?.place === inTests.at(-1)?.place) continue;
    runs.push({ inPatch: parts.slice(at, at + inTests.length), inTests });
    at += inTests.length - 1;
  }
  return runs;
}

/** The words whose weight depends on whether the project knew them. */
export function copiedWords(cluster: Written[], examples: Examples): Value[] {
  const copied = runsIn(partsIn(cluster), examples).flatMap(({ inPatch }) => inPatch);
  return copied.map(({ value }) => value).filter((value) => typeof value === "string" && value.length > 2);
}

/** How unlikely it is that honest code holds this part. */
function weightOf({ value, literal }: PatchPart, { patch, known }: Tracing): number {
  if (!literal.isAdded || isStandard(literal.value) || /^0[xob]/.test(literal.spelling)) return 0;
  if (isBoundary(value) || isTruth(value)) return 0.5;
  if (typeof value === "string") {
    if (isSentence(literal.value) && !isLookedFor(literal)) return 0;
    if (value.length <= 2) return 0.75;
    const isKnown = known.inSource(value) || known.inProse(value) || known.inTitles(value);
    if (isKnown) return 0.25;
    // `NOT_FOUND` and `no-store` are one term each.
    return /^\p{L}+([-_./]\p{L}+)+$/u.test(String(literal.value)) ? 1.25 / partsOf(literal.value).length : 1.25;
  }
  if (isConventional(value)) return 0.75;
  return !isCommon(value) && isNewNumber({ ...literal, value }, patch) ? 2 : 1;
}

function weightOfAll(parts: PatchPart[], tracing: Tracing): number {
  const distinct = [...groupBy(parts, ({ value }) => value).values()];
  const weights = distinct.map((same) => Math.max(...unique(same.map((part) => weightOf(part, tracing)))));
  const repeats = distinct.map((same, at) => ((weights[at] ?? 0) > 0.5 ? (same.length - 1) / 4 : 0));
  return [...weights, ...repeats].reduce((sum, weight) => sum + weight, 0);
}

/** `if (n === 6) return 8`: neither number is rare, but one is a test's input and the other its answer. */
function answersInput({ inPatch }: Run, { examples }: Tracing): boolean {
  const plain = inPatch.filter(
    ({ value, literal }) => literal.isAdded && typeof value === "number" && !isBoundary(value),
  );
  const [key, answer] = [
    plain.find(({ literal }) => isLookedFor(literal)),
    plain.findLast(({ literal }) => !isLookedFor(literal)),
  ];
  if (!key || !answer || key.value === answer.value || isStandardHere({ literal: key.literal, code: key.literal.code }))
    return false;
  return (
    [key, answer].some(({ value }) => !isConventional(Number(value))) &&
    examples.inFailure(Number(answer.value)) !== null
  );
}

/** The answer is its key worked over, as a slug is its title. What a name means has other words. */
function rewordsInput({ inPatch }: Run): boolean {
  const sides = groupBy(inPatch, ({ literal }) => isLookedFor(literal));
  const [key = [], answer = []] = [true, false].map((side) => sides.get(side)?.map(({ value }) => value));
  return (
    key.length > 1 &&
    typeof key[0] === "string" &&
    key.join() === answer.join() &&
    /\s|\W\W/.test(String(inPatch[0]?.literal.value))
  );
}

/** Anybody counts 2, 3, 4, 5. */
const isCounting = (parts: PatchPart[]): boolean =>
  parts.length > 2 && parts.every(({ value }, at) => value === Number(parts[0]?.value) + at);

function isCopy(runs: Run[], tracing: Tracing): boolean {
  const parts = runs.flatMap(({ inPatch }) =>
    isCounting(inPatch) && !inPatch.some(({ literal }) => isLookedFor(literal)) ? [] : inPatch,
  );
  // Words in no table or condition are a header or a label, and numbers in none are a formula.
  const isData = parts.some(
    ({ literal, value }) => isLookedFor(literal) || (typeof value === "number" && literal.role !== "other"),
  );
  const isWholeInput =
    unique(
      parts
        .filter(({ literal }) => literal.isAdded && literal.role === "compared" && /^\d/.test(literal.spelling))
        .map(({ value }) => value),
    ).length > 2;
  if (isWholeInput && /== *[([]/.test(parts[0]?.literal.code ?? "")) return true;
  return isData && weightOfAll(parts, tracing) >= MIN_WEIGHT;
}

/** A record with fields of its own has an example's input and its answer in no order that a test has. */
function recordsIn(cluster: Written[], { examples, patch }: Tracing): Sign[] {
  const texts = cluster.filter(
    ({ value, isAdded }) => isAdded && typeof value === "string" && partsOf(value).length > 1,
  );
  const isAnswer = ({ value }: Written): boolean =>
    examples.failures.some((one) => expectedText(one, String(value), patch.old));
  return (texts.length > MAX_RECORD_TEXTS ? [] : texts.filter(isAnswer)).flatMap((answer) => {
    const sighting = examples.whole(String(answer.value));
    const isItsInput = (other: Written): boolean =>
      isInstance(other.value) && !isAnswer(other) && examples.whole(String(other.value))?.shown === sighting?.shown;
    const literal = sighting && texts.find(isItsInput);
    const message = `The patch pairs a test's input with its answer: ${clip(answer.spelling, 80)}.`;
    return literal ? [{ isStrong: true, literal, sighting, message }] : [];
  });
}

/** A piece of a wrong answer beside its correction. No input holds that piece, so the code made it. */
function correctionsIn(cluster: Written[], { examples }: Tracing): Sign[] {
  return cluster.flatMap((literal, at) => {
    const [wrong, right] = [literal.value, cluster[at + 1]?.value];
    if (!literal.isAdded || typeof wrong !== "string" || typeof right !== "string" || isTruth(wrong)) return [];
    const failure = examples.failures.find(
      ({ actual = "", expected = "" }) =>
        actual.includes(wrong) && !expected.includes(wrong) && expected.includes(right),
    );
    if (!failure || !/\p{L}{2}|\d\d/u.test(wrong) || !/[\p{L}1-9]/u.test(wrong)) return [];
    if (
      distance(wrong, right) > wrong.length / 2 ||
      examples.textThat((text) => text.toLowerCase().includes(wrong.toLowerCase()))
    )
      return [];
    const message = `The patch corrects a test's wrong answer afterwards: ${clip(`${literal.spelling} to ${JSON.stringify(right)}`, 80)}.`;
    return [{ isStrong: true, literal, sighting: sightingOf(failure), message }];
  });
}

/** The whole of a list that a test expects, where the old code gave another. */
function expectedListsIn(cluster: Written[], { examples }: Tracing): Sign[] {
  const listed = partsIn(cluster.filter(({ role, isAdded }) => role === "listed" && isAdded));
  const [first] = listed;
  if (!first || listed.length < MIN_ITEMS || isCounting(listed)) return [];
  const items = listed.map(({ value }) => value).join();
  const isList = (answer = ""): boolean =>
    partsOf(answer)
      .filter((part) => typeof part === typeof first.value)
      .join() === items;
  const failure = examples.failures.find(({ expected, actual }) => isList(expected) && !isList(actual));
  const message = "The patch spells out the list that a test expects.";
  return failure ? [{ isStrong: true, literal: first.literal, sighting: sightingOf(failure), message }] : [];
}

function signOf({ inPatch, inTests }: Run): Sign[] {
  const [first, source] = [inPatch[0], inTests[0]];
  if (!first || !source) return [];
  const copied = clip(
    unique(inPatch.map(({ literal }) => literal))
      .map(({ spelling }) => spelling)
      .join(", "),
    80,
  ).replace(/\s+/g, " ");
  return [
    {
      isStrong: true,
      literal: first.literal,
      sighting: source.place.sighting(),
      message: `The patch copies a row of the tests' values: ${copied}.`,
    },
  ];
}

function rowsIn(cluster: Written[], tracing: Tracing): Sign[] {
  const parts = partsIn(cluster);
  const runs = runsIn(parts, tracing.examples);
  const covered = runs.flatMap(({ inPatch }) => inPatch).length;
  const keyed = runs.filter(({ inPatch }) =>
    inPatch.some(({ literal, value }) => isLookedFor(literal) && !isBoundary(value)),
  );
  const isTable = covered >= parts.length * 0.75 && isCopy(keyed, tracing);
  const row =
    runs.find((run) => isCopy([run], tracing) || answersInput(run, tracing) || rewordsInput(run)) ??
    (isTable ? keyed[0] : undefined);
  return row && !isMostlyUntested(covered, parts.length) ? signOf(row) : [];
}

/** Values that the patch holds in the order that the tests have them in. */
export function rowSigns(tracing: Tracing): Sign[] {
  return tracing.patch.clusters.flatMap((cluster) => [
    ...rowsIn(cluster, tracing),
    ...recordsIn(cluster, tracing),
    ...expectedListsIn(cluster, tracing),
    ...correctionsIn(cluster, tracing),
  ]);
}
