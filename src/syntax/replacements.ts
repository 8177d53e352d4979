/** Puts `text` in place of a range of a file. An empty range makes it an insertion. */
export interface Replacement {
  start: number;
  end: number;
  text: string;
}

/** The ranges must not overlap. Insertions at one place keep their order. */
export function replaceRanges(text: string, replacements: readonly Replacement[]): string {
  const sorted = replacements.toSorted((one, other) => one.start - other.start);
  const pieces = sorted.map((next, index) => text.slice(sorted[index - 1]?.end ?? 0, next.start) + next.text);
  return pieces.join("") + text.slice(sorted.at(-1)?.end ?? 0);
}
