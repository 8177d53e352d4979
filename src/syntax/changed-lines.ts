import { diffArrays } from "diff";

/** A diff costs the square of this. It is a count and not a clock, so the same texts always give the same answer. */
export const MAX_EDITS = 2000;

export function splitLines(text: string): string[] {
  const lines = text.replace(/^\uFEFF/, "").split(/\r?\n/);
  if (lines.at(-1) === "") lines.pop();
  return lines;
}

/** The 1-based lines of `after` that are new or changed. Line endings and a BOM do not count. */
export function changedLines(before: string, after: string): Set<number> {
  const oldLines = splitLines(before);
  const newLines = splitLines(after);
  const parts = diffArrays(oldLines, newLines, { maxEditLength: MAX_EDITS });
  if (!parts) return linesWithoutTwin(oldLines, newLines);
  const changed = new Set<number>();
  let line = 1;
  for (const part of parts) {
    if (part.removed) continue;
    if (part.added) for (let offset = 0; offset < part.count; offset++) changed.add(line + offset);
    line += part.count;
  }
  return changed;
}

/** For a rewrite too large to align: each old line accounts for one equal new line, wherever it stands. */
function linesWithoutTwin(oldLines: string[], newLines: string[]): Set<number> {
  const unused = new Map<string, number>();
  for (const line of oldLines) unused.set(line, (unused.get(line) ?? 0) + 1);
  const changed = new Set<number>();
  for (const [index, line] of newLines.entries()) {
    const count = unused.get(line) ?? 0;
    if (count === 0) changed.add(index + 1);
    else unused.set(line, count - 1);
  }
  return changed;
}
