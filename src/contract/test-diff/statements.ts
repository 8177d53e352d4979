import type { Tree } from "../../syntax/tree.ts";
import { type Edit, isWeakening } from "./edit.ts";
import { checksNothing, comparableParts, coreFinder } from "./harmless.ts";
import { weighInsertions } from "./insertions.ts";
import { gapsBetween } from "./lines.ts";
import { respelled } from "./respellings.ts";
import { describeRewrites, LITERAL, likeness, MAX_CANDIDATES, type Matching } from "./rewrites.ts";
import { type ComparisonSite, editOf } from "./site.ts";
import type { TestCodeSource } from "./source.ts";
import { gainsTemplateRows, overridesRows, rowsOf } from "./tables.ts";
import { COUNTS_ASSERTIONS } from "./words.ts";

/** Kinds of node of which one may stand for the other. */
const KINDRED = [/^(lexical|variable)_declaration$/, /^(assert|expression|return)_statement$/];

function raisesCount({ old }: ComparisonSite, before: Tree, after: Tree): boolean {
  const call = before.parent?.parent;
  return !!call && COUNTS_ASSERTIONS.test(old.forms.calleeOf(call) ?? "") && Number(after.text) > Number(before.text);
}

function compareRows(site: ComparisonSite, [before, after]: [Tree[], Tree[]]): Edit[] | null {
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
function withoutNewCheck({ old, now }: ComparisonSite, before: Tree, after: Tree): Tree | null {
  if (!now.forms.calleeOf(after)?.endsWith(").expect")) return null;
  const checks = ({ text }: Tree): number => text.split(".expect(").length;
  const [was, is] = [before.children.at(-1), after.children.at(-1)];
  const isOldLink = was && is && old.shape(was) === now.shape(is);
  return checks(after) > checks(before) && !isOldLink ? (after.children[0]?.children[0] ?? null) : null;
}

/** The edits inside two versions of a node, or null unless the new one stands for the old but for blocks and tables. */
function compareNodes(site: ComparisonSite, before: Tree, after: Tree): Edit[] | null {
  if (site.old.shape(before) === site.now.shape(after)) return [];
  return compareOutlines(site, before, after) ?? respelled(site, before, after, compareNodes.bind(null, site));
}

function compareOutlines(site: ComparisonSite, before: Tree, after: Tree): Edit[] | null {
  const { blocks } = site.old.forms;
  if (blocks.includes(before.kind) && blocks.includes(after.kind)) return compareBodies(site, before, after);
  const rows = rowsOf(site, before, after);
  if (rows) return compareRows(site, rows);
  if (gainsTemplateRows(site, before, after) || raisesCount(site, before, after)) return [];
  const shorter = withoutNewCheck(site, before, after);
  if (shorter) return compareNodes(site, before, shorter);
  if (LITERAL.test(before.kind) && !/composite|func/.test(before.kind)) return null;
  const [oldParts, newParts] = comparableParts(site, before, after) ?? [];
  if (!oldParts || !newParts) return null;
  if (oldParts.length !== newParts.length) return null;
  const edits: Edit[][] = [];
  for (const [index, part] of oldParts.entries()) {
    const inner = compareNodes(site, part, newParts[index] ?? part);
    if (!inner) return null;
    edits.push(inner);
  }
  return edits.flat();
}

/** The candidate that holds the old node whole, or else the likest one that has its outline. */
function findNewForm(site: ComparisonSite, before: Tree, candidates: Tree[]): { after: Tree; edits: Edit[] } | null {
  const isAlike = ({ kind }: Tree): boolean =>
    kind === before.kind || KINDRED.some((kinds) => kinds.test(kind) && kinds.test(before.kind));
  const ranked = candidates
    .filter(isAlike)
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

function matchForms(site: ComparisonSite, before: Tree[], after: Tree[], keepsOrder: boolean): Matching {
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

export function matchInAnyOrder(site: ComparisonSite, before: Tree[], after: Tree[]): Matching {
  const withoutTwin = (nodes: Tree[], source: TestCodeSource, others: Tree[], otherSource: TestCodeSource): Tree[] => {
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

/** Every old statement must still be there, in its order, and no new one may get in its way. */
export function compareBodies(site: ComparisonSite, oldBody: Tree, newBody: Tree): Edit[] {
  const { old, now } = site;
  const [before, after] = [old.statementsOf(oldBody), now.statementsOf(newBody)];
  // `() => expect(x)` needs braces for a second assertion. A promise must still be returned.
  const losesNothing =
    !old.forms.blocks.includes(oldBody.kind) &&
    /^(expect|assert)/.test(oldBody.text) &&
    !/resolves|rejects/.test(oldBody.text);
  const coreOf = coreFinder(site, oldBody);
  // A bare expression is the block's result, and a statement's value is thrown away.
  const shapeOf = (source: TestCodeSource, statement: Tree): string => {
    const core = coreOf(source, statement);
    return `${core === statement && !losesNothing ? "" : "for effect: "}${source.shape(core)}`;
  };
  const gaps = gapsBetween(
    before.map((statement) => shapeOf(old, statement)),
    after.map((statement) => shapeOf(now, statement)),
  );
  const [added, rewritten] = [new Set<Tree>(), new Set<Tree>()];
  const edits = gaps.flatMap(({ oldStart, oldEnd, newStart, newEnd }) => {
    const matching = matchForms(site, before.slice(oldStart, oldEnd), after.slice(newStart, newEnd), true);
    const removed = matching.removed.filter((statement) => !checksNothing(site, statement));
    const rewrites = describeRewrites(site, { ...matching, removed });
    for (const statement of rewrites.rest) added.add(statement);
    for (const statement of matching.added) if (!added.has(statement)) rewritten.add(statement);
    return [...matching.pairs, ...rewrites.edits];
  });
  const weighed = after.filter((statement) => !rewritten.has(statement));
  return added.size > 0 ? [...edits, ...weighInsertions(site, newBody, weighed, added)] : edits;
}
