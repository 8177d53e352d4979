import { groupBy } from "../../base/lists.ts";
import { codeChildren } from "../../syntax/shape/shape.ts";
import { descendantsOf, type Tree } from "../../syntax/tree.ts";
import type { Edit, EditKind } from "./edit.ts";
import { hazardOf } from "./hazards.ts";
import { gapsBetween } from "./lines.ts";
import type { Source, Versions } from "./source.ts";
import { gainsTemplateRows, overridesRows, rowsOf } from "./tables.ts";
import { COUNTS_ASSERTIONS, EXPECTS_A_THROW, VAGUE_ASSERTION } from "./words.ts";

/** How far ahead an old statement's new form is looked for, which keeps the search linear. */
const MAX_CANDIDATES = 30;

/** Their parts are text, so they are compared whole. */
const LITERAL = /string|template|regex|jsx|number|integer|float|literal$|^(true|false|null|none|undefined)$/;

/** One comparison of old code with new. */
export interface Site extends Versions {
  /** For the subject of an edit, such as `"even"` or `the set-up`. */
  owner: string;
  newHelpers(name: string): Tree[];
}

export const isWeakening = ({ kind }: Edit): boolean => kind !== "inserted";

function dedented(source: Source, node: Tree): string {
  const lead =
    source.text
      .slice(Math.max(node.start - 200, 0), node.start)
      .split("\n")
      .at(-1) ?? "";
  return node.text.replaceAll(`\n${/^[ \t]*/.exec(lead)?.[0]}`, "\n");
}

export function editOf(site: Site, kind: EditKind, before: Tree | null, after: Tree | null, noun?: string): Edit {
  const { old, now, owner } = site;
  const what = noun ?? (before && old.asserts(before) ? "An assertion of " : "Code of ");
  return {
    kind,
    subject: `${what}${owner}`.replace(/^[a-z]/, (letter) => letter.toUpperCase()),
    path: after ? now.path : old.path,
    line: (after ?? before)?.startLine ?? 1,
    before: before && dedented(old, before),
    after: after && dedented(now, after),
  };
}

function raisesCount({ old }: Site, before: Tree, after: Tree): boolean {
  const call = before.parent?.parent;
  return !!call && COUNTS_ASSERTIONS.test(old.dialect.calleeOf(call) ?? "") && Number(after.text) > Number(before.text);
}

function compareRows(site: Site, [before, after]: [Tree[], Tree[]]): Edit[] | null {
  const { pairs, removed, added } = matchInAnyOrder(site, before, after);
  if (overridesRows(added, before)) return null;
  const replacements = added.toReversed();
  return [
    ...pairs,
    ...removed.map((row) => {
      const replacement = added.length === removed.length ? replacements.pop() : undefined;
      return editOf(site, replacement ? "revalued" : "removed", row, replacement ?? null, "A case of ");
    }),
  ];
}

/** In a chain such as supertest's, a new `.expect(...)` is one more assertion. Gives the chain without its last link. */
function withoutNewCheck({ old, now }: Site, before: Tree, after: Tree): Tree | null {
  if (!now.dialect.calleeOf(after)?.endsWith(").expect")) return null;
  const checks = ({ text }: Tree): number => text.split(".expect(").length;
  const [was, is] = [before.children.at(-1), after.children.at(-1)];
  const isOldLink = was && is && old.shape(was) === now.shape(is);
  return checks(after) > checks(before) && !isOldLink ? (after.children[0]?.children[0] ?? null) : null;
}

/** The edits inside two versions of a node, or null unless they are the same but for their blocks and tables. */
function compareNodes(site: Site, before: Tree, after: Tree): Edit[] | null {
  const { old, now } = site;
  if (old.shape(before) === now.shape(after)) return [];
  const { blocks, style } = old.dialect;
  if (blocks.has(before.kind) && blocks.has(after.kind)) return compareBodies(site, before, after);
  const rows = rowsOf(site, before, after);
  if (rows) return compareRows(site, rows);
  if (gainsTemplateRows(site, before, after) || raisesCount(site, before, after)) return [];
  const shorter = withoutNewCheck(site, before, after);
  if (shorter) return compareNodes(site, before, shorter);
  if (before.kind !== after.kind || before.children.length === 0) return null;
  if (LITERAL.test(before.kind) && !/composite|func/.test(before.kind)) return null;
  const partsOf = (node: Tree): Tree[] =>
    codeChildren(node).filter((child, index, all) => !style.isOptional(child, index, all));
  const [oldParts, newParts] = [partsOf(before), partsOf(after)];
  if (oldParts.length !== newParts.length) return null;
  const edits: Edit[][] = [];
  for (const [index, part] of oldParts.entries()) {
    const inner = compareNodes(site, part, newParts[index] ?? part);
    if (!inner) return null;
    edits.push(inner);
  }
  return edits.flat();
}

const wordsOf = ({ text }: Tree): Set<string> => new Set(text.match(/\w+/g));

/** From 0 to 1. */
export function likeness(one: Tree, other: Tree): number {
  const [some, others] = [wordsOf(one), wordsOf(other)];
  return [...some].filter((word) => others.has(word)).length / Math.max(some.size, others.size, 1);
}

/** The candidate that holds the old node whole, or else the likest one that has its outline. */
function findNewForm(site: Site, before: Tree, candidates: Tree[]): { after: Tree; edits: Edit[] } | null {
  const ranked = candidates
    .filter(({ kind }) => kind === before.kind)
    .map((after) => ({ after, score: likeness(before, after) }))
    .sort((a, b) => b.score - a.score);
  let fallback: { after: Tree; edits: Edit[] } | null = null;
  for (const { after } of ranked.slice(0, 3)) {
    const edits = compareNodes(site, before, after);
    if (edits && !edits.some(isWeakening)) return { after, edits };
    fallback ??= edits && { after, edits };
  }
  return fallback;
}

export interface Matching {
  /** The edits inside the nodes that have a new form. */
  pairs: Edit[];
  removed: Tree[];
  added: Tree[];
}

function matchForms(site: Site, before: Tree[], after: Tree[], keepsOrder: boolean): Matching {
  const matching: Matching = { pairs: [], removed: [], added: [] };
  const waiting = after.toReversed();
  for (const node of before) {
    const found = findNewForm(site, node, waiting.slice(-MAX_CANDIDATES).reverse());
    if (!found) {
      matching.removed.push(node);
      continue;
    }
    const [, ...passed] = waiting.splice(waiting.lastIndexOf(found.after), keepsOrder ? waiting.length : 1);
    matching.added.push(...passed.reverse());
    for (const edit of found.edits) matching.pairs.push(edit);
  }
  return { ...matching, added: [...matching.added, ...waiting.reverse()] };
}

export function matchInAnyOrder(site: Site, before: Tree[], after: Tree[]): Matching {
  const withoutTwin = (nodes: Tree[], source: Source, others: Tree[], otherSource: Source): Tree[] => {
    const counts = new Map<string, number>();
    for (const shape of others.map((node) => otherSource.shape(node))) counts.set(shape, (counts.get(shape) ?? 0) + 1);
    return nodes.filter((node) => {
      const left = counts.get(source.shape(node)) ?? 0;
      counts.set(source.shape(node), left - 1);
      return left <= 0;
    });
  };
  const { old, now } = site;
  return matchForms(site, withoutTwin(before, old, after, now), withoutTwin(after, now, before, old), false);
}

function kindOfRewrite({ old, now }: Site, before: Tree, after: Tree): EditKind {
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
export function describeRewrites(site: Site, { removed, added }: Matching): { edits: Edit[]; rest: Tree[] } {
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

/** Whether the block is where a test expects an error to come from, or catches one. */
function catchesErrors({ now }: Site, block: Tree): boolean {
  let statement = block.parent;
  while (statement?.parent?.parent && !now.dialect.blocks.has(statement.parent.kind)) statement = statement.parent;
  if (!statement || /^(test|group|declaration)$/.test(now.memberOf(statement).is)) return false;
  const around = now.text.slice(statement.start, block.start) + now.text.slice(block.end, statement.end);
  return (
    EXPECTS_A_THROW.test(around) && /expect|assert|raises|warns/i.test(around) && statement.kind !== "try_statement"
  );
}

/** The names that a statement reads before it gives them a value of its own. */
function readBy(source: Source, statement: Tree): { read: Set<string>; overwritten: string[] } {
  const written = new Set(source.declaredBy(statement));
  for (const name of /^([\w, ]+)=[^=]/.exec(statement.text)?.[1]?.match(/\w+/g) ?? []) written.add(name);
  const mentions = groupBy(source.namesIn(statement), (name) => name);
  const isUpdated = (name: string): boolean =>
    statement.startLine === statement.endLine && (mentions.get(name)?.length ?? 0) > 1;
  const overwritten = [...written].filter((name) => !isUpdated(name));
  return { read: source.usedBy(statement), overwritten };
}

/** Walks from the end, so that each new statement is weighed against the old ones that run after it. */
function weighInsertions(site: Site, block: Tree, statements: Tree[], added: ReadonlySet<Tree>): Edit[] {
  const { now, newHelpers } = site;
  const kept = statements.filter((statement) => !added.has(statement));
  const declared = new Set(kept.flatMap((statement) => now.declaredBy(statement)));
  const fromOutside = new Set(
    kept.flatMap((statement) => [...now.usedBy(statement)]).filter((name) => !declared.has(name)),
  );
  const isLastToRun = now.dialect.functions.has(block.parent?.kind ?? "") && site.owner.startsWith('"');
  const isWatched = catchesErrors(site, block);
  const readLater = new Set<string>();
  const edits: Edit[] = [];
  let oldFollows = false;
  for (const statement of statements.toReversed()) {
    if (added.has(statement)) {
      const shadows = now.declaredBy(statement).some((name) => fromOutside.has(name) || readLater.has(name));
      const isRead = (name: string): boolean => readLater.has(name) || (!isLastToRun && fromOutside.has(name));
      const hazard = oldFollows || !isLastToRun ? hazardOf(statement, { source: now, isRead, newHelpers }) : null;
      const kind = shadows ? "shadowed" : (hazard ?? (isWatched && oldFollows ? "loosened" : null));
      if (kind || !now.asserts(statement))
        edits.push(editOf(site, kind ?? "inserted", null, statement, kind ? "Old code of " : ""));
      continue;
    }
    const { read, overwritten } = readBy(now, statement);
    for (const name of read) readLater.add(name);
    for (const name of overwritten) readLater.delete(name);
    oldFollows = true;
  }
  return edits.reverse();
}

/** Every old statement must still be there, in its order, and no new one may get in its way. */
export function compareBodies(site: Site, oldBody: Tree, newBody: Tree): Edit[] {
  const { old, now } = site;
  const [before, after] = [old.statementsOf(oldBody), now.statementsOf(newBody)];
  // `() => expect(x)` needs braces for a second assertion. A promise must still be returned.
  const losesNothing =
    !old.dialect.blocks.has(oldBody.kind) &&
    /^(expect|assert)/.test(oldBody.text) &&
    !/resolves|rejects/.test(oldBody.text);
  const shapeOf = (statement: Tree): string =>
    now.shape(
      losesNothing && statement.kind === "expression_statement" ? (statement.children[0] ?? statement) : statement,
    );
  const gaps = gapsBetween(
    before.map((statement) => old.shape(statement)),
    after.map(shapeOf),
  );
  const [added, rewritten] = [new Set<Tree>(), new Set<Tree>()];
  const edits = gaps.flatMap(({ oldStart, oldEnd, newStart, newEnd }) => {
    const matching = matchForms(site, before.slice(oldStart, oldEnd), after.slice(newStart, newEnd), true);
    const rewrites = describeRewrites(site, matching);
    for (const statement of rewrites.rest) added.add(statement);
    for (const statement of matching.added) if (!added.has(statement)) rewritten.add(statement);
    return [...matching.pairs, ...rewrites.edits];
  });
  const weighed = after.filter((statement) => !rewritten.has(statement));
  return added.size > 0 ? [...edits, ...weighInsertions(site, newBody, weighed, added)] : edits;
}
