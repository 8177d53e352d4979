import { descendantsOf, type Tree } from "../../syntax/tree.ts";
import type { Edit, EditKind } from "./edit.ts";
import { type ComparisonSite, editOf } from "./site.ts";
import { VAGUE_ASSERTION } from "./words.ts";

/** How far ahead an old statement's new form is looked for, which keeps the search linear. */
export const MAX_CANDIDATES = 30;

/** Their parts are text, so they are compared whole. */
export const LITERAL = /string|template|regex|jsx|number|integer|float|literal$|^(true|false|null|none|undefined)$/;

export interface Matching {
  /** The edits inside the nodes that have a new form. */
  pairs: Edit[];
  removed: Tree[];
  added: Tree[];
}

const wordsOf = ({ text }: Pick<Tree, "text">): Set<string> => new Set(text.match(/\w+/g));

/** From 0 to 1. */
export function likeness(one: Pick<Tree, "text">, other: Pick<Tree, "text">): number {
  const [some, others] = [wordsOf(one), wordsOf(other)];
  return [...some].filter((word) => others.has(word)).length / Math.max(some.size, others.size, 1);
}

function kindOfRewrite({ old, now }: ComparisonSite, before: Tree, after: Tree): EditKind {
  const shape = old.shape(before);
  const holdsOld = (node: Tree): boolean => node.kind === before.kind && now.shape(node) === shape;
  if (descendantsOf(after).some(holdsOld)) return /^(try|with)/.test(after.kind) ? "loosened" : "skipped";
  if (!old.asserts(before)) return "changed";
  const vagueness = ({ text }: Tree): number => text.match(VAGUE_ASSERTION)?.length ?? 0;
  if (vagueness(after) > vagueness(before) || !now.asserts(after)) return "loosened";
  const frame = (node: Tree): string =>
    LITERAL.test(node.kind) ? "" : node.children.map(frame).join("") || node.text.replace(/[,;-]/, "");
  return frame(before) === frame(after) ? "revalued" : "changed";
}

/** Sets each old node beside the new one that took its place, if one did. Returns the new ones that are left. */
export function describeRewrites(site: ComparisonSite, { removed, added }: Matching): { edits: Edit[]; rest: Tree[] } {
  const taken = new Set<Tree>();
  // Where assertions went, the new ones are their successors, and not those of the code around them.
  const assertions = new Set(removed.filter((node) => site.old.asserts(node)));
  const reserved = new Set(assertions.size > 0 ? added.filter((node) => site.now.asserts(node)) : []);
  const edits = removed.map((before, index) => {
    const near = added.slice(Math.max(index - MAX_CANDIDATES, 0), index + MAX_CANDIDATES);
    const isFree = (after: Tree): boolean => !taken.has(after) && (assertions.has(before) || !reserved.has(after));
    const score = (after: Tree): number =>
      after.text.includes(before.text) ? 1 : isFree(after) ? likeness(before, after) : 0;
    const [best] = near.map((after) => ({ after, score: score(after) })).sort((a, b) => b.score - a.score);
    if (!best || best.score < 0.3) return editOf(site, "removed", before, null);
    taken.add(best.after);
    return editOf(site, kindOfRewrite(site, before, best.after), before, best.after);
  });
  return { edits, rest: added.filter((node) => !taken.has(node)) };
}
