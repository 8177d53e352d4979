// The likely edits of an expression's shape: a part too many, or two in the wrong order.

import { asCall, asMember, asOperation, LISTS, unwrap, wrapped } from "../../syntax/forms.ts";
import type { Replacement } from "../../syntax/replacements.ts";
import { partsOf, type Tree } from "../../syntax/tree.ts";
import { COMPARES, replacing } from "./proposer.ts";

/** A longer list is a table, which no one typed too much into. */
const MAX_LISTED = 12;

/** An operand too many: `a + b` becomes `a`, or `b`. */
export function extraOperand(node: Tree): Replacement[] {
  const operation = asOperation(node);
  if (!operation || COMPARES.test(operation.operator)) return [];
  return replacing(node, [operation.left.text, operation.right.text]);
}

/** A call too many: `f(x)` becomes `x`, and so does `x.f(...)`. */
export function extraCall(node: Tree): Replacement[] {
  const call = asCall(node);
  // A call that stands alone is made for its effect.
  if (!call || wrapped(node).parent?.kind === "expression_statement") return [];
  const [only, second] = call.args;
  const isPlain = only && !second && (only.kind === "identifier" || asCall(only) || asMember(only));
  return replacing(node, [...(call.receiver ? [call.receiver.text] : []), ...(only && isPlain ? [only.text] : [])]);
}

export function withoutEach(items: Tree[]): Replacement[] {
  return items.map((item, index) => {
    const next = items[index + 1];
    return { start: next ? item.start : (items[index - 1]?.end ?? item.start), end: next?.start ?? item.end, text: "" };
  });
}

/** An item too many in a list of constants. */
export function extraItem(node: Tree): Replacement[] {
  const items = LISTS.has(node.kind) ? partsOf(node) : [];
  const areConstants = items.every((item) => /^(number|integer|string)$/.test(unwrap(item).kind));
  if (items.length < 3 || items.length > MAX_LISTED || !areConstants) return [];
  return withoutEach(items);
}

/** Swapping the sides of any other operator changes nothing, or is another rule's edit. */
const HAS_SIDES = /^([-/%]|\/\/|\*\*|in|not in)$/;
const IS_TEXT_OR_LIST = /string|subscript$|^(list|array)$/;
const UNMOVABLE = /keyword_argument|splat|spread|function|lambda/;

function pairIn(node: Tree): Tree[] {
  const operation = asOperation(node);
  if (!operation)
    return LISTS.has(node.kind) && !node.kind.endsWith("pattern") ? partsOf(node) : (asCall(node)?.args ?? []);
  const { left, operator, right } = operation;
  const isJoined = operator === "+" && [left, right].some(({ kind }) => IS_TEXT_OR_LIST.test(kind));
  // `a - b - c` would not be read as `c - (a - b)`.
  return (HAS_SIDES.test(operator) || isJoined) && !asOperation(left) && !asOperation(right) ? [left, right] : [];
}

export function exchanged(node: Tree, one: Tree, other: Tree): Replacement {
  const between = node.text.slice(one.end - node.start, other.start - node.start);
  return { start: one.start, end: other.end, text: other.text + between + one.text };
}

/** Two operands, arguments or items in the wrong order. */
export function swappedPair(node: Tree): Replacement[] {
  const [one, other, third] = pairIn(node);
  if (!one || !other || third || one.text === other.text || UNMOVABLE.test(one.kind + other.kind)) return [];
  return [exchanged(node, one, other)];
}
