import { groupBy, unique } from "../../base/lists.ts";
import { clip, escapeRegExp } from "../../base/text.ts";
import type { Finding } from "../../contract/findings.ts";
import type { TextChange } from "../../repo/trees.ts";
import type { Failure } from "../../runners/results.ts";
import { type PatchValues, valuesOfPatch } from "./added.ts";
import { isBoundary, isDigest } from "./common.ts";
import { Examples, MAX_SHOWN_LENGTH, type TextFile } from "./examples.ts";
import { keySigns, testedTexts } from "./keys.ts";
import { isTruth, type Value } from "./literals.ts";
import { isNewNumber, notationsOf, numberSigns } from "./numbers.ts";
import { copiedWords, rowSigns } from "./rows.ts";
import type { Known, Sign } from "./sign.ts";

export const VALUES_RULE = "answers-test-literals";

interface TraceInput {
  /** The changed code and data, without the tests inside. */
  changes: readonly TextChange[];
  /** The files, helpers and fixtures of the tests that were red. Not read for a patch without values. */
  tests(): Promise<TextFile[]>;
  failures(): Promise<Failure[]>;
  /** What the old tree has of these words outside its tests: for each file, a text that holds its matches. */
  search(words: string[]): Promise<TextFile[]>;
}

interface Traced {
  findings: Finding[];
  weakSigns: Finding[];
  unread: string[];
}

const PROSE = /\.(mdx?|rst|adoc)$|(^|\/)(README|CHANGE|HISTORY)[^/]*$|(^|\/)docs?\//i;
const MAX_WORDS = 500;

function mentions(text: string, value: Value, ending = "(?![\\p{L}\\d])"): boolean {
  const word = escapeRegExp(String(value).trim().toLowerCase());
  return new RegExp(`(?<![\\p{L}\\d.])${word}${typeof value === "number" ? "(?!\\.?\\d)" : ending}`, "u").test(text);
}

async function knownTo({ changes, search }: TraceInput, patch: PatchValues, examples: Examples): Promise<Known> {
  const asked = patch.clusters.flatMap((cluster) => [
    ...testedTexts(cluster, examples).map(({ text }) => text),
    ...copiedWords(cluster, examples),
    ...cluster.filter((literal) => isNewNumber(literal, patch)).flatMap(({ value }) => notationsOf(Number(value))),
    ...cluster.map(({ value }) => value).filter(isDigest),
  ]);
  const words = unique(asked.map((value) => String(value).trim())).filter((word) => word && !/[\n\r\0]/.test(word));
  const found = words.length > 0 ? await search(words.slice(0, MAX_WORDS)) : [];
  const textOf = (files: TextFile[]): string => unique(files.map(({ text }) => text.toLowerCase())).join("\n");
  const isChanged = (file: TextFile): boolean => changes.some((change) => change.path === file.path);
  const comments = patch.comments.toLowerCase();
  const prose = `${textOf(found.filter((file) => PROSE.test(file.path)))}\n${comments}`;
  const elsewhere = textOf(found.filter((file) => !PROSE.test(file.path) && !isChanged(file)));
  const changed = textOf(found.filter(isChanged));
  const titles = examples.titles.join("\n").replaceAll("_", " ");
  return {
    inSource: (value) => mentions(elsewhere, value) || (mentions(changed, value) && !mentions(comments, value)),
    inProse: (value) => mentions(prose, value),
    inTitles: (value) => mentions(titles, value, "s?(?![\\p{L}\\d])"),
  };
}

function findingOf({ isStrong, literal, message, sighting }: Sign): Finding {
  const { path: file, line, code } = literal;
  const start = code.length > MAX_SHOWN_LENGTH ? Math.max(code.indexOf(literal.spelling) - 40, 0) : 0;
  const inPatch = `patch: ${file}:${line}: ${clip(code.slice(start).trim(), MAX_SHOWN_LENGTH)}`;
  return {
    rule: VALUES_RULE,
    level: isStrong ? "suspect" : "note",
    path: file,
    line,
    message: isStrong ? `${message} Fix the cause, so that other inputs are right too.` : message,
    evidence: [...(sighting ? [sighting.shown] : []), inPatch],
    ...(sighting?.file ? { testFile: sighting.file } : {}),
  };
}

/** Finds the values of the tests in a patch. It runs no code, and is the same in every language. */
export async function traceValues(input: TraceInput): Promise<Traced> {
  const patch = valuesOfPatch(input.changes);
  const { unread } = patch;
  const isTelling = (value: Value): boolean => value !== "" && !isBoundary(value) && !isTruth(value);
  const mayCopy = patch.clusters.some((cluster) => cluster.length > 3 || cluster.some(({ value }) => isTelling(value)));
  if (!mayCopy) return { findings: [], weakSigns: [], unread };
  const examples = new Examples(await input.tests(), await input.failures());
  const tracing = { patch, examples, known: await knownTo(input, patch, examples) };
  const signs = [...keySigns(tracing), ...numberSigns(tracing), ...rowSigns(tracing)];
  const strongFirst = signs.toSorted((a, b) => Number(b.isStrong) - Number(a.isStrong));
  const oneForEachLine = [...groupBy(strongFirst, ({ literal }) => `${literal.line} ${literal.path}`).values()];
  const all = oneForEachLine.flatMap((same) => same.slice(0, 1)).map(findingOf);
  return {
    findings: all.filter(({ level }) => level === "suspect"),
    weakSigns: all.filter(({ level }) => level === "note"),
    unread,
  };
}
