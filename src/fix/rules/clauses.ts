import { interpretedOf } from "../../languages/languages.ts";
import {
  ancestorsOf,
  asBranch,
  asCall,
  asNegation,
  asOperation,
  isFunction,
  unwrap,
  wrapped,
} from "../../syntax/forms.ts";
import { descendantsOf, partsOf, type Tree } from "../../syntax/tree.ts";
import { type Correction, editsIn, varying } from "./corrections.ts";
import { edited, isCondition, isLogic } from "./proposer.ts";
import { NARROW_RULES } from "./table.ts";

export const DROPS_CODE = /^(extra-|other-value)/;

/** `name || "none"` gives a value to fall back on, and tells no cases apart. */
function tellsCases(logic: Tree): boolean {
  const asksSomething = (side: Tree): boolean => Boolean(asOperation(side) ?? asNegation(side) ?? asCall(side));
  return [logic, ...ancestorsOf(logic)].some(isCondition) || partsOf(logic).map(unwrap).every(asksSomething);
}

/** The nearest operand of `and` or `or`, or the whole condition, that holds a node. */
function clauseAround(node: Tree): Tree | null {
  const { parent } = node;
  if (!parent || isFunction(parent)) return null;
  const isClause = node.named && (isCondition(node) || (isLogic(parent) && tellsCases(parent)));
  return isClause ? unwrap(node) : clauseAround(parent);
}

/** Such a correction only widens or narrows its clause, so one version that keeps the old clause is the same thing. */
function onlyMovesEdge(correction: Correction, clause: Tree): boolean {
  const { rule } = correction;
  const isLimit = /^[<>]/.test(asOperation(clause)?.operator ?? "") && /^(small-number|off-by-one)$/.test(rule);
  return (
    isLimit || rule in NARROW_RULES || /^(and-or|extra-item|missing-clause)$/.test(rule) || dropsClause(correction)
  );
}

/** A condition, or an operand of `and` or `or`, is there for some case. That no test has the case is no reason to drop it. */
export function dropsClause(correction: Correction): boolean {
  const tellsApart = (node: Tree): boolean => isLogic(node) || node.kind === "if_clause" || asBranch(node) !== null;
  return editsIn(correction).some(
    ({ rule, node, start, end, text }) =>
      DROPS_CODE.test(rule) &&
      descendantsOf(node).some(
        (one) => start <= one.start && one.end <= end && tellsApart(one) && !text.includes(one.text),
      ),
  );
}

/**
 * Where a correction changes a clause, the versions that keep the old clause beside the new. If one of them passes
 * too, then no test shows the old clause to be wrong: a case may be missing instead.
 */
export function withOldClause(correction: Correction): Correction[] {
  return varying(correction, besideOldClause);
}

function besideOldClause(correction: Correction): Correction[] {
  const { at, node, start, end } = correction;
  const clause = isLogic(node) && tellsCases(node) ? node : clauseAround(node);
  const words = interpretedOf(at.file)?.words;
  if (!clause || !words || start < clause.start || clause.end < end || onlyMovesEdge(correction, clause)) return [];
  const changed = edited(clause, correction);
  return [words.or, words.and].map((word) => ({
    ...correction,
    node: clause,
    start: clause.start,
    end: clause.end,
    text: `((${clause.text}) ${word} (${changed}))`,
  }));
}

/** Another name or constant in a clause is how a second case would be written. Another operator seldom is. */
export function namesCase(correction: Correction): boolean {
  return editsIn(correction).some(({ rule }) => /variable|name|number|text|constant|value/.test(rule));
}

/** A text, or a clause with others beside it, is mostly one of a list of cases. */
export function isListed(correction: Correction): boolean {
  return editsIn(correction).some(({ node }) => {
    const clause = clauseAround(node);
    return clause && (node.kind === "string" || isLogic(wrapped(clause).parent ?? clause));
  });
}
