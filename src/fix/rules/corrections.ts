import { groupBy } from "../../base/lists.ts";
import { interpretedOf } from "../../languages/languages.ts";
import type { Repo } from "../../repo/repo.ts";
import { applyChanges, writeBlob } from "../../repo/trees.ts";
import { ancestorsOf, contains } from "../../syntax/forms.ts";
import { type Replacement, replaceRanges } from "../../syntax/replacements.ts";
import type { Tree } from "../../syntax/tree.ts";
import type { ExecutedLine } from "../coverage/executed-lines.ts";
import type { EditProposer } from "./proposer.ts";
import { NARROW_RULES, SWEEPING_RULES } from "./table.ts";

const MAX_QUOTED_LENGTH = 60;

/** One rule's edit to one executed statement. */
export interface Correction extends Replacement {
  rule: string;
  at: ExecutedLine;
  /** The node for which the rule offered it. */
  node: Tree;
  /** A rare rule's, or one of several parts. */
  isRare?: true;
  /** Where it is several edits, in their order. Its own range and text then span them all. */
  parts?: Correction[];
}

export function keyOf({ at, start, end, text }: Correction): string {
  return JSON.stringify([at.file, start, end, text]);
}

/** Keeps an edit apart from a word beside it, as in `if(a + b)` or `not(x)`. */
function spaced(edit: Replacement, source: string): Replacement {
  const joins = (one = "", other = ""): string => (/^[\w$]{2}$/.test(one + other) ? " " : "");
  const { start, end, text } = edit;
  return { start, end, text: joins(source[start - 1], text[0]) + text + joins(text.at(-1), source[end]) };
}

export function distinct(corrections: Correction[]): Correction[] {
  return [...new Map(corrections.map((correction) => [keyOf(correction), correction])).values()];
}

export function proposed(rules: Record<string, EditProposer>, lines: ExecutedLine[]): Correction[] {
  const corrections = lines.flatMap((at) => {
    const language = interpretedOf(at.file);
    if (!language) return [];
    return Object.entries(rules).flatMap(([rule, propose]) =>
      at.statement.nodes.flatMap((node) =>
        propose(node, language).map((edit) => ({ ...spaced(edit, at.statement.file.text), rule, at, node })),
      ),
    );
  });
  return distinct(corrections);
}

/** Every common correction for these lines, in their order. */
export function correctionsFor(lines: ExecutedLine[]): Correction[] {
  return proposed({ ...NARROW_RULES, ...SWEEPING_RULES }, lines);
}

/** These edits as one correction. None if they overlap. */
export function together(parts: Correction[]): Correction[] {
  const sorted = parts.flatMap(editsIn).toSorted((one, other) => one.start - other.start);
  const [first, last] = [sorted[0], sorted.at(-1)];
  if (!first || !last || first === last || sorted.some(({ start }, at) => start < (sorted[at - 1]?.end ?? 0)))
    return [];
  const node = [first.node, ...ancestorsOf(first.node)].find((around) => contains(around, last.node));
  const { text } = first.at.statement.file;
  const shifted = sorted.map((part) => ({ ...part, start: part.start - first.start, end: part.end - first.start }));
  const joined = replaceRanges(text.slice(first.start, last.end), shifted);
  return node ? [{ ...first, node, end: last.end, text: joined, parts: sorted }] : [];
}

export const editsIn = (correction: Correction): Correction[] => correction.parts ?? [correction];

/** The versions of a correction in which its edits of one statement are varied. */
export function varying(correction: Correction, vary: (one: Correction) => Correction[]): Correction[] {
  const edits = editsIn(correction);
  return [...groupBy(edits, ({ at }) => at.statement.node).values()].flatMap((group) => {
    const others = edits.filter((one) => !group.includes(one));
    const varied = (group.length > 1 ? together(group) : group).flatMap((one) => vary({ ...one, parts: undefined }));
    return others.length > 0 ? varied.flatMap((one) => together([one, ...others])) : varied;
  });
}

/** The whole file, corrected. A statement that is dropped takes its lines with it. */
export function correctedText(correction: Correction): string {
  const source = correction.at.statement.file.text;
  const edits = editsIn(correction).map((part, at, all) => {
    if (part.text !== "" || !part.node.kind.endsWith("_statement")) return part;
    const start = source.slice(0, part.start).replace(/\r?\n[ \t]*$/, "").length;
    const lineEnd = part.end + source.slice(part.end).search(/\r?\n|$/);
    return { start, end: Math.min(lineEnd, all[at + 1]?.start ?? lineEnd), text: "" };
  });
  return replaceRanges(source, edits);
}

export async function correctedTree(
  repo: Repo,
  tree: string,
  correction: Correction,
  text = correctedText(correction),
): Promise<string> {
  const { path, mode } = correction.at.statement.file;
  const blob = await writeBlob(repo, text);
  return applyChanges(repo, tree, [{ path, after: { mode, blob } }]);
}

function quoted(code: string): string {
  const line = code.replace(/\s*\n\s*/g, " ");
  return `\`${line.length > MAX_QUOTED_LENGTH ? `${line.slice(0, MAX_QUOTED_LENGTH)}...` : line}\``;
}

export function describeCorrection({ rule, at, start, end, text, parts }: Correction): string {
  if (parts) return parts.map(describeCorrection).join(", and ");
  const source = at.statement.file.text;
  const line = source.slice(0, start).split("\n").length;
  const change =
    start === end ? `${quoted(text.trim())} is added` : `${quoted(source.slice(start, end))} becomes ${quoted(text)}`;
  return `[${rule}] ${at.file}:${line}: ${change}`;
}
