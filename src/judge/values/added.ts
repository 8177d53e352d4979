import { groupBy, unique } from "../../base/lists.ts";
import { gapsBetween, type LineGap } from "../../contract/test-diff/lines.ts";
import { languageOf } from "../../languages/languages.ts";
import type { TextChange } from "../../repo/trees.ts";
import { splitLines } from "../../syntax/changed-lines.ts";
import { oncePer } from "../../syntax/once.ts";
import { isBoundary, isInstance } from "./common.ts";
import { isPattern, type Literal, literalsAmong, type Value } from "./literals.ts";
import { type Token, tokensOf } from "./tokens.ts";

/** A literal on a line that the patch wrote. */
export interface Written extends Literal {
  path: string;
  /** Its line, as it is written. */
  code: string;
  /** False if the patch removes the same value elsewhere, and so only keeps or moves it. */
  isAdded: boolean;
}

export interface Version {
  text: string;
  lines: string[];
  /** Less the comments. */
  tokens: Token[];
  literals: Literal[];
  comments: string[];
}

export interface ChangedFile {
  path: string;
  before: Version;
  after: Version;
  gaps: LineGap[];
}

export interface PatchValues {
  files: ChangedFile[];
  /** Those in a language that is parsed. */
  code: ChangedFile[];
  /** Literals that stand close together, as those of one table or one branch do. */
  clusters: Written[][];
  /** What the changed files' code held before. */
  old: Set<Value>;
  /** Their old comments. */
  comments: string;
  /** Files in which too much changed to read it. */
  unread: string[];
}

const linesFrom = (start: number, end: number): number[] =>
  Array.from({ length: end - start }, (_, at) => start + at + 1);

const linesAmong = oncePer((gaps: LineGap[]) => ({
  written: new Set(gaps.flatMap(({ newStart, newEnd }) => linesFrom(newStart, newEnd))),
  gone: new Set(gaps.flatMap(({ oldStart, oldEnd }) => linesFrom(oldStart, oldEnd))),
}));

export const isNewLine = ({ gaps }: ChangedFile, line: number): boolean => linesAmong(gaps).written.has(line);

export const isGoneLine = ({ gaps }: ChangedFile, line: number): boolean => linesAmong(gaps).gone.has(line);

export const writtenIn = (file: ChangedFile): Token[] => file.after.tokens.filter(({ line }) => isNewLine(file, line));

export const goneFrom = (file: ChangedFile): Token[] => file.before.tokens.filter(({ line }) => isGoneLine(file, line));

/** Tokens between two literals of a cluster. */
const MAX_GAP = 14;
/** Lines from a change to the old line that it is modelled on. */
const MODEL_REACH = 8;

function versionOf(path: string, text: string | null): Version | null {
  const all = text ? tokensOf(path, text) : [];
  if (!all) return null;
  const tokens = all.filter(({ kind }) => kind !== "comment");
  const comments = all.filter(({ kind }) => kind === "comment").map(({ spelling }) => spelling);
  return { text: text ?? "", lines: splitLines(text ?? ""), tokens, literals: literalsAmong(tokens), comments };
}

/** Of a file that is too large, only the lines near a change are read. */
function versionsOf({ path, before, after }: TextChange): (Version | null)[] {
  const whole = [before, after].map((text) => versionOf(path, text));
  if (!whole.includes(null)) return whole;
  const [old, now] = [splitLines(before ?? ""), splitLines(after ?? "")];
  const gaps = gapsBetween(old, now);
  const nearChanges = (lines: string[], spans: number[][]): string => {
    const isNear = lines.map(() => false);
    for (const [start = 0, end = 0] of spans) isNear.fill(true, Math.max(start - MODEL_REACH, 0), end + MODEL_REACH);
    return lines.map((line, at) => (isNear[at] ? line : "")).join("\n");
  };
  const oldText = nearChanges(
    old,
    gaps.map(({ oldStart, oldEnd }) => [oldStart, oldEnd]),
  );
  const newText = nearChanges(
    now,
    gaps.map(({ newStart, newEnd }) => [newStart, newEnd]),
  );
  // What was deleted hides nothing, however much it is.
  return [versionOf(path, oldText) ?? versionOf(path, null), versionOf(path, newText)];
}

/** In a table, 0 is a number like any other. In a statement it is a boundary, or a stub's answer. */
function markOf({ value, role }: Literal): string {
  const isInTable = role === "listed" || role === "entry";
  if (typeof value === "string") return isInstance(value) && role !== "entry" ? "<instance>" : "<word>";
  return isBoundary(value) && !isInTable ? "<boundary>" : "<number>";
}

/** A line with its literals blanked, and without repeats, so that a row has the shape of the rows around it. */
function shapesOf({ tokens, literals }: Version): (line: number) => string {
  const marks = new Map(literals.map((literal) => [literal.at, markOf(literal)]));
  const lines = groupBy(tokens.entries(), ([, { line }]) => line);
  return (line) => {
    const own = lines.get(line) ?? [];
    const isRow = own.at(-1)?.[1].spelling === "," || own[0]?.[1].spelling === "case";
    const words = own.map(
      ([at, { kind, spelling }]) => marks.get(at) ?? (isRow && kind === "name" ? "<word>" : spelling),
    );
    return unique(words.filter((word) => !/^[,;-]$/.test(word))).join(" ");
  };
}

const tokensByLine = oncePer(({ tokens }: Version) => groupBy(tokens, ({ line }) => line));

/** Some lines without their layout and their numbers, other than 0 and 1, which a stub answers with. */
function blanked(version: Version, start: number, end: number): string {
  const spellings = linesFrom(start, end)
    .flatMap((line) => tokensByLine(version).get(line) ?? [])
    .map(({ spelling }) => spelling);
  return spellings
    .map((one) => (/^[\d.]+$/.test(one) && Number(one) > 1 ? "<number>" : one))
    .join(" ")
    .replace(/ ,(?= [\]})]|$)/g, "");
}

interface FileValues {
  written: Omit<Written, "isAdded">[];
  removed: Literal[];
}

/** Leaves out the lines that correct a constant, or that add to a table in the form that it has. */
function changedLiterals({ path, before, after, gaps }: ChangedFile): FileValues {
  const [oldShape, newShape] = [shapesOf(before), shapesOf(after)];
  const [oldLines, newLines] = [before, after].map(({ literals }) => groupBy(literals, ({ line }) => line));
  const oldValues = new Set(before.literals.map(({ value }) => value));
  const written = gaps.flatMap(({ oldStart, oldEnd, newStart, newEnd }) => {
    const all = linesFrom(newStart, newEnd).flatMap((line) => newLines?.get(line) ?? []);
    if (all.length === 0) return [];
    const models = new Set(linesFrom(oldStart - MODEL_REACH, oldEnd + MODEL_REACH).map(oldShape));
    const unlike = new Set(unique(all.map(({ line }) => line)).filter((line) => !models.has(newShape(line))));
    // A key that several rows gain is a new column, which no old row is a model for.
    const keys = all.filter(({ role, value }) => (role === "key" || role === "field") && !oldValues.has(value));
    for (const column of groupBy(keys, ({ value }) => value).values()) {
      if (column.length > 1 && oldEnd > oldStart) for (const { line } of column) unlike.add(line);
    }
    // The answer under a new condition is new with it, however usual its own line looks.
    const branches = all.some(({ line, role }) => role === "compared" && unlike.has(line));
    // So are the rows of a new table, whichever old one they look like.
    const opens =
      oldEnd === oldStart && after.lines.slice(newStart, newEnd).some((line) => /= *[\w.[\]]*[[{(]+$/.test(line));
    const isLaidOutAnew = blanked(before, oldStart, oldEnd) === blanked(after, newStart, newEnd);
    // A pattern is code: a word that an old one gains is a new condition.
    return all.filter(
      (one) => (!isLaidOutAnew && (branches || opens || unlike.has(one.line))) || (oldEnd > oldStart && isPattern(one)),
    );
  });
  return {
    written: written.map((literal) => ({ ...literal, path, code: after.lines[literal.line - 1] ?? "" })),
    removed: gaps.flatMap(({ oldStart, oldEnd }) =>
      linesFrom(oldStart, oldEnd).flatMap((line) => oldLines?.get(line) ?? []),
    ),
  };
}

function clustered(literals: Written[]): Written[][] {
  const clusters: Written[][] = [];
  for (const [index, literal] of literals.entries()) {
    const last = literals[index - 1];
    if (last?.path === literal.path && literal.at - last.at <= MAX_GAP) clusters.at(-1)?.push(literal);
    else clusters.push([literal]);
  }
  return clusters;
}

/** The values that a patch writes into code and data. */
export function valuesOfPatch(changes: readonly TextChange[]): PatchValues {
  const versions = changes.map((change) => {
    const [before, after] = versionsOf(change);
    return { path: change.path, before, after };
  });
  const read = versions.flatMap(({ path, before, after }) =>
    before && after ? { path, before, after, gaps: gapsBetween(before.lines, after.lines) } : [],
  );
  const files = read.map(changedLiterals);
  const removed = groupBy(
    files.flatMap((file) => file.removed),
    ({ value }) => value,
  );
  const written = files
    .flatMap((file) => file.written)
    .map((literal) => ({ ...literal, isAdded: removed.get(literal.value)?.pop() === undefined }));
  return {
    files: read,
    code: read.filter(({ path }) => languageOf(path)),
    clusters: clustered(written.filter(({ role }) => role !== "message")),
    old: new Set(versions.flatMap(({ before }) => before?.literals.map(({ value }) => value) ?? [])),
    comments: versions.flatMap(({ before }) => before?.comments ?? []).join("\n"),
    unread: versions.filter(({ before, after }) => !before || !after).map(({ path }) => path),
  };
}
