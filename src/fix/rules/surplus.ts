import { asAssignment, asCall, asMember, asOperation, BLOCKS, LISTS, unwrap, wrapped } from "../../syntax/forms.ts";
import type { Replacement } from "../../syntax/replacements.ts";
import { partsOf, type Tree } from "../../syntax/tree.ts";
import { COMPARES, isArithmetic, replacing } from "./proposer.ts";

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

function withoutEach(items: Tree[]): Replacement[] {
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

/** An argument too many. */
export function extraArgument(node: Tree): Replacement[] {
  const args = asCall(node)?.args ?? [];
  return args.length > 1 ? withoutEach(args) : [];
}

/** More than one operand too many, or an index or a slice. */
export function extraPart(node: Tree): Replacement[] {
  const member = asMember(node);
  if (member?.computed && asAssignment(node.parent ?? node)?.target !== node)
    return replacing(node, [member.object.text]);
  const inner = isArithmetic(node) ? unwrap(asOperation(node)?.left ?? node) : null;
  return inner && isArithmetic(inner)
    ? replacing(
        node,
        partsOf(inner).map(({ text }) => text),
      )
    : [];
}

/** An assignment or a call too many, on lines of its own. A block's only statement is the reason for that block. */
export function extraStatement(node: Tree): Replacement[] {
  const statement = node.parent;
  const block = statement?.kind === "expression_statement" ? statement.parent : null;
  if (!statement || !block || !BLOCKS.has(block.kind) || partsOf(block).length < 2) return [];
  const isAlone = block.children.every(
    (other) => other === statement || other.endLine < statement.startLine || statement.endLine < other.startLine,
  );
  const hasEffect = asCall(node) || asAssignment(node) || node.kind === "update_expression";
  return isAlone && hasEffect ? replacing(node, [""]) : [];
}
