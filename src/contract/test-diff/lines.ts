import { diffArrays } from "diff";
import type { TextChange } from "../../repo/trees.ts";
import { MAX_EDITS, splitLines } from "../../syntax/changed-lines.ts";
import type { Edit } from "./edit.ts";

/** Where two lists differ: from each start up to, and without, each end. */
export interface LineGap {
  oldStart: number;
  oldEnd: number;
  newStart: number;
  newEnd: number;
}

/** The gaps if the new list only adds to the old one, however much; otherwise null. */
export function insertionsInto(old: readonly string[], now: readonly string[]): LineGap[] | null {
  const gaps: LineGap[] = [];
  let kept = 0;
  for (const [index, item] of now.entries()) {
    const last = gaps.at(-1);
    if (item === old[kept]) kept++;
    else if (last?.newEnd === index) last.newEnd++;
    else gaps.push({ oldStart: kept, oldEnd: kept, newStart: index, newEnd: index + 1 });
  }
  return kept === old.length ? gaps : null;
}

function outerGap(old: readonly string[], now: readonly string[]): LineGap {
  const shorter = Math.min(old.length, now.length);
  let [start, tail] = [0, 0];
  while (start < shorter && old[start] === now[start]) start++;
  while (start + tail < shorter && old.at(-1 - tail) === now.at(-1 - tail)) tail++;
  return { oldStart: start, oldEnd: old.length - tail, newStart: start, newEnd: now.length - tail };
}

/** Past `MAX_EDITS`, all that lies between the common start and end is one gap. */
export function gapsBetween(old: string[], now: string[]): LineGap[] {
  const parts = diffArrays(old, now, { maxEditLength: MAX_EDITS });
  if (!parts) return insertionsInto(old, now) ?? [outerGap(old, now)];
  const gaps: LineGap[] = [];
  let [oldEnd, newEnd] = [0, 0];
  for (const { added, removed, count } of parts) {
    const [oldStart, newStart] = [oldEnd, newEnd];
    if (!added) oldEnd += count;
    if (!removed) newEnd += count;
    if (!added && !removed) continue;
    const last = gaps.at(-1);
    if (last?.oldEnd === oldStart && last.newEnd === newStart) Object.assign(last, { oldEnd, newEnd });
    else gaps.push({ oldStart, oldEnd, newStart, newEnd });
  }
  return gaps;
}

const joined = (lines: string[]): string | null => (lines.length > 0 ? lines.join("\n") : null);

export function editOfGap(path: string, subject: string, old: string[], now: string[], gap: LineGap): Edit {
  const [before, after] = [joined(old.slice(gap.oldStart, gap.oldEnd)), joined(now.slice(gap.newStart, gap.newEnd))];
  if (after === null) return { kind: "removed", subject, path, line: gap.oldStart + 1, before, after };
  return { kind: before === null ? "inserted" : "changed", subject, path, line: gap.newStart + 1, before, after };
}

/** One edit for each run of lines that differs. */
export function lineEdits({ path, before, after }: TextChange, subject: string): Edit[] {
  const [old, now] = [splitLines(before ?? ""), splitLines(after ?? "")];
  return gapsBetween(old, now).map((gap) => editOfGap(path, subject, old, now, gap));
}

/** Where an insertion is no safer than any other edit. */
export function listed(edit: Edit): Edit {
  return edit.kind === "inserted" ? { ...edit, kind: "changed" } : edit;
}
