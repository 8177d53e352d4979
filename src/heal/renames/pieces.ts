import { escapeRegExp } from "../../base/text.ts";
import { gapsBetween } from "../../contract/test-diff/lines.ts";

/** What ends a text in code, markup or data of any kind. An apostrophe within a word does not. */
const BORDER = /(?<!\\)["`]|[<>{}\n]|\$(?=\{)|(?<![\p{L}\\])'|(?<!\\)'(?!\p{L})/u;
const ENTITIES: Record<string, string> = { amp: "&", nbsp: " ", quot: '"', apos: "'", "#39": "'" };

export const ADDRESS = /^(\*\*|https?:\/)?\/\w|\.html?\b/;

export interface Rewording {
  from: string;
  to: string;
  /** The name of a file that was moved, which says something only of an address. */
  isPath?: boolean;
}

/** The strings, attribute values and runs of text in some lines of any file. */
export function piecesOf(text: string): string[] {
  return text
    .split(BORDER)
    .map((piece) => piece.replace(/\\(["'`])/g, "$1").replace(/&(\w+|#39);/g, (all, name) => ENTITIES[name] ?? all))
    .map((piece) => piece.trim())
    .filter(Boolean);
}

/** The pieces that took the place of others. Where more came than went, or fewer, the ends are paired. */
export function rewordingsIn(removed: string, added: string): Rewording[] {
  const [old, now] = [piecesOf(removed), piecesOf(added)];
  return gapsBetween(old, now).flatMap(({ oldStart, oldEnd, newStart, newEnd }) => {
    const [lost, gained] = [old.slice(oldStart, oldEnd), now.slice(newStart, newEnd)];
    const places = lost.length === gained.length ? [...lost.keys()] : [0, -1];
    return places.flatMap((at) => {
      const [from, to] = [lost.at(at), gained.at(at)];
      return from && to ? [{ from, to }] : [];
    });
  });
}

/** The part of a file's path that changed, with its ending and without: either may be in an address. */
export function rewordingsOfMove(from: string, to: string): Rewording[] {
  const [old, now] = [from.split("/"), to.split("/")];
  const canTrim = (end: number): boolean => old.length > 1 && now.length > 1 && old.at(end) === now.at(end);
  for (; canTrim(0); now.shift()) old.shift();
  for (; canTrim(-1); now.pop()) old.pop();
  const stem = (parts: string[]): string => parts.join("/").replace(/\.\w+$/, "");
  const both = [
    { from: old.join("/"), to: now.join("/"), isPath: true },
    { from: stem(old), to: stem(now), isPath: true },
  ];
  return both.filter((each) => each.from !== each.to);
}

function asWords(text: string, flags = ""): RegExp {
  const [start, end] = [/^[\p{L}\d]/u.test(text), /[\p{L}\d]$/u.test(text)];
  return new RegExp(
    `${start ? "(?<![\\p{L}\\d_-])" : ""}${escapeRegExp(text)}${end ? "(?![\\p{L}\\d_-])" : ""}`,
    `u${flags}`,
  );
}

/** What a test's text becomes by this change of the product. Null if it does not touch it. */
export function reworded(text: string, { from, to }: Rewording): string | null {
  if (text === from) return to;
  if (!/\p{L}{3}/u.test(from) || !/\p{L}{2}/u.test(text)) return null;
  // The product builds the text from this piece and others.
  if (asWords(from).test(text))
    return to.includes(from) && text.includes(to) ? null : text.replace(asWords(from), () => to);
  // The test names a part of it, or the piece also holds a key, as in `pay: Pay now`.
  const part = asWords(text, "i").exec(from);
  if (!part || asWords(text, "i").test(to)) return null;
  const [before, after] = [from.slice(0, part.index), from.slice(part.index + text.length)];
  const isFramed = to.startsWith(before) && to.endsWith(after) && to.length > before.length + after.length;
  return isFramed ? to.slice(before.length, to.length - after.length) : to;
}
