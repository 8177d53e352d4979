import { gapsBetween } from "../contract/test-diff/lines.ts";

/** A file's bytes, or null for no file. */
export type FileContent = Buffer | null;

export interface ContentChange {
  before: FileContent;
  after: FileContent;
}

/** Puts `lines` in place of the old lines from `start` up to, and without, `end`. */
interface LineChange {
  start: number;
  end: number;
  lines: string[];
}

export const isBinary = (bytes: FileContent | undefined): boolean => bytes?.includes(0) ?? false;

/** Latin-1 gives every byte back as it was. */
const linesOf = (bytes: Buffer): string[] => bytes.toString("latin1").match(/[^\n]*\n|[^\n]+/g) ?? [];

const withLf = (text: string): string => text.replaceAll("\r\n", "\n");

/** Line endings do not count, since git may give a checkout other ones than it stores. */
export function isSameContent(one: FileContent, other: FileContent): boolean {
  if (!one || !other) return one === other;
  return one.equals(other) || (!isBinary(one) && withLf(one.toString("latin1")) === withLf(other.toString("latin1")));
}

/** Lines that were each rewritten are changes of their own, since two heals may share only some of them. */
function changesBetween(old: string[], now: string[]): LineChange[] {
  return gapsBetween(old.map(withLf), now.map(withLf)).flatMap(({ oldStart, oldEnd, newStart, newEnd }) => {
    const lines = now.slice(newStart, newEnd);
    if (lines.length !== oldEnd - oldStart) return [{ start: oldStart, end: oldEnd, lines }];
    return lines.map((line, index) => ({ start: oldStart + index, end: oldStart + index + 1, lines: [line] }));
  });
}

const isSameChange = (one: LineChange, other: LineChange): boolean =>
  one.start === other.start && one.end === other.end && withLf(one.lines.join("")) === withLf(other.lines.join(""));

const overlap = (one: LineChange, other: LineChange): boolean =>
  (one.start < other.end && other.start < one.end) || (one.start === other.start && one.end === other.end);

/**
 * Makes a change to a file that may have changed otherwise. Undefined where both changed one line. Git's own merge
 * also gives up on lines that are merely next to each other, as those of a page object are.
 */
export function mergeChange(content: FileContent, { before, after }: ContentChange): FileContent | undefined {
  if (isSameContent(content, after)) return content;
  if (!content || !before || !after || [content, before, after].some(isBinary))
    return isSameContent(content, before) ? after : undefined;
  const [base, ours] = [linesOf(before), linesOf(content)];
  const made = changesBetween(base, ours);
  const wanted = changesBetween(base, linesOf(after)).filter((one) => !made.some((other) => isSameChange(one, other)));
  if (wanted.some((one) => made.some((other) => overlap(one, other)))) return undefined;
  for (const { start, end, lines } of wanted.toReversed()) {
    const above = made.filter((other) => other.end <= start);
    const at = above.reduce((line, other) => line + other.lines.length - (other.end - other.start), start);
    const ending = (ours[at] ?? ours[at - 1])?.match(/\r?\n$/)?.[0] ?? ours[0]?.match(/\r?\n$/)?.[0] ?? "\n";
    ours.splice(at, end - start, ...lines.map((line) => line.replace(/\r?\n$/, ending)));
  }
  return Buffer.from(ours.join(""), "latin1");
}

export const undone = ({ before, after }: ContentChange): ContentChange => ({ before: after, after: before });

export function holdsChange(content: FileContent, change: ContentChange): boolean {
  const merged = mergeChange(content, change);
  return merged !== undefined && isSameContent(merged, content);
}
