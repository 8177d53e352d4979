import { interpretedOf } from "../../languages/languages.ts";
import type { Repo } from "../../repo/repo.ts";
import { applyChanges, writeBlob } from "../../repo/trees.ts";
import { type Replacement, replaceRanges } from "../../syntax/replacements.ts";
import type { Tree } from "../../syntax/tree.ts";
import type { ExecutedLine } from "../coverage/executed-lines.ts";
import { NARROW_RULES, SWEEPING_RULES } from "./table.ts";

const MAX_QUOTED_LENGTH = 60;

/** One rule's edit to one executed statement. */
export interface Correction extends Replacement {
  rule: string;
  at: ExecutedLine;
  /** The node for which the rule offered it. */
  node: Tree;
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

/** Every correction that the table has for these lines, in their order. */
export function correctionsFor(lines: ExecutedLine[]): Correction[] {
  const corrections = lines.flatMap((at) => {
    const language = interpretedOf(at.file);
    if (!language) return [];
    return Object.entries({ ...NARROW_RULES, ...SWEEPING_RULES }).flatMap(([rule, propose]) =>
      at.statement.nodes.flatMap((node) =>
        propose(node, language).map((edit) => ({ ...spaced(edit, at.statement.file.text), rule, at, node })),
      ),
    );
  });
  return [...new Map(corrections.map((correction) => [keyOf(correction), correction])).values()];
}

/** The whole file, corrected. */
export function correctedText(correction: Correction): string {
  return replaceRanges(correction.at.statement.file.text, [correction]);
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
