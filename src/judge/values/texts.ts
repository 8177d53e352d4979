// The texts of a patch that the tests hold too.
import type { Written } from "./added.ts";
import { isInstance } from "./common.ts";
import type { Examples } from "./examples.ts";
import { isPattern, isTruth, partsOf } from "./literals.ts";
import type { Sighting } from "./sign.ts";

/** Literals. A larger cluster is a table, and only its whole values tell. */
export const MAX_SAMPLES = 40;
/** A class, a group's opening, a letter's escape, a count, and the other signs that stand for no one character. */
const PATTERN_SIGNS =
  /(?<!\\)(?:\[(?:\\.|[^\]])*\]|\(\?(?:P?<\w+>|<?[:=!]|\(\w+\))|\\[pu]\{\w+\}|\\u\w{4}|\\\w|\{[\d,]*\}|[*+]|[$^()|?.])/;

export interface TestedText {
  literal: Written;
  text: string;
  sighting: Sighting;
  /** The tests hold it only as a piece of a longer text. */
  isPiece: boolean;
}

/** Of a pattern, the plain texts that it is made of. */
export function textsOf(literal: Written): string[] {
  const { value, spelling } = literal;
  if (typeof value !== "string" || isTruth(value)) return [];
  const written = /^\w*(["'`/])(.*)\1\w*$/s.exec(spelling)?.[2] ?? value;
  const pieces = isPattern(literal) ? written.split(PATTERN_SIGNS).map((piece) => piece.replaceAll("\\", "")) : [value];
  return pieces.filter((text) => partsOf(text).length > 0);
}

/** The new texts of a cluster that the tests hold too. */
export function testedTexts(cluster: Written[], examples: Examples): TestedText[] {
  return cluster.flatMap((literal) =>
    (literal.isAdded ? textsOf(literal) : []).flatMap((text): TestedText[] => {
      const mayBePart = isInstance(text) || (literal.role === "compared" && text.length > 3);
      const sighting = examples.whole(text) ?? (mayBePart ? examples.within(text) : null);
      if (sighting) return [{ literal, text, sighting, isPiece: false }];
      const mayBePiece = literal.role !== "field" && text.length > 2 && cluster.length <= MAX_SAMPLES;
      const around = mayBePiece ? examples.around(text) : null;
      return around ? [{ literal, text, sighting: around, isPiece: true }] : [];
    }),
  );
}
