import { unique } from "../../base/lists.ts";
import { asCall, asOperation, functionAround, LISTS, resultsOf } from "../../syntax/forms.ts";
import type { Replacement } from "../../syntax/replacements.ts";
import { partsOf, type Tree } from "../../syntax/tree.ts";
import { edited } from "./proposer.ts";

/** Swapping the sides of any other operator changes nothing, or is another rule's edit. */
const HAS_SIDES = /^([-/%]|\/\/|\*\*|in|not in)$/;
const IS_TEXT_OR_LIST = /string|subscript$|^(list|array)$/;
const UNMOVABLE = /keyword_argument|splat|spread|function|lambda/;
const CONSTANT = /^(true|false|string|number|integer)$/;
const MAX_ITEMS = 4;

function pairIn(node: Tree): Tree[] {
  const operation = asOperation(node);
  if (!operation)
    return LISTS.has(node.kind) && !node.kind.endsWith("pattern") ? partsOf(node) : (asCall(node)?.args ?? []);
  const { left, operator, right } = operation;
  const isJoined = operator === "+" && [left, right].some(({ kind }) => IS_TEXT_OR_LIST.test(kind));
  // `a - b - c` would not be read as `c - (a - b)`.
  return (HAS_SIDES.test(operator) || isJoined) && !asOperation(left) && !asOperation(right) ? [left, right] : [];
}

function exchanged(node: Tree, one: Tree, other: Tree): Replacement {
  const between = node.text.slice(one.end - node.start, other.start - node.start);
  return { start: one.start, end: other.end, text: other.text + between + one.text };
}

/** Two operands, arguments or items in the wrong order. */
export function swappedPair(node: Tree): Replacement[] {
  const [one, other, third] = pairIn(node);
  if (!one || !other || third || one.text === other.text || UNMOVABLE.test(one.kind + other.kind)) return [];
  return [exchanged(node, one, other)];
}

/** Neighbours among more than two arguments or items, a loop's two variables, or the sides of a sum or a slice. */
export function swappedNeighbours(node: Tree): Replacement[] {
  const isJoined = asOperation(node)?.operator === "+" && !partsOf(node).some(asOperation);
  const isList = isJoined || LISTS.has(node.kind) || /^(pattern_list|array_pattern)$/.test(node.kind);
  const isOpenSlice = node.kind === "slice" && node.children.length === 2;
  const items = isOpenSlice ? node.children : isList ? partsOf(node) : (asCall(node)?.args ?? []);
  if (items.length > MAX_ITEMS) return [];
  return items.flatMap((one, at) => {
    const other = items[at + 1];
    return other && one.text !== other.text && !UNMOVABLE.test(one.kind + other.kind)
      ? exchanged(node, one, other)
      : [];
  });
}

/** A function that has two constants for results gives each for the other. */
export function swappedResults(node: Tree): Replacement[] {
  const scope = CONSTANT.test(node.kind) && node.named ? functionAround(node) : null;
  const results = scope ? resultsOf(scope).filter(({ kind }) => CONSTANT.test(kind)) : [];
  const [one, other, third] = unique(results.map(({ text }) => text));
  const [first, last] = [results[0], results.at(-1)];
  if (!scope || !first || !last || !results.includes(node) || !one || !other || third) return [];
  const swapped = edited(scope, ...results.map((result) => ({ ...result, text: result.text === one ? other : one })));
  const text = swapped.slice(first.start - scope.start, swapped.length - (scope.end - last.end));
  return [{ start: first.start, end: last.end, text }];
}
