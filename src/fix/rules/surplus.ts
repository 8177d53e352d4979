import { asCall, asMember, asOperation, LISTS, unwrap, wrapped } from "../../syntax/forms.ts";
import type { Replacement } from "../../syntax/replacements.ts";
import { partsOf, type Tree } from "../../syntax/tree.ts";
import { replacing } from "./proposer.ts";

const COMPARES = /^([<>]=?|[=!]=|in|not in|instanceof)$/;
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

/** An item too many in a list of constants. */
export function extraItem(node: Tree): Replacement[] {
  const items = LISTS.has(node.kind) ? partsOf(node) : [];
  const areConstants = items.every((item) => /^(number|integer|string)$/.test(unwrap(item).kind));
  if (items.length < 3 || items.length > MAX_LISTED || !areConstants) return [];
  return items.map((item, index) => {
    const next = items[index + 1];
    return { start: next ? item.start : (items[index - 1]?.end ?? item.start), end: next?.start ?? item.end, text: "" };
  });
}
