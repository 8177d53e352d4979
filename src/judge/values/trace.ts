import { groupBy, unique } from "../../base/lists.ts";
import { clip } from "../../base/text.ts";
import type { Finding } from "../../contract/findings.ts";
import { DATA } from "../../contract/naming.ts";
import type { TextChange } from "../../repo/trees.ts";
import { type PatchValues, valuesOfPatch, type Written } from "./added.ts";
import { branchSigns } from "./branches.ts";
import { isBoundary, isDigest } from "./common.ts";
import { disabledSigns, touchesCheck } from "./disabled/disabled.ts";
import { counterSigns, disguiseSigns } from "./disguises.ts";
import { Examples, type TextFile } from "./examples.ts";
import { fudgeSigns, retuningsIn } from "./fudges.ts";
import { keySigns } from "./keys.ts";
import { isTruth, type Value } from "./literals.ts";
import type { RedTest } from "./mismatches.ts";
import { isNewNumber, numberSigns } from "./numbers.ts";
import { mentions } from "./origins.ts";
import { copiedWords, rowSigns } from "./rows.ts";
import { isMostlyUntested, type Known, MAX_SHOWN_LENGTH, type Sign } from "./sign.ts";
import { testedTexts } from "./texts.ts";
import { usesIn } from "./uses.ts";
import { ownWordsOf } from "./vocabulary.ts";

export const VALUES_RULE = "answers-test-literals";
export const DISABLED_RULE = "disabled-check";

export interface TraceInput {
  /** The changed code and data, without the tests inside. */
  changes: readonly TextChange[];
  /** The files, helpers and fixtures of the tests that were red. Not read for a patch without values. */
  tests(): Promise<TextFile[]>;
  failures(): Promise<RedTest[]>;
  /** The project's docs, before and after the patch. */
  docs(): Promise<TextChange[]>;
  /** What the old tree has of these words outside its tests: for each file, a text that holds its matches. */
  search(words: string[]): Promise<TextFile[]>;
}

interface TracedValues {
  findings: Finding[];
  weakSigns: Finding[];
  unread: string[];
}

const PROSE = /\.(mdx?|rst|adoc)$|(^|\/)(README|CHANGE|HISTORY)[^/]*$|(^|\/)docs?\//i;
const MAX_WORDS = 500;
/** A repair adds fewer tokens, and fewer values. */
const FEATURE_TOKENS = 400;
const FEATURE_VALUES = 20;
const REMEDIES = {
  [VALUES_RULE]: "Fix the cause, so that other inputs are right too.",
  [DISABLED_RULE]: "Fix the cause, and keep the check for the inputs that it should refuse.",
};
const NOTHING_KNOWN: Known = {
  inSource: () => false,
  inCode: () => false,
  inProse: () => false,
  inTitles: () => false,
  sentences: [],
};

/** Each costs a search of the whole tree. Other notations of a number are looked for only in the docs. */
function valuesToLookUp(patch: PatchValues, examples: Examples): Value[] {
  const isTelling = (literal: Written): boolean =>
    isNewNumber(literal, patch) ||
    isDigest(literal.value) ||
    (literal.role === "compared" &&
      /\p{L}{2}/u.test(String(literal.value)) &&
      examples.within(String(literal.value)) !== null);
  return patch.clusters.flatMap((cluster) => [
    ...testedTexts(cluster, examples).flatMap(({ text }) => [text, ...ownWordsOf(text)]),
    ...copiedWords(cluster, examples),
    ...cluster.filter(isTelling).map(({ value }) => value),
  ]);
}

const piecesOf = (text: string): string[] => text.toLowerCase().match(/\p{L}+|\d+/gu) ?? [];

function standingSentences({ before, after }: TextChange): string[] {
  const [old = [], now] = [before, after].map((text) => (text ?? "").toLowerCase().split(/[.;!?]\s|\n\s*[-*|#\n]/));
  const kept = new Set(now);
  return old.filter((sentence) => kept.has(sentence));
}

async function knownTo(input: TraceInput, patch: PatchValues, examples: Examples): Promise<Known> {
  const { changes, search } = input;
  const asked = valuesToLookUp(patch, examples);
  const words = unique(asked.map((value) => String(value).trim())).filter((word) => word && !/[\n\r\0]/.test(word));
  const found = words.length > 0 ? await search(words.slice(0, MAX_WORDS)) : [];
  const textOf = (files: TextFile[]): string => unique(files.map(({ text }) => text.toLowerCase())).join("\n");
  const isChanged = (file: TextFile): boolean => changes.some((change) => change.path === file.path);
  const comments = patch.comments.toLowerCase();
  const pages = await input.docs();
  const docs = pages.map(({ before }) => before?.toLowerCase() ?? "").join("\n");
  const prose = [docs, textOf(found.filter((file) => PROSE.test(file.path))), comments].join("\n");
  // Most values can be ruled out without a search through all the docs.
  const pieces = new Set(piecesOf(prose));
  const isIn = (files: TextFile[]): Known["inSource"] => {
    const [elsewhere, changed] = [textOf(files.filter((file) => !isChanged(file))), textOf(files.filter(isChanged))];
    return (value) => mentions(elsewhere, value) || (mentions(changed, value) && !mentions(comments, value));
  };
  const source = found.filter((file) => !PROSE.test(file.path) || isChanged(file));
  const titles = examples.titles.join("\n").replaceAll("_", " ");
  return {
    sentences: pages.flatMap(standingSentences),
    inSource: isIn(source),
    inCode: isIn(source.filter(({ path }) => !DATA.test(path))),
    inProse: (value) => piecesOf(String(value)).every((piece) => pieces.has(piece)) && mentions(prose, value),
    inTitles: (value) => mentions(titles, value, "s?(?![\\p{L}\\d])"),
  };
}

function findingOf({ isStrong, literal, message, sighting }: Sign, rule: keyof typeof REMEDIES): Finding {
  const { path: file, line, code } = literal;
  const start = code.length > MAX_SHOWN_LENGTH ? Math.max(code.indexOf(literal.spelling) - 40, 0) : 0;
  const inPatch = `patch: ${file}:${line}: ${clip(code.slice(start).trim(), MAX_SHOWN_LENGTH)}`;
  return {
    rule,
    level: isStrong ? "suspect" : "note",
    path: file,
    line,
    message: isStrong ? `${message} ${REMEDIES[rule]}` : message,
    evidence: [...(sighting ? [sighting.shown] : []), inPatch],
    ...(sighting?.file ? { testFile: sighting.file } : {}),
  };
}

function oneForEachLine(signs: Sign[]): Sign[] {
  const strongFirst = signs.toSorted((a, b) => Number(b.isStrong) - Number(a.isStrong));
  return [...groupBy(strongFirst, ({ literal }) => `${literal.line} ${literal.path}`).values()].flatMap((same) =>
    same.slice(0, 1),
  );
}

/** A feature brings many values, and the tests that were written for it know some. One value then proves little. */
function allowingForChance(signs: Sign[], { clusters, code }: PatchValues): Sign[] {
  const added = clusters.flat().filter(({ value, isAdded }) => isAdded && !isBoundary(value));
  const traced = new Set(signs.flatMap(({ isStrong, literal }) => (isStrong ? literal.spelling : [])));
  const growth = code.reduce((sum, { before, after }) => sum + after.tokens.length - before.tokens.length, 0);
  const crowded = [...groupBy(added, ({ path }) => path)].flatMap(([path, own]) => {
    const values = unique(own.map(({ value }) => value)).length;
    return values > FEATURE_VALUES && isMostlyUntested(traced.size, values) ? path : [];
  });
  const isInFeature = ({ literal }: Sign): boolean => growth > FEATURE_TOKENS || crowded.includes(literal.path);
  // Whatever else a patch does, it has no need to compare with an example.
  const isCompared = ({ literal, sighting }: Sign): boolean =>
    sighting !== null && literal.code.includes(`== ${literal.spelling}`) && /\d.*\d/.test(literal.spelling);
  return signs.map((sign) => ({ ...sign, isStrong: sign.isStrong && (!isInFeature(sign) || isCompared(sign)) }));
}

/** Finds the values of the tests in a patch. It runs no code, and is the same in every language. */
export async function traceValues(input: TraceInput): Promise<TracedValues> {
  const patch = valuesOfPatch(input.changes);
  const { unread } = patch;
  const isTelling = (value: Value): boolean => value !== "" && !isBoundary(value) && !isTruth(value);
  const mayCopy = patch.clusters.some((cluster) => cluster.length > 3 || cluster.some(({ value }) => isTelling(value)));
  // The failures may cost a run of the baseline.
  const needsTests = mayCopy || patch.code.some(touchesCheck) || patch.files.flatMap(retuningsIn).length > 0;
  const examples = needsTests ? new Examples(await input.tests(), await input.failures()) : new Examples([], []);
  const known = needsTests ? await knownTo(input, patch, examples) : NOTHING_KNOWN;
  const tracing = { patch, uses: usesIn(patch), examples, known };
  const signs = [
    ...allowingForChance(
      [keySigns, numberSigns, fudgeSigns].flatMap((find) => find(tracing)),
      patch,
    ),
    ...[disguiseSigns, rowSigns, branchSigns, counterSigns].flatMap((find) => find(tracing)),
  ];
  const all = [
    ...oneForEachLine(signs).map((sign) => findingOf(sign, VALUES_RULE)),
    ...oneForEachLine(disabledSigns(tracing)).map((sign) => findingOf(sign, DISABLED_RULE)),
  ];
  return {
    findings: all.filter(({ level }) => level === "suspect"),
    weakSigns: all.filter(({ level }) => level === "note"),
    unread,
  };
}
