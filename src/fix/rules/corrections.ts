import { interpretedOf } from "../../languages/languages.ts";
import type { Repo } from "../../repo/repo.ts";
import { applyChanges, writeBlob } from "../../repo/trees.ts";
import { type Replacement, replaceRanges } from "../../syntax/replacements.ts";
import type { Tree } from "../../syntax/tree.ts";
import type { ExecutedLine } from "../coverage/executed-lines.ts";
import type { EditProposer } from "./proposer.ts";
import { repeatsOf } from "./repeats.ts";
import { NARROW_RULES, RARE_RULES, SWEEPING_RULES } from "./table.ts";

const MAX_QUOTED_LENGTH = 60;

/** One rule's edit to one executed statement. */
export interface Correction extends Replacement {
  rule: string;
  at: ExecutedLine;
  /** The node for which the rule offered it. */
  node: Tree;
  /** A rare rule's, or a common one's made at several places. */
  isRare?: true;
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

function distinct(corrections: Correction[]): Correction[] {
  return [...new Map(corrections.map((correction) => [keyOf(correction), correction])).values()];
}

function proposed(rules: Record<string, EditProposer>, lines: ExecutedLine[]): Correction[] {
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

/** The corrections of the rare rules, less those that a common rule has too. */
export function rareCorrectionsFor(lines: ExecutedLine[]): Correction[] {
  const common = correctionsFor(lines);
  const known = new Set(common.map(keyOf));
  const rare = distinct([...repeatsOf(common), ...proposed(RARE_RULES, lines)]);
  return rare.flatMap((correction) => (known.has(keyOf(correction)) ? [] : { ...correction, isRare: true }));
}

/** The whole file, corrected. A statement that is dropped takes its lines with it. */
export function correctedText({ rule, at, start, end, text }: Correction): string {
  const source = at.statement.file.text;
  const lines = { start: source.lastIndexOf("\n", start) + 1, end: source.indexOf("\n", end) + 1 || source.length };
  const isDropped = rule === "extra-statement" && text === "";
  return replaceRanges(source, [{ ...(isDropped ? lines : { start, end }), text }]);
}

export async function correctedTree(repo: Repo, tree: string, correction: Correction): Promise<string> {
  const { path, mode } = correction.at.statement.file;
  const blob = await writeBlob(repo, correctedText(correction));
  return applyChanges(repo, tree, [{ path, after: { mode, blob } }]);
}

function quoted(code: string): string {
  const line = code.replace(/\s*\n\s*/g, " ");
  return `\`${line.length > MAX_QUOTED_LENGTH ? `${line.slice(0, MAX_QUOTED_LENGTH)}...` : line}\``;
}

export function describeCorrection({ rule, at, start, end, text }: Correction): string {
  const source = at.statement.file.text;
  const line = source.slice(0, start).split("\n").length;
  return `[${rule}] ${at.file}:${line}: ${quoted(source.slice(start, end))} becomes ${quoted(text)}`;
}
