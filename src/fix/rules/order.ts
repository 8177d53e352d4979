import { asCall, asOperation, LISTS } from "../../syntax/forms.ts";
import type { Replacement } from "../../syntax/replacements.ts";
import { partsOf, type Tree } from "../../syntax/tree.ts";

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

/** Two operands, arguments or items in the wrong order. */
export function swappedPair(node: Tree): Replacement[] {
  const [one, other, third] = pairIn(node);
  if (!one || !other || third || one.text === other.text || UNMOVABLE.test(one.kind + other.kind)) return [];
  const between = node.text.slice(one.end - node.start, other.start - node.start);
  return [{ start: one.start, end: other.end, text: other.text + between + one.text }];
}
